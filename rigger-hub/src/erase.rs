//! Taking what is erased out of a file that was written from the record.

use std::collections::HashMap;
use std::ops::Range;

use rigger_core::erasure::{Needle, Traces};
use rigger_core::splice::{self, FORGOTTEN};
use rigger_core::text::one_line;
use rigger_core::{Event, Kind, Uid};

use crate::item::{MARK, mark_of, marked, unmarked};
use crate::layout::{FIRST_BANNER, Words};
use crate::read::items;
use crate::write::edits::Edits;
use crate::write::tasks::describe;
use crate::{BANNER, Item, Part, Sort, digest, state};

/// `text` without the lines of erased events, and without what its tasks and diary entries quote of
/// them. Everything else in it stays, whatever words it has.
pub fn erase_events(text: &str, traces: &Traces) -> String {
    keeping_state(
        text,
        |own| without_events(own, traces),
        |uid| traces.erased.contains(&uid),
    )
}

/// `text` without the string, except in rigger's own banner, marks and headings.
pub fn erase_string(text: &str, needle: &Needle) -> String {
    let without = |own: &str| {
        let ours = fixed_spans(own);
        let mut found = needle.replacements(own);
        found.retain(|it| {
            ours.iter()
                .all(|span| it.span.end <= span.start || span.end <= it.span.start)
        });
        splice::apply(own, &found)
    };
    keeping_state(text, without, |_| false)
}

fn fixed_spans(text: &str) -> Vec<Range<usize>> {
    let headings = Words::ALL.iter().flat_map(|words| {
        [words.questions, words.state, words.backlog].map(|it| format!("# {it}"))
    });
    let shipped = Words::ALL
        .iter()
        .map(|words| format!(" — {} ", words.shipped));
    let mut spans = Vec::new();
    for fixed in [BANNER, FIRST_BANNER]
        .map(str::to_owned)
        .into_iter()
        .chain(headings)
        .chain(shipped)
    {
        spans.extend(
            text.match_indices(&fixed)
                .map(|(at, _)| at..at + fixed.len()),
        );
    }
    spans.extend(
        text.match_indices(MARK.0)
            .map(|(at, _)| at..at + marked("", Some(Uid::default())).len()),
    );
    spans
}

/// Changes a file's own text, and its state to match, so that the change is not taken for
/// somebody's edit.
fn keeping_state(
    text: &str,
    change: impl FnOnce(&str) -> String,
    is_erased: impl Fn(Uid) -> bool,
) -> String {
    // A copy of a file does not say which part it is, and its state is written without that.
    let (old, state) = state::split(Part::Plan, text);
    let new = change(&old);
    let Some(mut state) = state else { return new };
    if new == old && !state.iter().any(|known| is_erased(known.uid)) {
        return text.to_owned();
    }
    let mut changes = HashMap::new();
    for part in Part::GENERATED {
        let [old, new] = [&old, &new].map(|text| items(part, text));
        for sort in Sort::ALL {
            let [old, new] = [&old, &new]
                .map(|items| Vec::from_iter(items.iter().filter(|item| item.sort == *sort)));
            for (before, after) in old.iter().zip(&new).filter(|_| old.len() == new.len()) {
                let texts = [(&before.title, &after.title), (&before.body, &after.body)];
                let changed = texts.into_iter().filter(|(before, after)| before != after);
                changes.extend(changed.map(|(before, after)| (digest(before), digest(after))));
            }
        }
    }
    state.retain(|known| !is_erased(known.uid));
    for field in state
        .iter_mut()
        .flat_map(|known| [&mut known.title, &mut known.body])
    {
        *field = changes.get(field).copied().unwrap_or(*field);
    }
    state::join(&new, &state)
}

fn without_events(text: &str, traces: &Traces) -> String {
    let mut text = text.to_owned();
    for part in Part::GENERATED {
        let mut edits = Edits::new(&text);
        for item in items(part, &text) {
            match item.sort {
                Sort::Question | Sort::State
                    if traces.events.iter().any(|event| is_line_of(&item, event)) =>
                {
                    edits.replace(item.at.whole.clone(), "");
                }
                Sort::Task => erase_from_task(&mut edits, &item, traces),
                Sort::Entry => erase_from_entry(&mut edits, &item, traces),
                _ => {}
            }
        }
        text = edits.apply();
    }
    text
}

/// A line has no mark until the first export after it was imported.
fn is_line_of(item: &Item, event: &Event) -> bool {
    let kind = if item.sort == Sort::Question {
        Kind::Question
    } else {
        Kind::State
    };
    match &item.mark {
        Some(mark) => *mark == mark_of(event.uid),
        None => event.kind == kind && one_line(&item.body) == one_line(&event.body),
    }
}

fn erase_from_task(edits: &mut Edits, item: &Item, traces: &Traces) {
    let Some(task) = traces
        .tasks
        .iter()
        .find(|task| item.mark == Some(mark_of(task.uid)))
    else {
        return;
    };
    let description = traces.blanked(&item.body, &traces.taken_by_task(task.origin));
    if description != item.body {
        describe(edits, item, &description);
    }
    let words = &edits.text[item.at.words.clone()];
    let (title, _) = unmarked(words);
    let blanked = traces.blanked(&title, &traces.taken_by_task(task.origin));
    if blanked.contains(FORGOTTEN) {
        edits.replace(item.at.words.clone(), &words.replacen(&title, &blanked, 1));
    }
}

fn erase_from_entry(edits: &mut Edits, item: &Item, traces: &Traces) {
    let span = item.at.line.end..item.at.whole.end;
    let old = edits.text.get(span.clone()).unwrap_or_default();
    let mut body = old.to_owned();
    for entry in traces
        .entries
        .iter()
        .filter(|entry| item.title.ends_with(&entry.heading))
    {
        if !entry
            .namesakes
            .iter()
            .any(|other| other.trim() == item.body.trim())
        {
            body = traces.blanked(&body, &entry.originals);
        }
    }
    if body != old {
        edits.replace(span, &body);
    }
}
