//! Stages.

use rigger_core::{Uid, Version, VersionStatus, day};
use rigger_hub::{Known, Merged, digest};
use rigger_store::Writer;

use super::items::stage_clocks;
use super::line::{Line, Source, backdate, closing, heard};
use super::merger::Merger;
use crate::{Result, versions};

impl Merger<'_> {
    pub(super) fn stage(&mut self, writer: &Writer, line: Line) -> Result<Uid> {
        let Line { item, base, .. } = line;
        let mut version = versions::stored_or_new(writer, self.place.id(), &item.name)?;
        let clocks = stage_clocks(writer, &version)?;
        let hearsay = line.hearsay().filter(|_| version.id.0 == 0);
        let is_new = version.status() == VersionStatus::Dropped;
        let earlier = self.stages.get(&version.number).map(|(_, part)| *part);
        if earlier == Some(item.part) {
            self.imported
                .warnings
                .push(format!("{} is listed twice, and is stored once", item.name));
        }
        let held = |text: &Option<String>| digest(text.as_deref().unwrap_or_default());
        let mut title = line.merge(
            |it| (it.title, it.clocks.title),
            digest(&item.title),
            (held(&version.title), clocks.title),
        );
        let mut notes = line.merge(
            |it| (it.body, it.clocks.body),
            digest(&item.body),
            (held(&version.notes), clocks.body),
        );
        if let Some(known) = hearsay {
            title = heard(
                known.title == digest(&item.title),
                known.clocks.title,
                writer,
            );
            notes = heard(known.body == digest(&item.body), known.clocks.body, writer);
        }
        for (field, text, merged, what) in [
            (&mut version.title, &item.title, &mut title, "title"),
            (&mut version.notes, &item.body, &mut notes, "notes"),
        ] {
            let is_silent =
                (base.is_none() && text.is_empty()) || (earlier.is_some() && field.is_some());
            if !is_silent
                && self
                    .imported
                    .takes(*merged, || format!("the {what} of {}", item.name))
            {
                *field = Some(text.clone()).filter(|text| !text.is_empty());
            } else {
                *merged = Merged::Keep;
            }
        }
        let planned = match base {
            _ if version.planned => Merged::Keep,
            Some(known) if hearsay.is_some() => Merged::Follow(known.clocks.stage),
            _ => line.merge(|it| (true, it.clocks.stage), true, (false, clocks.stage)),
        };
        version.planned |= planned.is_taken();
        let is_ahead = |known: &&Known| {
            hearsay.is_some() || (known.clocks.done > clocks.done && version.shipped_at().is_none())
        };
        let ahead = base.filter(|known| known.done).filter(is_ahead);
        self.date(
            line,
            &mut version,
            base.filter(|_| ahead.is_none()),
            earlier.is_some(),
        );
        if versions::put(writer, &mut version)? {
            *if is_new {
                &mut self.imported.versions_added
            } else {
                &mut self.imported.versions_updated
            } += 1;
        }
        let declared = ahead.map_or(Merged::Keep, |known| Merged::Follow(known.clocks.done));
        let fields = [
            ("title", title),
            ("notes", notes),
            ("planned", planned),
            ("declared_at", declared),
        ];
        backdate(writer, &mut version, &fields)?;
        self.stages.insert(version.number, (version.id, item.part));
        Ok(version.uid)
    }

    /// Ships or unships `version` where the line says something else than `base` did.
    fn date(&mut self, line: Line, version: &mut Version, base: Option<&Known>, is_repeated: bool) {
        let item = line.item;
        let was_done = base.is_some_and(|base| base.done);
        match item.day {
            // A day's grace, for a writer in another zone.
            Some(day) if day::between(self.caller.today(), day) > 1 => {
                let warning = format!(
                    "{} is dated {day}, which is still ahead, so it stays planned",
                    item.name
                );
                self.imported.warnings.push(warning);
            }
            Some(day) => {
                let is_redated = base.is_none_or(|base| base.day != Some(day));
                if is_redated
                    && version
                        .declared_at
                        .is_none_or(|at| self.caller.day(at) != day)
                {
                    version.declared_at = Some(self.caller.start_of(day));
                }
            }
            None if item.done && !was_done && version.shipped_at().is_none() => {
                version.declared_at = Some(Version::UNDATED)
            }
            None if !item.done && was_done && !is_repeated && !version.delivery_declared => {
                version.declared_at = None
            }
            None => {}
        }
    }

    /// Says whether it is history.
    pub(super) fn missing_stage(
        &mut self,
        writer: &Writer,
        known: &Known,
        file: &dyn Source,
    ) -> Result<bool> {
        let version = writer.version(self.place.id(), known.stage.unwrap_or_default())?;
        let Some(mut version) = version.filter(|it| it.status() == VersionStatus::Planned) else {
            return Ok(true);
        };
        let planned_at = stage_clocks(writer, &version)?.stage;
        let known = Known {
            clocks: rigger_hub::Clocks {
                done: known.clocks.stage,
                ..known.clocks
            },
            ..known.clone()
        };
        if closing(&known, file, planned_at, 0).is_taken() {
            // A task that was added by command meanwhile keeps its stage.
            version.planned = !writer
                .open_tasks_of(self.place.id(), Some(version.id))?
                .is_empty();
            self.imported.versions_dropped += usize::from(writer.save(&mut version)?);
        }
        Ok(false)
    }
}
