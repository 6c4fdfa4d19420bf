//! The use cases of rigger.
//!
//! Each takes a [`Context`] and a request, opens the transactions, calls git and other programs,
//! and returns a typed outcome. The rules are in [`rigger_domain`], and the text of each outcome is
//! in [`views`]. Nothing here prints. The use cases of [`rigger_workspace`] and [`rigger_exchange`] are
//! passed on, so that a front end needs this crate alone.

pub mod assistant;
pub mod backup;
pub mod command;
pub mod digest;
pub mod doctor;
pub mod document;
pub mod event;
mod focus;
pub mod forget;
pub mod guess;
pub mod inbox;
pub mod interactive;
pub mod model;
pub mod oversee;
pub mod packet;
pub mod search;
pub mod session;
pub mod task;
pub mod tidy;
pub mod version;
pub mod views;

pub use rigger_exchange::{erase, hub, import, share};
pub use rigger_workspace::{
    Caller, Clock, Context, Error, EventRef, ListView, Mode, OnDisk, Place, Progress, RUN_CHANNEL,
    Result, Screen, Settings, TaskRef, View, lines_or, project, section, sync, table, token,
};
