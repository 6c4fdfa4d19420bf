//! What can go wrong with the record.

use std::path::PathBuf;

use rusqlite::ErrorCode;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("the record is damaged: {0}")]
    Damaged(String),
    #[error("{} is not a rigger record", .0.display())]
    Foreign(PathBuf),
    #[error("the record has schema {found}, and this rigger knows schemas up to {known}")]
    Newer { found: usize, known: usize },
    #[error("it cannot be read as a database of rigger 0.33: {0}")]
    OldDatabase(String),
    #[error("a history of more than 16 million commits cannot be indexed")]
    TooManyCommits,
    #[error("another process has kept the record locked for too long")]
    Busy,
    #[error("the disk that holds the record is full")]
    Full,
    #[error(
        "the record cannot be written: its directory is read-only, or its disk is full or failing \
         ({0})"
    )]
    Unwritable(rusqlite::Error),
    #[error("the record was restored while this command ran")]
    Replaced,
    #[error("{}: {source}", path.display())]
    Io {
        path: PathBuf,
        source: std::io::Error,
    },
    #[error("the record cannot be used: {0}")]
    Sqlite(rusqlite::Error),
    #[error("the system gave no random bytes: {0}")]
    Random(#[from] getrandom::Error),
    #[error(transparent)]
    Invalid(#[from] rigger_core::Invalid),
}

impl Error {
    pub(crate) fn io(path: impl Into<PathBuf>) -> impl FnOnce(std::io::Error) -> Self {
        |source| Self::Io {
            path: path.into(),
            source,
        }
    }
}

impl From<rusqlite::Error> for Error {
    fn from(error: rusqlite::Error) -> Self {
        use rusqlite::Error::{FromSqlConversionFailure, InvalidColumnType};
        match error.sqlite_error_code() {
            Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase) => {
                Self::Damaged(error.to_string())
            }
            Some(ErrorCode::DatabaseBusy) => Self::Busy,
            Some(ErrorCode::ReadOnly | ErrorCode::CannotOpen | ErrorCode::SystemIoFailure) => {
                Self::Unwritable(error)
            }
            Some(ErrorCode::DiskFull) => Self::Full,
            _ if matches!(error, FromSqlConversionFailure(..) | InvalidColumnType(..)) => {
                Self::Damaged(error.to_string())
            }
            _ => Self::Sqlite(error),
        }
    }
}
