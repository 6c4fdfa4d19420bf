//! Connecting assistants, and answering their hooks.

mod check;
pub mod deed;
mod file;
pub mod hook;
pub mod setup;

pub use check::Connection;
pub(crate) use check::check;
pub use rigger_assistants::protocol::Input;
pub use rigger_assistants::{ADVICE, Assistant, Moment, named};
