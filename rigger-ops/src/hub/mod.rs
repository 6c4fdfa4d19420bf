//! A project's hub: a folder of Markdown that the record reads from and writes to.

mod base;
mod check;
mod documents;
mod export;
mod file;
mod folder;
mod import;
mod imported;
mod intake;
mod items;
mod merge;
mod render;
mod upkeep;

pub(crate) use base::{Agreed, save_base};
pub(crate) use check::{check, check_wishes};
pub(crate) use documents::{files_below, save_document_base, sources};
pub use export::{Export, export, export_all};
pub(crate) use folder::{Folder, all_dirs, own_dir};
pub use import::import;
pub use imported::Imported;
pub(crate) use items::remove_copy_of;
pub(crate) use items::uid_of;
pub(crate) use upkeep::{DIARIES, Upkeep, generated_files, keep_up, rewrite, write_diary};
