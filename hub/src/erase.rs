//! Taking erased events, and what quoted them, out of a file that was written from the record.

use rigger_core::erasure::Traces;
use rigger_core::splice::FORGOTTEN;
use rigger_core::text::one_line;
use rigger_core::{Event, Kind};

use crate::item::{mark_of, unmarked};
use crate::read::items;
use crate::write::edits::Edits;
use crate::{Item, Part, Sort};

/// `text` without the lines of erased events, and without what its tasks and diary entries quote of them.
/// Everything else in it stays, whatever words it has.
pub fn erase(text: &str, traces: &Traces) -> String {
    let mut text = text.to_owned();
    // A copy of a file does not say which part it is.
    for part in Part::GENERATED {
        let mut edits = Edits::new(&text);
        for item in items(part, &text) {
            match item.sort {
                Sort::Question | Sort::State if traces.events.iter().any(|event| is_line_of(&item, event)) => {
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
    let kind = if item.sort == Sort::Question { Kind::Question } else { Kind::State };
    match &item.mark {
        Some(mark) => *mark == mark_of(event.uid),
        None => event.kind == kind && one_line(&item.body) == one_line(&event.body),
    }
}

fn erase_from_task(edits: &mut Edits, item: &Item, traces: &Traces) {
    let Some(task) = traces.tasks.iter().find(|task| item.mark == Some(mark_of(task.uid))) else { return };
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
    for entry in traces.entries.iter().filter(|entry| item.title.ends_with(&entry.heading)) {
        if !entry.namesakes.iter().any(|other| other.trim() == item.body.trim()) {
            body = traces.blanked(&body, &entry.originals);
        }
    }
    if body != old {
        edits.replace(span, &body);
    }
}
