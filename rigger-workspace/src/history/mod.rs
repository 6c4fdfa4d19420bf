//! Keeping the index of git's history and of the repository's documents, and reading lines' history.

mod background;
mod lines;
mod overview;
mod reading;
mod shelving;
mod top;

pub use background::{finish, finish_all};
pub use lines::{Lines, WorkingFile};
pub use overview::{introduce, quotations};
pub use reading::{Haste, keep_up, lineage, lock, or_without, refresh};
pub use shelving::{is_current, shelve};
pub use top::{Importable, PLANS, Source, importable};
