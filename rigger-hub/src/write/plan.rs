//! Stages and tasks, in the plan and the changelog.

use std::collections::HashMap;

use rigger_core::{Number, day};
use rigger_formats::markdown::{Line, lines};

use super::View;
use super::edits::{Edits, contained};
use super::tasks::List;
use crate::layout::Words;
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
    let mut lacking = HashMap::<_, Vec<&Item>>::new();
    for row in view.record.iter().filter(|row| row.sort == Sort::Task) {
        let is_dismissed =
            row.stage.is_none() || row.uid.is_some_and(|uid| view.placed.contains(&uid));
        if view
            .line_of(row)
            .map_or(!row.done || !is_dismissed, |line| line.stage != row.stage)
        {
            lacking.entry(row.stage).or_default().push(row);
        }
    }
    let lacking = |stage| lacking.get(&stage).map_or(&[][..], Vec::as_slice);
    let mut mentions = HashMap::<_, Vec<&Item>>::new();
    view.items
        .iter()
        .filter(|it| it.sort == Sort::Stage)
        .for_each(|stage| mentions.entry(stage.stage).or_default().push(stage));

    let in_part = |block: &&[Item]| block[0].part == part && block[0].sort == Sort::Stage;
    for block in view
        .items
        .chunk_by(|_, next| next.sort == Sort::Task && next.stage.is_some())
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
        let is_first = mentions
            .first()
            .is_some_and(|first| std::ptr::eq(*first, stage));
        let gained = if is_first { lacking(stage.stage) } else { &[] };
        let new = List::new(view, tasks, gained).patch(edits);
        add_tasks(edits, tasks, stage.at.whole.end, &new);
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
        let tasks = List::new(view, &[], lacking(row.stage)).patch(edits);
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
    if part == Part::Plan {
        patch_backlog(edits, view, lacking(None));
    }
}

fn patch_backlog(edits: &mut Edits, view: &View, lacking: &[&Item]) {
    let is_in_backlog = |item: &Item| item.sort == Sort::Task && item.stage.is_none();
    let mut stretches = view
        .items
        .chunk_by(|a, b| is_in_backlog(a) == is_in_backlog(b));
    let tasks = stretches
        .find(|stretch| is_in_backlog(&stretch[0]))
        .unwrap_or_default();
    let new = List::new(view, tasks, lacking).patch(edits);
    if new.is_empty() {
        return;
    }
    let stages = || view.items(Part::Plan, Sort::Stage);
    let is_heading = |line: &&Line| {
        line.heading()
            .is_some_and(|(_, words)| Words::ALL.iter().any(|it| it.backlog == words))
            && stages().all(|stage| !stage.at.whole.contains(&line.start))
    };
    let lines = lines(edits.text);
    let Some(heading) = lines.iter().find(is_heading) else {
        let level = stages().map(|stage| stage.at.depth).min().unwrap_or(2);
        let block = format!("{} {}\n\n{new}", "#".repeat(level), view.words.backlog);
        return edits.insert_block(edits.text.len(), &block);
    };
    let next = lines
        .iter()
        .find(|line| line.start > heading.start && line.heading().is_some());
    let before = |end: usize| tasks.partition_point(|task| task.at.line.start < end);
    let under_heading =
        &tasks[before(heading.start)..before(next.map_or(usize::MAX, |line| line.start))];
    add_tasks(edits, under_heading, heading.next, &new);
}

/// Puts `new` after the last of `tasks`, or else at `otherwise`.
fn add_tasks(edits: &mut Edits, tasks: &[Item], otherwise: usize, new: &str) {
    match tasks.iter().map(|task| task.at.whole.end).max() {
        _ if new.is_empty() => {}
        Some(end) => edits.insert(end, new),
        None => edits.insert_block(otherwise, new),
    }
}
