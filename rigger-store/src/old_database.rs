//! Reading the database of rigger 0.33, which is never written to.

use std::path::Path;

use rusqlite::types::ValueRef;
use rusqlite::{Connection, OpenFlags};
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use crate::{Error, Result};

const SCHEMA: i64 = 31;

/// One snapshot of such a database.
pub struct OldDatabase(Connection);

fn unreadable(error: impl ToString) -> Error {
    Error::OldDatabase(error.to_string())
}

impl OldDatabase {
    pub fn open(path: &Path) -> Result<Self> {
        std::fs::metadata(path).map_err(Error::io(path))?;
        let connection = Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_ONLY)
            .map_err(unreadable)?;
        connection.execute_batch("BEGIN").map_err(unreadable)?;
        match connection
            .pragma_query_value(None, "user_version", |row| row.get(0))
            .map_err(unreadable)?
        {
            SCHEMA => Ok(Self(connection)),
            other => Err(unreadable(format!(
                "it has schema {other}, not {SCHEMA}; rigger 0.33 upgrades its older files"
            ))),
        }
    }

    pub fn count(&self, table: &str) -> Result<usize> {
        self.0
            .query_row(&format!("SELECT count(*) FROM {table}"), [], |row| {
                row.get(0)
            })
            .map_err(unreadable)
    }

    /// Rows of `table` in the order that they were made, from after `rowid`, with their columns as
    /// fields.
    pub fn rows<T: DeserializeOwned>(&self, table: &str, rowid: i64, limit: i64) -> Result<Vec<T>> {
        self.select(table, "rowid > ?", rowid, limit)
    }

    pub fn rows_of_task<T: DeserializeOwned>(&self, table: &str, task: i64) -> Result<Vec<T>> {
        self.select(table, "task_id = ?", task, -1)
    }

    fn select<T: DeserializeOwned>(
        &self,
        table: &str,
        condition: &str,
        value: i64,
        limit: i64,
    ) -> Result<Vec<T>> {
        let sql = format!("SELECT * FROM {table} WHERE {condition} ORDER BY rowid LIMIT ?");
        let mut statement = self.0.prepare(&sql).map_err(unreadable)?;
        let names: Vec<String> = statement.column_names().map(str::to_owned).collect();
        let fields = |row: &rusqlite::Row| {
            let cell = |at| match row.get_ref(at) {
                Ok(ValueRef::Integer(number)) => Some(Value::from(number)),
                Ok(ValueRef::Text(text)) => Some(String::from_utf8_lossy(text).into()),
                _ => None,
            };
            Ok(names
                .iter()
                .enumerate()
                .filter_map(|(at, name)| Some((name.clone(), cell(at)?)))
                .collect::<Map<_, _>>())
        };
        let rows = statement
            .query_map([value, limit], fields)
            .map_err(unreadable)?;
        let read = |row: rusqlite::Result<_>| {
            serde_json::from_value(Value::Object(row.map_err(unreadable)?))
                .map_err(|error| unreadable(format!("in {table}, {error}")))
        };
        rows.map(read).collect()
    }

    pub fn all<T: DeserializeOwned>(&self, table: &str) -> Result<Vec<T>> {
        self.rows(table, i64::MIN, -1)
    }

    pub fn attachment(&self, id: i64) -> Result<Vec<u8>> {
        self.0
            .query_row(
                "SELECT CAST(bytes AS BLOB) FROM attachments WHERE id = ?",
                [id],
                |row| row.get(0),
            )
            .map_err(unreadable)
    }
}
