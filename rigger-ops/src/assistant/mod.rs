//! Connecting assistants, and answering their hooks.

mod check;
pub mod deed;
mod file;
pub mod hook;
mod recall;
pub mod setup;
mod telling;

pub use check::Connection;
pub(crate) use check::check;
pub use rigger_assistants::protocol::Input;
pub use rigger_assistants::{ADVICE, Assistant, Moment, named};
