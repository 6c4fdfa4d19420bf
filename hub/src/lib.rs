//! Markdown in and out. No I/O: texts and plain items go in, and texts and plain items come out.
//!
//! A hub file is its own layout. [`read`] finds the [`Item`]s in it, [`bind`] says which rows of the record they
//! are, and [`write()`] changes only the spans of items whose rows differ, so all else comes back byte for byte.

pub mod adr;
mod bind;
pub mod changelog;
mod erase;
mod item;
mod layout;
mod lineage;
mod lines;
mod read;
mod write;

pub use bind::{Known, Merged, bind, digest, merge};
pub use erase::erase;
pub use item::{Item, Sort};
pub use layout::{BANNER, Part, is_generated};
pub use lineage::{Earlier, closest};
pub use read::{Filter, Sheet, has_conflict, has_list, preamble, read, stray_checkboxes, title};
pub use write::{Wanted, with_entry, write};
