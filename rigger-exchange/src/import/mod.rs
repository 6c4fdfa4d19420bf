//! Ways in from where people keep their notes now. Each can be run again, and each keeps its
//! source's dates.

mod adopt;
mod adr;
mod beads;
mod changelog;
mod memory;
mod old_database;
mod outcome;
mod territory;
mod tracker;
mod transcripts;

pub use adopt::{Adopted, Adoption, adopt};
pub use adr::adr;
pub use beads::beads;
pub use changelog::changelog;
pub use memory::assistant_memory;
pub use old_database::{TakenOver, from_rigger};
pub use outcome::Import;
pub use tracker::mirror;
pub use transcripts::transcripts;
