//! A set of texts that are searched together.

use rigger_core::Uid;

use super::History;
use crate::Result;

/// A text's place in its corpus.
pub type Serial = u32;

/// The `root` of a project's commits.
pub(super) const COMMITS: &str = "";
const SERIAL_BITS: u32 = 24;
pub(super) const MOST_SERIALS: Serial = 1 << SERIAL_BITS;

#[derive(Debug, Clone, Default)]
pub(super) struct Corpus {
    pub id: i64,
    pub stamp: String,
    pub size: Serial,
    pub held: usize,
}

impl Corpus {
    pub fn key(&self, serial: Serial) -> i64 {
        (self.id << SERIAL_BITS) + i64::from(serial)
    }
}

impl History {
    pub(super) fn corpus(&self, project: Uid, root: &str) -> Result<Option<Corpus>> {
        let sql = "SELECT id, stamp, size, held FROM corpora WHERE project = ? AND root = ?";
        let row = self.sql().row(sql, &[&project, &root])?;
        Ok(row.map(|(id, stamp, size, held)| Corpus {
            id,
            stamp,
            size,
            held,
        }))
    }

    pub(super) fn shelved_roots(&self, project: Uid) -> Result<Vec<String>> {
        let sql = "SELECT root FROM corpora WHERE project = ? AND root <> ?";
        self.sql().values(sql, &[&project, &COMMITS])
    }

    /// Changes a corpus in one transaction, after making it if need be.
    pub(super) fn change(
        &self,
        project: Uid,
        root: &str,
        change: impl FnOnce(&mut Corpus) -> Result<()>,
    ) -> Result<()> {
        self.write(|| {
            if self.corpus(project, root)?.is_none() {
                self.sql().execute(
                    "INSERT INTO corpora VALUES (NULL, ?, ?, '', 0, 0)",
                    &[&project, &root],
                )?;
            }
            let mut corpus = self.corpus(project, root)?.unwrap_or_default();
            change(&mut corpus)?;
            let sql = "UPDATE corpora SET stamp = ?, size = ?, held = ? WHERE id = ?";
            self.sql()
                .execute(
                    sql,
                    &[&corpus.stamp, &corpus.size, &corpus.held, &corpus.id],
                )
                .map(drop)
        })
    }

    pub(super) fn clear(&self, project: Uid, root: &str) -> Result<()> {
        self.write(|| {
            let Some(corpus) = self.corpus(project, root)? else {
                return Ok(());
            };
            for rows in [
                "postings WHERE segment IN (SELECT id FROM segments WHERE corpus = ?)",
                "segments WHERE corpus = ?",
                "serials WHERE corpus = ?",
                "renames WHERE corpus = ?",
                "files WHERE corpus = ?",
                "corpora WHERE id = ?",
            ] {
                self.sql()
                    .execute(&format!("DELETE FROM {rows}"), &[&corpus.id])?;
            }
            for table in ["commits", "nodes", "sections"] {
                let sql = format!("DELETE FROM {table} WHERE id >= ? AND id < ?");
                self.sql()
                    .execute(&sql, &[&corpus.key(0), &corpus.key(MOST_SERIALS)])?;
            }
            Ok(())
        })
    }
}
