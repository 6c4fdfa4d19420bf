//! The text of each outcome. A view reads no record and changes nothing.

pub mod assistant;
pub mod backup;
pub mod calendar;
pub mod code;
pub mod doctor;
pub mod document;
pub mod event;
pub mod hub;
pub mod import;
pub mod inbox;
pub mod link;
pub mod packet;
pub mod pick;
pub mod project;
pub mod retro;
pub mod search;
pub mod session;
pub mod share;
pub mod show;
pub mod sync;
pub mod task;
pub mod version;
pub mod week;
