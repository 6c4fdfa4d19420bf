//! The commits that leave no event, such as `docs:`. A sitting still tells of those that were made
//! in it.

use rigger_core::splice::Field;
use rigger_core::{ProjectId, Sitting, Timestamp, Worktree, limits};

use crate::{Reader, Result, Writer};

impl Reader<'_> {
    /// The moment before which no sitting can tell of a commit, if the project has had any.
    pub fn minor_commits_matter_from(&self, project: ProjectId) -> Result<Option<Timestamp>> {
        let starts = self
            .open_sittings(project)?
            .into_iter()
            .map(|sitting| sitting.started_at);
        Ok(starts
            .chain(
                self.last_ended(project)?
                    .and_then(|sitting| sitting.ended_at),
            )
            .min())
    }

    /// Their hashes and subjects.
    pub fn minor_commits_of(&self, sitting: &Sitting) -> Result<Vec<(String, String)>> {
        let sql =
            "SELECT commit_hash, subject FROM minor_commits WHERE project = ? AND worktree = ?
            AND sitting >= ? AND at >= ? ORDER BY at";
        self.rows(
            sql,
            &[
                &sitting.project,
                &sitting.worktree,
                &sitting.id,
                &sitting.started_at,
            ],
        )
    }

    /// How many have been made since the last sitting ended, which was at `end`.
    pub fn minor_commits_since(&self, project: ProjectId, end: Timestamp) -> Result<usize> {
        let sql = "SELECT count(*) FROM minor_commits WHERE project = ? AND is_new AND at >= ?";
        Ok(self.value(sql, &[&project, &end])?.unwrap_or_default())
    }
}

impl Writer<'_> {
    pub fn add_minor_commit(
        &self,
        worktree: &Worktree,
        hash: &str,
        at: Timestamp,
        mut subject: String,
    ) -> Result<()> {
        self.admit(Field::new(&mut subject, limits::EVENT))?;
        let sql = "INSERT OR IGNORE INTO minor_commits VALUES (?, ?, ?, (SELECT max(id)
            FROM sittings), 1, ?, ?)";
        self.execute(
            sql,
            &[&worktree.project, &hash, &worktree.id, &at, &subject],
        )
        .map(drop)
    }

    pub fn remove_minor_commit(&self, project: ProjectId, hash: &str) -> Result<()> {
        self.execute(
            "DELETE FROM minor_commits WHERE project = ? AND commit_hash = ?",
            &[&project, &hash],
        )
        .map(drop)
    }

    /// For the end of a sitting.
    pub(crate) fn age_minor_commits(&self, project: ProjectId) -> Result<()> {
        let from = self.minor_commits_matter_from(project)?;
        self.execute(
            "DELETE FROM minor_commits WHERE project = ? AND at < ?",
            &[&project, &from],
        )?;
        self.execute(
            "UPDATE minor_commits SET is_new = 0 WHERE project = ?",
            &[&project],
        )
        .map(drop)
    }
}
