//! Checking lines that have arrived, and merging them into the record.

use rigger_core::{Document, Event, Invalid, Project, ProjectId, Revision, Task, Version, limits};

use super::line::{Entity, Line, Travels};
use crate::row::Shared;
use crate::{Reader, Result, Writer, derived_uid};

/// A stamp past the year 9999 is no clock's, and nothing could be written after it.
const LAST_CLOCK: i64 = 253_402_300_800_000;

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
            row.texts().into_iter().try_for_each(|(text, limit)| limit.check(text))?;
            Ok(row)
        }
        let unsound =
            |wanted: &str| Err(Invalid::form(&format!("{} {}", line.entity, line.uid), "a sound row", wanted).into());
        if line.stamps.values().any(|stamp| !(0..LAST_CLOCK).contains(&stamp.clock)) {
            return unsound("stamps from a real clock");
        } else if line.entity != Entity::Project && line.uid == Default::default() {
            return unsound("a uid");
        }
        let is_short = |(name, field): (&String, &serde_json::Value)| {
            ["body", "notes", "description"].contains(&name.as_str())
                || field.as_str().is_none_or(|text| text.len() <= limits::TITLE.bytes)
        };
        if !line.fields.iter().all(is_short) {
            return unsound("fields within the limits");
        }
        match line.entity {
            Entity::Tombstone => {}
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
                if self.row_of(ProjectId(0), Revision::default(), line, "")?.body.len() > limits::DOCUMENT.bytes =>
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

impl Writer<'_> {
    /// Merges a line that has been checked and filtered. Where ours is ahead of it, ours is queued to be sent.
    /// A line from the remote is not queued otherwise, but one from a dump is.
    pub fn merge_line(&self, project: ProjectId, line: &Line, me: &str, is_from_remote: bool) -> Result<Merged> {
        self.is_receiving.set(is_from_remote);
        let merged = match line.entity {
            Entity::Tombstone => {
                self.bury(project, &line.uid.to_string()).map(|changed| Merged { changed, is_early: false })
            }
            Entity::Version => self.merge_shared::<Version>(project, line, me, |_| Ok(true)),
            Entity::Task => self.merge_shared::<Task>(project, line, me, |_| Ok(true)),
            Entity::Document => self.merge_shared::<Document>(project, line, me, |_| Ok(true)),
            Entity::Event => self.merge_shared::<Event>(project, line, me, |event| Ok(!self.was_erased(event)?)),
            Entity::Revision => self.merge_revision(project, line, me),
            Entity::Project => self.merge_row(project, self.project(project)?, line, me, |mut row| {
                self.save_project_unstamped(&mut row).map(|_| Some(row))
            }),
        };
        self.is_receiving.set(false);
        merged
    }

    fn merge_shared<R: Travels + Shared>(
        &self,
        project: ProjectId,
        line: &Line,
        me: &str,
        may_enter: impl Fn(&R) -> Result<bool>,
    ) -> Result<Merged> {
        let stored: Option<R> = self.first("WHERE uid = ? AND project = ?", &[&line.uid, &project])?;
        let is_new = stored.is_none();
        self.merge_row(project, stored, line, me, |mut row| {
            if !is_new {
                self.save_unstamped(&mut row).map(|_| Some(row))
            } else if may_enter(&row)? {
                self.add(row).map(Some)
            } else {
                // The remote still has what was erased, so its history must start again.
                self.queue_always(project, "tombstones", &0i64).map(|()| None)
            }
        })
    }

    fn merge_row<R: Travels>(
        &self,
        project: ProjectId,
        stored: Option<R>,
        line: &Line,
        me: &str,
        store: impl FnOnce(R) -> Result<Option<R>>,
    ) -> Result<Merged> {
        let mut theirs = line.clone();
        let mut is_early = false;
        for (name, field) in &line.fields {
            if self.referent(project, name, field)? == Some(None) {
                theirs.fields.remove(name);
                theirs.stamps.remove(name);
                is_early = true;
            }
        }
        let own = stored.clone().map(|row| self.line_of(row, me)).transpose()?;
        let mut ours = own.clone();
        ours.iter_mut().for_each(Line::filter);
        let mut merged = ours.clone().map_or_else(|| theirs.clone(), |ours| ours.merge(&theirs));
        if let Some(mut stored) = stored.clone().filter(|_| merged != theirs) {
            self.queue_always(project, R::TABLE, stored.id())?;
        }
        if ours.as_ref() == Some(&merged) {
            return Ok(Merged { changed: false, is_early });
        }
        // Text that was let past the filter here stays as it is here.
        for (name, field) in own.iter().flat_map(|own| &own.fields) {
            if ours.as_ref().is_some_and(|ours| ours.fields.get(name) == merged.fields.get(name)) {
                merged.fields.insert(name.clone(), field.clone());
            }
        }
        let Some(mut row) = store(self.row_of(project, stored.unwrap_or_default(), &merged, me)?)? else {
            return Ok(Merged::default());
        };
        for (field, stamp) in merged.stamps {
            self.set_stamp(R::TABLE, row.id(), &field, stamp)?;
        }
        self.queue(project, R::TABLE, row.id())?;
        Ok(Merged { changed: true, is_early })
    }

    /// Revisions never change, so they merge by union.
    fn merge_revision(&self, project: ProjectId, line: &Line, me: &str) -> Result<Merged> {
        let revision = self.row_of(project, Revision::default(), line, me)?;
        let Some(mut document) = self.get::<Document>(revision.document)? else {
            return Ok(Merged { changed: false, is_early: true });
        };
        let is_new = self
            .value::<i64>("SELECT id FROM revisions WHERE document = ? AND uid = ?", &[&document.id, &line.uid])?
            .is_none();
        if is_new {
            self.add_revision(&mut document, revision)?;
        }
        Ok(Merged { changed: is_new, is_early: false })
    }
}
