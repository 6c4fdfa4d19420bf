//! Sittings: which one a request belongs to, and opening and closing them.

pub mod capture;
mod close;
mod entry;
mod join;
pub mod runs;
mod summary;
pub mod told;
pub mod unfinished;
mod whose;

pub use close::{Closed, Ritual, close, note_closing_command};
pub use entry::Entry;
pub use join::{bury_dead_runs, join, own_or_new, resume};
pub use summary::Summary;
pub use whose::{
    claimant, claims, for_writes, label, likeliest, note_shipped, others, own, path_of, resumed,
    touch,
};
