//! Reading what git says: releases from tags, changes from commits.

mod account;
mod backlog;
mod commits;
mod delivery;
mod reading;
mod tags;

pub use account::{ProjectSync, Synced, sync};
pub(crate) use backlog::{has_backlog, record_backlog};
pub use reading::catch_up;
pub use reading::{read, reassert};
