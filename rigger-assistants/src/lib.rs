//! The coding assistants that rigger knows: where each keeps its settings, and how its hooks speak.
//!
//! Each is one row of [`ASSISTANTS`]. Nothing here knows a record.

mod archive;
mod assistant;
mod error;
mod home;
mod json;
pub mod protocol;
pub mod registered;
pub mod setup;
mod skill;
mod table;

pub use assistant::{Archive, Assistant, Moment};
pub use error::Error;
pub use home::{Home, Variables};
pub use skill::{ADVICE, skill};
pub use table::{ASSISTANTS, named};
