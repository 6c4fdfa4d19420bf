//! A file beside the record whose content can be made again. It is in no backup.

use std::fs;
use std::path::Path;

use rusqlite::{Connection, Transaction, TransactionBehavior};

use crate::connection::connect;
use crate::{Error, Result};

pub(crate) struct Derived {
    pub name: &'static str,
    pub version: i64,
    pub schema: &'static str,
}

impl Derived {
    /// One that is missing, damaged or of another version starts empty.
    pub fn open(&self, dir: &Path) -> Result<Connection> {
        let path = dir.join(self.name);
        if !path.exists() {
            self.create(dir, &path)?;
        }
        match self.open_file(&path) {
            Err(Error::Damaged(_)) => {
                self.discard(dir)?;
                self.create(dir, &path)?;
                self.open_file(&path)
            }
            opened => opened,
        }
    }

    fn open_file(&self, path: &Path) -> Result<Connection> {
        let connection = connect(path)?;
        let version: i64 = connection.pragma_query_value(None, "user_version", |row| row.get(0))?;
        if version != self.version {
            return Err(Error::Damaged(format!(
                "{} has version {version}",
                path.display()
            )));
        }
        // What a power cut takes is made again.
        connection.execute_batch("PRAGMA synchronous = NORMAL; PRAGMA cache_size = 100")?;
        Ok(connection)
    }

    pub fn discard(&self, dir: &Path) -> Result<()> {
        for suffix in ["-wal", "-shm", ""] {
            let path = dir.join(format!("{}{suffix}", self.name));
            match fs::remove_file(&path) {
                Err(error) if error.kind() != std::io::ErrorKind::NotFound => {
                    return Err(Error::io(path)(error));
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// Builds it under another name, so that it is either absent or whole.
    fn create(&self, dir: &Path, path: &Path) -> Result<()> {
        let draft =
            tempfile::NamedTempFile::with_prefix_in(".derived-", dir).map_err(Error::io(dir))?;
        let draft = draft.into_temp_path();
        let connection = connect(&draft)?;
        connection.execute_batch("PRAGMA journal_mode = MEMORY; PRAGMA synchronous = OFF")?;
        connection.execute_batch(self.schema)?;
        connection.pragma_update(None, "user_version", self.version)?;
        connection.pragma_update(None, "journal_mode", "WAL")?;
        drop(connection);
        match draft.persist_noclobber(path) {
            // Another process may have been quicker.
            Err(failure) if !path.exists() => Err(Error::io(path)(failure.error)),
            _ => Ok(()),
        }
    }
}

/// Runs `write` as one transaction, which leaves no deleted bytes in the file.
pub(crate) fn write<T>(connection: &Connection, write: impl FnOnce() -> Result<T>) -> Result<T> {
    connection.execute_batch("PRAGMA cache_size = -16000; PRAGMA secure_delete = ON")?;
    let transaction = Transaction::new_unchecked(connection, TransactionBehavior::Immediate)?;
    let result = write()?;
    transaction.commit()?;
    Ok(result)
}
