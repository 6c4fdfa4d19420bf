//! Markdown in and out. No I/O: texts and plain items go in, and texts and plain items come out.
//!
//! A hub file is its own layout. [`read`] finds the [`Item`]s in it, [`bind()`] says which rows of
//! the record they are, and [`write()`] changes only the spans of items whose rows differ, so all
//! else comes back byte for byte. A generated file also carries its own [`Base`], as its [`state`].

mod base;
mod bind;
mod checkboxes;
mod conflict;
mod erase;
mod item;
mod known;
mod layout;
mod marker;
mod merge;
mod read;
pub mod state;
mod write;

pub use base::Base;
pub use bind::bind;
pub use checkboxes::{Nesting, as_shown};
pub use conflict::{each_side, has_conflict, with_both_sides};
pub use erase::{erase_events, erase_string};
pub use item::{Clocks, Item, Sort};
pub use known::{Known, digest, long_digest};
pub use layout::{BANNER, Part, is_generated};
pub use merge::{Dated, Merged, merge};
pub use read::{Filter, Sheet, has_list, other_list_items, preamble, read, title};
pub use write::{Wanted, with_entry, write};
