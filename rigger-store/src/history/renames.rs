//! The names that files have had.

use super::corpus::Serial;
use rigger_core::{Timestamp, Uid};

use super::History;
use super::corpus::COMMITS;
use crate::Result;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Rename {
    pub old: String,
    pub new: String,
    pub at: Timestamp,
    pub commit: Serial,
}

impl History {
    fn renames(&self, project: Uid, condition: &str, path: &str) -> Result<Vec<Rename>> {
        let sql = format!(
            "SELECT old, new, at, serial FROM renames
            WHERE corpus = (SELECT id FROM corpora WHERE project = ?1 AND root = ?2) AND {condition}
            ORDER BY at DESC LIMIT 200"
        );
        let rows = self.sql().rows(&sql, &[&project, &COMMITS, &path])?;
        Ok(rows
            .into_iter()
            .map(|(old, new, at, commit)| Rename {
                old,
                new,
                at,
                commit,
            })
            .collect())
    }

    /// The renames that gave a file this path, on any branch, newest first.
    pub fn renames_to(&self, project: Uid, path: &str) -> Result<Vec<Rename>> {
        self.renames(project, "new = ?3", path)
    }

    /// The newest of those that gave a file a path which starts with `prefix`.
    pub fn renames_into(&self, project: Uid, prefix: &str) -> Result<Vec<Rename>> {
        self.renames(project, "new BETWEEN ?3 AND ?3 || char(1114111)", prefix)
    }

    /// Those that took this path from a file, or took files out of this folder.
    pub fn renames_from(&self, project: Uid, path: &str) -> Result<Vec<Rename>> {
        let condition = "old BETWEEN ?3 AND ?3 || '0' AND (old = ?3 OR instr(old, ?3 || '/') = 1)";
        self.renames(project, condition, path)
    }
}
