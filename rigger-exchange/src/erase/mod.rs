//! Erasing from this machine, whether it was asked for here or has arrived.

mod cleaner;
mod copies;
mod everywhere;
mod history;
mod remains;
mod run_files;

pub(crate) use everywhere::begin;
pub use everywhere::{Erased, erase, finish, follow, rehearse};
pub use run_files::{JOURNAL, OUTPUT_LOG, lock_run_files};
