//! Taking a hub in: which of its files have changed, and in what order their items are merged.

use std::path::Path;

use foldhash::{HashMap, HashMapExt, HashSet};
use rigger_core::text::{counts, joined};
use rigger_core::{Language, Number, Uid};
use rigger_hub::{Known, Merged, Part, Sheet, Sort, bind};
use rigger_store::Writer;
use serde::Serialize;

use super::base::{Agreed, save_base};
use super::documents::{self, Loose};
use super::folder::{File, Folder};
use super::items::{filter, recorded};
use super::merge::Merger;
use crate::{Context, Error, Place, Report, Result};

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
    /// The open tasks and questions whose lines were removed.
    #[serde(skip)]
    pub dropped: Vec<String>,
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
    let (mut files, unreadable) = folder.files(cx, &place, if texts_only { &[] } else { &LISTS })?;
    let mut imported = Imported { texts_only, ..Imported::default() };
    // A hub that rigger keeps up is whole without the files that only people write.
    let is_kept_up = files.iter().any(File::is_generated);
    let is_missed = |part| part != Part::Readme && (Part::GENERATED.contains(&part) || !is_kept_up);
    let absent = files.iter().filter(|file| file.text.is_none() && is_missed(file.part));
    imported.warnings.extend(absent.map(|file| format!("there is no {}", file.name)));
    imported.warnings.extend(unreadable.iter().map(|error| format!("{error}; it was passed over")));
    if let Some(earlier) = files.iter().find(|file| file.is_earlier) {
        let what =
            format!("{}, an earlier state that git has put back: `rigger export` brings it up to date", earlier.name);
        imported.passed_over.push(what);
        // A stage can move between these files, so one alone would mislead.
        files.retain(|file| !Part::GENERATED.contains(&file.part) || !(file.is_earlier || file.is_as_based));
    }
    let loose = documents::loose(cx, &place, &folder, &mut imported)?;
    take_in(cx, &place, &folder, &files, loose, check, &mut imported)?;

    let verb = if check { "Would import" } else { "Imported" };
    let mut lines = vec![format!("{verb} {} into {}: {}.", folder.dir.display(), place.name(), imported.summary())];
    lines.extend(imported.dropped.iter().map(|what| format!("dropped {what}")));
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
    imported.untouched.extend(files.iter().filter(|it| it.is_generated() && it.is_as_based).map(|it| it.name.clone()));
    let is_staged = |part| matches!(part, Part::Plan | Part::Changelog);
    let stages_moved = files.iter().any(|file| is_staged(file.part) && file.text.is_some() && !file.is_as_based);
    // A stage can move between the plan and the changelog, so those two are read together.
    let changed: Vec<&File> = files
        .iter()
        .filter(|it| it.text.is_some() && (!it.is_as_based || (stages_moved && is_staged(it.part))))
        .collect();
    let sheets: Vec<Sheet> = changed.iter().filter_map(|file| file.sheet()).collect();
    let parts: Vec<Part> = sheets.iter().map(|sheet| sheet.part).collect();
    let base: Vec<Known> = changed.iter().flat_map(|file| file.edited_from(&filter(cx))).collect();
    if let Some((file, _)) = changed.iter().zip(&sheets).find(|(_, sheet)| rigger_hub::has_conflict(&sheet.text)) {
        let hint = "settle the merge first; `rigger export` writes a generated file afresh from the record";
        return Err(Error::refused(
            format!("{} holds the marks of a merge conflict, so nothing was imported", file.name),
            hint,
        ));
    }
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

    let mut merger = Merger::new(cx, place, &base, imported);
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
                save_base(writer, place.id(), &file.path, file.part, Agreed::Read(&sheet.text), &known)?;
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
