//! What waits for the owner, across projects.

use std::collections::{BTreeMap, BTreeSet};

use rigger_core::summary::head;
use rigger_core::{Date, Event, EventId};
use rigger_store::{Lane, Order, Reader};
use schemars::JsonSchema;
use serde::Serialize;

use crate::{Clock, Place, Result};

/// An open question or wish.
#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Waiting {
    pub project: String,
    pub id: EventId,
    #[schemars(with = "String")]
    pub date: Date,
    pub body: String,
    #[schemars(with = "Option<String>")]
    pub due: Option<Date>,
    pub overdue: bool,
    pub asked_by: Option<String>,
}

/// A subject that several projects ask about.
#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Shared {
    pub subject: String,
    pub projects: BTreeSet<String>,
}

/// Up to `limit` open events of one lane in each of `places`, oldest first.
pub fn queued(
    clock: &dyn Clock,
    reader: &Reader,
    places: &[Place],
    lane: Lane,
    limit: usize,
) -> Result<Vec<Waiting>> {
    let mut events: Vec<(&Place, Event)> = Vec::new();
    for place in places {
        let open = reader.lane(place.id(), lane, Order::Oldest, limit)?;
        events.extend(open.into_iter().map(|event| (place, event)));
    }
    events.sort_by_key(|(_, event)| (event.at, event.id));
    let today = clock.today();
    let waiting = |(place, event): (&Place, Event)| Waiting {
        project: place.name().to_owned(),
        id: event.id,
        date: clock.day(event.at),
        body: event.body,
        due: event.due,
        overdue: event.due.is_some_and(|due| due < today),
        asked_by: event.asked_by,
    };
    Ok(events.into_iter().map(waiting).collect())
}

pub fn shared(waiting: &[Waiting]) -> Vec<Shared> {
    let mut subjects = BTreeMap::<String, Shared>::new();
    let is_one_project = waiting
        .windows(2)
        .all(|pair| pair[0].project == pair[1].project);
    for question in waiting.iter().filter(|_| !is_one_project) {
        let head = head(&question.body);
        let subject = head
            .split([':', ',', ';', '—', '?'])
            .next()
            .unwrap_or_default()
            .trim_end_matches(['.', ' ']);
        let key: String = subject
            .chars()
            .filter(|c| c.is_alphanumeric())
            .flat_map(char::to_lowercase)
            .collect();
        let new = || Shared {
            subject: subject.to_owned(),
            projects: BTreeSet::new(),
        };
        subjects
            .entry(key)
            .or_insert_with(new)
            .projects
            .insert(question.project.clone());
    }
    subjects
        .into_values()
        .filter(|shared| shared.projects.len() > 1)
        .collect()
}
