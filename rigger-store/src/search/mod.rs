//! Full-text search: one analyser for the index and for queries, FTS5 for candidates, BM25 for
//! their order.

mod alike;
mod analyser;
mod blend;
mod clear;
mod entry;
mod found;
mod index;
mod pool;
mod query;
mod rank;

pub use alike::NEARLY_THE_SAME;
pub(crate) use analyser::{Analyser, humps};
pub use clear::is_telling;
pub(crate) use entry::Key;
pub use entry::{Class, Entry};
pub use found::{Found, Hit};
pub use pool::rarity;
pub(crate) use pool::{Pool, REQUIRED};
pub use query::Query;
pub(crate) use query::{Clause, STOP_WORDS};
pub use rank::Scope;
