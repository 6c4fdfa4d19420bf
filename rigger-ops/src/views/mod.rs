//! The text of each outcome. A view reads no record and changes nothing.

pub mod backup;
pub mod document;
pub mod event;
pub mod packet;
pub mod project;
pub mod session;
pub mod task;
pub mod version;
