//! Ways in from where people keep their notes now. Each can be run again, and each keeps its
//! source's dates.

mod adopt;
mod adr;
mod backlog;
mod beads;
mod changelog;
mod docs;
mod folder;
mod memory;
mod old_database;
mod outcome;
mod plan;
mod survey;
mod territory;
mod tracker;
mod transcripts;

pub use adopt::{Adopted, Adoption, adopt};
pub use adr::adr;
pub use backlog::backlog;
pub use beads::beads;
pub use changelog::changelog;
pub use docs::docs;
pub use folder::hub;
pub use memory::assistant_memory;
pub use old_database::{TakenOver, from_rigger};
pub use outcome::Import;
pub use plan::plan;
pub use survey::{Survey, has_hub, survey};
pub use tracker::mirror;
pub use transcripts::transcripts;
