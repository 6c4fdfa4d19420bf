//! What an assistant is told when it reads or edits a file.

use std::collections::HashSet;
use std::ops::Range;
use std::time::{Duration, Instant};

use rigger_assistants::protocol::Input;
use rigger_core::Kind;
use rigger_core::text::{cut, joined, one_line};
use rigger_domain::history::files;
use rigger_domain::packet::Relevant;
use rigger_domain::sittings::capture::Captured;
use rigger_domain::{branches, ties};
use rigger_store::history::{Lineage, Serial};
use rigger_workspace::history::{self, Haste, Lines, WorkingFile};
use rigger_workspace::typed;

use super::deed::{self};
use super::telling;
use crate::{Context, Place, Result, sync};

/// How long the changed lines are followed back.
const TIME_FOR_LINES: Duration = Duration::from_millis(300);

/// The fixes and reverts that wrote the lines of `path` which are changed and not committed, newest
/// first.
fn undone_fixes(
    place: &Place,
    lineage: &Lineage,
    path: &str,
    written: &[&str],
    deadline: Instant,
) -> Result<Vec<Serial>> {
    let mut fixes = files::changing_file(lineage, path)?;
    fixes.retain(|it| lineage.node(*it).is_fix() || lineage.node(*it).is_revert());
    let Some(since) = fixes.iter().map(|it| lineage.node(*it).seconds()).min() else {
        return Ok(fixes);
    };
    let mut authors = HashSet::new();
    if let Ok(file) = WorkingFile::read(place, path)
        && let Some(mut lines) = Lines::open(place, lineage)?
        && let Some(edits) = lines.edits(&file)?
    {
        lines.deadline = Some(deadline);
        lines.since = since;
        // Where the tool says what it wrote, the file's other changes are not this edit's.
        let places: Vec<_> = written
            .iter()
            .flat_map(|text| file.places_of(text))
            .collect();
        let is_this_edit = |new: &Range<usize>| {
            places.is_empty()
                || places
                    .iter()
                    .any(|it| it.start <= new.end && new.start <= it.end)
        };
        for blamed in lines.blame(&file.path, &edits.removed(is_this_edit), 0)? {
            if !blamed.is_formatting {
                authors.extend(lineage.serial(&blamed.commit)?);
            }
        }
    }
    fixes.retain(|fix| authors.contains(fix));
    Ok(fixes)
}

fn fixes(cx: &Context, place: &Place, paths: &[String], input: &Input) -> Result<Vec<Relevant>> {
    let mut fixes = Vec::new();
    let Some(lineage) = history::lineage(cx, place, Haste::Hook)? else {
        return Ok(fixes);
    };
    let deadline = Instant::now() + TIME_FOR_LINES;
    for path in paths {
        for serial in undone_fixes(place, &lineage, path, &input.written(), deadline)? {
            fixes.extend(cx.read(|reader| Ok(Relevant::commit(reader, place, &lineage, serial)?))?);
        }
    }
    Ok(fixes)
}

/// The pitfalls and decisions that are tied to `paths`, pitfalls first.
fn notes(cx: &Context, place: &Place, paths: &[String]) -> Result<Vec<Relevant>> {
    let mut events = Vec::new();
    for path in paths {
        let kinds = [Kind::Pitfall, Kind::Decision];
        events.extend(cx.read(|reader| Ok(ties::tied_to(cx, reader, place, path, &kinds)?))?);
    }
    if events.is_empty() {
        return Ok(Vec::new());
    }
    events.sort_by_key(|event| event.kind != Kind::Pitfall);
    let events = cx.read(|reader| Ok(branches::holding_here(cx, reader, place, events)?))?;
    Ok(events.into_iter().map(Relevant::from).collect())
}

/// What this agent has not been told yet, as far as there is room.
pub(super) fn warn(cx: &Context, mut place: Place, input: &Input) -> Result<Option<String>> {
    let paths = input.files().into_iter();
    let paths: Vec<String> = paths
        .filter_map(|path| typed::pattern(cx, &place, path).ok())
        .collect();
    if paths.is_empty() || place.project.retired_at.is_some() {
        return Ok(None);
    }
    sync::catch_up(cx, &mut place);
    if input.is_edit() {
        deed::keep(cx, &place, Captured::edited(&paths))?;
    }
    let fixes = history::or_without(cx, || {
        if input.is_edit() {
            return fixes(cx, &place, &paths, input);
        }
        history::refresh(cx, &place, Haste::Hook).map(|_| Vec::new())
    });
    let notes = notes(cx, &place, &paths)?;
    if fixes.is_empty() && notes.is_empty() {
        return Ok(None);
    }

    let named = cut(&one_line(&joined(&paths, ", ")), 60).into_owned();
    let groups = [
        (
            format!("The lines changed in {named} were put there by a fix or a revert:\n"),
            fixes,
        ),
        (
            format!("The project's record holds this on {named}:\n"),
            notes,
        ),
    ];
    let known = telling::told_so_far(cx, &place, input)?;
    telling::tell(cx, &place, input, groups, known)
}
