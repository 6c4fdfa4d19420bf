//! What waits for the owner, across projects.

use std::collections::{BTreeMap, BTreeSet};

use rigger_core::{Date, Event, EventId};
use rigger_domain::answers;
use rigger_packet::{Settled, head};
use rigger_store::{Lane, Order};
use serde::Serialize;

use crate::{Clock, Context, Place, Report, Result, section, table};

/// An open question or wish.
#[derive(Debug, Clone, Serialize)]
pub struct Waiting {
    pub project: String,
    pub id: EventId,
    pub date: Date,
    pub body: String,
    pub due: Option<Date>,
    pub overdue: bool,
    pub asked_by: Option<String>,
}

/// A subject that several projects ask about.
#[derive(Debug, Clone, Serialize)]
pub struct Shared {
    pub subject: String,
    pub projects: BTreeSet<String>,
}

#[derive(Debug, Clone, Serialize)]
pub struct Inbox {
    pub waiting: Vec<Waiting>,
    pub shared: Vec<Shared>,
    pub asked_by_neighbours: Vec<Waiting>,
    /// What became of the named project's own wishes.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub settled_by_neighbours: Vec<Settled>,
}

/// Up to `limit` open events of one lane in each of `places`, oldest first.
pub fn queued(cx: &Context, places: &[Place], lane: Lane, limit: usize) -> Result<Vec<Waiting>> {
    if places.is_empty() {
        return Ok(Vec::new());
    }
    let mut events: Vec<(&Place, Event)> = Vec::new();
    cx.read(|reader| {
        for place in places {
            events.extend(reader.lane(place.id(), lane, Order::Oldest, limit)?.into_iter().map(|event| (place, event)));
        }
        Ok(())
    })?;
    events.sort_by_key(|(_, event)| (event.at, event.id));
    let today = cx.today();
    let waiting = |(place, Event { id, at, body, due, asked_by, .. }): (&Place, Event)| {
        let overdue = due.is_some_and(|due| due < today);
        Waiting { project: place.name().to_owned(), id, date: cx.day(at), body, due, overdue, asked_by }
    };
    Ok(events.into_iter().map(waiting).collect())
}

pub(crate) fn shared(waiting: &[Waiting]) -> Vec<Shared> {
    let mut subjects = BTreeMap::<String, Shared>::new();
    let is_one_project = waiting.windows(2).all(|pair| pair[0].project == pair[1].project);
    for question in waiting.iter().filter(|_| !is_one_project) {
        let head = head(&question.body);
        let subject = head.split([':', ',', ';', '—', '?']).next().unwrap_or_default().trim_end_matches(['.', ' ']);
        let key: String = subject.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect();
        let new = || Shared { subject: subject.to_owned(), projects: BTreeSet::new() };
        subjects.entry(key).or_insert_with(new).projects.insert(question.project.clone());
    }
    subjects.into_values().filter(|shared| shared.projects.len() > 1).collect()
}

pub(crate) fn lines(cx: &Context, waiting: &[Waiting]) -> Vec<String> {
    let row = |it: &Waiting| {
        let due = it.due.map(|due| format!("{} {due}", if it.overdue { "overdue since" } else { "due" }));
        let note = due.or_else(|| it.asked_by.as_ref().map(|neighbour| format!("{neighbour} asks")));
        [format!("[{}]", it.id), it.project.clone(), it.date.to_string(), note.unwrap_or_default(), head(&it.body)]
    };
    table(waiting.iter().map(row), cx.settings.width)
}

pub fn inbox(cx: &Context, project: Option<&str>) -> Result<Report<Inbox>> {
    let places = cx.named_or_all(project)?;
    crate::session::supervised::reap(cx, &places)?;
    let waiting = queued(cx, &places, Lane::Question, usize::MAX)?;
    let asked_by_neighbours = queued(cx, &places, Lane::NeighbourWish, usize::MAX)?;
    let settled_by_neighbours = match (project, &places[..]) {
        (Some(_), [asker]) => cx.read(|reader| Ok(answers::settled_for(cx, reader, asker)?))?,
        _ => Vec::new(),
    };
    let inbox = Inbox { shared: shared(&waiting), waiting, asked_by_neighbours, settled_by_neighbours };
    let mut text = Vec::new();
    section(&mut text, "Waiting for you", lines(cx, &inbox.waiting));
    let subjects =
        inbox.shared.iter().map(|it| format!("{}: {}", it.subject, rigger_core::text::joined(&it.projects, ", ")));
    section(&mut text, "Asked in several projects", subjects);
    section(&mut text, "Asked for by neighbours", lines(cx, &inbox.asked_by_neighbours));
    if !text.is_empty() {
        text.push("\n`rigger resolve PROJECT ID \"ANSWER\"` settles one.".to_owned());
    }
    section(&mut text, "Settled by neighbours", inbox.settled_by_neighbours.iter().map(ToString::to_string));
    Ok(Report::of_lines(inbox, text, "Nothing is waiting for you."))
}
