//! Why an assistant's settings were not changed.

use std::path::PathBuf;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("there is no home directory")]
    NoHome,
    #[error("{} cannot be edited: {why}", path.display())]
    Unfit { path: PathBuf, why: String },
    #[error(transparent)]
    File(#[from] rigger_os::file::Error),
}
