//! The rules of rigger, each within one transaction.
//!
//! A function here takes a [`Reader`](rigger_store::Reader) or a [`Writer`](rigger_store::Writer),
//! the [`Caller`] and the [`Place`]. It starts no program, reads no environment and prints nothing.

pub mod alike;
pub mod answers;
pub mod belonging;
pub mod branches;
mod caller;
pub mod commits;
pub mod documents;
mod error;
pub mod events;
pub mod history;
pub mod hub;
pub mod importing;
pub mod notes;
mod outlook;
pub mod oversight;
pub mod packet;
mod place;
pub mod projects;
pub mod questions;
pub mod recall;
mod references;
pub mod releases;
pub mod rewriting;
pub mod search;
pub mod sittings;
pub mod stages;
pub mod story;
pub mod tasks;
pub mod ties;
pub mod versions;

pub use caller::{Caller, Clock};
pub use error::{Error, Result};
pub use outlook::Outlook;
pub use place::Place;
pub use references::{EventRef, TaskRef};
