//! Tasks: changing, claiming and listing them.

mod change;
mod described;
mod list;
mod lookup;
mod show;

pub use change::{Added, Changed, Claimed, add, change, check_free, claim, unclaim};
pub use described::Described;
pub use list::{Filter, Listing, list, ready};
pub use lookup::find;
pub use rigger_domain::tasks::{Change, New};
pub use show::{Shown, show};
