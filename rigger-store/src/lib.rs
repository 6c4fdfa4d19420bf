//! The record: one SQLite file, its schema, and every line of SQL.
//!
//! [`Store::read`] and [`Store::write`] each run one transaction. Shared rows change only through
//! [`Writer::add`] and [`Writer::save`], which apply the limits and the secret filter, stamp each
//! changed field, and keep the counters and the search index.

mod backup;
mod branches;
mod column;
mod compact;
mod connection;
mod counters;
mod derived;
mod documents;
mod erase;
mod error;
mod events;
pub mod exchange;
mod files;
mod hearsay;
pub mod history;
mod hubs;
mod integrity;
mod lane;
mod links;
mod minor_commits;
mod old_database;
mod open;
mod patience;
mod pending;
mod plan;
#[cfg(feature = "plans")]
pub mod plans;
mod projects;
mod provenance;
mod reader;
mod removal;
mod row;
pub mod search;
pub mod secrets;
mod shared;
mod sittings;
mod store;
mod ties;
pub mod vectors;
mod waiting;
mod writer;

#[cfg(test)]
mod tests;

pub use backup::{Backup, Restored, backups, restore};
pub use connection::{FILE_NAME, SCHEMA};
pub use counters::{Activity, Totals};
pub use erase::{Holder, Reach};
pub use error::{Error, Result};
pub use events::{ALWAYS, Order, up_to};
pub use hubs::HubFile;
pub use integrity::Counts;
pub use lane::Lane;
pub use old_database::OldDatabase;
pub use patience::waiting_at_most;
pub use pending::Written;
pub use reader::Reader;
pub use row::{commit_source, commit_uid, derived_uid};
pub use shared::Shared;
pub use store::Store;
pub use writer::Writer;
