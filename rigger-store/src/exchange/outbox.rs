//! What a shared project has not sent yet, and reading rows as lines.

use std::collections::{BTreeSet, HashMap, HashSet};

use rigger_core::{Document, DocumentId, Event, Project, ProjectId, Revision, Task, Uid, Version};

use super::line::{Entity, Line, Travels};
use crate::column::{Bind, Column};
use crate::{Reader, Result, Writer};

/// The setting whose presence says that a project is shared.
pub const SHARE: &str = "share";

/// Tombstones have no ids, so in the outbox this one can stand for a restart of the remote's
/// history.
const RESTART: i64 = 1;

#[derive(Debug, Clone, Default)]
pub struct Unsent {
    pub rows: Vec<(Entity, i64)>,
    pub has_tombstones: bool,
    /// The remote was seen to hold an erased event, so its history must start again without it.
    pub needs_restart: bool,
    /// Names this much of the queue to [`Writer::mark_sent`].
    pub mark: i64,
}

impl Reader<'_> {
    pub fn unsent(&self, project: ProjectId) -> Result<Unsent> {
        let mut unsent = Unsent::default();
        let sql = "SELECT entity, id, max(serial) FROM outbox WHERE project = ? GROUP BY 1, 2";
        for (table, id, serial) in self.rows::<(String, i64, i64)>(sql, &[&project])? {
            match table.trim_end_matches('s').parse()? {
                Entity::Tombstone if id == RESTART => unsent.needs_restart = true,
                Entity::Tombstone => unsent.has_tombstones = true,
                entity => unsent.rows.push((entity, id)),
            }
            unsent.mark = unsent.mark.max(serial);
        }
        Ok(unsent)
    }

    /// Every shared row of a project.
    pub fn shared_rows(&self, project: ProjectId) -> Result<Vec<(Entity, i64)>> {
        self.shared_rows_by("id", project)
    }

    /// The same, in an order that every machine agrees on.
    pub fn shared_rows_by_uid(&self, project: ProjectId) -> Result<Vec<(Entity, i64)>> {
        self.shared_rows_by("uid", project)
    }

    fn shared_rows_by(&self, order: &str, project: ProjectId) -> Result<Vec<(Entity, i64)>> {
        let mut rows = vec![(Entity::Project, project.0)];
        for entity in [
            Entity::Version,
            Entity::Task,
            Entity::Event,
            Entity::Document,
            Entity::Revision,
        ] {
            let ids = self.values(
                &format!(
                    "SELECT id FROM {} WHERE project = ? ORDER BY {order}",
                    entity.table()
                ),
                &[&project],
            )?;
            rows.extend(ids.into_iter().map(|id| (entity, id)));
        }
        rows.extend(
            self.unknown_rows(project)?
                .into_iter()
                .map(|id| (Entity::Unknown, id)),
        );
        Ok(rows)
    }

    /// The rows that nobody can read any more, with their uids: removed documents, and wordings
    /// that were replaced.
    pub fn hidden_rows(&self, project: ProjectId) -> Result<Vec<((Entity, i64), Uid)>> {
        let sql = "SELECT id, uid FROM documents WHERE project = ? AND removed";
        let removed = self.rows::<(i64, Uid)>(sql, &[&project])?.into_iter();
        let sql = "SELECT id, uid FROM revisions WHERE project = ?1 AND (
            document IN (SELECT id FROM documents WHERE project = ?1 AND removed)
            OR lower(hex(uid)) IN (SELECT value FROM revisions, json_each(parents)
            WHERE project = ?1)
            )";
        let replaced = self.rows::<(i64, Uid)>(sql, &[&project])?.into_iter();
        let documents = removed.map(|(id, uid)| ((Entity::Document, id), uid));
        Ok(documents
            .chain(replaced.map(|(id, uid)| ((Entity::Revision, id), uid)))
            .collect())
    }

    /// The present wordings of a document that can be read. They were not sent if it was removed at
    /// the time.
    pub fn wording_rows(&self, document: i64) -> Result<Vec<(Entity, i64)>> {
        let document = self
            .get::<Document>(DocumentId(document))?
            .filter(|document| !document.removed);
        let heads = document
            .map(|document| self.heads(document.id))
            .transpose()?
            .unwrap_or_default();
        Ok(heads
            .iter()
            .map(|revision| (Entity::Revision, revision.id))
            .collect())
    }

    pub fn has_tombstone(&self, project: ProjectId, name: Uid) -> Result<bool> {
        let sql = "SELECT 1 FROM tombstones WHERE project = ? AND name = ?";
        Ok(self
            .value::<i64>(sql, &[&project, &name.to_string()])?
            .is_some())
    }

    pub fn tombstones(&self, project: ProjectId) -> Result<Vec<Line>> {
        let names: Vec<String> =
            self.values("SELECT name FROM tombstones WHERE project = ?", &[&project])?;
        names
            .iter()
            .map(|name| {
                self.with_unknown_part(project, Line::new(Entity::Tombstone, name.parse()?))
            })
            .collect()
    }

    /// A row as a line, if it still exists. `me` is the name under which this machine's own writing
    /// travels.
    pub fn line(&self, (entity, id): (Entity, i64), me: &str) -> Result<Option<Line>> {
        fn read<R: Travels>(reader: &Reader, id: i64, me: &str) -> Result<Option<Line>> {
            let Ok(id) = R::Id::read(rusqlite::types::ValueRef::Integer(id)) else {
                return Ok(None);
            };
            reader
                .get::<R>(id)?
                .map(|row| reader.line_of(row, me))
                .transpose()
        }
        match entity {
            Entity::Tombstone => Ok(None),
            Entity::Unknown => self.unknown_line(id),
            Entity::Version => read::<Version>(self, id, me),
            Entity::Task => read::<Task>(self, id, me),
            Entity::Event => read::<Event>(self, id, me),
            Entity::Document => read::<Document>(self, id, me),
            Entity::Revision => read::<Revision>(self, id, me),
            Entity::Project => self
                .project(ProjectId(id))?
                .map(|project: Project| self.line_of(project, me))
                .transpose(),
        }
    }
}

impl Writer<'_> {
    /// Notes that a row has changed here.
    pub(crate) fn queue(&self, project: ProjectId, table: &str, id: &dyn Bind) -> Result<()> {
        if self.is_receiving.get() {
            Ok(())
        } else {
            self.queue_always(project, table, id)
        }
    }

    pub(crate) fn queue_always(
        &self,
        project: ProjectId,
        table: &str,
        id: &dyn Bind,
    ) -> Result<()> {
        let known = self
            .last_asked
            .get()
            .filter(|(asked, _)| *asked == project)
            .map(|(_, is_shared)| is_shared);
        let is_shared = known.map_or_else(
            || {
                self.setting::<serde_json::Value>(project, SHARE)
                    .map(|it| !it.is_null())
            },
            Ok,
        )?;
        self.last_asked.set(Some((project, is_shared)));
        if is_shared {
            self.execute(
                "INSERT INTO outbox (project, entity, id) VALUES (?, ?, ?)",
                &[&project, &table, id],
            )?;
        }
        Ok(())
    }

    /// Has each revision name the ancestors of its `withheld` parents, so that a machine that never
    /// gets those still knows what it replaces.
    pub fn bridge_revisions(&self, project: ProjectId, withheld: &HashSet<Uid>) -> Result<()> {
        let sql =
            "SELECT id, uid, parents FROM revisions WHERE project = ? AND parents IS NOT NULL";
        let chain: Vec<(i64, Uid, Vec<Uid>)> = self.rows(sql, &[&project])?;
        let parents_of: HashMap<Uid, &Vec<Uid>> = chain
            .iter()
            .map(|(_, uid, parents)| (*uid, parents))
            .collect();
        for (id, _, parents) in chain.iter().filter(|(_, uid, _)| !withheld.contains(uid)) {
            let mut ancestors: BTreeSet<Uid> = parents.iter().copied().collect();
            let mut unvisited = parents.clone();
            while let Some(uid) = unvisited.pop() {
                let earlier = parents_of
                    .get(&uid)
                    .filter(|_| withheld.contains(&uid))
                    .into_iter()
                    .copied()
                    .flatten();
                unvisited.extend(earlier.filter(|earlier| ancestors.insert(**earlier)));
            }
            if ancestors.len() > parents.len() {
                self.execute(
                    "UPDATE revisions SET parents = ? WHERE id = ?",
                    &[&Vec::from_iter(ancestors), id],
                )?;
            }
        }
        Ok(())
    }

    pub fn mark_sent(&self, project: ProjectId, mark: i64) -> Result<()> {
        self.execute(
            "DELETE FROM outbox WHERE project = ? AND serial <= ?",
            &[&project, &mark],
        )
        .map(drop)
    }

    pub(super) fn queue_restart(&self, project: ProjectId) -> Result<()> {
        self.queue_always(project, "tombstones", &RESTART)
    }

    /// Leaves a tombstone, and says whether it is new.
    pub(crate) fn bury(&self, project: ProjectId, name: Uid) -> Result<bool> {
        let is_new = self.execute(
            "INSERT OR IGNORE INTO tombstones VALUES (?, ?)",
            &[&project, &name.to_string()],
        )? > 0;
        if is_new {
            self.execute(
                "DELETE FROM unknowns WHERE project = ? AND uid = ?",
                &[&project, &name],
            )?;
            self.queue(project, "tombstones", &0i64)?;
        }
        Ok(is_new)
    }
}
