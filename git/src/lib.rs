//! Every use of gix and of the `git` program. Only plain structs leave this crate.

mod checkout;
mod repository;
mod subject;

pub use checkout::{Checkout, Fingerprint};
pub use repository::{Commit, Repository, Tag, without_credentials};
pub use subject::summary_of;

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("the repository keeps its refs in a reftable, which rigger cannot read")]
    Reftable,
    #[error("git's data could not be read: {0}")]
    Read(#[from] gix::Error),
}
