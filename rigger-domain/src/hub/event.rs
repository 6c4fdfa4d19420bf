//! Questions, decisions, wishes and state lines. An edit is a new event that amends the old one.

use rigger_core::text::one_line;
use rigger_core::{Event, Fate, Kind, Timestamp, Uid, summary};
use rigger_hub::{Known, Merged, Sort, digest};
use rigger_store::Writer;

use super::items::{event_clocks, uid_of};
use super::line::{Line, Source, backdate, closing};
use super::merger::Merger;
use crate::importing::{self, Admitted, Earlier};
use crate::questions::{self, Resolution};
use crate::{Error, Result};

fn kind_of(sort: Sort) -> Kind {
    match sort {
        Sort::Question => Kind::Question,
        Sort::Decision => Kind::Decision,
        Sort::Wish => Kind::Wish,
        _ => Kind::State,
    }
}

impl Merger<'_> {
    fn count_added(&mut self, sort: Sort) {
        *match sort {
            Sort::Question => &mut self.imported.questions_added,
            Sort::Decision => &mut self.imported.decisions_added,
            Sort::Wish => &mut self.imported.wishes_added,
            _ => &mut self.imported.state_lines_added,
        } += 1;
    }

    /// A question, and the answer that is written under it.
    pub(super) fn question(&mut self, writer: &Writer, line: Line) -> Result<Uid> {
        let uid = self.event(writer, line)?;
        let (Some(answer), Some(asked)) = (
            &line.item.answer,
            writer.event_by_uid(self.place.id(), uid)?,
        ) else {
            return Ok(uid);
        };
        // One that lies in git is met again, and must not undo a reopening.
        let is_given = writer
            .successors(asked.id)?
            .iter()
            .any(|it| one_line(it.own_words()) == one_line(answer));
        if is_given
            && (asked.fate.is_some() || !line.is_edited_since(event_clocks(writer, &asked)?.done))
        {
            return Ok(uid);
        }
        let resolution = Resolution::Accept {
            answer: Some(answer),
            stage: None,
        };
        match questions::resolve(self.caller, writer, self.place, asked, resolution) {
            Ok(_) => self.imported.questions_answered += 1,
            Err(error @ Error::Store(_)) => return Err(error),
            Err(refusal) => self.imported.warnings.push(format!(
                "the answer '{}' was passed over: {refusal}",
                summary::head(answer)
            )),
        }
        Ok(uid)
    }

    pub(super) fn event(&mut self, writer: &Writer, line: Line) -> Result<Uid> {
        let item = line.item;
        let project = self.place.id();
        let mut new = Event {
            uid: uid_of(item.sort, item.day, &item.body),
            project,
            kind: kind_of(item.sort),
            at: item.day.map_or(writer.now, |day| self.caller.start_of(day)),
            body: item.body.clone(),
            ..Event::default()
        };
        let is_as_based = line
            .base
            .is_some_and(|base| base.body == digest(&item.body));
        let mut old = item
            .uid
            .map(|uid| writer.event_by_uid(project, uid))
            .transpose()?
            .flatten();
        if let Some(uid) = item.uid.filter(|_| old.is_none()) {
            // However its line is edited, what was erased does not come back.
            if writer.has_tombstone(project, uid)? {
                return Ok(uid);
            } else if line.is_hearsay() {
                let mut heard = writer.add(Event { uid, ..new.clone() })?;
                writer.mark_hearsay(&mut heard)?;
                self.count_added(item.sort);
                if is_as_based || line.base.is_none() {
                    return Ok(uid);
                }
                old = Some(Event {
                    body: String::new(),
                    ..heard
                });
            }
        }
        if let Some(old) = old
            .as_mut()
            .filter(|old| is_as_based || old.body == item.body)
        {
            return self.follow_reopening(writer, line, old).map(|()| old.uid);
        }
        let twin = self.twin(writer, line, &new, old.is_none())?;
        let old = old.filter(|old| old.fate.is_none());
        if let Some(old) = old.as_ref().filter(|_| item.day.is_none()) {
            new.at = old.at;
        }
        let earlier = || {
            old.clone()
                .map_or(Earlier::Nothing, |old| Earlier::This(old.into()))
        };
        let mut admitted = match twin {
            Some(twin) => Admitted::Known(twin),
            None => importing::admit(writer, new.clone(), earlier())?,
        };
        if let Some(old) = &old
            && let Admitted::Known(twin) = &admitted
        {
            // It is the wording from before an edit, unless it was typed again.
            if !line.is_edited_since(event_clocks(writer, twin)?.done) {
                return Ok(old.uid);
            }
            admitted = importing::admit(
                writer,
                Event {
                    uid: Uid::default(),
                    ..new.clone()
                },
                earlier(),
            )?;
        }
        match admitted {
            Admitted::Erased => Ok(new.uid),
            Admitted::Known(twin) => self.bring_back(writer, line, twin),
            Admitted::Added(added) => {
                self.count_added(item.sort);
                Ok(added.uid)
            }
            Admitted::Amended(amended) => {
                self.imported.events_amended += 1;
                Ok(amended.uid)
            }
        }
    }

    /// The event that `new` would be a second time, under another uid.
    fn twin(
        &self,
        writer: &Writer,
        line: Line,
        new: &Event,
        is_unbound: bool,
    ) -> Result<Option<Event>> {
        // A line that comes back with its mark is the event that it was.
        if let Some(range) = line
            .item
            .mark
            .as_deref()
            .and_then(Uid::starting_with)
            .filter(|_| is_unbound)
        {
            let is_same = |it: &Event| {
                it.kind == new.kind
                    && it.fate.is_some()
                    && one_line(&it.body) == one_line(&new.body)
            };
            if let Some(same) = writer
                .events_by_uid_range(range, Some(new.project))?
                .into_iter()
                .find(is_same)
            {
                return Ok(Some(same));
            }
        }
        let is_undated_wish = new.kind == Kind::Wish && line.item.day.is_none();
        if is_undated_wish && writer.event_by_uid(new.project, new.uid)?.is_none() {
            return Ok(writer.twin(new, Timestamp::MIN)?);
        }
        Ok(None)
    }

    fn bring_back(&mut self, writer: &Writer, line: Line, mut event: Event) -> Result<Uid> {
        if event.fate == Some(Fate::Withdrawn)
            && line.is_edited_since(event_clocks(writer, &event)?.done)
        {
            event.fate = None;
            writer.save(&mut event)?;
            self.count_added(line.item.sort);
        }
        Ok(event.uid)
    }

    /// A record that is ahead of this one lists it as open again.
    fn follow_reopening(&mut self, writer: &Writer, line: Line, event: &mut Event) -> Result<()> {
        let Some(known) = line.base.filter(|_| event.fate == Some(Fate::Withdrawn)) else {
            return Ok(());
        };
        if known.clocks.done > event_clocks(writer, event)?.done {
            event.fate = None;
            writer.save(event)?;
            writer.backdate(event, "fate", known.clocks.done)?;
            self.count_added(line.item.sort);
        }
        Ok(())
    }

    pub(super) fn missing_event(
        &mut self,
        writer: &Writer,
        known: &Known,
        file: &dyn Source,
    ) -> Result<()> {
        let event = writer.event_by_uid(self.place.id(), known.uid)?;
        let Some(mut event) = event.filter(|event| event.fate.is_none()) else {
            return Ok(());
        };
        let changed = event_clocks(writer, &event)?.done;
        let merged = closing(known, file, changed, event.at.as_millisecond());
        if merged == Merged::Keep {
            return Ok(());
        }
        event.fate = Some(Fate::Withdrawn);
        writer.save(&mut event)?;
        if known.sort == Sort::Question {
            self.imported.questions_withdrawn += 1;
            self.imported.dropped.push(format!(
                "question [{}] {}",
                event.id,
                summary::head(&event.body)
            ));
        }
        backdate(writer, &mut event, &[("fate", merged)])
    }
}
