//! An open record, and running transactions on it.

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use rigger_core::Timestamp;
use rusqlite::{Connection, Transaction, TransactionBehavior};

use crate::files::log_length;
use crate::patience::POLL;
use crate::pending::Written;
use crate::secrets::Filter;
use crate::{Error, Reader, Result, Writer};

/// How long bulk work holds the lock before it lets other writers in.
const BATCH: Duration = Duration::from_millis(200);

/// An open record.
pub struct Store {
    pub(crate) connection: Connection,
    pub(crate) dir: PathBuf,
    pub(crate) path: PathBuf,
    /// The schema that the file had when it was opened.
    pub(crate) schema: usize,
    /// When the file was made, which tells if a restore has put another in its place.
    pub(crate) born: Option<SystemTime>,
    pub(crate) analyser: RefCell<crate::search::Analyser>,
    pub(crate) filter: Filter,
    pub(crate) written: Cell<Written>,
}

impl Store {
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Whether the file at the record's path is still the one that was opened.
    pub fn is_current(&self) -> bool {
        fs::metadata(&self.path).is_ok_and(|metadata| metadata.created().ok() == self.born)
    }

    /// For a process that is about to end. Closing is only worth its time if there is a log to fold
    /// in.
    pub fn abandon(self) {
        if log_length(&self.path) == Some(0) {
            std::mem::forget(self);
        }
    }

    /// Runs `read` on one snapshot. Readers and writers do not wait for each other.
    pub fn read<T, E: From<Error>>(
        &self,
        read: impl FnOnce(&Reader) -> Result<T, E>,
    ) -> Result<T, E> {
        let _snapshot = self.begin(TransactionBehavior::Deferred)?;
        read(&Reader {
            connection: &self.connection,
        })
    }

    /// Runs `write` as one transaction, which is on disk when this returns.
    pub fn write<T, E: From<Error>>(
        &self,
        now: Timestamp,
        write: impl FnOnce(&Writer) -> Result<T, E>,
    ) -> Result<T, E> {
        let transaction = self.begin(TransactionBehavior::Immediate)?;
        self.connection
            .execute_batch("PRAGMA cache_size = -64000; PRAGMA secure_delete = ON")
            .map_err(Error::from)?;
        if !self.is_current() {
            return Err(Error::Replaced.into());
        }
        let writer = Writer::new(&self.connection, &self.filter, &self.analyser, now);
        let result = write(&writer)?;
        self.written
            .set(self.written.get().max(writer.index.borrow().written()));
        writer.flush()?;
        transaction.commit().map_err(Error::from)?;
        Ok(result)
    }

    /// Runs `write` on a private copy of the record, to learn what it would do. That takes no lock.
    pub fn rehearse<T, E: From<Error>>(
        &self,
        now: Timestamp,
        write: impl FnOnce(&Writer) -> Result<T, E>,
    ) -> Result<T, E> {
        // SQLite keeps a database with no name in a file that only this process can reach.
        let mut copy = Connection::open("").map_err(Error::from)?;
        crate::connection::copy(&self.connection, &mut copy)?;
        let _undone = copy.unchecked_transaction().map_err(Error::from)?;
        write(&Writer::new(&copy, &self.filter, &self.analyser, now))
    }

    /// Writes `items` in as many transactions as it takes to keep other writers waiting only
    /// briefly.
    pub fn write_each<T, E: From<Error>>(
        &self,
        now: Timestamp,
        items: impl IntoIterator<Item = T>,
        mut write: impl FnMut(&Writer, T) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut items = items.into_iter().peekable();
        while items.peek().is_some() {
            self.write(now, |writer| {
                let started = Instant::now();
                while let Some(item) = items.next_if(|_| started.elapsed() < BATCH) {
                    write(writer, item)?;
                }
                Ok::<_, E>(())
            })?;
            if items.peek().is_some() {
                std::thread::sleep(POLL + POLL / 2);
            }
        }
        Ok(())
    }

    /// Lets text in as it is, for when the secret filter raises a false alarm.
    pub fn keep_secrets(&self) {
        self.filter.is_off.set(true);
    }

    /// Replaces the secrets in `text`, as every write does.
    pub fn filter(&self, text: &mut String) {
        self.filter.apply(text);
    }

    /// What has been written since the last call.
    pub fn take_written(&self) -> Written {
        self.written.take()
    }

    /// The kinds of secret that were replaced since the last call.
    pub fn take_redactions(&self) -> BTreeSet<&'static str> {
        self.filter.redacted.take()
    }

    fn begin(&self, behavior: TransactionBehavior) -> Result<Transaction<'_>> {
        Ok(Transaction::new_unchecked(&self.connection, behavior)?)
    }
}
