//! Adding, changing, retiring and removing projects.

mod add;
mod change;
mod read;
mod remove;

pub use add::{Added, Initialised, add, init, service};
pub use change::{Change, Changed, Changes, check_command, rename, retire, set, tier, unretire};
pub use read::{Plan, Shown, list, plan, show};
pub use remove::{Removed, remove};
