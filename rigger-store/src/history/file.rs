//! Opening the file, and running transactions on it.

use std::cell::RefCell;
use std::path::{Path, PathBuf};

use rusqlite::{Connection, Transaction};

use crate::derived::{self, Derived};
use crate::search::Analyser;
use crate::{Reader, Result};

/// Its version goes up with any change to the schema, to the terms or to the layout of a list.
const FILE: Derived = Derived {
    name: "history.db",
    version: 1,
    schema: include_str!("schema.sql"),
};

pub struct History {
    pub(super) connection: Connection,
    pub(super) analyser: RefCell<Analyser>,
}

impl History {
    pub fn path_in(dir: &Path) -> PathBuf {
        dir.join(FILE.name)
    }

    /// Opens the file in `dir`. One that is missing, damaged or of another version starts empty.
    pub fn open(dir: &Path) -> Result<Self> {
        Ok(Self {
            connection: FILE.open(dir)?,
            analyser: RefCell::default(),
        })
    }

    /// Deletes the file.
    pub fn discard(dir: &Path) -> Result<()> {
        FILE.discard(dir)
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
        derived::write(&self.connection, write)
    }
}
