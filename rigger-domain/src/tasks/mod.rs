//! Tasks: finding one by name, changing it, and saying which can be started.

mod change;
mod claim;
mod find;
mod order;

pub use change::{Change, New, add, append, change, set_status};
pub use claim::{Claim, check_unheld, claim};
pub use find::{brief, named, versions_of};
pub use order::{blockers, in_plan_order, reaches, ready};
