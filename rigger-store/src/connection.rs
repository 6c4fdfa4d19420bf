//! Connecting to a file, and telling whether it is a record that this build can read.

use std::path::Path;

use rusqlite::backup::StepResult;
use rusqlite::config::DbConfig;
use rusqlite::{Connection, OpenFlags};

use crate::patience::wait_for_lock;
use crate::{Error, Result};

pub const FILE_NAME: &str = "record.db";

/// The schema that this build reads and writes.
pub const SCHEMA: usize = MIGRATIONS.len();

pub(crate) const MIGRATIONS: &[&str] = &[
    include_str!("../migrations/0001_record.sql"),
    include_str!("../migrations/0002_record.sql"),
];

/// "RIGR".
pub(crate) const APPLICATION_ID: i32 = 0x5249_4752;

pub(crate) fn frozen(path: &Path) -> Result<Connection> {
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

pub(crate) fn copy(from: &Connection, to: &mut Connection) -> Result<()> {
    match rusqlite::backup::Backup::new(from, to)?.step(-1)? {
        StepResult::Done => Ok(()),
        _ => Err(Error::Busy),
    }
}
