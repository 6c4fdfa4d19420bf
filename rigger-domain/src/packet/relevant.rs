//! What bears on the work at hand.

use std::collections::HashSet;

use rigger_core::splice::FORGOTTEN;
use rigger_core::{Event, EventId, Fate, Kind, Task, message};
use rigger_store::Reader;
use rigger_store::history::{Lineage, Serial};
use rigger_store::search::{Class, Found, Query, Scope};
use rigger_store::vectors::Meaning;

use crate::history::rank::{self, Authorship, Work};
use crate::history::{making, sequel};
use crate::{Caller, Place, Result, ties};

const MOST_FOUND: usize = 20;
/// A note that holds this share of the words goes before every commit.
const CLEAR_SHARE: f64 = 0.5;
/// So does one that is this close in meaning. With no word in common, it must reach the second.
const CLEAR_CLOSENESS: f64 = 0.45;
const FAINT_CLOSENESS: f64 = 0.28;
/// One that holds less takes its turn after this many.
const COMMITS_TO_A_NOTE: usize = 3;

/// The kinds that can bear on work, in the order in which those of one file are given.
pub const KINDS: [Kind; 6] = [
    Kind::Pitfall,
    Kind::Decision,
    Kind::Finding,
    Kind::Change,
    Kind::Plan,
    Kind::Shipped,
];

/// What the work is about.
#[derive(Default)]
pub struct Focus<'a> {
    pub about: Option<String>,
    /// What that means, where there is a model.
    pub meaning: Option<&'a Meaning<'a>>,
    /// The task that it is.
    pub task: Option<&'a Task>,
    /// From the top of the worktree.
    pub files: Vec<String>,
    /// The commits of the checkout, where there is one.
    pub lineage: Option<&'a Lineage<'a>>,
    /// Who wrote the lines that were named, and those around them.
    pub authorships: Vec<Authorship>,
}

impl Focus<'_> {
    pub fn is_empty(&self) -> bool {
        self.about.is_none() && self.files.is_empty()
    }
}

/// An event, with what the history knows of its commit.
#[derive(Debug, Default)]
pub struct Relevant {
    pub event: Event,
    pub reason: Option<String>,
    pub is_reverted: bool,
}

impl From<Event> for Relevant {
    fn from(event: Event) -> Self {
        Self {
            event,
            ..Self::default()
        }
    }
}

impl Relevant {
    /// `None` for a commit whose event somebody has retracted, corrected or erased.
    pub fn commit(
        reader: &Reader,
        place: &Place,
        lineage: &Lineage,
        serial: Serial,
    ) -> Result<Option<Self>> {
        let commit = lineage.commit(serial)?;
        let stored =
            making::event_of(reader, place, &commit)?.filter(|it| it.fate != Some(Fate::Rewritten));
        if commit.message == FORGOTTEN || stored.as_ref().is_some_and(Event::is_outdated) {
            return Ok(None);
        }
        let event = stored.unwrap_or_else(|| Event {
            id: EventId(-1 - i64::from(serial)),
            ..making::stand_in(place, &commit)
        });
        Ok(Some(Self {
            event,
            reason: message::reason(&commit.message),
            is_reverted: sequel::reverted_by(lineage, &commit)?.is_some(),
        }))
    }
}

/// What is tied to the files, pitfalls first. Then the notes and the commits that fit best.
pub(super) fn relevant(
    caller: &dyn Caller,
    reader: &Reader,
    place: &Place,
    focus: &Focus,
) -> Result<Vec<Relevant>> {
    let mut tied = Vec::new();
    for path in &focus.files {
        tied.extend(ties::tied_to(caller, reader, place, path, &KINDS)?);
    }
    tied.sort_by_key(|event| event.kind != Kind::Pitfall);
    let [clear, faint] = notes(reader, place, focus)?;
    let mut all: Vec<Relevant> = tied.into_iter().chain(clear).map(Relevant::from).collect();

    let mut commits = commits(reader, place, focus)?.into_iter();
    for note in faint {
        all.extend(commits.by_ref().take(COMMITS_TO_A_NOTE));
        all.push(note.into());
    }
    all.extend(commits);
    let mut seen = HashSet::new();
    all.retain(|it| seen.insert(it.event.id));
    Ok(all)
}

/// What the record finds for the files' names and for the words: the clear hits, and the others.
fn notes(reader: &Reader, place: &Place, focus: &Focus) -> Result<[Vec<Event>; 2]> {
    let mut classes = Vec::from(KINDS.map(Class::Event));
    // With no checkout, the subjects that teammates have shared are all that is known of commits.
    if focus.lineage.is_none_or(|lineage| lineage.size == 0) {
        classes.push(Class::Commit);
    }
    let scope = Scope {
        project: Some(place.id()),
        classes,
        only_live: true,
        limit: MOST_FOUND,
        ..Scope::default()
    };
    let names = focus.files.iter().filter(|path| path.contains(['.', '/']));
    let queries = names
        .map(|path| (format!("\"{path}\""), None))
        .chain(focus.about.clone().map(|about| (about, focus.meaning)));
    let mut clear = Vec::new();
    let mut faint = Vec::new();
    for (query, meaning) in queries {
        for hit in reader.search_by(&Query::parse(&query), &scope, meaning)? {
            let closeness = hit.closeness.unwrap_or_default();
            match hit.found {
                Found::Event(event) if hit.share >= CLEAR_SHARE || closeness >= CLEAR_CLOSENESS => {
                    clear.push(event)
                }
                Found::Event(event) if hit.share > 0.0 || closeness >= FAINT_CLOSENESS => {
                    faint.push(event)
                }
                _ => {}
            }
        }
    }
    Ok([clear, faint])
}

fn commits(reader: &Reader, place: &Place, focus: &Focus) -> Result<Vec<Relevant>> {
    let Some(lineage) = focus.lineage else {
        return Ok(Vec::new());
    };
    let work = Work {
        words: focus.about.as_deref().unwrap_or_default(),
        patterns: focus.files.iter().map(String::as_str).collect(),
        authorships: &focus.authorships,
    };
    let mut commits = Vec::new();
    for serial in rank::best(lineage, &work, MOST_FOUND)? {
        commits.extend(Relevant::commit(reader, place, lineage, serial)?);
    }
    Ok(commits)
}
