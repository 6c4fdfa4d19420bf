//! What every use case starts from: the settings, the open record, the project that the caller is
//! in, and what git has done there since the last look.

mod caller;
mod context;
mod error;
pub mod history;
pub mod meaning;
mod mode;
pub mod model;
pub mod on_disk;
mod place;
pub mod project;
mod screen;
mod settings;
pub mod sharing;
pub mod sync;
mod table;
pub mod typed;
pub mod views;

pub use context::{Context, Progress, token};
pub use error::{Error, Result};
pub use mode::Mode;
pub use on_disk::OnDisk;
pub use rigger_domain::{Caller, Clock, EventRef, Place, TaskRef};
pub use screen::{ListView, Screen, View, lines_or, section, warnings};
pub use settings::{RUN_CHANNEL, Settings};
pub use table::table;
