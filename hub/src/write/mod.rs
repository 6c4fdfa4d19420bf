//! Bringing a hub's files up to date with the record, by changing as few bytes as that takes.

mod diary;
pub(crate) mod edits;
mod lists;
mod plan;

use std::collections::{HashMap, HashSet};

pub use diary::with_entry;
use edits::Edits;
use rigger_core::{Date, Language, Uid};

use crate::layout::{Words, banner_place};
use crate::{BANNER, Filter, Item, Known, Part, Sheet, Sort, bind, is_generated, read};

/// What the files should say.
pub struct Wanted<'a> {
    /// The record's stages with their tasks, its open questions, and its entries and state lines newest first.
    pub record: &'a [Item],
    pub base: &'a [Known],
    pub language: Language,
    pub today: Date,
    pub filter: Filter<'a>,
}

/// The files as they are, beside the record.
struct View<'a> {
    items: Vec<Item>,
    record: &'a [Item],
    rows: HashMap<Uid, &'a Item>,
    /// Rows that a file lists, or that somebody took out of one.
    placed: HashSet<Uid>,
    words: &'static Words,
    today: Date,
}

impl<'a> View<'a> {
    fn new(sheets: &[Sheet], wanted: &'a Wanted) -> Self {
        let mut items = read(sheets, wanted.filter);
        bind(&mut items, wanted.base);
        bind(&mut items, &wanted.record.iter().filter_map(Known::of).collect::<Vec<_>>());
        let gone = wanted.base.iter().filter(|known| known.is_gone).map(|known| known.uid);
        let placed = items.iter().filter_map(|item| item.uid).chain(gone).collect();
        let rows = wanted.record.iter().filter_map(|row| Some((row.uid?, row))).collect();
        Self { items, record: wanted.record, rows, placed, words: Words::of(wanted.language), today: wanted.today }
    }

    fn row(&self, item: &Item) -> Option<&'a Item> {
        self.rows.get(&item.uid?).copied()
    }

    fn items(&self, part: Part, sort: Sort) -> impl DoubleEndedIterator<Item = &Item> {
        self.items.iter().filter(move |item| item.part == part && item.sort == sort)
    }

    fn unplaced(&self, sort: Sort) -> impl Iterator<Item = &'a Item> {
        self.record.iter().filter(move |row| row.sort == sort && row.uid.is_some_and(|uid| !self.placed.contains(&uid)))
    }
}

/// Changes the writable `sheets`, and returns the base that they then are.
pub fn write(sheets: &mut [Sheet], wanted: &Wanted) -> Vec<Known> {
    let mut view = View::new(sheets, wanted);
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
    let mut written = View::new(sheets, wanted).items;
    diary::bind_escaped(&mut written, wanted.record);
    written.iter().filter_map(Known::of).chain(wanted.base.iter().filter(|known| known.is_gone).cloned()).collect()
}
