//! The commits that leave no event, such as `docs:`. A sitting still tells of those that were made in it.

use rigger_core::splice::Field;
use rigger_core::{ProjectId, Sitting, Timestamp, Worktree, limits};

use crate::{Reader, Result, Writer};

impl Reader<'_> {
    /// The moment before which no sitting can tell of a commit, if the project has had any.
    pub fn chores_matter_from(&self, project: ProjectId) -> Result<Option<Timestamp>> {
        let starts = self.open_sittings(project)?.into_iter().map(|sitting| sitting.started_at);
        Ok(starts.chain(self.last_ended(project)?.and_then(|sitting| sitting.ended_at)).min())
    }

    pub fn chores_of(&self, sitting: &Sitting) -> Result<Vec<String>> {
        let sql =
            "SELECT subject FROM chores WHERE project = ? AND worktree = ? AND sitting >= ? AND at >= ? ORDER BY at";
        self.values(sql, &[&sitting.project, &sitting.worktree, &sitting.id, &sitting.started_at])
    }

    /// How many have been made since the last sitting ended, which was at `end`.
    pub fn chores_since(&self, project: ProjectId, end: Timestamp) -> Result<usize> {
        let sql = "SELECT count(*) FROM chores WHERE project = ? AND is_new AND at >= ?";
        Ok(self.value(sql, &[&project, &end])?.unwrap_or_default())
    }
}

impl Writer<'_> {
    pub fn add_chore(&self, worktree: &Worktree, hash: &str, at: Timestamp, mut subject: String) -> Result<()> {
        self.admit(Field::new(&mut subject, limits::EVENT))?;
        let sql = "INSERT OR IGNORE INTO chores VALUES (?, ?, ?, (SELECT max(id) FROM sittings), 1, ?, ?)";
        self.execute(sql, &[&worktree.project, &hash, &worktree.id, &at, &subject]).map(drop)
    }

    pub fn remove_chore(&self, project: ProjectId, hash: &str) -> Result<()> {
        self.execute("DELETE FROM chores WHERE project = ? AND commit_hash = ?", &[&project, &hash]).map(drop)
    }

    /// For the end of a sitting.
    pub(crate) fn age_chores(&self, project: ProjectId) -> Result<()> {
        let from = self.chores_matter_from(project)?;
        self.execute("DELETE FROM chores WHERE project = ? AND at < ?", &[&project, &from])?;
        self.execute("UPDATE chores SET is_new = 0 WHERE project = ?", &[&project]).map(drop)
    }
}
