//! The record as the items of a hub, and merging a hub's items into it.

mod entry;
mod event;
mod imported;
mod items;
mod line;
mod merger;
mod stage;
mod task;

pub use imported::Imported;
pub use items::{closed, entry as entry_item, recorded, remove_copy_of, uid_of};
pub use line::Source;
pub use merger::Merger;
