//! Checking the record and what it points at. Each finding says how to mend it.

mod backups;
mod findings;
mod hubs;
mod projects;
mod shared;
mod whole;

pub use whole::{Diagnosis, Request, Server, doctor};
