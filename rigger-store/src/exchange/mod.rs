//! Shared rows on their way between machines.
//!
//! A row travels as a [`Line`]. Each of its fields is merged by its stamp, so merging is
//! commutative, associative and idempotent, and a project is the union of its lines less the events
//! that have a tombstone.

mod line;
mod mentions;
mod merge;
mod outbox;
mod texts;
mod unknown;

pub use line::{Entity, Line};
pub use merge::Merged;
pub use outbox::{SHARE, Unsent};
pub(crate) use texts::TEXTS;
