//! Every use of gix and of the `git` program. Only plain structs leave this crate.

mod blame;
mod branch;
mod changes;
mod checkout;
mod commit;
pub mod file;
mod landing;
mod lines;
mod log;
mod mirror;
mod packs;
mod program;
mod reflog;
mod refs;
mod reftable;
mod renames;
mod repository;
mod scaffold;
mod stage;
mod trunks;
mod url;
mod working;

pub use blame::{Blamed, Search};
pub use branch::Branch;
pub use checkout::{Checkout, Fingerprint};
pub use landing::Landing;
pub use log::Log;
pub use mirror::{Blob, Difference, Mirror};
pub use program::user_name;
pub use reflog::Reflog;
pub use refs::Tag;
pub use repository::{Repository, Stretch};
pub use stage::{Confine, Snapshot, Stage};
pub use trunks::{Trunks, is_usual_trunk};
pub use url::{hosted_name, without_credentials};
pub use working::Edits;

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("this clone has not fetched every version of {0}")]
    NotFetched(String),
    #[error("git's data could not be read: {0}")]
    Read(#[from] gix::Error),
    #[error("git failed: {0}")]
    Program(String),
    #[error("git failed: {0}")]
    Io(#[from] std::io::Error),
    #[error(transparent)]
    File(#[from] rigger_os::file::Error),
}
