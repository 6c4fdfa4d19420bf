//! Full-text search: one analyser for the index and for queries, FTS5 for candidates, BM25 for
//! their order.

mod analyser;
mod entry;
mod index;
mod query;
mod rank;

pub(crate) use analyser::{Analyser, humps};
pub(crate) use entry::Key;
pub use entry::{Class, Entry};
pub use query::Query;
pub use rank::{Found, Hit, Scope};
