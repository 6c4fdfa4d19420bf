//! Tasks: finding one by name, changing it, and saying which can be started.

mod change;
mod claim;
mod find;
mod order;
mod ready;

pub use change::{Change, New, add, append, change, set_status};
pub use claim::{Claim, check_unheld, claim, is_for_anyone, next, unclaim};
pub use find::{brief, named, versions_of};
pub use order::{as_tree, blockers, by_priority, in_plan_order, parent};
pub use ready::{Holds, ready};
