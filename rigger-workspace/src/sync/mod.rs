//! Reading what git says: releases from tags, changes from commits.

mod account;
mod backlog;
pub mod branches;
mod commits;
mod delivery;
mod reading;
mod tags;
mod watch;

pub use account::{ProjectSync, Synced, sync};
pub(crate) use backlog::{has_backlog, record_backlog};
pub use reading::catch_up;
pub use reading::{read, reassert};
