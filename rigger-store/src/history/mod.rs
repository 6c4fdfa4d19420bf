//! What git and the repository's own documents say, indexed in a file beside the record.
//!
//! All of it is derived and local. Being apart, it takes none of the record's locks, is in no
//! backup, and can be deleted at any time.

mod cleaning;
mod commits;
mod corpus;
mod erase;
mod file;
mod find;
mod fit;
mod graph;
mod lineage;
mod postings;
mod renames;
mod sections;
mod terms;

pub use cleaning::{Cleaning, Scrubs};
pub use corpus::Serial;
pub use erase::Holders;
pub use file::History;
pub use fit::Fit;
pub use graph::Node;
pub use lineage::Lineage;
pub use renames::Rename;
pub use sections::{Shelf, ShelvedFile};
