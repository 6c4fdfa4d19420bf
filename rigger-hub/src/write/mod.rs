//! Bringing a hub's files up to date with the record, by changing as few bytes as that takes.

mod diary;
pub(crate) mod edits;
mod lists;
mod plan;
pub(crate) mod tasks;
mod view;

use std::collections::HashMap;

use edits::Edits;
use rigger_core::Uid;
use view::View;

use crate::layout::{FIRST_BANNER, banner_place};
use crate::{BANNER, Base, Item, Known, Part, Sheet, Sort, digest, is_generated};

pub use diary::with_entry;
pub use view::Wanted;

/// Changes the writable `sheets`, and returns the base that they then are.
pub fn write(sheets: &mut [Sheet], wanted: &Wanted) -> Vec<Known> {
    let mut view = View::new(sheets, wanted);
    if remove_repeats(sheets, &mut view.items, wanted.base) {
        view = View::new(sheets, wanted);
    }
    let before = view
        .items
        .iter()
        .filter_map(Known::of)
        .map(|known| (known.uid, known))
        .collect();
    for source in [Part::Plan, Part::Changelog] {
        if plan::move_stages(sheets, &view, source) {
            view = View::new(sheets, wanted);
        }
    }
    let has_changelog = sheets.iter().any(|sheet| sheet.part == Part::Changelog);
    for sheet in sheets.iter_mut().filter(|sheet| sheet.is_writable) {
        let mut edits = Edits::new(&sheet.text);
        if !is_generated(&sheet.text) {
            edits.insert(banner_place(&sheet.text), &format!("{BANNER}\n\n"));
        }
        if let Some(at) = sheet
            .text
            .find(FIRST_BANNER)
            .filter(|_| !sheet.text.contains(BANNER))
        {
            edits.replace(at..at + FIRST_BANNER.len(), BANNER);
        }
        match sheet.part {
            Part::Plan | Part::Changelog => {
                lists::patch(&mut edits, &view, sheet.part);
                plan::patch(&mut edits, &view, sheet.part, has_changelog);
            }
            Part::Diary => diary::patch(&mut edits, &view),
            part => lists::patch(&mut edits, &view, part),
        }
        sheet.text = edits.apply();
    }
    let mut view = View::new(sheets, wanted);
    diary::bind_escaped(&mut view.items, wanted.record);
    let listed = view
        .items
        .iter()
        .filter_map(|item| agreed(item, view.row(item), wanted.base, &before));
    let dismissed = wanted
        .base
        .missing_from(&view.items)
        .into_iter()
        .rev()
        .filter(|known| known.is_gone);
    listed.chain(dismissed.cloned()).collect()
}

/// Says whether there were any.
fn remove_repeats(sheets: &mut [Sheet], items: &mut Vec<Item>, base: &Base) -> bool {
    let repeats = base.take_repeats(items);
    for sheet in sheets
        .iter_mut()
        .filter(|sheet| sheet.is_writable && !repeats.is_empty())
    {
        let mut edits = Edits::new(&sheet.text);
        for item in repeats.iter().filter(|item| item.part == sheet.part) {
            match item.sort {
                Sort::Task => {
                    edits.replace(item.at.line.clone(), "");
                    let is_described_alike =
                        |other: &Item| (&other.title, &other.body) == (&item.title, &item.body);
                    if !item.body.is_empty() && items.iter().any(is_described_alike) {
                        tasks::describe(&mut edits, item, "");
                    }
                }
                Sort::Entry => edits.remove_block(item.at.whole.clone()),
                _ => edits.replace(item.at.whole.clone(), ""),
            }
        }
        sheet.text = edits.apply();
    }
    !repeats.is_empty()
}

/// The base that a written item makes. Notes, descriptions and questions are never written over, so an edit of
/// one that the record has not been given must still be an edit afterwards.
fn agreed(
    item: &Item,
    row: Option<&Item>,
    base: &Base,
    before: &HashMap<Uid, Known>,
) -> Option<Known> {
    let earlier = base.of(item);
    let row = row.and_then(Known::of);
    let mut known = Known::of(item)?.dated(row.as_ref(), earlier);
    let is_as_it_was = before
        .get(&known.uid)
        .is_some_and(|before| before.body == known.body);
    if let Some(earlier) =
        earlier.filter(|_| is_as_it_was && row.as_ref().is_none_or(|row| row.body != known.body))
    {
        known.body = earlier.body;
    }
    if item.sort == Sort::Task
        && let Some(row) = row
    {
        if earlier.is_none() && row.body != known.body {
            known.body = digest("");
        }
        let was_so = before
            .get(&known.uid)
            .is_some_and(|before| before.parent == known.parent);
        if was_so && row.parent != known.parent {
            known.parent = earlier.and_then(|it| it.parent);
        }
    }
    Some(known)
}
