//! Finding things in the record.

mod cited;
mod find;
mod why;

pub use cited::Cited;
pub use find::{Findings, Hit, List, find};
pub use rigger_domain::search::Find;
pub use why::{Following, Principle, Story, principle, principles, why};
