//! The sitting in which a commit was made, and what that sitting was about.

use rigger_core::{Author, Event, Kind, Logged, Sitting, Task, Worktree};
use rigger_store::{Reader, commit_uid};

use crate::{Place, Result};

#[derive(Debug)]
pub struct Making {
    pub sitting: Sitting,
    pub tasks: Vec<Task>,
    pub decisions: Vec<Event>,
}

pub fn event_of(reader: &Reader, place: &Place, commit: &Logged) -> Result<Option<Event>> {
    Ok(reader.event_by_uid(place.id(), commit_uid(&commit.hash))?)
}

/// A commit that is no event, in the form of one.
pub fn stand_in(place: &Place, commit: &Logged) -> Event {
    Event {
        project: place.id(),
        kind: Kind::Change,
        at: commit.at,
        author: Author::Git,
        commit_hash: Some(commit.hash.clone()),
        body: commit.subject(),
        ..Event::default()
    }
}

fn sitting_of(reader: &Reader, place: &Place, commit: &Logged) -> Result<Option<Sitting>> {
    let Some(event) = event_of(reader, place, commit)? else {
        let Some(here) = place.known_worktree(reader)? else {
            return Ok(None);
        };
        return Ok(reader.sitting_around(&here, commit.at, None)?);
    };
    // A rebase makes it again, maybe in another sitting. The first one had the reasons.
    let forms = reader.events_by_source(place.id(), event.source.as_deref().unwrap_or_default())?;
    let first = forms
        .into_iter()
        .min_by_key(|form| (form.at, form.id))
        .unwrap_or(event);
    let Some(id) = first.worktree else {
        return Ok(None);
    };
    let there = Worktree {
        id,
        project: place.id(),
        ..Worktree::default()
    };
    Ok(reader.sitting_around(&there, first.at, Some(first.id))?)
}

pub fn of(reader: &Reader, place: &Place, commit: &Logged) -> Result<Option<Making>> {
    let Some(sitting) = sitting_of(reader, place, commit)? else {
        return Ok(None);
    };
    let mut events = reader.events_of_sitting(sitting.id)?;
    let mut tasks = reader.tasks_done_in(sitting.id)?;
    let claimed = sitting.tasks.iter().copied();
    for id in claimed.chain(events.iter().filter_map(|event| event.task)) {
        if tasks.iter().all(|task| task.id != id) {
            tasks.extend(reader.get::<Task>(id)?);
        }
    }
    events.retain(|event| event.kind == Kind::Decision);
    Ok(Some(Making {
        sitting,
        tasks,
        decisions: events,
    }))
}
