//! The text of each outcome. A view reads no record and changes nothing.

pub mod document;
pub mod event;
pub mod packet;
pub mod project;
pub mod task;
pub mod version;
