//! What a file holds, beside what it should hold.

use std::collections::{HashMap, HashSet};

use rigger_core::{Date, Language, Uid};

use crate::layout::Words;
use crate::{Base, Filter, Item, Known, Part, Sheet, Sort, bind, read};

/// What the files should say.
pub struct Wanted<'a> {
    /// The record's stages with their tasks, its open questions, and its entries and state lines
    /// newest first.
    pub record: &'a [Item],
    pub base: &'a Base,
    pub language: Language,
    pub today: Date,
    pub filter: Filter<'a>,
}

/// The files as they are, beside the record.
pub(super) struct View<'a> {
    pub items: Vec<Item>,
    pub record: &'a [Item],
    /// The place of each row in `record`, and of each line in `items`.
    rows: HashMap<Uid, usize>,
    lines: HashMap<Uid, usize>,
    pub base: &'a Base,
    /// Rows that a file lists, or that somebody took out of one.
    pub placed: HashSet<Uid>,
    pub words: &'static Words,
    pub today: Date,
}

impl<'a> View<'a> {
    pub fn new(sheets: &[Sheet], wanted: &'a Wanted) -> Self {
        let mut items = read(sheets, wanted.filter);
        wanted.base.bind(&mut items);
        bind(
            &mut items,
            &wanted
                .record
                .iter()
                .filter_map(Known::of)
                .collect::<Vec<_>>(),
        );
        let gone = wanted
            .base
            .all()
            .iter()
            .filter(|known| known.is_gone)
            .map(|known| known.uid);
        let placed = items
            .iter()
            .filter_map(|item| item.uid)
            .chain(gone)
            .collect();
        let places = |items: &[Item]| {
            items
                .iter()
                .zip(0..)
                .filter_map(|(item, at)| Some((item.uid?, at)))
                .collect()
        };
        Self {
            rows: places(wanted.record),
            lines: places(&items),
            items,
            record: wanted.record,
            base: wanted.base,
            placed,
            words: Words::of(wanted.language),
            today: wanted.today,
        }
    }

    pub fn row(&self, item: &Item) -> Option<&'a Item> {
        self.record.get(self.place_in_record(item)?)
    }

    pub fn place_in_record(&self, item: &Item) -> Option<usize> {
        self.rows.get(&item.uid?).copied()
    }

    pub fn line_of(&self, row: &Item) -> Option<&Item> {
        self.items.get(*self.lines.get(&row.uid?)?)
    }

    pub fn items(&self, part: Part, sort: Sort) -> impl DoubleEndedIterator<Item = &Item> {
        self.items
            .iter()
            .filter(move |item| item.part == part && item.sort == sort)
    }

    pub fn unplaced(&self, sort: Sort) -> impl Iterator<Item = &'a Item> {
        self.record.iter().filter(move |row| {
            row.sort == sort && row.uid.is_some_and(|uid| !self.placed.contains(&uid))
        })
    }
}
