//! The text of each outcome.

mod hub;
mod import;
mod share;
