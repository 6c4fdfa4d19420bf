//! Events: recording, replacing and finding one.

mod next_step;
mod read;
mod record;
mod replace;
mod revise;

pub use next_step::next_step;
pub use read::{find, marks, successor};
pub use record::{decide, record};
pub use replace::replace;
pub use revise::{amend, check_pin, pin, retract, supersede};
