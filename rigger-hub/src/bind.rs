//! Saying which row each item is.

use std::collections::VecDeque;

use foldhash::{HashMap, HashMapExt, HashSet};
use rigger_core::{Date, Number, Uid};

use crate::item::mark_of;
use crate::{Item, Known, Nesting, Sort, digest};

type Key = (Sort, Option<Number>, Option<Date>, u32, u32, bool);

/// What must be equal for an item and a row to be one, and whether that holds only if nothing else
/// has the same.
struct Rule(fn(&Known) -> Option<Key>, bool);

const RULES: [Rule; 6] = [
    Rule(
        |it| (it.sort == Sort::Stage).then_some((it.sort, it.stage, None, 0, 0, false)),
        false,
    ),
    Rule(
        |it| Some((it.sort, it.stage, it.day, it.title, it.body, it.done)),
        false,
    ),
    Rule(
        |it| (it.sort == Sort::Task).then_some((it.sort, it.stage, None, it.title, 0, false)),
        false,
    ),
    Rule(
        |it| Some((it.sort, it.stage, it.day, it.title, 0, false)),
        true,
    ),
    Rule(
        |it| {
            matches!(it.sort, Sort::Task | Sort::State)
                .then_some((it.sort, None, None, it.title, 0, false))
        },
        true,
    ),
    Rule(
        |it| {
            (it.sort == Sort::Entry && it.body != digest(""))
                .then_some((it.sort, None, it.day, 0, it.body, false))
        },
        true,
    ),
];

/// Gives items that have no uid the uid of their row: by mark, then by equal text, then by a unique
/// title. Position never counts, so a line put in above another moves nothing.
pub fn bind<'a>(items: &mut [Item], rows: impl IntoIterator<Item = &'a Known>) {
    let rows: Vec<&Known> = rows.into_iter().collect();
    let mut taken: HashSet<Uid> = items.iter().filter_map(|item| item.uid).collect();
    if items
        .iter()
        .any(|item| item.mark.is_some() && item.uid.is_none())
    {
        let mut marks = HashMap::<_, Vec<&Known>>::new();
        for row in &rows {
            marks
                .entry((row.sort, mark_of(row.uid)))
                .or_default()
                .push(row);
        }
        // A line that was copied has its original's mark; the one whose title is unchanged is the
        // original.
        for must_agree in [true, false] {
            for item in items.iter_mut().filter(|item| item.uid.is_none()) {
                let marked = item
                    .mark
                    .clone()
                    .and_then(|mark| marks.get(&(item.sort, mark)))
                    .into_iter()
                    .flatten();
                let mut fitting =
                    marked.filter(|row| !must_agree || row.title == digest(&item.title));
                item.uid = fitting.find(|row| taken.insert(row.uid)).map(|row| row.uid);
            }
        }
    }
    let as_row = |(at, item): (usize, &mut Item)| {
        item.uid = Some(Uid::default());
        let row = Known::of(item);
        item.uid = None;
        Some((at, row?))
    };
    let mut unbound: Vec<(usize, Known)> = items
        .iter_mut()
        .enumerate()
        .filter(|(_, item)| item.uid.is_none())
        .filter_map(as_row)
        .collect();
    for Rule(key, must_be_unique) in RULES {
        let mut groups = HashMap::<Key, (usize, VecDeque<Uid>)>::new();
        for key in unbound.iter().filter_map(|(_, item)| key(item)) {
            groups.entry(key).or_default().0 += 1;
        }
        for row in rows
            .iter()
            .filter(|row| {
                !groups.is_empty() && (row.sort == Sort::Stage || !taken.contains(&row.uid))
            })
            .collect::<Vec<_>>()
        {
            if let Some(group) = key(row).and_then(|key| groups.get_mut(&key)) {
                group.1.push_back(row.uid);
            }
        }
        unbound.retain(|(at, item)| {
            let group = key(item)
                .and_then(|key| groups.get_mut(&key))
                .filter(|(items, rows)| !must_be_unique || (*items, rows.len()) == (1, 1));
            items[*at].uid = group.and_then(|(_, rows)| {
                if item.sort == Sort::Stage {
                    rows.front().copied()
                } else {
                    rows.pop_front()
                }
            });
            taken.extend(items[*at].uid);
            items[*at].uid.is_none()
        });
    }
    let mut nesting = Nesting::default();
    for item in items {
        nesting.give_parent(item);
        nesting.note(item);
    }
}
