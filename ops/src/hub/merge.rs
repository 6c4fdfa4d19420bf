//! Merging one item of a hub: its file, its base and its row in the record.

use foldhash::{HashMap, HashMapExt};
use rigger_core::text::cut;
use rigger_core::*;
use rigger_hub::{Item, Known, Merged, Part, Sort, digest, merge};
use rigger_store::{Writer, derived_uid};

use super::Imported;
use super::items::uid_of;
use crate::{Context, Error, Place, Result, document, session, task, version};

pub(super) struct Merger<'a> {
    cx: &'a Context,
    place: &'a Place,
    base: HashMap<Uid, &'a Known>,
    pub imported: &'a mut Imported,
    stages: HashMap<Number, (VersionId, Part)>,
    /// What left its file and stays in the record.
    pub gone: Vec<Known>,
}

impl<'a> Merger<'a> {
    pub fn new(cx: &'a Context, place: &'a Place, base: &'a [Known], imported: &'a mut Imported) -> Self {
        let base = base.iter().map(|known| (known.uid, known)).collect();
        Self { cx, place, base, imported, stages: HashMap::new(), gone: Vec::new() }
    }

    /// Merges one item, and says which row it is. One that the record cannot hold is named and left in its file.
    pub fn item(&mut self, writer: &Writer, item: &Item) -> Result<Option<Uid>> {
        let base = item.uid.and_then(|uid| self.base.get(&uid).copied()).filter(|known| !known.is_gone);
        let merged = match item.sort {
            Sort::Stage => self.stage(writer, item, base),
            _ if base.is_some() && base == Known::of(item).as_ref() => Ok(item.uid.unwrap_or_default()),
            Sort::Task => self.task(writer, item, base),
            Sort::Entry => self.entry(writer, item, base),
            _ => self.event(writer, item, base),
        };
        match merged {
            Err(Error::Store(rigger_store::Error::Invalid(why))) => {
                self.imported.warnings.push(format!(
                    "the {} '{}' was passed over: {why}",
                    item.sort,
                    cut(&item.title, 40)
                ));
                Ok(None)
            }
            merged => merged.map(Some),
        }
    }

    fn stage(&mut self, writer: &Writer, item: &Item, base: Option<&Known>) -> Result<Uid> {
        let mut version = version::stored_or_new(writer, self.place.id(), &item.name)?;
        let is_new = version.status() == VersionStatus::Dropped && base.is_none();
        let earlier = self.stages.get(&version.number).map(|(_, part)| *part);
        if earlier == Some(item.part) {
            self.imported.warnings.push(format!("{} is listed twice, and is stored once", item.name));
        }
        for (field, text, known, what) in [
            (&mut version.title, &item.title, base.map(|it| it.title), "title"),
            (&mut version.notes, &item.body, base.map(|it| it.body), "notes"),
        ] {
            let merged = merge(known, digest(text), digest(field.as_deref().unwrap_or_default()));
            let is_silent = (base.is_none() && text.is_empty()) || (earlier.is_some() && field.is_some());
            if !is_silent && self.imported.takes(merged, || format!("the {what} of {}", item.name)) {
                *field = Some(text.clone()).filter(|text| !text.is_empty());
            }
        }
        version.planned |= base.is_none();
        let is_redated = |day: &Date| {
            base.is_none_or(|it| it.day != Some(*day)) && version.declared_at.is_none_or(|at| self.cx.day(at) != *day)
        };
        match item.day {
            // A day's grace, for a writer in another zone.
            Some(day) if day::between(self.cx.today(), day) > 1 => {
                self.imported
                    .warnings
                    .push(format!("{} is dated {day}, which is still ahead, so it stays planned", item.name));
            }
            Some(day) if is_redated(&day) => version.declared_at = Some(self.cx.start_of(day)),
            None if item.done && base.is_none_or(|base| !base.done) && version.shipped_at().is_none() => {
                version.declared_at = Some(Version::UNDATED)
            }
            None if !item.done
                && base.is_some_and(|base| base.done)
                && earlier.is_none()
                && !version.delivery_declared =>
            {
                version.declared_at = None
            }
            _ => {}
        }
        if version::put(writer, &mut version)? {
            *if is_new { &mut self.imported.versions_added } else { &mut self.imported.versions_updated } += 1;
        }
        self.stages.insert(version.number, (version.id, item.part));
        Ok(version.uid)
    }

    fn task(&mut self, writer: &Writer, item: &Item, base: Option<&Known>) -> Result<Uid> {
        let (project, version) =
            (self.place.id(), item.stage.and_then(|stage| self.stages.get(&stage)).map(|(id, _)| *id));
        let status = if item.done { TaskStatus::Done } else { TaskStatus::New };
        let derived = derived_uid(&["hub", "task", &item.stage.unwrap_or_default().to_string(), &item.title]);
        let marked = item.mark.as_deref().and_then(Uid::starting_with).filter(|_| item.uid.is_none());
        let dropped = marked.map(|range| writer.dropped_task(project, range)).transpose()?.flatten();
        let twin = dropped
            .map_or_else(|| writer.task_by_uid(project, item.uid.unwrap_or(derived)), |dropped| Ok(Some(dropped)))?;
        let uid = if twin.is_some() { Uid::default() } else { derived };
        // A line that comes back after it was dropped is the same task.
        let Some(mut task) = twin.filter(|twin| item.uid.is_some() || twin.status == TaskStatus::Dropped) else {
            let task = Task {
                uid,
                project,
                version,
                title: item.title.clone(),
                status,
                closed_at: item.done.then_some(writer.now),
                ..Task::default()
            };
            let task = task::append(writer, task)?;
            self.imported.tasks_added += 1;
            return Ok(task.uid);
        };
        let title = merge(base.map(|it| it.title), digest(&item.title), digest(&task.title));
        if self.imported.takes(title, || format!("the title of task {} ('{}' in the record)", task.id, task.title)) {
            task.title = item.title.clone();
        }
        let is_ticked = base.map_or(item.done || task.status == TaskStatus::Dropped, |base| base.done != item.done);
        if is_ticked && (item.done || !task.status.is_open()) {
            task::set_status(writer, &mut task, status, session::touch(self.cx, writer, self.place)?)?;
        }
        if base.is_none_or(|base| base.stage != item.stage) {
            task.version = version;
        }
        self.imported.tasks_updated += usize::from(writer.save(&mut task)?);
        Ok(task.uid)
    }

    fn entry(&mut self, writer: &Writer, item: &Item, base: Option<&Known>) -> Result<Uid> {
        let project = self.place.id();
        let derived = derived_uid(&["hub", "entry", &item.title, &item.body]);
        let twin = writer.document_by_uid(project, item.uid.unwrap_or(derived))?;
        let uid = if twin.is_some() { Uid::default() } else { derived };
        let Some(mut entry) = twin.filter(|_| item.uid.is_some()) else {
            let entry = Document {
                uid,
                project,
                kind: DocumentKind::Diary,
                title: item.title.clone(),
                day: item.day,
                ..Document::default()
            };
            let entry =
                document::create(writer, entry, &item.body, item.day.map_or(writer.now, |day| self.cx.start_of(day)))?;
            self.imported.diary_added += 1;
            return Ok(entry.uid);
        };
        if merge(base.map(|it| it.title), digest(&item.title), digest(&entry.title)) != Merged::Keep {
            (entry.title, entry.day) = (item.title.clone(), item.day);
        }
        let mut changed = writer.save(&mut entry)?;
        let body = merge(base.map(|it| it.body), digest(&item.body), digest(writer.text_of(entry.id)?));
        if self.imported.takes(body, || format!("the diary entry '{}'", item.title)) {
            changed |= writer.revise(&mut entry, &item.body, writer.now)?;
        }
        self.imported.diary_updated += usize::from(changed);
        Ok(entry.uid)
    }

    /// A question, a decision, a wish or a state line. An edit is a new event that amends the old one.
    fn event(&mut self, writer: &Writer, item: &Item, base: Option<&Known>) -> Result<Uid> {
        let (kind, added) = match item.sort {
            Sort::Question => (Kind::Question, &mut self.imported.questions_added),
            Sort::Decision => (Kind::Decision, &mut self.imported.decisions_added),
            Sort::Wish => (Kind::Wish, &mut self.imported.wishes_added),
            _ => (Kind::State, &mut self.imported.state_lines_added),
        };
        let (uid, project) = (uid_of(item.sort, item.day, &item.body), self.place.id());
        let at = item.day.map_or(writer.now, |day| self.cx.start_of(day));
        let mut new = Event { uid, project, kind, at, body: item.body.clone(), ..Event::default() };
        let old = item.uid.map(|uid| writer.event_by_uid(project, uid)).transpose()?.flatten();
        if let Some(old) =
            old.as_ref().filter(|old| old.body == item.body || base.is_some_and(|base| base.body == digest(&item.body)))
        {
            return Ok(old.uid);
        } else if writer.was_erased(&new)? {
            return Ok(uid);
        }
        let mut twin = writer.event_by_uid(project, uid)?;
        if let Some(range) = item.mark.as_deref().and_then(Uid::starting_with).filter(|_| old.is_none()) {
            // A line that comes back with its mark, as after a switch of branches, is the event that it was.
            let is_same = |it: &Event| {
                it.kind == kind && it.fate.is_some() && text::one_line(&it.body) == text::one_line(&item.body)
            };
            twin = writer.events_by_uid_range(range, Some(project))?.into_iter().find(is_same).or(twin);
        }
        if twin.is_none() && kind == Kind::Wish && item.day.is_none() {
            twin = writer.twin(&new, Timestamp::MIN)?;
        }
        match (twin, old.filter(|old| old.fate.is_none())) {
            (Some(mut twin), None) => {
                if twin.fate == Some(Fate::Withdrawn) {
                    twin.fate = None;
                    *added += usize::from(writer.save(&mut twin)?);
                }
                return Ok(twin.uid);
            }
            (twin, Some(mut old)) => {
                let Event { id, pinned, due, task, .. } = old;
                let (uid, at) = (if twin.is_some() { Uid::default() } else { uid }, item.day.map_or(old.at, |_| at));
                new = Event { uid, at, target: Some(id), pinned, due, task, files: old.files.clone(), ..new };
                new = writer.add(new)?;
                (old.fate, old.pinned) = (Some(Fate::Amended), false);
                self.imported.events_amended += usize::from(writer.save(&mut old)?);
            }
            (None, None) => {
                new = writer.add(new)?;
                *added += 1;
            }
        }
        Ok(new.uid)
    }

    /// What is open is dropped or withdrawn. What is history stays in the record, and out of the file.
    pub fn left(&mut self, writer: &Writer, known: &Known) -> Result<()> {
        let project = self.place.id();
        match known.sort {
            _ if known.is_gone => {}
            Sort::Task => {
                let is_where_it_was = |task: &Task| match task.version {
                    Some(id) => {
                        writer.get::<Version>(id).is_ok_and(|it| it.map(|version| version.number) == known.stage)
                    }
                    None => false,
                };
                if let Some(mut task) =
                    writer.task_by_uid(project, known.uid)?.filter(|it| it.status.is_open() && is_where_it_was(it))
                {
                    task::set_status(writer, &mut task, TaskStatus::Dropped, None)?;
                    self.imported.tasks_dropped += usize::from(writer.save(&mut task)?);
                    self.imported.dropped.push(format!("task [{}] {}", task.id, task.title));
                    return Ok(());
                }
            }
            Sort::Stage => {
                let version = writer.version(project, known.stage.unwrap_or_default())?;
                if let Some(mut version) = version.filter(|it| it.status() == VersionStatus::Planned) {
                    // A task that was added by command meanwhile keeps its stage.
                    version.planned = !writer.open_tasks_of(project, Some(version.id))?.is_empty();
                    self.imported.versions_dropped += usize::from(writer.save(&mut version)?);
                    return Ok(());
                }
            }
            Sort::Question | Sort::State => {
                if let Some(mut event) = writer.event_by_uid(project, known.uid)?.filter(|event| event.fate.is_none()) {
                    event.fate = Some(Fate::Withdrawn);
                    if writer.save(&mut event)? && known.sort == Sort::Question {
                        self.imported.questions_withdrawn += 1;
                        self.imported.dropped.push(format!(
                            "question [{}] {}",
                            event.id,
                            rigger_packet::head(&event.body)
                        ));
                    }
                }
                return Ok(());
            }
            Sort::Decision | Sort::Wish => return Ok(()),
            Sort::Entry => {}
        }
        self.gone.push(Known { is_gone: true, ..known.clone() });
        Ok(())
    }

    /// Puts a stage's tasks in the order of the file, and those that it does not list after them.
    pub fn order(&self, writer: &Writer, stage: Number, order: &HashMap<Option<Uid>, usize>) -> Result<()> {
        let Some((version, _)) = self.stages.get(&stage) else { return Ok(()) };
        let mut tasks = writer.tasks_of(self.place.id(), Some(*version))?;
        tasks.sort_by_key(|task| order.get(&Some(task.uid)).copied().unwrap_or(usize::MAX));
        for (position, task) in (0..).zip(tasks).filter(|(position, task)| task.position != *position) {
            writer.save(&mut Task { position, ..task })?;
        }
        Ok(())
    }
}
