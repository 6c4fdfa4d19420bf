//! What an assistant is told when it reads or edits a file.

use std::collections::HashSet;
use std::ops::Range;
use std::time::{Duration, Instant};

use rigger_assistants::protocol::Input;
use rigger_core::Kind;
use rigger_core::text::{cut, joined, one_line};
use rigger_domain::history::files;
use rigger_domain::packet::{Relevant, line};
use rigger_domain::sittings::capture::Captured;
use rigger_domain::sittings::told::{self, Told};
use rigger_domain::sittings::{self};
use rigger_domain::ties;
use rigger_packet::{EventLine, estimate};
use rigger_store::history::{Lineage, Serial};
use rigger_workspace::history::{self, Haste, Lines, WorkingFile};
use rigger_workspace::typed;

use super::deed::{self, Deed};
use crate::{Context, Place, Result, sync};

const FILE_TOKENS: usize = 300;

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
    events.sort_by_key(|event| event.kind != Kind::Pitfall);
    Ok(events.into_iter().map(Relevant::from).collect())
}

fn told_so_far(cx: &Context, place: &Place) -> Result<HashSet<Told>> {
    let mut known = HashSet::new();
    cx.read(|reader| {
        if let Some(sitting) = sittings::claimant(cx, reader, place)? {
            known.extend(told::all(reader, &sitting)?);
        }
        Ok(())
    })?;
    for owed in deed::owed(cx) {
        if let Deed::Tell(told) = owed {
            known.extend(told);
        }
    }
    Ok(known)
}

fn key(entry: &Relevant) -> Told {
    entry
        .event
        .commit_hash
        .clone()
        .map_or(Told::Event(entry.event.id), Told::Commit)
}

/// A reply that is filled while there is room.
#[derive(Default)]
struct Reply {
    text: String,
    told: Vec<Told>,
}

impl Reply {
    /// Says whether there was room. The first line is cut to fit.
    fn add(&mut self, heading: &str, mut line: EventLine, key: Told) -> bool {
        let heading = if self.text.contains(heading) {
            ""
        } else {
            heading
        };
        let fits =
            |line: &EventLine| estimate(&format!("{}{heading}{line}\n", self.text)) <= FILE_TOKENS;
        while self.told.is_empty() && !fits(&line) {
            let longer = line
                .reason
                .iter_mut()
                .chain([&mut line.body])
                .max_by_key(|it| it.len());
            match longer.filter(|text| text.chars().count() > 20) {
                Some(text) => *text = cut(text, text.chars().count() * 3 / 4).into_owned(),
                None => break,
            }
        }
        if !fits(&line) {
            return false;
        }
        self.text += &format!("{heading}{line}\n");
        self.told.push(key);
        true
    }
}

/// What this sitting has not been told yet, as far as there is room.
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
    let mut known = told_so_far(cx, &place)?;
    let mut reply = Reply::default();
    for (heading, entries) in groups {
        for entry in entries.into_iter().filter(|entry| known.insert(key(entry))) {
            let key = key(&entry);
            let line = cx.read(|reader| Ok(line(cx, reader, &place, entry)?))?;
            if !reply.add(&heading, EventLine::from(&line), key) {
                break;
            }
        }
    }
    if reply.told.is_empty() {
        return Ok(None);
    }
    Deed::Tell(reply.told).ensure(cx, &place)?;
    Ok(Some(reply.text))
}
