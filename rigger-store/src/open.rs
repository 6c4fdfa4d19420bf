//! Creating, opening and migrating the file, and running transactions on it.

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use rigger_core::Timestamp;
use rigger_core::splice::{self, Replacement};
use rusqlite::config::DbConfig;
use rusqlite::{Connection, OpenFlags, Transaction, TransactionBehavior};

use crate::files::{draft, lock, log_length, move_journals, publish};
use crate::patience::{POLL, wait_for_lock};
use crate::secrets::{self, Secret};
use crate::{Error, Reader, Result, Writer};

pub const FILE_NAME: &str = "record.db";
/// The schema that this build reads and writes.
pub const SCHEMA: usize = MIGRATIONS.len();

const MIGRATIONS: &[&str] = &[
    include_str!("../migrations/0001_record.sql"),
    include_str!("../migrations/0002_record.sql"),
];
/// "RIGR".
const APPLICATION_ID: i32 = 0x5249_4752;
/// How long bulk work holds the lock before it lets other writers in.
const BATCH: Duration = Duration::from_millis(200);

/// An open record.
pub struct Store {
    pub(crate) connection: Connection,
    pub(crate) dir: PathBuf,
    path: PathBuf,
    /// The schema that the file had when it was opened.
    pub(crate) schema: usize,
    /// When the file was made, which tells if a restore has put another in its place.
    born: Option<SystemTime>,
    pub(crate) analyser: RefCell<crate::search::Analyser>,
    pub(crate) redacts: Cell<bool>,
    pub(crate) redactions: RefCell<BTreeSet<&'static str>>,
}

impl Store {
    /// Opens the record in `dir`, which is created on first use.
    pub fn open(dir: &Path, now: Timestamp) -> Result<Self> {
        let path = dir.join(FILE_NAME);
        let store = match Self::open_file(&path) {
            Err(Error::Io { source, .. }) if source.kind() == ErrorKind::NotFound => {
                create(dir).and_then(|()| Self::open_file(&path))
            }
            opened => opened,
        }?;
        if store.schema < SCHEMA {
            store.backup(now)?;
            migrate(&store.connection)?;
        }
        Ok(store)
    }

    pub(crate) fn open_file(path: &Path) -> Result<Self> {
        let metadata = fs::metadata(path).map_err(Error::io(path))?;
        // SQLite would take an empty file for a new database.
        if metadata.len() == 0 {
            return Err(Error::Damaged(format!("{} is empty", path.display())));
        }
        let checked = |connection: Connection| Ok((schema_of(&connection, path)?, connection));
        let (schema, connection) = match connect(path).and_then(checked) {
            // Where the log cannot be made and none is pending, the file alone is the record, and
            // can still be read.
            Err(Error::Unwritable(_) | Error::Full)
                if log_length(path).unwrap_or_default() == 0 =>
            {
                frozen(path).and_then(checked)
            }
            opened => opened,
        }?;
        Ok(Self {
            schema,
            connection,
            dir: path.parent().unwrap_or(path).to_owned(),
            path: path.to_owned(),
            born: metadata.created().ok(),
            analyser: RefCell::default(),
            redacts: Cell::new(true),
            redactions: RefCell::default(),
        })
    }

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
        let writer = Writer::new(self, &self.connection, now);
        let result = write(&writer)?;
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
        crate::backup::copy(&self.connection, &mut copy)?;
        let _undone = copy.unchecked_transaction().map_err(Error::from)?;
        write(&Writer::new(self, &copy, now))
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
        self.redacts.set(false);
    }

    /// Replaces the secrets in `text`, as every write does.
    pub fn filter(&self, text: &mut String) {
        let markers = self.markers_for(text);
        if !markers.is_empty() {
            *text = splice::apply(text, &markers);
        }
    }

    /// The markers that take the place of the secrets in `text`.
    pub(crate) fn markers_for(&self, text: &str) -> Vec<Replacement> {
        let found = if self.redacts.get() {
            secrets::find(text)
        } else {
            Vec::new()
        };
        self.redactions
            .borrow_mut()
            .extend(found.iter().map(|secret| secret.kind));
        found.iter().map(Secret::replacement).collect()
    }

    /// The kinds of secret that were replaced since the last call.
    pub fn take_redactions(&self) -> BTreeSet<&'static str> {
        self.redactions.take()
    }

    fn begin(&self, behavior: TransactionBehavior) -> Result<Transaction<'_>> {
        Ok(Transaction::new_unchecked(&self.connection, behavior)?)
    }
}

fn frozen(path: &Path) -> Result<Connection> {
    let escaped = path
        .to_string_lossy()
        .replace('%', "%25")
        .replace('?', "%3f")
        .replace('#', "%23");
    Ok(Connection::open_with_flags(
        format!("file:{escaped}?immutable=1"),
        OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI,
    )?)
}

pub(crate) fn connect(path: &Path) -> Result<Connection> {
    let mut connection = Connection::open_with_flags(
        path,
        OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX,
    )?;
    connection.busy_handler(Some(wait_for_lock))?;
    connection.set_prepared_statement_cache_capacity(64);
    // Otherwise SQLite prepares a statement a second time once it has seen the values.
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_QPSG, true)?;
    // `synchronous` is FULL by default; on macOS only `fullfsync` makes that reach the disk.
    // A command reads most pages once, and fresh memory costs more than reading one again.
    connection.execute_batch("PRAGMA fullfsync = ON; PRAGMA cache_size = 12")?;
    Ok(connection)
}

pub(crate) fn schema_of(connection: &Connection, path: &Path) -> Result<usize> {
    if connection.pragma_query_value(None, "application_id", |row| row.get::<_, i32>(0))?
        != APPLICATION_ID
    {
        return Err(Error::Foreign(path.to_owned()));
    }
    let found = connection.pragma_query_value(None, "user_version", |row| row.get(0))?;
    if found > SCHEMA {
        Err(Error::Newer {
            found,
            known: SCHEMA,
        })
    } else {
        Ok(found)
    }
}

pub(crate) fn migrate(connection: &Connection) -> Result<()> {
    let transaction = Transaction::new_unchecked(connection, TransactionBehavior::Immediate)?;
    let done: usize = transaction.pragma_query_value(None, "user_version", |row| row.get(0))?;
    for migration in MIGRATIONS.iter().skip(done) {
        transaction.execute_batch(migration)?;
    }
    if done == 1 {
        let reader = Reader { connection };
        reader.index_all_ties()?;
        for project in reader.projects()? {
            crate::provenance::infer(&reader, project.id)?;
            reader.mark_removals(project.id)?;
            reader.note_old_mentions(project.id)?;
        }
    }
    transaction.pragma_update(None, "user_version", SCHEMA.max(done))?;
    transaction.commit()?;
    if done == 1 {
        // From here on deleted bytes are overwritten at once. This drops those of before.
        connection.execute_batch("VACUUM")?;
    }
    Ok(())
}

/// Builds the file under another name, so that `record.db` is either absent or whole.
fn create(dir: &Path) -> Result<()> {
    let _lock = lock(dir)?;
    let path = dir.join(FILE_NAME);
    if path.exists() {
        return Ok(());
    }
    let draft = draft(dir)?;
    let connection = connect(&draft)?;
    connection.execute_batch("PRAGMA journal_mode = MEMORY; PRAGMA synchronous = OFF")?;
    connection.pragma_update(None, "application_id", APPLICATION_ID)?;
    migrate(&connection)?;
    connection.pragma_update(None, "journal_mode", "WAL")?;
    drop(connection);
    // A log left by a deleted record would be replayed into the new one.
    move_journals(&path, &dir.join("record.orphan"))?;
    publish(draft, &path)
}
