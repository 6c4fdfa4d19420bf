//! The vectors of what people have written, in a file beside the record. They are local and derived.

mod backlog;
mod file;
mod nearest;
mod packed;
mod passage;

pub use backlog::{Batch, Coverage};
pub use file::Vectors;
pub use nearest::Meaning;
pub(crate) use passage::parts_of;
pub use passage::{Embedded, Passage};
