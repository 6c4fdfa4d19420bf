//! Readers of other tools' files. Text goes in and plain structs come out, with no I/O and no
//! record.

pub mod adr;
pub mod backlog;
pub mod beads;
pub mod changelog;
pub mod introduction;
pub mod markdown;
pub mod memory;
pub mod old_database;
pub mod sections;
pub mod tracker;
pub mod transcript;
