//! The record's ways in and out: the hub, shared data, dumps and importers. Erasing is here too,
//! since it must reach every copy that these make.

pub mod erase;
pub mod hub;
pub mod import;
pub mod share;
mod views;
