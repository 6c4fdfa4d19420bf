//! Erasing for good: from the rows, from the index and from the file's free space.

use std::collections::BTreeSet;
use std::path::Path;

use rigger_core::erasure::{Erasure, Needle, QuotingEntry, Traces};
use rigger_core::quote::{self, Original};
use rigger_core::text::joined;
use rigger_core::{
    Document, DocumentId, Event, EventId, ProjectId, Revision, Task, TaskId, Timestamp, Uid,
    Version, VersionId,
};

use crate::events::tombstone_names;
use crate::exchange::{Entity, Line, TEXTS};
use crate::{Error, Reader, Result, Store, Writer};

/// Every local column that holds what somebody wrote, as its table and name. Each table has a
/// `project`. With [`TEXTS`], which lists the shared ones, this is all that `forget --text` changes
/// in the record.
pub(crate) const LOCAL_TEXTS: [(&str, &str); 12] = [
    ("minor_commits", "subject"),
    ("links", "note"),
    ("hub_files", "text"),
    ("attachments", "path"),
    ("attachments", "bytes"),
    ("sittings", "branch"),
    ("sittings", "key"),
    ("sittings", "prompt"),
    ("sittings", "message"),
    ("sittings", "edited"),
    ("worktrees", "branch"),
    ("worktrees", "contains"),
];

/// Rewrites the base of a hub file, which is Markdown and so none of the store's business.
type CleanBase<'a> = &'a dyn Fn(&str) -> String;

/// A place in the record that holds what is erased.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Holder {
    Event(EventId),
    Task(TaskId),
    Version(String),
    /// A document by its id, since its slug may be what is erased.
    Document(DocumentId),
    DiaryEntry(DocumentId),
    Settings,
    /// A table of this machine's own.
    Local(&'static str),
}

/// All that an erasure changes in one project.
#[derive(Debug, Default)]
pub struct Reach {
    pub holders: BTreeSet<Holder>,
    pub traces: Traces,
    rows: Vec<(Entity, i64)>,
}

impl Reader<'_> {
    pub fn reach(&self, project: ProjectId, erasure: &Erasure) -> Result<Reach> {
        let mut reach = Reach::default();
        let candidates = match erasure {
            Erasure::Events(uids) => self.trace(project, uids, &mut reach.traces)?,
            Erasure::Text(needle) => self.rows_holding(project, needle)?,
        };
        reach.holders.extend(
            reach
                .traces
                .events
                .iter()
                .map(|event| Holder::Event(event.id)),
        );
        for row in candidates {
            if self.erased_line(row, erasure, &reach.traces)?.is_some() {
                reach.holders.insert(self.holder(row)?);
                reach.rows.push(row);
            }
        }
        if let Erasure::Text(needle) = erasure {
            for (table, column) in LOCAL_TEXTS {
                let sql = format!(
                    "SELECT 1 FROM {table} WHERE project = ?1 AND {}",
                    holds(&[column], needle.forms().len())
                );
                if !self.ids_holding(&sql, project, needle.forms())?.is_empty() {
                    reach.holders.insert(Holder::Local(table));
                }
            }
        }
        Ok(reach)
    }

    /// Fills `traces`, and gives the rows that may quote the erased events.
    fn trace(
        &self,
        project: ProjectId,
        erased: &BTreeSet<Uid>,
        traces: &mut Traces,
    ) -> Result<Vec<(Entity, i64)>> {
        traces.erased.clone_from(erased);
        for uid in erased {
            traces.events.extend(self.event_by_uid(project, *uid)?);
        }
        let uids = Vec::from_iter(erased);
        let quotes_one = "EXISTS (SELECT 1 FROM json_each(?2) WHERE instr(quotes, value))";
        let sql = format!(
            "SELECT id FROM events WHERE project = ?1 AND quotes IS NOT NULL AND {quotes_one}"
        );
        let mut rows: Vec<_> = self
            .values(&sql, &[&project, &uids])?
            .into_iter()
            .map(|id| (Entity::Event, id))
            .collect();
        rows.extend(self.rows_with_unknown(project, &erased.iter().map(Uid::to_string).collect())?);
        let clause =
            "WHERE project = ?1 AND lower(hex(origin)) IN (SELECT value FROM json_each(?2))";
        traces.tasks = self.select::<Task>(clause, &[&project, &uids])?;
        rows.extend(traces.tasks.iter().map(|task| (Entity::Task, task.id.0)));
        let clause = format!(
            "WHERE project = ?1 AND kind = 'diary' AND EXISTS (SELECT 1 FROM revisions
            WHERE document = documents.id AND {quotes_one})"
        );
        for entry in self.select::<Document>(&clause, &[&project, &uids])? {
            let mut quoting = QuotingEntry {
                id: entry.id,
                heading: entry.title,
                ..QuotingEntry::default()
            };
            for revision in self.revisions_of(entry.id)? {
                quoting
                    .originals
                    .extend(Original::all_in(&revision.body, &revision.quotes));
                rows.push((Entity::Revision, revision.id));
            }
            let clause = "WHERE project = ? AND day = ? AND NOT removed AND title = ? AND id <> ?";
            for namesake in self
                .select::<Document>(clause, &[&project, &entry.day, &quoting.heading, &entry.id])?
            {
                quoting.namesakes.push(self.text_of(namesake.id)?);
            }
            traces.entries.push(quoting);
        }
        Ok(rows)
    }

    fn revisions_of(&self, document: DocumentId) -> Result<Vec<Revision>> {
        self.select("WHERE document = ? ORDER BY id", &[&document])
    }

    /// The rows whose columns hold the string as it is, as JSON spells it or as a slug does.
    fn rows_holding(&self, project: ProjectId, needle: &Needle) -> Result<Vec<(Entity, i64)>> {
        let mut plain_and_escaped = needle.forms().to_vec();
        let escaped = needle
            .forms()
            .iter()
            .filter_map(|form| serde_json::to_string(form).ok());
        plain_and_escaped.extend(escaped.map(|quoted| quoted[1..quoted.len() - 1].to_owned()));
        let mut rows = self.rows_with_unknown(project, &plain_and_escaped)?;
        for (entity, columns) in TEXTS {
            let mut forms = plain_and_escaped.clone();
            if *entity == Entity::Document {
                forms.extend(
                    needle
                        .as_slug()
                        .iter()
                        .flat_map(|slug| slug.forms().to_vec()),
                );
            }
            forms.sort();
            forms.dedup();
            let owner = if *entity == Entity::Project {
                "id"
            } else {
                "+project"
            };
            let sql = format!(
                "SELECT id FROM {} WHERE {owner} = ?1 AND {}",
                entity.table(),
                holds(columns, forms.len())
            );
            rows.extend(
                self.ids_holding(&sql, project, &forms)?
                    .into_iter()
                    .map(|id| (*entity, id)),
            );
        }
        Ok(rows)
    }

    fn ids_holding(&self, sql: &str, project: ProjectId, forms: &[String]) -> Result<Vec<i64>> {
        let mut arguments: Vec<&dyn crate::column::Bind> = vec![&project];
        arguments.extend(forms.iter().map(|form| form as &dyn crate::column::Bind));
        self.values(sql, &arguments)
    }

    /// A row as the erasure leaves it, if that changes it.
    fn erased_line(
        &self,
        row: (Entity, i64),
        erasure: &Erasure,
        traces: &Traces,
    ) -> Result<Option<Line>> {
        let Some(mut line) = self.line(row, "")? else {
            return Ok(None);
        };
        let is_changed = match erasure {
            Erasure::Text(needle) => line.scrub(needle),
            Erasure::Events(uids) if line.entity == Entity::Event && uids.contains(&line.uid) => {
                false
            }
            Erasure::Events(_) => {
                if line.entity == Entity::Revision && line.quoted().is_empty() {
                    line.add_quotes(self.quotes_by_its_siblings(row.1, traces)?);
                }
                line.blank(traces)
            }
        };
        Ok(is_changed.then_some(line))
    }

    /// A revision that was read from a hub on another machine does not know what it quotes.
    fn quotes_by_its_siblings(
        &self,
        revision: i64,
        traces: &Traces,
    ) -> Result<Vec<rigger_core::Quote>> {
        let revision: Revision = self.get(revision)?.unwrap_or_default();
        let entry = traces
            .entries
            .iter()
            .find(|entry| entry.id == revision.document);
        Ok(entry
            .map(|entry| quote::locate(&revision.body, &entry.originals))
            .unwrap_or_default())
    }

    fn holder(&self, (entity, id): (Entity, i64)) -> Result<Holder> {
        let document = match entity {
            Entity::Event => return Ok(Holder::Event(EventId(id))),
            Entity::Task => return Ok(Holder::Task(TaskId(id))),
            Entity::Version => {
                return Ok(Holder::Version(
                    self.get::<Version>(VersionId(id))?.unwrap_or_default().name,
                ));
            }
            Entity::Project | Entity::Tombstone => return Ok(Holder::Settings),
            Entity::Unknown => return Ok(Holder::Local("rows from a later rigger")),
            Entity::Document => DocumentId(id),
            Entity::Revision => self.get::<Revision>(id)?.unwrap_or_default().document,
        };
        let is_entry = self
            .get::<Document>(document)?
            .is_some_and(|document| document.day.is_some());
        Ok(if is_entry {
            Holder::DiaryEntry(document)
        } else {
            Holder::Document(document)
        })
    }
}

/// A condition that any of `columns` holds any of the parameters from the second on.
fn holds(columns: &[&str], forms: usize) -> String {
    let tests = columns
        .iter()
        .flat_map(|column| (2..2 + forms).map(move |form| format!("instr({column}, ?{form})")));
    format!("({})", joined(tests, " OR "))
}

impl Writer<'_> {
    fn erase_row(
        &self,
        project: ProjectId,
        row: (Entity, i64),
        erasure: &Erasure,
        traces: &Traces,
    ) -> Result<()> {
        if let Some(line) = self.erased_line(row, erasure, traces)? {
            self.is_erasing.set(true);
            self.store_line(project, &line, "")?;
            self.queue(project, &row.0.table(), &row.1)?;
        }
        Ok(())
    }

    fn delete_event(&self, event: &Event) -> Result<()> {
        for name in tombstone_names(event) {
            self.bury(event.project, name)?;
        }
        let Some(stored) = self.get::<Event>(event.id)? else {
            return Ok(());
        };
        for mut follower in self.successors(stored.id)? {
            follower.target = None;
            self.save_unstamped(&mut follower)?;
        }
        self.delete(stored)
    }

    fn scrub_local(&self, project: ProjectId, needle: &Needle) -> Result<()> {
        for (table, column) in LOCAL_TEXTS {
            let replaced = format!("replace({column}, ?2, ?3)");
            let value =
                format!("iif(typeof({column}) = 'blob', CAST({replaced} AS BLOB), {replaced})");
            let sql = format!(
                "UPDATE OR IGNORE {table} SET {column} = {value} WHERE project = ?1
            AND instr({column}, ?2)"
            );
            for form in needle.forms() {
                self.execute(&sql, &[&project, form, &rigger_core::splice::FORGOTTEN])?;
            }
        }
        Ok(())
    }

    fn clean_bases(&self, project: ProjectId, clean: CleanBase) -> Result<()> {
        for (path, _) in self.hub_items(project)? {
            let base = self.hub_text(project, &path)?.unwrap_or_default();
            let sql =
                "UPDATE hub_files SET text = ?1 WHERE project = ?2 AND path = ?3 AND text <> ?1";
            self.execute(sql, &[&clean(&base), &project, &path])?;
        }
        Ok(())
    }

    /// Leaves a tombstone that names nothing. It restarts the remote's history, and tells teammates
    /// to look for what was erased.
    pub fn announce_erasure(&self, project: ProjectId) -> Result<()> {
        let mut name = Uid::default();
        self.name(&mut name)?;
        self.bury(project, name).map(drop)
    }
}

impl Store {
    /// Erases from the rows of the project with this uid. What is erased stays in free space until
    /// [`compact`](Self::compact).
    pub fn erase(
        &self,
        now: Timestamp,
        project: Uid,
        erasure: &Erasure,
        clean_base: CleanBase,
    ) -> Result<()> {
        let found = self
            .read(|reader| reader.projects_and_rules())?
            .into_iter()
            .find(|it| it.uid == project);
        let Some(project) = found.map(|it| it.id) else {
            return Ok(());
        };
        match erasure {
            // In one transaction, so that nothing comes to quote an event between the look and its
            // end.
            Erasure::Events(uids) => self.write(now, |writer| {
                let Reach { traces, rows, .. } = writer.reach(project, erasure)?;
                rows.into_iter()
                    .try_for_each(|row| writer.erase_row(project, row, erasure, &traces))?;
                traces
                    .events
                    .iter()
                    .try_for_each(|event| writer.delete_event(event))?;
                uids.iter()
                    .try_for_each(|uid| writer.bury(project, *uid).map(drop))?;
                writer.clean_bases(project, clean_base)
            }),
            Erasure::Text(needle) => {
                let Reach { traces, rows, .. } =
                    self.read(|reader| reader.reach(project, erasure))?;
                self.write_each(now, rows, |writer, row| {
                    writer.erase_row(project, row, erasure, &traces)
                })?;
                self.write(now, |writer| {
                    writer.reindexing_sittings(project, || writer.scrub_local(project, needle))
                })
            }
        }
    }

    /// Deletes a draft beside the record. Under the lock, any draft is a dead process's.
    pub fn remove_scrap(path: &Path) -> Result<()> {
        let _lock = crate::files::lock(path.parent().unwrap_or(path))?;
        std::fs::remove_file(path).map_err(Error::io(path))
    }

    /// Has `erase` work on a backup or on a file that a restore set aside, and compacts that.
    pub fn rewrite_copy(copy: &Path, erase: impl FnOnce(&Self) -> Result<()>) -> Result<()> {
        let _lock = crate::files::lock(copy.parent().unwrap_or(copy))?;
        let store = Self::open_file(copy)?;
        crate::open::migrate(&store.connection)?;
        erase(&store)?;
        store.rebuild()
    }
}
