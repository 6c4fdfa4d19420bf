//! Opening the file, and running transactions on it.

use std::cell::RefCell;
use std::fs;
use std::path::{Path, PathBuf};

use rusqlite::{Connection, Transaction, TransactionBehavior};

use crate::connection::connect;
use crate::search::Analyser;
use crate::{Error, Reader, Result};

const FILE_NAME: &str = "history.db";
/// Goes up with any change to the schema, to the terms or to the layout of a list.
const VERSION: i64 = 1;

pub struct History {
    pub(super) connection: Connection,
    pub(super) analyser: RefCell<Analyser>,
}

impl History {
    pub fn path_in(dir: &Path) -> PathBuf {
        dir.join(FILE_NAME)
    }

    /// Opens the file in `dir`. One that is missing, damaged or of another version starts empty.
    pub fn open(dir: &Path) -> Result<Self> {
        let path = Self::path_in(dir);
        if !path.exists() {
            create(dir, &path)?;
        }
        match Self::open_file(&path) {
            Err(Error::Damaged(_)) => {
                Self::discard(dir)?;
                create(dir, &path)?;
                Self::open_file(&path)
            }
            opened => opened,
        }
    }

    fn open_file(path: &Path) -> Result<Self> {
        let connection = connect(path)?;
        let version: i64 = connection.pragma_query_value(None, "user_version", |row| row.get(0))?;
        if version != VERSION {
            return Err(Error::Damaged(format!(
                "{} has version {version}",
                path.display()
            )));
        }
        // What a power cut takes is read from git again.
        connection.execute_batch("PRAGMA synchronous = NORMAL; PRAGMA cache_size = 100")?;
        Ok(Self {
            connection,
            analyser: RefCell::default(),
        })
    }

    /// Deletes the file.
    pub fn discard(dir: &Path) -> Result<()> {
        for suffix in ["-wal", "-shm", ""] {
            let path = dir.join(format!("{FILE_NAME}{suffix}"));
            match fs::remove_file(&path) {
                Err(error) if error.kind() != std::io::ErrorKind::NotFound => {
                    return Err(Error::io(path)(error));
                }
                _ => {}
            }
        }
        Ok(())
    }

    pub(super) fn sql(&self) -> Reader<'_> {
        Reader {
            connection: &self.connection,
        }
    }

    /// Holds one view of the file for as long as it lives, unless an outer one does.
    pub(super) fn snapshot(&self) -> Result<Option<Transaction<'_>>> {
        if !self.connection.is_autocommit() {
            return Ok(None);
        }
        Ok(Some(self.connection.unchecked_transaction()?))
    }

    pub(super) fn write<T>(&self, write: impl FnOnce() -> Result<T>) -> Result<T> {
        self.connection
            .execute_batch("PRAGMA cache_size = -16000; PRAGMA secure_delete = ON")?;
        let transaction =
            Transaction::new_unchecked(&self.connection, TransactionBehavior::Immediate)?;
        let result = write()?;
        transaction.commit()?;
        Ok(result)
    }
}

/// Builds it under another name, so that it is either absent or whole.
fn create(dir: &Path, path: &Path) -> Result<()> {
    let draft =
        tempfile::NamedTempFile::with_prefix_in(".history-", dir).map_err(Error::io(dir))?;
    let draft = draft.into_temp_path();
    let connection = connect(&draft)?;
    connection.execute_batch("PRAGMA journal_mode = MEMORY; PRAGMA synchronous = OFF")?;
    connection.execute_batch(include_str!("schema.sql"))?;
    connection.pragma_update(None, "user_version", VERSION)?;
    connection.pragma_update(None, "journal_mode", "WAL")?;
    drop(connection);
    match draft.persist_noclobber(path) {
        // Another process may have been quicker.
        Err(failure) if !path.exists() => Err(Error::io(path)(failure.error)),
        _ => Ok(()),
    }
}
