//! Queries on versions and tasks.

use rigger_core::{Number, ProjectId, SittingId, Task, Uid, Version, VersionId};

use crate::{Reader, Result};

pub(crate) const OPEN: &str = "status NOT IN ('done', 'dropped')";

impl Reader<'_> {
    pub fn version(&self, project: ProjectId, number: Number) -> Result<Option<Version>> {
        self.first("WHERE project = ? AND number = ?", &[&project, &number])
    }

    /// Every version, dropped ones too, lowest first.
    pub fn versions(&self, project: ProjectId) -> Result<Vec<Version>> {
        self.select("WHERE project = ? ORDER BY number", &[&project])
    }

    /// The versions that are planned and unshipped, lowest first.
    pub fn planned_versions(&self, project: ProjectId) -> Result<Vec<Version>> {
        let clause = "WHERE project = ? AND planned
            AND coalesce(tagged_at, declared_at) IS NULL ORDER BY number";
        self.select(clause, &[&project])
    }

    /// The highest shipped version that is not yanked.
    pub fn last_shipped(&self, project: ProjectId) -> Result<Option<Version>> {
        self.first(
            "WHERE project = ? AND coalesce(tagged_at, declared_at) IS NOT NULL AND NOT instr(coalesce(title, ''), ?) ORDER BY number DESC", &[&project, &Version::YANKED],
        )
    }

    /// The versions that shipped at `since` or later, lowest first.
    pub fn shipped_since(
        &self,
        project: ProjectId,
        since: rigger_core::Timestamp,
    ) -> Result<Vec<Version>> {
        self.select(
            "WHERE project = ? AND coalesce(tagged_at, declared_at) >= ? ORDER BY number",
            &[&project, &since],
        )
    }

    /// Every task of a project, in the order that they were made.
    pub fn tasks(&self, project: ProjectId) -> Result<Vec<Task>> {
        self.select("WHERE project = ? ORDER BY id", &[&project])
    }

    pub fn has_tasks(&self, project: ProjectId) -> Result<bool> {
        Ok(self
            .value::<i64>("SELECT 1 FROM tasks WHERE project = ? LIMIT 1", &[&project])?
            .is_some())
    }

    pub fn open_tasks(&self, project: ProjectId) -> Result<Vec<Task>> {
        self.select(
            &format!("WHERE project = ? AND {OPEN} ORDER BY version, position, id"),
            &[&project],
        )
    }

    /// The tasks of one version, or of none, in their order.
    pub fn tasks_of(&self, project: ProjectId, version: Option<VersionId>) -> Result<Vec<Task>> {
        self.select(
            "WHERE project = ? AND version IS ? ORDER BY position, id",
            &[&project, &version],
        )
    }

    pub fn open_tasks_of(
        &self,
        project: ProjectId,
        version: Option<VersionId>,
    ) -> Result<Vec<Task>> {
        self.open_tasks_while(project, version, |_| true)
    }

    /// The same, read for as long as `wants_more` says so of the last one.
    pub fn open_tasks_while(
        &self,
        project: ProjectId,
        version: Option<VersionId>,
        wants_more: impl FnMut(&Task) -> bool,
    ) -> Result<Vec<Task>> {
        let clause = format!("WHERE project = ? AND version IS ? AND {OPEN} ORDER BY position, id");
        self.select_while(&clause, &[&project, &version], wants_more)
    }

    /// The position after the last task of a version.
    pub fn next_position(&self, project: ProjectId, version: Option<VersionId>) -> Result<i64> {
        let sql = "SELECT max(position) FROM tasks WHERE project = ? AND version IS ?";
        Ok(self
            .value(sql, &[&project, &version])?
            .map_or(0, |last: i64| last.saturating_add(1)))
    }

    pub fn task_by_uid(&self, project: ProjectId, uid: Uid) -> Result<Option<Task>> {
        self.first("WHERE uid = ? AND project = ?", &[&uid, &project])
    }

    /// A dropped task whose uid lies between the bounds.
    pub fn dropped_task(
        &self,
        project: ProjectId,
        (low, high): (Uid, Uid),
    ) -> Result<Option<Task>> {
        self.first(
            "WHERE uid BETWEEN ? AND ? AND +project = ? AND status = 'dropped'",
            &[&low, &high, &project],
        )
    }

    pub fn tasks_done_in(&self, sitting: SittingId) -> Result<Vec<Task>> {
        self.select(
            "WHERE closed_in = ? AND status = 'done' ORDER BY closed_at, id",
            &[&sitting],
        )
    }
}
