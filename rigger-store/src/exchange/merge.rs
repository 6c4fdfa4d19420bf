//! Checking lines that have arrived, and merging them into the record.

use crate::hearsay::LAST_CLOCK;
use rigger_core::erasure::Traces;
use rigger_core::{Document, Event, Invalid, Project, ProjectId, Revision, Task, Version, limits};

use super::line::{Entity, Line, QUOTES, Travels};
use crate::hearsay::HEARSAY;
use crate::shared::Shared;
use crate::{Reader, Result, Writer, derived_uid};

/// What came of one line.
#[derive(Debug, Clone, Copy, Default)]
pub struct Merged {
    pub changed: bool,
    /// It refers to a row that is not here yet, and should be merged again after the others.
    pub is_early: bool,
}

impl Reader<'_> {
    /// Fails unless every field of `line` has its type and is within its limit.
    pub fn check_line(&self, line: &Line) -> Result<()> {
        fn texts<R: Travels + Shared>(reader: &Reader, line: &Line) -> Result<R> {
            let mut row = reader.row_of(ProjectId(0), R::default(), line, "")?;
            row.texts()
                .into_iter()
                .try_for_each(|field| field.limit.check(field.text))?;
            Ok(row)
        }
        let unsound = |wanted: &str| {
            Err(Invalid::form(
                &format!("{} {}", line.entity, line.uid),
                "a sound row",
                wanted,
            )
            .into())
        };
        if line
            .stamps
            .values()
            .any(|stamp| !(HEARSAY..LAST_CLOCK).contains(&stamp.clock))
        {
            return unsound("stamps from a real clock");
        } else if line.entity != Entity::Project && line.uid == Default::default() {
            return unsound("a uid");
        }
        let is_short = |(name, field): (&String, &serde_json::Value)| {
            ["body", "notes", "description"].contains(&name.as_str())
                || !line.entity.knows(name)
                || field
                    .as_str()
                    .is_none_or(|text| text.len() <= limits::TITLE.bytes)
        };
        let is_too_long = line
            .unknown_part()
            .is_some_and(|part| part.encode().len() > limits::DOCUMENT.bytes);
        if is_too_long || !line.fields.iter().all(is_short) {
            return unsound("fields within the limits");
        }
        match line.entity {
            Entity::Tombstone | Entity::Unknown => {}
            Entity::Version => {
                let version: Version = texts(self, line)?;
                if version.name.parse() != Ok(version.number)
                    || version.uid != derived_uid(&["version", &version.number.to_string()])
                {
                    return unsound("a name and a uid that follow from its number");
                }
            }
            Entity::Task => drop(texts::<Task>(self, line)?),
            Entity::Event => drop(texts::<Event>(self, line)?),
            Entity::Document => drop(texts::<Document>(self, line)?),
            Entity::Revision
                if self
                    .row_of(ProjectId(0), Revision::default(), line, "")?
                    .body
                    .len()
                    > limits::DOCUMENT.bytes =>
            {
                return Err(limits::DOCUMENT.exceeded().into());
            }
            Entity::Revision => {}
            Entity::Project => self
                .row_of(ProjectId(0), Project::default(), line, "")?
                .about
                .iter()
                .try_for_each(|it| limits::TITLE.check(it))?,
        }
        Ok(())
    }
}

impl Reader<'_> {
    /// The stored row that `line` is another state of.
    pub fn line_like(&self, project: ProjectId, line: &Line, me: &str) -> Result<Option<Line>> {
        let id = self.id_like(project, line)?;
        id.map_or(Ok(None), |id| self.line((line.entity, id), me))
    }

    pub(super) fn id_like(&self, project: ProjectId, line: &Line) -> Result<Option<i64>> {
        Ok(match line.entity {
            Entity::Tombstone => None,
            Entity::Unknown => self.unknown_id(project, line)?,
            Entity::Project => Some(project.0),
            Entity::Revision if !line.fields.contains_key("document") => self.value(
                "SELECT id FROM revisions WHERE uid = ? AND project = ?",
                &[&line.uid, &project],
            )?,
            Entity::Revision => self
                .revision_like(project, line)?
                .map(|revision| revision.id),
            entity => {
                let sql = format!(
                    "SELECT id FROM {} WHERE uid = ? AND project = ?",
                    entity.table()
                );
                self.value(&sql, &[&line.uid, &project])?
            }
        })
    }

    fn document_of(&self, project: ProjectId, revision: &Line) -> Result<Option<Document>> {
        self.document_by_uid(
            project,
            revision.text("document").unwrap_or_default().parse()?,
        )
    }

    fn revision_like(&self, project: ProjectId, line: &Line) -> Result<Option<Revision>> {
        let Some(document) = self.document_of(project, line)? else {
            return Ok(None);
        };
        self.first("WHERE document = ? AND uid = ?", &[&document.id, &line.uid])
    }

    /// `line` without what it repeats of events that were erased here.
    fn without_erased_quotes(&self, project: ProjectId, line: &Line) -> Result<Line> {
        let mut traces = Traces::default();
        for uid in line.quoted() {
            if self.has_tombstone(project, uid)? {
                traces.erased.insert(uid);
            }
        }
        let mut line = line.clone();
        line.blank(&traces);
        Ok(line)
    }
}

impl Writer<'_> {
    /// Merges a line that has been checked and filtered. Where ours is ahead of it, ours is queued
    /// to be sent. A line from the remote is not queued otherwise, but one from a dump is.
    pub fn merge_line(
        &self,
        project: ProjectId,
        line: &Line,
        me: &str,
        is_from_remote: bool,
    ) -> Result<Merged> {
        let line = &self.recognise(project, line)?;
        self.is_receiving.set(is_from_remote);
        self.is_merging.set(true);
        let merged = self.merge(project, line, me);
        self.is_merging.set(false);
        self.is_receiving.set(false);
        merged
    }

    fn merge(&self, project: ProjectId, line: &Line, me: &str) -> Result<Merged> {
        if line.entity == Entity::Tombstone {
            let changed = self.bury(project, line.uid)?;
            self.keep_unknown_part(project, line)?;
            return Ok(Merged {
                changed,
                is_early: false,
            });
        }
        let mut theirs = self.without_erased_quotes(project, line)?;
        let is_blanked = theirs.stamps != line.stamps;
        let mut is_early = false;
        for (name, field) in line
            .fields
            .iter()
            .filter(|(name, _)| line.entity.knows(name))
        {
            if self.referent(project, name, field)? == Some(None) {
                theirs.fields.remove(name);
                theirs.stamps.remove(name);
                is_early = true;
            }
        }
        if is_early && line.entity == Entity::Revision {
            return Ok(Merged {
                changed: false,
                is_early,
            });
        }
        let stored = self.line_like(project, line, me)?;
        let own = stored
            .clone()
            .map(|stored| self.with_uids(project, stored))
            .transpose()?;
        let mut ours = own.clone();
        ours.iter_mut().for_each(Line::filter);
        let mut merged = theirs.clone();
        if let Some(ours) = &ours {
            merged.absorb_scrubs(ours);
            merged = merged.merge(ours);
        }
        let is_ahead = is_blanked || merged != theirs;
        let changed = ours.as_ref() != Some(&merged);
        if let Some((own, ours)) = own.as_ref().zip(ours.as_ref()) {
            keep_unfiltered(&mut merged, own, ours);
        }
        let localised = self.with_ids(project, merged)?;
        is_early |= !localised.is_whole;
        if !changed && !is_ahead && stored.as_ref() == Some(&localised.line) {
            return Ok(Merged { changed, is_early });
        }
        let Some(id) = self.store_line(project, &localised.line, me)? else {
            self.queue_restart(project)?;
            return Ok(Merged::default());
        };
        self.keep_mentions(project, &localised)?;
        if is_ahead {
            self.queue_always(project, &line.entity.table(), &id)?;
        } else {
            self.queue(project, &line.entity.table(), &id)?;
        }
        Ok(Merged { changed, is_early })
    }

    /// Makes a row what `line` says, stamps and all, and gives its id. An event that was erased is
    /// not let in.
    pub(crate) fn store_line(
        &self,
        project: ProjectId,
        line: &Line,
        me: &str,
    ) -> Result<Option<i64>> {
        let id = match line.entity {
            Entity::Tombstone => None,
            Entity::Unknown if self.has_tombstone(project, line.uid)? => None,
            Entity::Unknown => return self.keep_unknown_part(project, line),
            Entity::Version => self
                .store_shared::<Version>(project, line, me, |_| Ok(true))?
                .map(|it| it.id.0),
            Entity::Task => self
                .store_shared::<Task>(project, line, me, |_| Ok(true))?
                .map(|it| it.id.0),
            Entity::Document => self
                .store_shared::<Document>(project, line, me, |_| Ok(true))?
                .map(|it| it.id.0),
            Entity::Event => self
                .store_shared::<Event>(project, line, me, |event| Ok(!self.was_erased(event)?))?
                .map(|it| it.id.0),
            Entity::Revision => self.store_revision(project, line, me)?,
            Entity::Project => {
                let mut row = self.row_of(
                    project,
                    self.project(project)?.unwrap_or_default(),
                    line,
                    me,
                )?;
                self.save_project_unstamped(&mut row)?;
                Some(project.0)
            }
        };
        if let Some(id) = id {
            self.keep_unknown_part(project, line)?;
            self.execute(
                "DELETE FROM stamps WHERE entity = ? AND id = ? AND clock < 0",
                &[&line.entity.table(), &id],
            )?;
            for (field, stamp) in line
                .stamps
                .iter()
                .filter(|(field, _)| line.entity.knows(field))
            {
                self.set_stamp(&line.entity.table(), &id, field, *stamp)?;
            }
        }
        Ok(id)
    }

    fn store_shared<R: Travels + Shared>(
        &self,
        project: ProjectId,
        line: &Line,
        me: &str,
        may_enter: impl Fn(&R) -> Result<bool>,
    ) -> Result<Option<R>> {
        let stored: Option<R> =
            self.first("WHERE uid = ? AND project = ?", &[&line.uid, &project])?;
        let is_new = stored.is_none();
        let mut row = self.row_of(project, stored.unwrap_or_default(), line, me)?;
        if !is_new {
            self.save_unstamped(&mut row)?;
            Ok(Some(row))
        } else if may_enter(&row)? {
            self.add(row).map(Some)
        } else {
            Ok(None)
        }
    }

    fn store_revision(&self, project: ProjectId, line: &Line, me: &str) -> Result<Option<i64>> {
        let Some(mut document) = self.document_of(project, line)? else {
            return Ok(None);
        };
        let stored = self.revision_like(project, line)?;
        let mut revision = self.row_of(project, stored.unwrap_or_default(), line, me)?;
        self.put_revision(&mut document, &mut revision)?;
        Ok(Some(revision.id))
    }
}

/// Text that was let past the filter here stays as it is here. `ours` is `own` as the filter leaves
/// it.
fn keep_unfiltered(merged: &mut Line, own: &Line, ours: &Line) {
    for (name, field) in own.fields.iter().filter(|(name, _)| *name != QUOTES) {
        let filtered = ours.fields.get(name);
        if filtered != Some(field) && filtered == merged.fields.get(name) {
            merged.copy_field(name, own);
        }
    }
}
