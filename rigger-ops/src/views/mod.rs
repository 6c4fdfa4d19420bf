//! The text of each outcome. A view reads no record and changes nothing.

pub mod assistant;
pub mod backup;
pub mod calendar;
pub mod code;
pub mod doctor;
pub mod document;
pub mod event;
pub mod forget;
pub mod inbox;
pub mod launch;
pub mod link;
mod model;
pub mod pick;
pub mod retro;
pub mod search;
pub mod session;
pub mod show;
pub mod task;
mod tidy;
pub mod version;
pub mod week;
