//! Stages and tasks, in the plan and the changelog.

use std::collections::HashMap;

use rigger_core::{Number, day};

use super::View;
use super::edits::{Edits, contained};
use crate::item::marked;
use crate::read::ENTITIES;
use crate::{Item, Part, Sheet, Sort};

fn heading(view: &View, row: &Item, level: usize) -> String {
    let escaped = &ENTITIES[..if day::first_in(&row.title).is_some() {
        4
    } else {
        2
    }];
    let title = escaped
        .iter()
        .fold(row.title.clone(), |title, (plain, entity)| {
            title.replace(plain, entity)
        });
    let name = if row.name.starts_with(['v', 'V']) && row.name.contains('.') {
        row.name.clone()
    } else {
        row.stage.unwrap_or_default().to_string()
    };
    let shipped = row
        .day
        .map(|day| format!(" — {} {day}", view.words.shipped))
        .unwrap_or_default();
    format!(
        "{} {}{shipped}",
        "#".repeat(level),
        rigger_core::text::titled(&name, Some(&title))
    )
}

/// The lines under each task that is moving.
type Details<'a> = HashMap<rigger_core::Uid, &'a str>;

fn task_line(row: &Item, marker: &str, details: &Details) -> String {
    let under = row
        .uid
        .and_then(|uid| details.get(&uid))
        .map(|lines| lines.trim_end())
        .unwrap_or_default();
    format!(
        "{marker} [{}] {}\n{under}{}",
        if row.done { 'x' } else { ' ' },
        marked(&row.title, row.uid),
        if under.is_empty() { "" } else { "\n" }
    )
}

/// Where a stage goes: ascending in the plan, descending in the changelog. Also the level that its
/// neighbours have.
fn place(view: &View, part: Part, text: &str, number: Option<Number>) -> (usize, usize) {
    let comes_first = |stage: &&Item| (stage.stage < number) == (part == Part::Plan);
    match (
        view.items(part, Sort::Stage).rfind(comes_first),
        view.items(part, Sort::Stage).next(),
    ) {
        (Some(before), _) => (before.at.whole.end, before.at.depth),
        (None, Some(first)) => (first.at.whole.start, first.at.depth),
        (None, None) => (text.len(), 2),
    }
}

/// Whether the heading of `stage` is one that we wrote when it shipped, which it no longer has.
fn is_unshipped(view: &View, text: &str, stage: &Item, row: &Item) -> bool {
    let as_shipped = || {
        heading(
            view,
            &Item {
                day: stage.day,
                ..row.clone()
            },
            stage.at.depth,
        )
    };
    !row.done
        && stage.day.is_some_and(|day| day <= view.today)
        && text[stage.at.words.clone()] == as_shipped()
}

/// Moves stages from `source` to the other of plan and changelog, prose and all, when they have
/// shipped or their tag is gone. Says whether there were any.
pub(super) fn move_stages(sheets: &mut [Sheet], view: &View, source: Part) -> bool {
    let target = if source == Part::Plan {
        Part::Changelog
    } else {
        Part::Plan
    };
    let writable = |part| {
        sheets
            .iter()
            .position(|sheet| sheet.part == part && sheet.is_writable)
    };
    let Some((left, joined)) = writable(source).zip(writable(target)) else {
        return false;
    };
    let mut from = Edits::new(&sheets[left].text);
    let mut to = Edits::new(&sheets[joined].text);
    let mut moved = false;
    for stage in view.items(source, Sort::Stage).rev() {
        let moves = |row: &&Item| {
            let is_misplaced = if source == Part::Plan {
                row.done && !stage.done
            } else {
                is_unshipped(view, from.text, stage, row)
            };
            is_misplaced
                && view
                    .items(target, Sort::Stage)
                    .all(|there| there.stage != stage.stage)
        };
        let Some(row) = view.row(stage).filter(moves) else {
            continue;
        };
        let (at, level) = place(view, target, to.text, stage.stage);
        // Its own subheadings are deeper than it was, and must stay so.
        let block = format!(
            "{}\n{}",
            heading(view, row, level.min(stage.at.depth)),
            &from.text[stage.at.line.end..stage.at.whole.end]
        );
        to.insert_block(at, &block);
        from.remove_block(stage.at.whole.clone());
        moved = true;
    }
    let left_text = from.apply();
    let joined_text = to.apply();
    sheets[left].text = left_text;
    sheets[joined].text = joined_text;
    moved
}

pub(super) fn patch(edits: &mut Edits, view: &View, part: Part, has_changelog: bool) {
    let listed: HashMap<_, _> = view
        .items
        .iter()
        .filter(|it| it.sort == Sort::Task)
        .filter_map(|it| Some((it.uid?, it.stage)))
        .collect();
    let mut lacking = HashMap::<_, Vec<&Item>>::new();
    for row in view.record.iter().filter(|row| row.sort == Sort::Task) {
        let is_lacking = row.uid.is_some_and(|uid| {
            listed
                .get(&uid)
                .map_or(!row.done || !view.placed.contains(&uid), |stage| {
                    *stage != row.stage
                })
        });
        lacking
            .entry(row.stage)
            .or_default()
            .extend(is_lacking.then_some(row));
    }
    let order: HashMap<_, _> = view
        .record
        .iter()
        .enumerate()
        .map(|(at, row)| (row.uid, at))
        .collect();
    let mut mentions = HashMap::<_, Vec<&Item>>::new();
    view.items
        .iter()
        .filter(|it| it.sort == Sort::Stage)
        .for_each(|stage| mentions.entry(stage.stage).or_default().push(stage));

    // What is written under a task goes with it to another stage, unless that has tasks of its own.
    let moves = |(at, task): (usize, &Item)| {
        let is_leaf = view
            .items
            .get(at + 1)
            .is_none_or(|next| next.sort != Sort::Task || next.at.line.start >= task.at.whole.end);
        let row = view.row(task).filter(|row| {
            task.sort == Sort::Task && task.part == part && is_leaf && row.stage != task.stage
        })?;
        let stays_in_file = mentions
            .get(&row.stage)
            .map_or(part == Part::Plan, |stages| stages[0].part == part);
        Some((
            row.uid.filter(|_| stays_in_file)?,
            &edits.text[task.at.line.end..task.at.whole.end],
        ))
    };
    let details: Details = view.items.iter().enumerate().filter_map(moves).collect();

    let in_part = |block: &&[Item]| block[0].part == part && block[0].sort == Sort::Stage;
    for block in view
        .items
        .chunk_by(|_, next| next.sort == Sort::Task)
        .filter(in_part)
    {
        let stage = &block[0];
        let tasks = &block[1..];
        let mentions = mentions.get(&stage.stage).map_or(&[][..], Vec::as_slice);
        match view.row(stage) {
            None if stage.uid.is_some()
                && stage.body.is_empty()
                && tasks
                    .iter()
                    .all(|task| view.row(task).is_none_or(|row| !row.done)) =>
            {
                edits.remove_block(stage.at.whole.clone());
                continue;
            }
            Some(row)
                if mentions.len() == 1
                    && (row.title != stage.title
                        || (row.day.is_some() && !stage.done)
                        || is_unshipped(view, edits.text, stage, row)) =>
            {
                edits.replace(stage.at.words.clone(), &heading(view, row, stage.at.depth));
            }
            _ => {}
        }
        let mut kept = Vec::new();
        for task in tasks.iter().filter(|task| task.uid.is_some()) {
            match view.row(task).filter(|row| row.stage == task.stage) {
                Some(row) => kept.push((task, row)),
                None if task.uid.is_some_and(|uid| details.contains_key(&uid)) => {
                    edits.replace(task.at.whole.clone(), "")
                }
                None => edits.replace(task.at.line.clone(), ""),
            }
        }
        let mut rows: Vec<&Item> = kept.iter().map(|(_, row)| *row).collect();
        // Lines with something under them keep their places, since that belongs to them.
        if tasks.iter().all(|task| task.at.whole == task.at.line) {
            rows.sort_by_key(|row| order.get(&row.uid));
        }
        for ((task, _), row) in kept.iter().zip(rows) {
            patch_task(edits, task, row);
        }
        if mentions
            .first()
            .is_some_and(|first| std::ptr::eq(*first, stage))
        {
            add_tasks(
                edits,
                stage,
                tasks,
                lacking.get(&stage.stage).map_or(&[], Vec::as_slice),
                &details,
            );
        }
    }

    let home = |row: &Item| {
        if row.done && has_changelog {
            Part::Changelog
        } else {
            Part::Plan
        }
    };
    let is_new = |row: &&Item| {
        row.sort == Sort::Stage && home(row) == part && !mentions.contains_key(&row.stage)
    };
    let is_dismissed =
        |row: &Item| row.done && row.uid.is_some_and(|uid| view.placed.contains(&uid));
    let mut new: Vec<&Item> = view
        .record
        .iter()
        .filter(is_new)
        .filter(|row| !is_dismissed(row))
        .collect();
    if part == Part::Changelog {
        new.reverse();
    }
    for row in new {
        let (at, level) = place(view, part, edits.text, row.stage);
        let tasks: String = lacking
            .get(&row.stage)
            .into_iter()
            .flatten()
            .map(|task| task_line(task, "-", &details))
            .collect();
        let parts = [
            heading(view, row, level),
            contained(&row.body, part, level),
            tasks,
        ];
        edits.insert_block(
            at,
            &rigger_core::text::joined(parts.iter().filter(|text| !text.is_empty()), "\n\n"),
        );
    }
}

fn patch_task(edits: &mut Edits, task: &Item, row: &Item) {
    if task.done != row.done {
        let end = edits.text.ceil_char_boundary(task.at.checkbox + 1);
        edits.replace(task.at.checkbox..end, if row.done { "x" } else { " " });
    }
    let (own, mark) = crate::item::unmarked(&edits.text[task.at.words.clone()]);
    if task.title != row.title || mark != row.uid.map(crate::item::mark_of) {
        edits.replace(
            task.at.words.clone(),
            &marked(
                if task.title == row.title {
                    &own
                } else {
                    &row.title
                },
                row.uid,
            ),
        );
    }
}

fn add_tasks(edits: &mut Edits, stage: &Item, tasks: &[Item], rows: &[&Item], details: &Details) {
    let marker = tasks
        .first()
        .map(|task| task.at.marker.as_str())
        .filter(|marker| marker.len() == 1)
        .unwrap_or("-");
    let lines: String = rows
        .iter()
        .map(|row| task_line(row, marker, details))
        .collect();
    match tasks.iter().map(|task| task.at.whole.end).max() {
        _ if rows.is_empty() => {}
        Some(end) => edits.insert(end, &lines),
        None => edits.insert_block(stage.at.whole.end, &lines),
    }
}
