//! What tasks wait for, kept so that the first ready ones are found without reading the others.

use rigger_core::cycles::{self, Cut, Waiter};
use rigger_core::{ProjectId, Task, Uid, VersionId};

use crate::plan::OPEN;
use crate::{Reader, Result, Writer, derived_uid};

fn key_of(alias: &str) -> Uid {
    derived_uid(&["alias", &alias.to_lowercase()])
}

impl Reader<'_> {
    /// Adds a stored task to the derived data, or with a `sign` of -1 takes it out.
    pub(crate) fn index_task(&self, task: &Task, sign: i64) -> Result<()> {
        let sql = if sign > 0 {
            "INSERT OR IGNORE INTO task_keys VALUES (?, ?, ?)"
        } else {
            "DELETE FROM task_keys WHERE project = ? AND key = ? AND task = ?"
        };
        let aliases = task.aliases.iter().map(|alias| key_of(alias));
        for key in aliases.chain(task.after.iter().copied()) {
            self.execute(sql, &[&task.project, &key, &task.id])?;
        }
        if sign > 0 {
            for waiter in self
                .tasks_by_key(task.project, task.uid)?
                .iter()
                .chain([task])
            {
                self.mark_if_blocked(waiter)?;
            }
        }
        Ok(())
    }

    fn mark_if_blocked(&self, task: &Task) -> Result<()> {
        let sql = format!("SELECT 1 FROM tasks WHERE uid = ? AND project = ? AND {OPEN}");
        let mut is_blocked = false;
        for uid in &task.after {
            is_blocked = is_blocked || self.value::<i64>(&sql, &[uid, &task.project])?.is_some();
        }
        let sql = "UPDATE tasks SET is_blocked = ?1 WHERE id = ?2 AND is_blocked <> ?1";
        self.execute(sql, &[&is_blocked, &task.id]).map(drop)
    }

    /// For the migration. A merge could leave a cycle in those days.
    pub(crate) fn index_old_tasks(&self, project: ProjectId) -> Result<()> {
        for cut in self.cycles(project)? {
            if let Some(mut task) = self.task_by_uid(project, cut.task)? {
                cut.bond.undo(&mut task.after, &mut task.parent);
                self.execute(
                    r#"UPDATE tasks SET "after" = ? WHERE id = ?"#,
                    &[&task.after, &task.id],
                )?;
            }
        }
        self.tasks(project)?
            .iter()
            .try_for_each(|task| self.index_task(task, 1))
    }

    fn tasks_by_key(&self, project: ProjectId, key: Uid) -> Result<Vec<Task>> {
        self.select(
            "WHERE id IN (SELECT task FROM task_keys WHERE project = ? AND key = ?)",
            &[&project, &key],
        )
    }

    /// Case does not matter.
    pub fn tasks_by_alias(&self, project: ProjectId, alias: &str) -> Result<Vec<Task>> {
        self.tasks_by_key(project, key_of(alias))
    }

    pub fn children(&self, task: &Task) -> Result<Vec<Task>> {
        self.select(
            "WHERE parent = ? AND +project = ? ORDER BY position, id",
            &[&task.uid, &task.project],
        )
    }

    pub fn count_open_children(&self, task: &Task) -> Result<usize> {
        let sql =
            format!("SELECT count(*) FROM tasks WHERE parent = ? AND +project = ? AND {OPEN}");
        Ok(self
            .value(&sql, &[&task.uid, &task.project])?
            .unwrap_or_default())
    }

    /// The versions that have an open task, and `None` for the tasks of no version.
    pub fn versions_with_open_tasks(&self, project: ProjectId) -> Result<Vec<Option<VersionId>>> {
        let sql =
            format!("SELECT min(version) FROM tasks WHERE project = ? AND version > ? AND {OPEN}");
        let mut versions = vec![None];
        let mut last = VersionId(0);
        while let Some(next) = self.value(&sql, &[&project, &last])? {
            versions.push(Some(next));
            last = next;
        }
        Ok(versions)
    }

    pub fn count_open_tasks_of(
        &self,
        project: ProjectId,
        version: Option<VersionId>,
    ) -> Result<usize> {
        let sql =
            format!("SELECT count(*) FROM tasks WHERE project = ? AND version IS ? AND {OPEN}");
        Ok(self.value(&sql, &[&project, &version])?.unwrap_or_default())
    }

    /// Those of a version's open tasks that come after an open one, or the others. The most urgent
    /// are first, and they are read for as long as `wants_more` says so of the last one.
    pub fn urgent_tasks_while(
        &self,
        project: ProjectId,
        version: Option<VersionId>,
        are_blocked: bool,
        wants_more: impl FnMut(&Task) -> bool,
    ) -> Result<Vec<Task>> {
        let clause = format!(
            "INDEXED BY tasks_by_priority WHERE project = ? AND version IS ? AND is_blocked = ? AND {OPEN}
             ORDER BY coalesce(priority, 2), position, id"
        );
        self.select_while(&clause, &[&project, &version, &are_blocked], wants_more)
    }

    /// The cuts that would leave no cycle. They are the same on every machine that has these tasks.
    pub fn cycles(&self, project: ProjectId) -> Result<Vec<Cut>> {
        let sql = r#"SELECT uid, "after", parent FROM tasks WHERE project = ? ORDER BY created_at, position, uid"#;
        let rows = self.rows(sql, &[&project])?.into_iter();
        let waiters: Vec<Waiter> = rows
            .map(|(uid, after, parent)| Waiter { uid, after, parent })
            .collect();
        Ok(cycles::cuts(&waiters))
    }
}

impl Writer<'_> {
    /// Makes those cuts, after a merge or an import.
    pub fn break_cycles(&self, project: ProjectId) -> Result<Vec<Cut>> {
        let cuts = self.cycles(project)?;
        for cut in &cuts {
            if let Some(mut task) = self.task_by_uid(project, cut.task)? {
                cut.bond.undo(&mut task.after, &mut task.parent);
                self.save(&mut task)?;
            }
        }
        Ok(cuts)
    }
}
