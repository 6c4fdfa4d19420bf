//! Keeping the index of git's history and of the repository's documents, and reading lines' history.

mod background;
mod lines;
mod overview;
mod reading;
mod shelving;

pub(crate) use background::{finish, finish_all};
pub(crate) use lines::{Lines, WorkingFile};
pub(crate) use overview::{introduce, quotations};
pub(crate) use reading::{Haste, keep_up, lineage, lock, or_without, refresh};
pub(crate) use shelving::{is_current, shelve};
