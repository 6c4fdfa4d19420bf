//! Finding things in the record.

mod cited;
mod code;
mod find;
mod why;

pub use cited::Cited;
pub use code::{Chapter, CodeStory, LineRange, Mention, code};
pub use find::{Findings, Hit, List, find};
pub use rigger_domain::search::Find;
pub use why::{Following, Principle, Story, names_a_version, principle, principles, why};
