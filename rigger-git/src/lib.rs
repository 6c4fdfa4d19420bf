//! Every use of gix and of the `git` program. Only plain structs leave this crate.

mod branch;
mod checkout;
pub mod file;
mod mirror;
mod program;
mod repository;
mod scaffold;
mod stage;
mod url;

pub use branch::Branch;
pub use checkout::{Checkout, Fingerprint};
pub use mirror::{Blob, Difference, Mirror};
pub use program::user_name;
pub use repository::{Repository, Tag};
pub use stage::{Confine, Snapshot, Stage};
pub use url::{hosted_name, without_credentials};

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("the repository keeps its refs in a reftable, which rigger cannot read")]
    Reftable,
    #[error("git's data could not be read: {0}")]
    Read(#[from] gix::Error),
    #[error("git failed: {0}")]
    Program(String),
    #[error("git failed: {0}")]
    Io(#[from] std::io::Error),
    #[error(transparent)]
    File(#[from] rigger_os::file::Error),
}
