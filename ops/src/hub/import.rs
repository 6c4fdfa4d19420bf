//! Taking a hub in: a merge of each file, its base and the record.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use rigger_core::text::{counts, cut, joined};
use rigger_core::*;
use rigger_hub::{Item, Known, Merged, Part, Sheet, Sort, bind, digest, merge};
use rigger_store::{Writer, derived_uid};
use serde::Serialize;

use super::documents::{self, Loose};
use super::folder::{File, Folder, save_base};
use super::items::{filter, recorded, uid_of};
use crate::{Context, Error, Place, Report, Result, document, session, task, version};

const LISTS: [Part; 6] = [Part::Plan, Part::Changelog, Part::Diary, Part::Decisions, Part::Wishes, Part::Readme];

#[derive(Debug, Clone, Default, Serialize)]
pub struct Imported {
    pub versions_added: usize,
    pub versions_updated: usize,
    pub versions_dropped: usize,
    pub tasks_added: usize,
    pub tasks_updated: usize,
    pub tasks_dropped: usize,
    pub questions_added: usize,
    pub questions_withdrawn: usize,
    pub decisions_added: usize,
    pub wishes_added: usize,
    pub state_lines_added: usize,
    pub events_amended: usize,
    pub diary_added: usize,
    pub diary_updated: usize,
    pub prose_files: usize,
    pub documents_added: usize,
    pub documents_updated: usize,
    pub files_added: usize,
    pub files_updated: usize,
    pub texts_only: bool,
    /// Generated files that nobody has edited.
    pub untouched: Vec<String>,
    pub conflicts: Vec<String>,
    pub passed_over: Vec<String>,
    pub warnings: Vec<String>,
}

impl Imported {
    pub(crate) fn summary(&self) -> String {
        let added = [
            (self.versions_added, "version"),
            (self.tasks_added, "task"),
            (self.questions_added, "question"),
            (self.decisions_added, "decision"),
            (self.wishes_added, "wish"),
            (self.state_lines_added, "state line"),
            (self.diary_added, "diary entry"),
            (self.documents_added, "document"),
            (self.files_added, "file"),
        ];
        let updated = [
            (self.versions_updated, "version"),
            (self.tasks_updated, "task"),
            (self.events_amended, "event"),
            (self.diary_updated, "diary entry"),
            (self.documents_updated, "document"),
            (self.files_updated, "file"),
        ];
        let dropped =
            [(self.versions_dropped, "version"), (self.tasks_dropped, "task"), (self.questions_withdrawn, "question")];
        let parts = [("added", counts(&added)), ("updated", counts(&updated)), ("dropped", counts(&dropped))];
        let said =
            joined(parts.iter().filter(|part| !part.1.is_empty()).map(|(verb, what)| format!("{verb} {what}")), "; ");
        if said.is_empty() { "nothing new".to_owned() } else { said }
    }

    /// Whether the file's value is taken. A conflict is noted with what the record had.
    pub(super) fn takes(&mut self, merged: Merged, what: impl FnOnce() -> String) -> bool {
        if merged == Merged::Conflict {
            self.conflicts.push(format!("{} changed in both the file and the record; the file's text stays", what()));
        }
        merged != Merged::Keep
    }
}

pub fn import(cx: &Context, project: Option<&str>, dir: Option<&Path>, check: bool) -> Result<Report<Imported>> {
    let place = if check { cx.place_to_rehearse(project)? } else { cx.place_or_record(project)? };
    let folder = Folder::of(cx, &place, dir)?;
    if !folder.is_hub() {
        let names =
            |language| joined(Part::ALL.iter().filter(|it| **it != Part::Readme).map(|it| it.name(language)), ", ");
        let is = if folder.dir.is_dir() { "is no hub" } else { "is not a directory" };
        let why = format!(
            "{} {is}: looked for {} (or {})",
            folder.dir.display(),
            names(Language::English),
            names(Language::Russian)
        );
        return Err(Error::missing(why, "`rigger export --hub DIR` starts one"));
    }
    let texts_only = place.project.retired_at.is_some();
    let (files, unreadable) = folder.files(cx, &place, if texts_only { &[] } else { &LISTS })?;
    let mut imported = Imported { texts_only, ..Imported::default() };
    let absent = files.iter().filter(|file| file.text.is_none() && file.part != Part::Readme);
    imported.warnings.extend(absent.map(|file| format!("there is no {}", file.name)));
    imported.warnings.extend(unreadable.iter().map(|error| format!("{error}; it was passed over")));
    let loose = documents::loose(cx, &place, &folder, &mut imported)?;
    take_in(cx, &place, &folder, &files, loose, check, &mut imported)?;

    let verb = if check { "Would import" } else { "Imported" };
    let mut lines = vec![format!("{verb} {} into {}: {}.", folder.dir.display(), place.name(), imported.summary())];
    lines.extend(imported.conflicts.iter().map(|conflict| format!("conflict: {conflict}")));
    lines.extend(imported.passed_over.iter().map(|what| format!("passed over {what}")));
    lines.extend(imported.warnings.iter().map(|warning| format!("warning: {warning}")));
    imported.warnings.extend(imported.conflicts.iter().map(|conflict| format!("conflict: {conflict}")));
    Ok(Report::of_lines(imported, lines, "").failing(!unreadable.is_empty()))
}

enum Step<'a> {
    Item(usize),
    /// An item that has left its file since the base.
    Left(&'a Known),
    Order(Number),
    Loose(Loose),
    Finish,
}

pub(super) fn take_in(
    cx: &Context,
    place: &Place,
    folder: &Folder,
    files: &[File],
    loose: Vec<Loose>,
    check: bool,
    imported: &mut Imported,
) -> Result<()> {
    imported
        .untouched
        .extend(files.iter().filter(|it| it.is_generated() && it.is_as_based()).map(|it| it.name.clone()));
    let is_staged = |part| matches!(part, Part::Plan | Part::Changelog);
    let stages_moved = files.iter().any(|file| is_staged(file.part) && file.text.is_some() && !file.is_as_based());
    // A stage can move between the plan and the changelog, so those two are read together.
    let changed: Vec<&File> = files
        .iter()
        .filter(|it| it.text.is_some() && (!it.is_as_based() || (stages_moved && is_staged(it.part))))
        .collect();
    let sheets: Vec<Sheet> = changed.iter().filter_map(|file| file.sheet()).collect();
    let parts: Vec<Part> = sheets.iter().map(|sheet| sheet.part).collect();
    let base: Vec<Known> = changed.iter().flat_map(|file| file.known()).collect();
    let mut items = rigger_hub::read(&sheets, &filter(cx));
    bind(&mut items, &base);
    if items.iter().any(|item| item.uid.is_none() && !matches!(item.sort, Sort::Decision | Sort::Wish)) {
        let rows = cx.read(|reader| recorded(cx, reader, place.id(), &parts))?;
        bind(&mut items, &rows.iter().filter_map(Known::of).collect::<Vec<_>>());
    }
    let strays = sheets
        .iter()
        .filter(|sheet| sheet.part == Part::Plan)
        .map(|plan| rigger_hub::stray_checkboxes(&plan.text))
        .filter(|strays| *strays > 0);
    imported.passed_over.extend(
        strays.map(|strays| {
            format!("{strays} of the plan's checkboxes: a task stands under a heading such as `## v0.1.0`")
        }),
    );
    imported.prose_files += parts.iter().filter(|part| Part::GENERATED.contains(part)).count();

    let listed: HashSet<Uid> = items.iter().filter_map(|item| item.uid).collect();
    // The newest state line and diary entry stand first, and must get the highest ids.
    let (newest_first, in_order): (Vec<usize>, Vec<usize>) =
        (0..items.len()).partition(|&at| matches!(items[at].sort, Sort::Entry | Sort::State));
    let mut steps: Vec<Step> = in_order.into_iter().chain(newest_first.into_iter().rev()).map(Step::Item).collect();
    steps.extend(base.iter().rev().filter(|known| !listed.contains(&known.uid)).map(Step::Left));
    let (before, after) = (
        task_order(base.iter().map(|it| (it.sort, it.stage, Some(it.uid)))),
        task_order(items.iter().map(|it| (it.sort, it.stage, it.uid))),
    );
    steps.extend(
        after.iter().filter(|(stage, order)| before.get(stage) != Some(order)).map(|(stage, _)| Step::Order(*stage)),
    );
    steps.extend(loose.into_iter().map(Step::Loose).chain([Step::Finish]));

    let by_uid = base.iter().map(|known| (known.uid, known)).collect();
    let mut merger = Merger { cx, place, base: by_uid, imported, stages: HashMap::new(), gone: Vec::new() };
    let mut order = HashMap::new();
    cx.apply("importing", check, steps, |writer, step| match step {
        Step::Item(at) => {
            items[at].uid = merger.item(writer, &items[at])?;
            order.insert(items[at].uid, at);
            Ok(())
        }
        Step::Left(known) => merger.left(writer, known),
        Step::Order(stage) => merger.order(writer, stage, &order),
        Step::Loose(loose) => loose.take_in(cx, writer, place, merger.imported),
        Step::Finish => {
            let known: Vec<Known> = items.iter().filter_map(Known::of).chain(merger.gone.drain(..)).collect();
            for (file, sheet) in changed.iter().zip(&sheets) {
                save_base(writer, place.id(), &file.path, file.part, &sheet.text, &known)?;
            }
            remember(writer, place, folder, false)
        }
    })
}

fn task_order(items: impl Iterator<Item = (Sort, Option<Number>, Option<Uid>)>) -> HashMap<Number, Vec<Option<Uid>>> {
    let mut order = HashMap::<_, Vec<_>>::new();
    items
        .filter(|it| it.0 == Sort::Task)
        .for_each(|(_, stage, uid)| order.entry(stage.unwrap_or_default()).or_default().push(uid));
    order
}

/// Keeps the hub's path, if it is the first or `replace` says so, and takes the language of Russian names.
pub(super) fn remember(writer: &Writer, place: &Place, folder: &Folder, replace: bool) -> Result<()> {
    let Some(mut project) = writer.project(place.id())? else { return Ok(()) };
    if replace || project.hub_path.is_none() {
        project.hub_path = Some(folder.dir.to_string_lossy().into_owned());
    }
    if project.hub_path != place.project.hub_path && folder.language == Some(Language::Russian) {
        project.lang = Language::Russian;
    }
    Ok(writer.save_project(&mut project)?)
}

struct Merger<'a> {
    cx: &'a Context,
    place: &'a Place,
    base: HashMap<Uid, &'a Known>,
    imported: &'a mut Imported,
    stages: HashMap<Number, (VersionId, Part)>,
    gone: Vec<Known>,
}

impl Merger<'_> {
    /// Merges one item, and says which row it is. One that the record cannot hold is named and left in its file.
    fn item(&mut self, writer: &Writer, item: &Item) -> Result<Option<Uid>> {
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
            None if base.is_some_and(|base| base.day.is_some()) && earlier.is_none() && !version.delivery_declared => {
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
    fn left(&mut self, writer: &Writer, known: &Known) -> Result<()> {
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
                    self.imported.questions_withdrawn +=
                        usize::from(writer.save(&mut event)? && known.sort == Sort::Question);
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
    fn order(&self, writer: &Writer, stage: Number, order: &HashMap<Option<Uid>, usize>) -> Result<()> {
        let Some((version, _)) = self.stages.get(&stage) else { return Ok(()) };
        let mut tasks = writer.tasks_of(self.place.id(), Some(*version))?;
        tasks.sort_by_key(|task| order.get(&Some(task.uid)).copied().unwrap_or(usize::MAX));
        for (position, task) in (0..).zip(tasks).filter(|(position, task)| task.position != *position) {
            writer.save(&mut Task { position, ..task })?;
        }
        Ok(())
    }
}
