//! The use cases of rigger.
//!
//! Each takes a [`Context`] and a request, opens the transactions, calls git and other programs,
//! and returns a typed outcome. The rules are in [`rigger_domain`], and the text of each outcome is
//! in [`views`]. Nothing here prints.

pub mod assistant;
pub mod backup;
mod caller;
pub mod command;
mod context;
pub mod digest;
pub mod doctor;
pub mod document;
pub mod erase;
mod error;
pub mod event;
mod focus;
pub mod forget;
mod history;
pub mod hub;
pub mod import;
pub mod inbox;
pub mod interactive;
mod mode;
mod on_disk;
pub mod oversee;
pub mod packet;
mod place;
pub mod project;
mod screen;
pub mod search;
pub mod session;
mod settings;
pub mod share;
mod sharing;
pub mod sync;
mod table;
pub mod task;
mod typed;
pub mod version;
pub mod views;

pub use context::{Context, Progress, token};
pub use error::{Error, Result};
pub use mode::Mode;
pub use on_disk::OnDisk;
pub use rigger_domain::{Caller, Clock, EventRef, Place, TaskRef};
pub use screen::{Screen, View, lines_or, section};
pub use settings::{RUN_CHANNEL, Settings};
pub use table::table;
