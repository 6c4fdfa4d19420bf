//! Deleting a project. It is gone at once, and its rows follow in short steps.

use rigger_core::{Document, Event, ProjectId, Task, Timestamp, Version};

use crate::shared::Shared;
use crate::{Result, Store, Writer};

/// The setting that lists the projects whose rows are still to be deleted.
const REMOVING: &str = "removing";
const NO_PROJECT: ProjectId = ProjectId(0);

/// The other tables whose rows belong to one project.
const OWNED: &[&str] = &[
    "revisions",
    "sittings",
    "minor_commits",
    "claims",
    "worktrees",
    "outbox",
    "hub_files",
    "attachments",
    "links",
    "mentions",
    "settings",
    "tallies",
    "tombstones",
    "unknowns",
];

impl Store {
    /// Deletes a project with all that it holds.
    pub fn remove_project(&self, now: Timestamp, project: ProjectId) -> Result<()> {
        self.write(now, |writer| {
            for rows in [
                "links WHERE other",
                "stamps WHERE entity = 'projects' AND id",
                "homes WHERE id",
                "projects WHERE id",
            ] {
                writer.execute(&format!("DELETE FROM {rows} = ?"), &[&project])?;
            }
            writer.change_removals(|removing| removing.push(project))
        })?;
        self.finish_removals(now)
    }

    /// Deletes the rows of removed projects, also those that a killed process left.
    pub fn finish_removals(&self, now: Timestamp) -> Result<()> {
        let removing: Vec<ProjectId> = self.read(|reader| reader.setting(NO_PROJECT, REMOVING))?;
        for project in removing {
            self.delete_all::<Event>(now, project)?;
            self.delete_all::<Task>(now, project)?;
            self.delete_all::<Version>(now, project)?;
            self.delete_all::<Document>(now, project)?;
            self.write(now, |writer| writer.drop_conversations(project))?;
            self.write_each(now, OWNED, |writer, table| {
                writer
                    .execute(
                        &format!("DELETE FROM {table} WHERE project = ?"),
                        &[&project],
                    )
                    .map(drop)
            })?;
            self.write(now, |writer| {
                writer.change_removals(|removing| removing.retain(|it| *it != project))
            })?;
        }
        Ok(())
    }

    fn delete_all<R: Shared>(&self, now: Timestamp, project: ProjectId) -> Result<()> {
        let sql = format!("SELECT id FROM {} WHERE project = ? ORDER BY id", R::TABLE);
        let ids: Vec<R::Id> = self.read(|reader| reader.values(&sql, &[&project]))?;
        self.write_each(now, ids, |writer, id| {
            writer
                .get::<R>(id)?
                .map_or(Ok(()), |row| writer.delete(row))
        })
    }
}

impl Writer<'_> {
    fn change_removals(&self, change: impl FnOnce(&mut Vec<ProjectId>)) -> Result<()> {
        let mut removing = self.setting(NO_PROJECT, REMOVING)?;
        change(&mut removing);
        self.set_setting(NO_PROJECT, REMOVING, &removing)
    }

    /// Deletes a shared row with all that is derived from it.
    pub(crate) fn delete<R: Shared>(&self, mut row: R) -> Result<()> {
        row.count_in(self, -1)?;
        self.reindex(row.entry(self)?, None);
        self.execute(
            &format!("DELETE FROM {} WHERE id = ?", R::TABLE),
            &[row.id()],
        )?;
        self.execute(
            "DELETE FROM stamps WHERE entity = ? AND id = ?",
            &[&R::TABLE, row.id()],
        )
        .map(drop)
    }
}
