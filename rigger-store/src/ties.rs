//! The index from files to the events that are tied to them.

use rigger_core::{Event, EventId, Kind, ProjectId, glob_stem};

use crate::{Lane, Reader, Result};

impl Reader<'_> {
    /// The patterns of live events that may cover `path` or lie under it.
    pub fn patterns_near(&self, project: ProjectId, path: &str) -> Result<Vec<String>> {
        let folders = path.match_indices('/').map(|(at, _)| &path[..at]);
        let stems: Vec<&str> = ["", path].into_iter().chain(folders).collect();
        // After a pattern's first row, SQLite skips to the next pattern.
        let sql = "SELECT DISTINCT stem, pattern FROM event_files WHERE project = ? AND stem = ?";
        let mut rows: Vec<(String, String)> = Vec::new();
        for stem in stems {
            rows.extend(self.rows(sql, &[&project, &stem])?);
        }
        let sql = "SELECT DISTINCT stem, pattern FROM event_files WHERE project = ?1
            AND stem >= ?2 AND stem < ?3";
        let (first, last) = if path.is_empty() {
            ("".into(), char::MAX.into())
        } else {
            (format!("{path}/"), format!("{path}0"))
        };
        rows.extend(self.rows(sql, &[&project, &first, &last])?);
        rows.sort();
        rows.dedup();
        Ok(rows.into_iter().map(|(_, pattern)| pattern).collect())
    }

    /// The live events that are tied to any file.
    pub fn all_tied(&self, project: ProjectId) -> Result<Vec<EventId>> {
        self.values(
            "SELECT DISTINCT event FROM event_files WHERE project = ? ORDER BY event",
            &[&project],
        )
    }

    pub fn has_ties(&self, project: ProjectId) -> Result<bool> {
        let sql = "SELECT 1 FROM event_files WHERE project = ? LIMIT 1";
        Ok(self.value::<i64>(sql, &[&project])?.is_some())
    }

    /// The newest live events of one kind that are tied to `pattern`.
    pub fn tied_by(
        &self,
        project: ProjectId,
        pattern: &str,
        kind: Kind,
        limit: usize,
    ) -> Result<Vec<EventId>> {
        let sql = "SELECT event FROM event_files WHERE project = ? AND stem = ?
            AND pattern = ? AND kind = ?
            ORDER BY event DESC LIMIT ?";
        self.values(
            sql,
            &[&project, &glob_stem(pattern), &pattern, &kind, &limit],
        )
    }

    /// Adds an event's ties to the index, or with a `sign` of -1 takes them out.
    pub(crate) fn index_ties(&self, event: &Event, sign: i64) -> Result<()> {
        let sql = match sign {
            1 => "REPLACE INTO event_files VALUES (?, ?, ?, ?, ?)",
            _ => {
                "DELETE FROM event_files
            WHERE (project, stem, pattern, kind, event) = (?, ?, ?, ?, ?)"
            }
        };
        for pattern in event
            .files
            .iter()
            .filter(|_| Lane::of(event) == Lane::Written)
        {
            self.execute(
                sql,
                &[
                    &event.project,
                    &glob_stem(pattern),
                    pattern,
                    &event.kind,
                    &event.id,
                ],
            )?;
        }
        Ok(())
    }

    /// Fills the index after a migration has emptied it.
    pub(crate) fn index_all_ties(&self) -> Result<()> {
        let tied: Vec<Event> = self.select("WHERE files IS NOT NULL", &[])?;
        tied.iter().try_for_each(|event| self.index_ties(event, 1))
    }
}
