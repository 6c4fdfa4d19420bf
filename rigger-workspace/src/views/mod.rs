//! The text of each outcome.

mod packet;
pub mod project;
mod sync;
