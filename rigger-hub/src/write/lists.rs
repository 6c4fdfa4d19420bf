//! The plan's questions and the README's state lines.

use rigger_core::text::{inert, one_line};

use super::View;
use super::edits::Edits;
use crate::item::{mark_of, marked, unmarked};
use crate::read::{is_placeholder, list_section, listed};
use crate::{Item, Part, Sort};
use rigger_formats::markdown::lines;

/// On one line, a text cannot open anything of its own.
fn words(row: &Item) -> String {
    let text = one_line(&row.body);
    match (row.sort, row.day) {
        (Sort::State, Some(day)) => marked(&format!("**{day}** — {text}"), row.uid),
        _ if text.starts_with('[') => marked(&format!("\\{text}"), row.uid),
        _ => marked(&inert(&text), row.uid),
    }
}

pub(super) fn patch(edits: &mut Edits, view: &View, part: Part) {
    let lines = lines(edits.text);
    let Some(section) = list_section(part, &lines) else {
        return;
    };
    let sort = if part == Part::Readme {
        Sort::State
    } else {
        Sort::Question
    };
    let mut kept = 0;
    for item in view.items(part, sort) {
        if item.uid.is_some() && view.row(item).is_none() {
            edits.replace(item.at.whole.clone(), "");
            continue;
        }
        kept += 1;
        if sort == Sort::Question
            && item.uid.is_some()
            && !item.at.words.is_empty()
            && item.mark != item.uid.map(mark_of)
        {
            edits.replace(
                item.at.words.clone(),
                &marked(&unmarked(&edits.text[item.at.words.clone()]).0, item.uid),
            );
        }
    }

    let all = listed(part, edits.text, &lines);
    let style = all.last().map_or("-", |last| last.at.marker.as_str());
    let number = style
        .strip_suffix(['.', ')'])
        .and_then(|number| number.parse::<usize>().ok());
    let marker = |index: usize| {
        number.map_or(style.to_owned(), |last| {
            format!("{}.", if kept > 0 { last } else { 0 } + index + 1)
        })
    };
    let mut new: String = view
        .unplaced(sort)
        .enumerate()
        .map(|(index, row)| format!("{} {}\n", marker(index), words(row)))
        .collect();
    let mut placeholders = all.iter().filter(|item| is_placeholder(&item.body));
    if !new.is_empty() {
        for placeholder in placeholders {
            edits.replace(placeholder.at.whole.clone(), "");
        }
    } else if kept == 0 && !all.is_empty() && placeholders.next().is_none() {
        new = format!("- {}\n", view.words.none);
    } else {
        return;
    }
    match all.first().zip(all.last()) {
        Some((first, _)) if sort == Sort::State => edits.insert(first.at.whole.start, &new),
        Some((_, last)) => edits.insert(last.at.whole.end, &new),
        None => edits.insert_block(section.last().map_or(0, |last| last.next), &new),
    }
}
