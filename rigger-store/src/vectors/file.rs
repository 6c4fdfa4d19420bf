//! Opening the file, and changing its entries.

use std::path::{Path, PathBuf};

use rigger_core::ProjectId;
use rusqlite::Connection;
use rusqlite::types::Value;

use super::packed;
use super::passage::Embedded;
use crate::derived::Derived;
use crate::search::Key;
use crate::{Reader, Result};

/// Its version goes up with any change to the schema, or to how a text is cut into parts.
const FILE: Derived = Derived {
    name: "vectors.db",
    version: 1,
    schema: include_str!("schema.sql"),
};
const BLOCK_BYTES: usize = 60 << 10;

pub struct Vectors {
    pub(super) connection: Connection,
    /// The numbers in a vector.
    pub(super) size: usize,
}

impl Vectors {
    pub fn path_in(dir: &Path) -> PathBuf {
        dir.join(FILE.name)
    }

    /// One that is missing, damaged or of another version starts empty.
    pub fn open(dir: &Path) -> Result<Self> {
        let connection = FILE.open(dir)?;
        connection.execute_batch("PRAGMA mmap_size = 2000000000")?;
        let size = Reader {
            connection: &connection,
        }
        .value("SELECT size FROM progress", &[])?
        .unwrap_or(1);
        Ok(Self {
            connection,
            size: size.max(1),
        })
    }

    pub fn discard(dir: &Path) -> Result<()> {
        FILE.discard(dir)
    }

    pub(super) fn sql(&self) -> Reader<'_> {
        Reader {
            connection: &self.connection,
        }
    }

    /// The bytes of one part in a block.
    pub(super) fn stride(&self) -> usize {
        8 + self.size.div_ceil(64) * 8
    }

    fn blob(&self, sql: &str, id: i64) -> Result<Vec<u8>> {
        Ok(match self.sql().value(sql, &[&id])? {
            Some(Value::Blob(bytes)) => bytes,
            _ => Vec::new(),
        })
    }

    pub(super) fn stored(&self, key: Key) -> Result<Option<Embedded>> {
        let sql = "SELECT project, digest, parts FROM entries WHERE key = ? AND digest IS NOT NULL";
        Ok(match self.sql().row(sql, &[&key.0])? {
            Some((project, digest, Value::Blob(parts))) => Some(Embedded {
                key,
                project,
                digest,
                parts,
            }),
            _ => None,
        })
    }

    /// Takes an entry's vectors out, and leaves its row to be filled again.
    pub(super) fn erase(&self, key: Key) -> Result<()> {
        let Some(block) = self
            .sql()
            .value::<i64>("SELECT block FROM entries WHERE key = ?", &[&key.0])?
        else {
            return Ok(());
        };
        let signs = self.blob("SELECT signs FROM blocks WHERE id = ?", block)?;
        let others = signs
            .chunks(self.stride())
            .filter(|part| !part.starts_with(&key.0.to_le_bytes()));
        let others = Value::Blob(others.flatten().copied().collect());
        self.sql().execute(
            "UPDATE blocks SET signs = ? WHERE id = ?",
            &[&others, &block],
        )?;
        let sql = "UPDATE entries SET digest = NULL, block = NULL, parts = NULL WHERE key = ?";
        self.sql().execute(sql, &[&key.0]).map(drop)
    }

    pub(super) fn remove(&self, key: Key) -> Result<()> {
        self.erase(key)?;
        self.sql()
            .execute("DELETE FROM entries WHERE key = ?", &[&key.0])
            .map(drop)
    }

    /// The newest block of a project, or a new one if that is full.
    fn open_block(&self, project: ProjectId) -> Result<i64> {
        let sql = "SELECT id, length(signs) FROM blocks WHERE project = ? ORDER BY id DESC LIMIT 1";
        if let Some((id, length)) = self.sql().row::<(i64, usize)>(sql, &[&project])?
            && length < BLOCK_BYTES
        {
            return Ok(id);
        }
        self.sql().execute(
            "INSERT INTO blocks (project, signs) VALUES (?, x'')",
            &[&project],
        )?;
        Ok(self.connection.last_insert_rowid())
    }

    pub(super) fn put(&self, mut all: Vec<Embedded>) -> Result<()> {
        all.iter().try_for_each(|entry| self.erase(entry.key))?;
        all.sort_by_key(|entry| (entry.project, entry.key));
        for of_project in all.chunk_by(|a, b| a.project == b.project) {
            let block = self.open_block(of_project[0].project)?;
            let mut signs = self.blob("SELECT signs FROM blocks WHERE id = ?", block)?;
            for entry in of_project {
                for part in entry.parts.chunks(self.size) {
                    signs.extend(entry.key.0.to_le_bytes());
                    signs.extend(packed::signs(part));
                }
                let parts = Value::Blob(entry.parts.clone());
                let sql = "REPLACE INTO entries VALUES (?, ?, ?, ?, ?)";
                self.sql().execute(
                    sql,
                    &[&entry.key.0, &entry.project, &entry.digest, &block, &parts],
                )?;
            }
            self.sql().execute(
                "UPDATE blocks SET signs = ? WHERE id = ?",
                &[&Value::Blob(signs), &block],
            )?;
        }
        Ok(())
    }
}
