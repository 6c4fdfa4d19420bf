//! Keep a Changelog, and its common cousins.

mod heading;
mod releases;

pub use heading::{Heading, date_in, headings};
pub use releases::{Changelog, Release, is_unfinished, read, unreleased};
