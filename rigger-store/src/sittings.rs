//! Sittings and their claims on tasks.

use rigger_core::text::joined;
use rigger_core::{
    EventId, ProjectId, Sitting, SittingId, TaskId, Timestamp, Worktree, WorktreeId,
};

use crate::search::{Class, Entry};
use crate::{Reader, Result, Writer};

/// A sitting is found by its conversation, and by the files that this was about.
pub(crate) fn entry_of(sitting: &Sitting) -> Option<Entry> {
    let said = joined(sitting.prompt.iter().chain(&sitting.message), "\n");
    let text = format!("{said}\n{}", sitting.edited);
    (!said.is_empty()).then(|| Entry::new(sitting.project, Class::Sitting, sitting.id.0, text))
}

impl Reader<'_> {
    /// The open sittings, the most lately active first.
    pub fn open_sittings(&self, project: ProjectId) -> Result<Vec<Sitting>> {
        let mut open: Vec<Sitting> =
            self.select("WHERE project = ? AND ended_at IS NULL", &[&project])?;
        open.sort_by_key(|sitting| {
            std::cmp::Reverse((sitting.active_at, sitting.last_event, sitting.id))
        });
        Ok(open)
    }

    /// Ended sittings, the last first.
    pub fn ended_sittings(&self, project: ProjectId, limit: usize) -> Result<Vec<Sitting>> {
        self.select(
            "WHERE project = ? AND ended_at IS NOT NULL ORDER BY ended_at DESC, id DESC LIMIT ?",
            &[&project, &limit],
        )
    }

    pub fn last_ended(&self, project: ProjectId) -> Result<Option<Sitting>> {
        Ok(self.ended_sittings(project, 1)?.pop())
    }

    /// The keys of a project's sittings, each with the last sitting that has it.
    pub fn sitting_keys(&self, project: ProjectId) -> Result<Vec<(String, SittingId)>> {
        let sql =
            "SELECT key, max(id) FROM sittings WHERE project = ? AND key IS NOT NULL GROUP BY key";
        self.rows(sql, &[&project])
    }

    /// The sitting with these two moments.
    pub fn sitting_started(
        &self,
        project: ProjectId,
        at: Timestamp,
        ended_at: Option<Timestamp>,
    ) -> Result<Option<Sitting>> {
        self.first(
            "WHERE project = ? AND ended_at IS ? AND started_at = ?",
            &[&project, &ended_at, &at],
        )
    }

    /// The sitting of `worktree` in which a commit was made, given its event if it has one.
    pub fn sitting_around(
        &self,
        worktree: &Worktree,
        at: Timestamp,
        event: Option<EventId>,
    ) -> Result<Option<Sitting>> {
        // The ids tell apart what falls in one second.
        let clause = "WHERE project = ?1 AND (ended_at IS NULL OR ended_at >= ?3) AND worktree = ?2
            AND started_at <= ?3 AND (?4 IS NULL OR first_event < ?4)
            AND (ended_at IS NOT ?3 OR ?4 IS NULL OR last_event >= ?4) ORDER BY id DESC";
        self.first(clause, &[&worktree.project, &worktree.id, &at, &event])
    }

    /// The sittings of `worktree` that were open at that moment, and have claimed a task.
    pub fn sittings_with_tasks_at(
        &self,
        worktree: &Worktree,
        at: Timestamp,
    ) -> Result<Vec<Sitting>> {
        let clause = "WHERE project = ?1 AND (ended_at IS NULL OR ended_at > ?3) AND worktree = ?2
                  AND started_at <= ?3 AND tasks IS NOT NULL";
        self.select(clause, &[&worktree.project, &worktree.id, &at])
    }

    /// The sittings of a worktree whose work may be unfinished, the last at work first.
    pub fn sittings_with_work(&self, worktree: WorktreeId, limit: usize) -> Result<Vec<Sitting>> {
        let clause =
            "WHERE worktree = ? AND worked_at IS NOT NULL ORDER BY worked_at DESC, id DESC LIMIT ?";
        self.select(clause, &[&worktree, &limit])
    }

    /// Ended sittings whose closing steps have not all been done.
    pub fn sittings_owing(&self, project: ProjectId) -> Result<Vec<Sitting>> {
        self.select(
            "INDEXED BY sittings_owing WHERE project = ? AND owed IS NOT NULL",
            &[&project],
        )
    }

    /// Which sitting holds which task.
    pub fn claims(&self, project: ProjectId) -> Result<Vec<(TaskId, SittingId)>> {
        self.rows(
            "SELECT task, sitting FROM claims WHERE project = ?",
            &[&project],
        )
    }
}

impl Writer<'_> {
    pub fn save_sitting(&self, sitting: &mut Sitting) -> Result<()> {
        let old: Option<Sitting> = self.get(sitting.id)?;
        self.put(sitting)?;
        self.reindex(old.as_ref().and_then(entry_of), entry_of(sitting));
        Ok(())
    }

    /// Keeps the index in step with a statement that changes a project's sittings.
    pub(crate) fn reindexing_sittings(
        &self,
        project: ProjectId,
        change: impl FnOnce() -> Result<()>,
    ) -> Result<()> {
        let clause = "WHERE project = ? AND coalesce(prompt, message) IS NOT NULL";
        let before: Vec<Sitting> = self.select(clause, &[&project])?;
        change()?;
        for old in before {
            let new: Option<Sitting> = self.get(old.id)?;
            self.reindex(entry_of(&old), new.as_ref().and_then(entry_of));
        }
        Ok(())
    }

    /// Ends `sitting` as of `at`, and with it its claims.
    pub fn end_sitting(&self, sitting: &mut Sitting, at: Timestamp) -> Result<()> {
        sitting.ended_at = Some(at);
        sitting.last_event = self.newest_event()?;
        self.save_sitting(sitting)?;
        self.execute("DELETE FROM claims WHERE sitting = ?", &[&sitting.id])?;
        self.age_minor_commits(sitting.project)?;
        self.restart_since(sitting.project)
    }

    pub fn claim(&self, task: TaskId, sitting: &Sitting) -> Result<()> {
        self.execute(
            "REPLACE INTO claims VALUES (?, ?, ?)",
            &[&task, &sitting.project, &sitting.id],
        )
        .map(drop)
    }

    /// Deletes the prompts and the messages that a project's sittings have kept.
    pub fn drop_conversations(&self, project: ProjectId) -> Result<()> {
        let sql = "UPDATE sittings SET prompt = NULL, message = NULL WHERE project = ?";
        self.reindexing_sittings(project, || self.execute(sql, &[&project]).map(drop))
    }

    pub fn release(&self, task: TaskId) -> Result<()> {
        self.execute("DELETE FROM claims WHERE task = ?", &[&task])
            .map(drop)
    }
}
