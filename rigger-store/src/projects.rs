//! Projects, their working directories and their settings.

use rigger_core::splice::Field;
use rigger_core::{EVERYWHERE, Event, Project, ProjectId, Worktree, limits};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::reader::Args;
use crate::row::{Cells, Row};
use crate::{Error, Reader, Result, Writer};

/// A project's cells for the shared table and for the local one, which starts at `name`.
pub(crate) fn split(project: &Project) -> (Cells, Cells) {
    let mut shared = project.cells();
    let local = shared.split_off(
        shared
            .iter()
            .position(|(column, _)| *column == "name")
            .unwrap_or_default(),
    );
    (shared, local)
}

impl Reader<'_> {
    fn projects_where(&self, clause: &str, args: Args) -> Result<Vec<Project>> {
        self.rows(
            &format!(
                "SELECT {} FROM homes JOIN projects USING (id) {clause}",
                Project::COLUMNS
            ),
            args,
        )
    }

    /// Every project, by name.
    pub fn projects(&self) -> Result<Vec<Project>> {
        self.projects_where("WHERE name <> ? ORDER BY name", &[&EVERYWHERE])
    }

    /// The same, and the one that holds a person's own rules.
    pub fn projects_and_rules(&self) -> Result<Vec<Project>> {
        self.projects_where("ORDER BY name", &[])
    }

    /// A person's own rules, newest first.
    pub fn rules(&self) -> Result<Vec<Event>> {
        let holder = self.value("SELECT id FROM homes WHERE name = ?", &[&EVERYWHERE])?;
        holder.map_or(Ok(Vec::new()), |project| self.pinned(project))
    }

    pub fn project(&self, id: ProjectId) -> Result<Option<Project>> {
        Ok(self.projects_where("WHERE id = ?", &[&id])?.pop())
    }

    pub fn project_named(&self, name: &str) -> Result<Option<Project>> {
        Ok(self.projects_where("WHERE name = ?", &[&name])?.pop())
    }

    pub fn worktree_at(&self, project: ProjectId, path: &str) -> Result<Option<Worktree>> {
        self.first("WHERE project = ? AND path = ?", &[&project, &path])
    }

    /// A project's working directories, the most lately added first.
    pub fn worktrees(&self, project: ProjectId) -> Result<Vec<Worktree>> {
        self.select("WHERE project = ? ORDER BY id DESC", &[&project])
    }

    /// The value that a feature keeps under `name`, or the default.
    pub fn setting<T: DeserializeOwned + Default>(
        &self,
        project: ProjectId,
        name: &str,
    ) -> Result<T> {
        let json: Option<String> = self.value(
            "SELECT value FROM settings WHERE project = ? AND name = ?",
            &[&project, &name],
        )?;
        let read = |json: String| {
            serde_json::from_str(&json)
                .map_err(|error| Error::Damaged(format!("setting {name}: {error}")))
        };
        json.map_or_else(|| Ok(T::default()), read)
    }
}

impl Writer<'_> {
    pub fn add_project(&self, mut project: Project) -> Result<Project> {
        limits::NAME.check(&project.name)?;
        project
            .about
            .as_mut()
            .map(|about| self.admit(Field::new(about, limits::TITLE)))
            .transpose()?;
        self.name(&mut project.uid)?;
        let (shared, local) = split(&project);
        project.id = self.insert_cells(Project::TABLE, &project.id, shared)?;
        self.insert_cells("homes", &project.id, local)?;
        Ok(project)
    }

    /// Writes the fields in which `project` differs from the stored one, stamping the shared ones.
    pub fn save_project(&self, project: &mut Project) -> Result<()> {
        for field in self.save_project_unstamped(project)? {
            self.stamp(Project::TABLE, &project.id, field)?;
            self.queue(project.id, Project::TABLE, &project.id)?;
        }
        Ok(())
    }

    pub(crate) fn save_project_unstamped(
        &self,
        project: &mut Project,
    ) -> Result<Vec<&'static str>> {
        let old = self
            .project(project.id)?
            .ok_or_else(|| Error::Damaged("a project is missing".into()))?;
        limits::NAME.check(&project.name)?;
        if let Some(about) = project
            .about
            .as_mut()
            .filter(|about| old.about.as_ref() != Some(about))
        {
            self.admit(Field::new(about, limits::TITLE))?;
        }
        if old.name != project.name {
            for mut wish in self.wishes_from(&old.name, usize::MAX)? {
                wish.asked_by = Some(project.name.clone());
                self.save(&mut wish)?;
            }
        }
        let (old_shared, old_local) = split(&old);
        let (shared, local) = split(project);
        self.update("homes", &project.id, &old_local, local)?;
        self.update(Project::TABLE, &project.id, &old_shared, shared)
    }

    /// The working directory at `path`, recorded now if it is new.
    pub fn worktree(&self, project: ProjectId, path: &str) -> Result<Worktree> {
        let new = || {
            self.insert(Worktree {
                project,
                path: path.to_owned(),
                ..Worktree::default()
            })
        };
        self.worktree_at(project, path)?.map_or_else(new, Ok)
    }

    pub fn save_worktree(&self, worktree: &mut Worktree) -> Result<()> {
        self.put(worktree)
    }

    pub fn drop_settings_starting(&self, project: ProjectId, start: &str) -> Result<()> {
        let sql = "DELETE FROM settings WHERE project = ? AND instr(name, ?) = 1";
        self.execute(sql, &[&project, &start]).map(drop)
    }

    /// Keeps `value` under `name`; the default takes no row.
    pub fn set_setting<T: Serialize + Default + PartialEq>(
        &self,
        project: ProjectId,
        name: &str,
        value: &T,
    ) -> Result<()> {
        if *value == T::default() {
            self.execute(
                "DELETE FROM settings WHERE project = ? AND name = ?",
                &[&project, &name],
            )?;
        } else {
            self.execute(
                "REPLACE INTO settings VALUES (?, ?, ?)",
                &[
                    &project,
                    &name,
                    &serde_json::to_string(value)
                        .map_err(|error| rusqlite::Error::ToSqlConversionFailure(error.into()))?,
                ],
            )?;
        }
        Ok(())
    }
}
