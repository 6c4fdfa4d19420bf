//! Checking that the file is sound and that the derived tables agree with the rows.

use rusqlite::Connection;

use crate::{Error, Reader, Result};

/// How many rows of each sort the record holds.
#[derive(Debug, Clone, Default)]
pub struct Counts {
    pub projects: usize,
    pub retired: usize,
    pub versions: usize,
    pub tasks: usize,
    pub sessions: usize,
    pub events: usize,
}

pub(crate) fn check_pages(connection: &Connection, check: &str) -> Result<()> {
    let verdict: String =
        connection.query_row(&format!("PRAGMA {check}(1)"), [], |row| row.get(0))?;
    if verdict == "ok" {
        Ok(())
    } else {
        Err(Error::Damaged(rigger_core::text::one_line(&verdict)))
    }
}

impl Reader<'_> {
    /// Reads the whole file, and fails with [`Error::Damaged`] at the first fault.
    pub fn check_integrity(&self) -> Result<()> {
        check_pages(self.connection, "quick_check")?;
        self.check_tallies()
    }

    pub fn counts(&self) -> Result<Counts> {
        let count = |rows: &str| {
            self.value(&format!("SELECT count(*) FROM {rows}"), &[])
                .map(Option::unwrap_or_default)
        };
        Ok(Counts {
            projects: count("projects")?,
            retired: count("projects WHERE retired_at IS NOT NULL")?,
            versions: count("versions")?,
            tasks: count("tasks")?,
            sessions: count("sittings")?,
            events: self
                .value(
                    "SELECT sum(count) FROM tallies WHERE project IN (SELECT id FROM projects)
            AND hour = 0 AND name GLOB 'lane *'",
                    &[],
                )?
                .unwrap_or_default(),
        })
    }
}
