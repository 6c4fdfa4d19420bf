//! Finding things in the record.

mod why;

use std::collections::HashMap;

use rigger_core::day::Reach;
use rigger_core::{Author, DocumentKind, Event, EventId, Invalid, Kind, ProjectId, Timestamp, limits};
use rigger_domain::events;
use rigger_store::search::{Class, Found, Hit, Query, Scope};
use rigger_store::{Lane, Reader};
use serde_json::{Value, json};

use crate::{Clock, Context, Error, OnDisk, Place, Report, Result, table};

pub use why::{principle, principles, why};

pub const USUAL_LIMIT: usize = 20;

#[derive(Debug, Clone, Default, serde::Serialize, serde::Deserialize)]
pub struct Find {
    /// Without words, the newest events of a kind, or the pinned ones.
    pub query: Option<String>,
    pub project: Option<String>,
    pub kind: Option<String>,
    pub since: Option<String>,
    pub only_pinned: bool,
    pub limit: Option<usize>,
}

fn classes(word: &str) -> Result<Vec<Class>> {
    Ok(match word {
        "task" => vec![Class::Task],
        "doc" | "document" => vec![Class::Document],
        "diary" => vec![Class::Diary],
        "version" => vec![Class::Version],
        "commit" => vec![Class::Commit],
        "change" => vec![Class::Event(Kind::Change), Class::Commit],
        "answered" => vec![Class::Event(Kind::Question)],
        "sorted" => vec![Class::Event(Kind::Wish)],
        "declined" | "withdrawn" => vec![Class::Event(Kind::Question), Class::Event(Kind::Wish)],
        _ => vec![Class::Event(word.parse().map_err(|_| {
            Invalid::form(
                word,
                "a kind",
                "decision, finding, pitfall, change, plan, question, wish, commit, task, version, document or diary",
            )
        })?)],
    })
}

fn newest(reader: &Reader, project: ProjectId, scope: &Scope) -> Result<Vec<Event>> {
    if let Some(fate) = scope.fate {
        return Ok(reader.newest_with_fate(project, fate, scope.limit)?);
    }
    let mut events = Vec::new();
    for class in &scope.classes {
        let (lanes, kind) = match *class {
            Class::Event(kind) => {
                (vec![Lane::of(&Event { kind, ..Event::default() }), Lane::NeighbourWish], Some(kind))
            }
            Class::Commit => (vec![Lane::Commit], None),
            _ => {
                return Err(Error::refused(
                    "that kind needs words to look for",
                    "`task list`, `version list`, `doc list` and `session diary` show them all",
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

fn hits(cx: &Context, reader: &Reader, find: &Find, places: &[&Place], project: Option<ProjectId>) -> Result<Vec<Hit>> {
    let scope = Scope {
        project,
        classes: find.kind.as_deref().map(classes).transpose()?.unwrap_or_default(),
        since: find
            .since
            .as_deref()
            .map(|since| cx.parse_day(since, Reach::Back))
            .transpose()?
            .map(|day| cx.start_of(day)),
        fate: find.kind.as_deref().and_then(|word| word.parse().ok()),
        only_live: false,
        only_pinned: find.only_pinned,
        limit: find.limit.unwrap_or(USUAL_LIMIT),
    };
    if let Some(query) = &find.query {
        limits::QUERY.check(query)?;
        return Ok(below_successors(reader.search(&Query::parse(query), &scope)?));
    } else if scope.classes.is_empty() && !find.only_pinned {
        return Err(Error::refused("there is nothing to look for", "give some words, `--kind KIND` or `--pinned`"));
    }
    let mut events = Vec::new();
    for place in places {
        events.extend(if find.only_pinned { reader.pinned(place.id())? } else { newest(reader, place.id(), &scope)? });
    }
    events.retain(|event| scope.since.is_none_or(|since| event.at >= since));
    events.retain(|event| scope.classes.is_empty() || scope.classes.contains(&Class::of(event)));
    events.retain(|event| scope.fate.is_none() || event.fate == scope.fate);
    events.sort_by_key(|event| std::cmp::Reverse((event.at, event.id)));
    events.truncate(if find.only_pinned { find.limit.unwrap_or(usize::MAX) } else { scope.limit });
    Ok(events
        .into_iter()
        .map(|event| Hit { snippet: rigger_packet::summary(event.own_words()), found: Found::Event(event) })
        .collect())
}

/// Moves each outdated event behind the one that replaced it.
fn below_successors(mut hits: Vec<Hit>) -> Vec<Hit> {
    let event = |hit: &Hit| {
        if let Found::Event(event) = &hit.found { Some((event.id, event.target, event.is_outdated())) } else { None }
    };
    let mut outdated: Vec<EventId> = hits.iter().filter_map(event).filter(|it| it.2).map(|it| it.0).collect();
    outdated.sort_by_key(|id| std::cmp::Reverse(*id));
    for id in outdated {
        let old = hits.iter().position(|hit| event(hit).is_some_and(|it| it.0 == id));
        let new = hits.iter().position(|hit| event(hit).is_some_and(|it| it.1 == Some(id)));
        if let Some((old, new)) = old.zip(new).filter(|(old, new)| old < new) {
            hits[old..=new].rotate_left(1);
        }
    }
    hits
}

fn describe(cx: &Context, reader: &Reader, place: &Place, event: &Event, body: &str) -> Result<Value> {
    Ok(json!({
        "id": event.id, "project": place.name(), "kind": event.label(), "date": cx.day(event.at), "body": body,
        "from_git": event.author == Author::Git, "commit_hash": event.commit_hash, "fate": event.fate,
        "replaced_by": events::successor(reader, event)?.map(|it| it.id), "marks": events::marks(cx, reader, place, event)?,
    }))
}

fn marked(cx: &Context, reader: &Reader, place: &Place, event: &Event, text: &str) -> Result<String> {
    Ok(events::marks(cx, reader, place, event)?
        .iter()
        .map(|mark| format!("({mark}) "))
        .chain([text.to_owned()])
        .collect())
}

/// The hits by sort, and under `hits` all of them in one order.
pub fn find(cx: &Context, find: &Find) -> Result<Report> {
    let only = match &find.project {
        Some(name) => Some(cx.place(Some(name))?),
        None if find.query.is_none() => cx.here()?,
        None => None,
    };
    let project = only.as_ref().map(Place::id);
    let places = only
        .map_or_else(|| Ok::<_, Error>(cx.projects()?.into_iter().map(Place::of).collect()), |only| Ok(vec![only]))?;
    let by_id: HashMap<ProjectId, &Place> = places.iter().map(|place| (place.id(), place)).collect();
    cx.read(|reader| {
        let mut data = json!({"events": [], "documents": [], "tasks": [], "diary": [], "versions": [], "hits": []});
        let mut rows = Vec::new();
        for Hit { found, mut snippet } in hits(cx, reader, find, &Vec::from_iter(&places), project)? {
            let Some(place) = by_id.get(&found.project()) else { continue };
            let date = found.at().map(|at| cx.day(at));
            let (list, id, kind, mut described) = match &found {
                Found::Event(event) => ("events", event.id.to_string(), event.label(), describe(cx, reader, place, event, &snippet)?),
                Found::Task(task) => ("tasks", task.id.to_string(), "task", json!({"id": task.id, "title": task.title, "status": task.status})),
                Found::Version(it) => ("versions", it.name.clone(), "version", json!({"version": it.name, "title": it.title})),
                Found::Document(it) => {
                    let described = json!({"id": it.id, "kind": it.kind, "slug": it.slug, "title": it.title, "updated_at": it.updated_at});
                    match it.kind {
                        DocumentKind::Diary => ("diary", it.id.to_string(), "diary", described),
                        _ => ("documents", it.slug.clone(), "document", described),
                    }
                }
            };
            (described["project"], described["snippet"]) = (json!(place.name()), json!(snippet));
            if let Found::Event(event) = &found {
                snippet = marked(cx, reader, place, event, &snippet)?;
            }
            let hit = json!({"in": list, "id": id, "project": place.name(), "kind": kind, "date": date, "text": snippet});
            for (list, item) in [(list, described), ("hits", hit)] {
                data[list].as_array_mut().into_iter().for_each(|items| items.push(item.clone()));
            }
            let project = if places.len() > 1 { place.name() } else { "" };
            rows.push([format!("[{id}]"), project.to_owned(), date.map(|it| it.to_string()).unwrap_or_default(), kind.to_owned(), snippet]);
        }
        Ok(Report::of_lines(data, table(rows, cx.settings.width), "Nothing was found."))
    })
}
