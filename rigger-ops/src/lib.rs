//! The use cases of rigger. Each takes a [`Context`] and a request, returns a [`Report`], and never prints.

pub mod assistant;
pub mod backup;
pub mod browse;
pub mod command;
mod context;
pub mod digest;
pub mod doctor;
pub mod document;
mod error;
pub mod event;
pub mod forget;
pub mod hub;
pub mod import;
pub mod inbox;
pub mod interactive;
pub mod oversee;
pub mod packet;
mod place;
pub mod project;
mod report;
pub mod search;
pub mod session;
mod settings;
pub mod share;
pub mod stage;
pub mod sync;
pub mod table;
pub mod task;
pub mod version;

pub use context::{Context, Progress, token};
pub use error::{Error, Result};
pub use place::Place;
pub use report::Report;
pub use settings::{RUN_CHANNEL, Settings};
