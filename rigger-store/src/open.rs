//! Creating, opening and migrating the file.

use std::cell::RefCell;
use std::fs;
use std::io::ErrorKind;
use std::path::Path;

use rigger_core::Timestamp;
use rusqlite::{Connection, Transaction, TransactionBehavior};

use crate::connection::{
    APPLICATION_ID, FILE_NAME, MIGRATIONS, SCHEMA, connect, frozen, schema_of,
};
use crate::files::{draft, lock, log_length, move_journals, publish};
use crate::secrets::Filter;
use crate::{Error, Reader, Result, Store};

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
        #[cfg(feature = "plans")]
        let connection = crate::plans::traced(connection)?;
        Ok(Self {
            schema,
            connection,
            dir: path.parent().unwrap_or(path).to_owned(),
            path: path.to_owned(),
            born: metadata.created().ok(),
            analyser: RefCell::default(),
            filter: Filter::default(),
            written: Default::default(),
        })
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
            reader.index_old_tasks(project.id)?;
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
