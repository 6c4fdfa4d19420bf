//! Finding things in the record, by words or by kind.

use std::cmp::Reverse;

use rigger_core::day::Reach;
use rigger_core::{Event, EventId, Invalid, Kind, ProjectId, Timestamp, limits};
use rigger_store::history::History;
use rigger_store::search::{Class, Found, Hit, Query, Scope};
use rigger_store::vectors::Meaning;
use rigger_store::{Lane, Order, Reader};
use serde::{Deserialize, Serialize};

use crate::{Clock, Error, Place, Result};

const USUAL_LIMIT: usize = 20;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Find {
    /// Without words, the newest events, those of a kind, or the pinned ones.
    pub query: Option<String>,
    pub project: Option<String>,
    pub kind: Option<String>,
    pub since: Option<String>,
    pub only_pinned: bool,
    pub limit: Option<usize>,
}

/// What is searched beside the record's own index.
#[derive(Clone, Copy, Default)]
pub struct Indexes<'a> {
    pub history: Option<&'a History>,
    pub meaning: Option<&'a Meaning<'a>>,
}

fn classes(word: &str) -> Result<Vec<Class>> {
    Ok(match word {
        "task" => vec![Class::Task],
        "doc" | "document" => vec![Class::Document],
        "diary" => vec![Class::Diary],
        "version" => vec![Class::Version],
        "sitting" | "session" => vec![Class::Sitting],
        "commit" => vec![Class::Commit],
        "change" => vec![Class::Event(Kind::Change), Class::Commit],
        "answered" => vec![Class::Event(Kind::Question)],
        "sorted" => vec![Class::Event(Kind::Wish)],
        "declined" | "withdrawn" => vec![Class::Event(Kind::Question), Class::Event(Kind::Wish)],
        _ => vec![Class::Event(word.parse().map_err(|_| {
            Invalid::form(
                word,
                "a kind",
                "decision, finding, pitfall, change, plan, question, wish, commit, task, version, \
                 document, diary or sitting",
            )
        })?)],
    })
}

fn newest(reader: &Reader, project: ProjectId, scope: &Scope) -> Result<Vec<Event>> {
    if let Some(fate) = scope.fate {
        return Ok(reader.newest_with_fate(project, fate, scope.limit)?);
    }
    let mut events = Vec::new();
    if scope.classes.is_empty() {
        for lane in Lane::LIVE.into_iter().chain([Lane::Next]) {
            events.extend(reader.lane(project, lane, Order::Newest, scope.limit)?);
        }
    }
    for class in &scope.classes {
        let (lanes, kind) = match *class {
            Class::Event(kind) => (
                vec![
                    Lane::of(&Event {
                        kind,
                        ..Event::default()
                    }),
                    Lane::NeighbourWish,
                ],
                Some(kind),
            ),
            Class::Commit => (vec![Lane::Commit], None),
            _ => {
                return Err(Error::refused(
                    "that kind needs words to look for",
                    "`task list`, `version list`, `doc list`, `session list` and `session diary` show them all",
                ));
            }
        };
        for lane in lanes {
            events.extend(reader.lane_before(
                project,
                lane,
                kind,
                (Timestamp::MAX, EventId(0)),
                rigger_store::up_to(scope.limit),
            )?);
        }
    }
    Ok(events)
}

/// With no `project`, words are looked for in all of them.
pub fn hits(
    clock: &dyn Clock,
    reader: &Reader,
    indexes: Indexes,
    find: &Find,
    places: &[Place],
    project: Option<ProjectId>,
) -> Result<Vec<Hit>> {
    let scope = Scope {
        project,
        classes: find
            .kind
            .as_deref()
            .map(classes)
            .transpose()?
            .unwrap_or_default(),
        since: find
            .since
            .as_deref()
            .map(|since| clock.parse_day(since, Reach::Back))
            .transpose()?
            .map(|day| clock.start_of(day)),
        fate: find.kind.as_deref().and_then(|word| word.parse().ok()),
        only_live: false,
        only_pinned: find.only_pinned,
        limit: find.limit.unwrap_or(USUAL_LIMIT),
    };
    if let Some(query) = &find.query {
        limits::QUERY.check(query)?;
        let parsed = Query::parse(query);
        let meaning = indexes.meaning.filter(|_| !scope.only_pinned);
        let wide = if meaning.is_some() {
            scope.widened()
        } else {
            scope.clone()
        };
        let mut hits = reader.search(&parsed, &wide)?;
        if let Some(history) = indexes
            .history
            .filter(|_| !scope.only_pinned && scope.fate.is_none())
        {
            for place in places {
                crate::history::find::add_hits(reader, history, place, query, &scope, &mut hits)?;
            }
            hits.sort_by(|a, b| b.score.total_cmp(&a.score));
        }
        if let Some(meaning) = meaning {
            hits = reader.blend(hits, &parsed, &scope, meaning)?;
        }
        hits.truncate(scope.limit);
        return Ok(below_successors(hits));
    }
    let mut events = Vec::new();
    for place in places {
        events.extend(if find.only_pinned {
            reader.pinned(place.id())?
        } else {
            newest(reader, place.id(), &scope)?
        });
    }
    events.retain(|event| scope.since.is_none_or(|since| event.at >= since));
    events.retain(|event| scope.classes.is_empty() || scope.classes.contains(&Class::of(event)));
    events.retain(|event| scope.fate.is_none() || event.fate == scope.fate);
    events.sort_by_key(|event| std::cmp::Reverse((event.at, event.id)));
    events.truncate(if find.only_pinned {
        find.limit.unwrap_or(usize::MAX)
    } else {
        scope.limit
    });
    Ok(events
        .into_iter()
        .map(|event| Hit {
            snippet: rigger_packet::summary(event.own_words()),
            found: Found::Event(event),
            score: 0.0,
            share: 1.0,
            fit: 0.0,
            closeness: None,
        })
        .collect())
}

/// Moves each outdated event behind the one that replaced it.
fn below_successors(mut hits: Vec<Hit>) -> Vec<Hit> {
    fn event(hit: &Hit) -> Option<&Event> {
        if let Found::Event(event) = &hit.found {
            Some(event)
        } else {
            None
        }
    }
    let mut outdated: Vec<EventId> = hits
        .iter()
        .filter_map(event)
        .filter(|it| it.is_outdated())
        .map(|it| it.id)
        .collect();
    outdated.sort_by_key(|id| Reverse(*id));
    for id in outdated {
        let old = hits
            .iter()
            .position(|hit| event(hit).is_some_and(|it| it.id == id));
        let new = hits
            .iter()
            .position(|hit| event(hit).is_some_and(|it| it.target == Some(id)));
        if let Some((old, new)) = old.zip(new).filter(|(old, new)| old < new) {
            hits[old..=new].rotate_left(1);
        }
    }
    hits
}
