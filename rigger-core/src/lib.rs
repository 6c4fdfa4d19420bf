//! The plain records of rigger and the rules that need no I/O.

pub mod cycles;
pub mod day;
mod document;
pub mod erasure;
mod error;
mod event;
mod id;
pub mod limits;
mod link;
mod logged;
pub mod mention;
mod merge;
pub mod message;
pub mod oversight;
mod plan;
mod priority;
mod project;
pub mod quote;
mod sitting;
pub mod splice;
pub mod subject;
pub mod summary;
pub mod surrogates;
mod tag;
pub mod text;
mod version;
mod week;
mod words;

pub use document::{Document, DocumentKind, Revision, slug};
pub use error::Invalid;
pub use event::{Author, Commit, Event, Fate, Kind, Merge, Side, glob_stem};
pub use id::{
    DocumentId, EventId, ProjectId, RunId, SittingId, TaskId, Uid, VersionId, WorktreeId,
};
pub use jiff::Timestamp;
pub use jiff::civil::Date;
pub use link::{Link, LinkKind};
pub use logged::{FileChange, Logged, Section, Touch, short_hash};
pub use merge::{Stamp, Stamped};
pub use plan::{Delivery, Issue, Task, TaskStatus, Version, VersionStatus};
pub use priority::Priority;
pub use project::{EVERYWHERE, Language, Project, ProjectKind, Tier};
#[cfg(feature = "schemars")]
#[doc(hidden)]
pub use schemars;
pub use sitting::{Chore, Sitting, Worktree};
pub use splice::Quote;
pub use tag::ReleaseTag;
pub use version::Number;
pub use week::Week;
