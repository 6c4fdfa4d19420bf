//! What bears on the work at hand.

use std::collections::HashSet;

use rigger_core::{Event, EventId, Kind};
use rigger_store::Reader;
use rigger_store::search::{Class, Found, Query, Scope};

use crate::{Place, Result, ties};

const MOST_FOUND: usize = 20;

/// What the work is about.
#[derive(Debug, Default)]
pub struct Focus {
    pub about: Option<String>,
    /// From the top of the worktree.
    pub files: Vec<String>,
}

/// What is tied to the files, pitfalls first, then what the words and the files' names find.
pub(super) fn relevant(reader: &Reader, place: &Place, focus: &Focus) -> Result<Vec<Event>> {
    let kinds = [
        Kind::Pitfall,
        Kind::Decision,
        Kind::Finding,
        Kind::Change,
        Kind::Plan,
        Kind::Shipped,
    ];
    let mut events = Vec::new();
    let mut queries = Vec::from_iter(focus.about.clone());
    for path in &focus.files {
        events.extend(ties::tied_to(reader, place, path, &kinds)?);
        queries.extend(path.contains(['.', '/']).then(|| format!("\"{path}\"")));
    }
    events.sort_by_key(|event| event.kind != Kind::Pitfall);
    let classes = kinds
        .map(Class::Event)
        .into_iter()
        .chain([Class::Commit])
        .collect();
    let scope = Scope {
        project: Some(place.id()),
        classes,
        only_live: true,
        limit: MOST_FOUND,
        ..Scope::default()
    };
    for query in queries {
        for hit in reader.search(&Query::parse(&query), &scope)? {
            if let Found::Event(event) = hit.found {
                events.push(event);
            }
        }
    }
    let mut seen = HashSet::<EventId>::new();
    events.retain(|event| seen.insert(event.id));
    Ok(events)
}
