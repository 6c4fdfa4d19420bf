//! Diary entries, newest first, in the rule and spacing that the diary already has.

use std::collections::HashSet;

use rigger_core::day;

use super::View;
use super::edits::{Edits, contained};
use crate::read::items;
use crate::{Item, Known, Part, Sort, bind};

/// `row` as it reads once it is written: its heading has a date, and its text opens no other entry.
fn as_written(row: &Item) -> Item {
    let undated = row.day.filter(|_| day::first_in(&row.title).is_none());
    let title = undated.map_or_else(|| row.title.clone(), |day| format!("{day} · {}", row.title));
    let text = format!("## {title}\n\n{}\n", contained(&row.body, Part::Diary, 2));
    Item {
        uid: row.uid,
        ..items(Part::Diary, &text)
            .into_iter()
            .next()
            .unwrap_or_else(|| row.clone())
    }
}

fn markdown(row: &Item) -> String {
    let Item { title, body, .. } = as_written(row);
    format!("## {title}\n\n{body}").trim_end().to_owned()
}

/// Binds the entries that were changed on their way into the file.
pub(super) fn bind_escaped(written: &mut [Item], record: &[Item]) {
    let bound: HashSet<_> = written.iter().map(|item| item.uid).collect();
    let unbound = record
        .iter()
        .filter(|row| row.sort == Sort::Entry && !bound.contains(&row.uid));
    bind(
        written,
        &unbound
            .filter_map(|row| Known::of(&as_written(row)))
            .collect::<Vec<_>>(),
    );
}

fn insert<'a>(edits: &mut Edits, entries: &[&Item], rows: impl Iterator<Item = &'a Item>) {
    let has_rules = match entries {
        [first, second, ..] => {
            edits.text[first.at.whole.end..second.at.whole.start].contains("---")
        }
        [only] => edits.text[..only.at.whole.start]
            .trim_end()
            .ends_with("\n---"),
        [] => false,
    };
    let mut older = entries.iter().peekable();
    for row in rows {
        while older.next_if(|entry| entry.day > row.day).is_some() {}
        match (older.peek(), entries.last()) {
            (Some(next), _) => edits.insert_block(
                next.at.whole.start,
                &(markdown(row) + if has_rules { "\n\n---" } else { "" }),
            ),
            (None, Some(last)) => edits.insert_block(
                last.at.whole.end,
                &format!(
                    "{}{}",
                    if has_rules { "---\n\n" } else { "" },
                    markdown(row)
                ),
            ),
            (None, None) => edits.insert_block(edits.text.len(), &markdown(row)),
        }
    }
}

pub(super) fn patch(edits: &mut Edits, view: &View) {
    let entries: Vec<&Item> = view.items(Part::Diary, Sort::Entry).collect();
    for entry in &entries {
        let differs = |row: &Item| (&row.title, &row.body) != (&entry.title, &entry.body);
        if let Some(row) = view
            .row(entry)
            .filter(|row| differs(row) && differs(&as_written(row)))
        {
            edits.replace(entry.at.whole.clone(), &(markdown(row) + "\n"));
        }
    }
    insert(edits, &entries, view.unplaced(Sort::Entry));
}

/// A diary that is kept by hand, with `entry` in its place under the preamble.
pub fn with_entry(diary: &str, entry: &Item) -> String {
    let mut edits = Edits::new(diary);
    insert(
        &mut edits,
        &items(Part::Diary, diary).iter().collect::<Vec<_>>(),
        [entry].into_iter(),
    );
    edits.apply()
}
