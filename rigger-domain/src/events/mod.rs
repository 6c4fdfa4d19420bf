//! Events: recording, replacing and finding one.

mod read;
mod record;
mod replace;
mod revise;

pub use read::{find, marks, next_step, successor};
pub use record::{decide, record};
pub use replace::replace;
pub use revise::{amend, check_pin, pin, retract, supersede};
