//! Merging a hub's files into the record: which have changed, and in what order their items are
//! taken.

use std::collections::HashSet;

use foldhash::HashMap;
use rigger_core::{Language, Number, Uid};
use rigger_domain::hub::{Imported, Merger, Source, closed, recorded};
use rigger_hub::{Base, Item, Known, Nesting, Part, Sheet, Sort, bind, state};
use rigger_store::{Reader, Writer};
use rigger_workspace::{Context, Error, Mode, Place, Result};

use super::base::{Agreed, save_base};
use super::documents::Loose;
use super::file::{File, filter};
use super::folder::{Folder, lasting_path};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Taking {
    All,
    /// Every line, from one side of a merge. What that side lacks, the other may have.
    Lines,
    /// Only what another record wrote into the files, and none of anybody's edits.
    News,
}

pub(super) struct Intake<'a> {
    pub cx: &'a Context,
    pub place: &'a Place,
    pub folder: &'a Folder,
    pub taking: Taking,
    pub mode: Mode,
}

enum Step<'a> {
    Item(usize),
    /// An item of the base that has no line.
    Missing(&'a Known),
    Order(Number),
    BreakCycles,
    Loose(Loose),
}

/// The files that are not as they were last read. A stage can move between the plan and the
/// changelog, so those two are read together.
fn changed<'a>(files: &[&'a File]) -> Vec<&'a File> {
    let has_stages = |file: &File| matches!(file.part, Part::Plan | Part::Changelog);
    // An empty file is an accident, and no wish to drop all that it listed.
    let present = || {
        files
            .iter()
            .copied()
            .filter(|file| !file.own.trim().is_empty())
    };
    let stages_moved = present().any(|file| has_stages(file) && !file.is_as_based);
    present()
        .filter(|file| !file.is_as_based || (stages_moved && has_stages(file)))
        .collect()
}

impl Intake<'_> {
    pub fn run(&self, files: &[&File], loose: Vec<Loose>, imported: &mut Imported) -> Result<()> {
        let Self { cx, place, .. } = *self;
        let untouched = files
            .iter()
            .filter(|file| file.is_generated() && !file.is_edited(&filter(cx)));
        imported
            .untouched
            .extend(untouched.map(|file| file.name.clone()));
        let files = changed(files);
        let base: Base = files.iter().flat_map(|file| file.base()).collect();
        let mut items = self.read(&files, &base, imported)?;
        let mut steps = self.steps(&items, &base);
        steps.extend(loose.into_iter().map(Step::Loose));

        let sources = files.iter().map(|file| *file as &dyn Source).collect();
        let mut merger = Merger::new(cx, place, sources, &base, imported);
        let mut order = HashMap::default();
        let mut nesting = Nesting::default();
        for item in &items {
            nesting.note(item);
        }
        cx.apply("importing", self.mode, steps, |writer, step| match step {
            Step::Item(at) => {
                nesting.give_parent(&mut items[at]);
                items[at].uid = merger.item(writer, &items[at])?;
                nesting.note(&items[at]);
                order.insert(items[at].uid, at);
                Ok(())
            }
            Step::Missing(known) => Ok(merger.missing(writer, known)?),
            Step::Order(stage) => Ok(merger.order(writer, stage, &order)?),
            Step::BreakCycles => Ok(writer.break_cycles(place.id()).map(drop)?),
            Step::Loose(loose) => loose.take_in(cx, writer, place, merger.imported),
        })?;
        if self.taking == Taking::All && !self.mode.is_dry() {
            self.rebase(&files, &items, &base, merger.gone)?;
        }
        Ok(())
    }

    /// The files' items, each with the row that it is.
    fn read(&self, files: &[&File], base: &Base, imported: &mut Imported) -> Result<Vec<Item>> {
        let Self { cx, place, .. } = *self;
        if let Some(file) = files
            .iter()
            .find(|file| self.taking == Taking::All && file.has_conflict())
        {
            let why = format!(
                "{} holds the marks of a merge conflict, so nothing was imported",
                file.name
            );
            return Err(Error::refused(
                why,
                "settle the merge first; in a generated file `rigger export` does that",
            ));
        }
        let sheets: Vec<Sheet> = files.iter().filter_map(|file| file.sheet()).collect();
        let mut items = rigger_hub::read(&sheets, &filter(cx));
        base.bind(&mut items);
        if items
            .iter()
            .any(|item| item.uid.is_none() && !matches!(item.sort, Sort::Decision | Sort::Wish))
        {
            let rows = cx.read(|reader| Ok(recorded(cx, reader, place.id(), &parts(files))?))?;
            bind(
                &mut items,
                &rows.iter().filter_map(Known::of).collect::<Vec<_>>(),
            );
        }
        if files.iter().any(|file| file.has_state()) {
            let stated: Base = files
                .iter()
                .filter(|file| file.has_state())
                .flat_map(|file| file.base())
                .collect();
            stated.take_repeats(&mut items);
        }
        cx.read(|reader| give_stand_ins(reader, place, files, &mut items))?;
        let plan = files.iter().find(|file| file.part == Part::Plan);
        if let Some((_, boxes @ 1..)) = plan.map(|plan| rigger_hub::other_list_items(&plan.own)) {
            imported.passed_over.push(format!(
                "{boxes} of the plan's checkboxes: a box must be `[ ]` or `[x]`"
            ));
        }
        imported.prose_files += files
            .iter()
            .filter(|file| Part::GENERATED.contains(&file.part))
            .count();
        Ok(items)
    }

    fn steps<'a>(&self, items: &[Item], base: &'a Base) -> Vec<Step<'a>> {
        let takes_edits = self.taking == Taking::All;
        let taken = (0..items.len())
            .filter(|at| self.taking != Taking::News || base.is_unedited(&items[*at]));
        // The newest state line and diary entry stand first, and must get the highest ids.
        let (newest_first, in_order): (Vec<usize>, Vec<usize>) =
            taken.partition(|at| matches!(items[*at].sort, Sort::Entry | Sort::State));
        let mut steps: Vec<Step> = in_order
            .into_iter()
            .chain(newest_first.into_iter().rev())
            .map(Step::Item)
            .collect();
        let missing = base.missing_from(items).into_iter();
        steps.extend(
            missing
                .filter(|known| takes_edits || known.is_closed)
                .map(Step::Missing),
        );
        if items.iter().any(Item::is_nested) {
            steps.push(Step::BreakCycles);
        }
        if takes_edits {
            steps.extend(base.reordered_in(items).into_iter().map(Step::Order));
        }
        steps
    }

    /// Makes what was read the base of each file, so that its edits are not taken a second time.
    fn rebase(&self, files: &[&File], items: &[Item], base: &Base, gone: Vec<Known>) -> Result<()> {
        let Self {
            cx, place, folder, ..
        } = *self;
        let known = cx.read(|reader| {
            let rows = recorded(cx, reader, place.id(), &parts(files))?;
            let rows: HashMap<Uid, Known> = rows
                .iter()
                .filter_map(Known::of)
                .map(|row| (row.uid, row))
                .collect();
            let listed = items.iter().filter_map(|item| {
                Some(Known::of(item)?.dated(rows.get(&item.uid?), base.of(item)))
            });
            let mut known: Vec<Known> = listed.chain(gone.into_iter().rev()).collect();
            known.extend(closed(reader, place, base, &known)?);
            Ok(known)
        })?;
        let mut texts = Vec::new();
        for file in files {
            // A checkout that was clean stays so.
            let is_restated = file.has_state() && !file.is_as_based && !file.is_as_committed();
            let text = match &file.text {
                Some(as_it_is) if !is_restated => as_it_is.text.clone(),
                _ => state::join(&file.own, known.iter().filter(|it| it.part == file.part)),
            };
            file.replace(&text)?;
            texts.push(text);
        }
        cx.write(|writer| {
            for (file, text) in files.iter().zip(&texts) {
                save_base(
                    writer,
                    place.id(),
                    &file.path,
                    file.part,
                    Agreed::Wholly(text),
                    &known,
                )?;
            }
            remember(writer, place, folder, false)
        })
    }
}

/// A file of the first release names another record's rows by their marks alone. With a stand-in
/// for its uid, such a row is recognised when that record's own arrives.
fn give_stand_ins(
    reader: &Reader,
    place: &Place,
    files: &[&File],
    items: &mut [Item],
) -> Result<()> {
    let mut seen = HashSet::new();
    for item in items {
        let Some((stand_in, _)) = item.mark.as_deref().and_then(Uid::starting_with) else {
            continue;
        };
        let is_first = seen.insert(stand_in);
        let lacks_state = files
            .iter()
            .any(|file| file.part == item.part && !file.has_state());
        if item.uid.is_none()
            && is_first
            && lacks_state
            && reader.real_uid(place.id(), stand_in)? == stand_in
        {
            item.uid = Some(stand_in);
        }
    }
    Ok(())
}

fn parts(files: &[&File]) -> Vec<Part> {
    files.iter().map(|file| file.part).collect()
}

/// Keeps the hub's path, if it is the first or `replace` says so, and takes the language of Russian
/// names.
pub(super) fn remember(
    writer: &Writer,
    place: &Place,
    folder: &Folder,
    replace: bool,
) -> Result<()> {
    let Some(mut project) = writer.project(place.id())? else {
        return Ok(());
    };
    if replace || project.hub_path.is_none() {
        project.hub_path = Some(lasting_path(place, &folder.dir));
    }
    if project.hub_path != place.project.hub_path && folder.language == Some(Language::Russian) {
        project.lang = Language::Russian;
    }
    Ok(writer.save_project(&mut project)?)
}
