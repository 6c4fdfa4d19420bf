//! The record a page at a time, for a reader who looks around. Nothing here changes it.

use std::collections::HashMap;

use rigger_core::*;
use rigger_store::Lane;

use crate::{Context, Place, Result, document, event, session};

pub const PAGE: usize = 40;

/// A project's plan and who is at work on it.
#[derive(Debug, Default)]
pub struct Plan {
    /// The planned versions with their tasks, then the open tasks of no version.
    pub stages: Vec<(Option<Version>, Vec<Task>)>,
    pub claims: HashMap<TaskId, SittingId>,
    pub sittings: Vec<Sitting>,
    pub next_step: Option<String>,
    pub pinned: Vec<Event>,
    pub documents: Vec<Document>,
}

pub fn planned(cx: &Context, place: &Place) -> Result<Vec<Version>> {
    cx.read(|reader| Ok(reader.planned_versions(place.id())?))
}

pub fn plan(cx: &Context, place: &Place) -> Result<Plan> {
    cx.read(|reader| {
        let (project, mut stages) = (place.id(), Vec::new());
        for version in reader.planned_versions(project)? {
            let tasks = reader
                .tasks_of(project, Some(version.id))?
                .into_iter()
                .filter(|task| task.status != TaskStatus::Dropped);
            stages.push((Some(version), tasks.collect()));
        }
        stages.extend(
            Some(reader.open_tasks_of(project, None)?).filter(|tasks| !tasks.is_empty()).map(|tasks| (None, tasks)),
        );
        Ok(Plan {
            stages,
            claims: session::claims(cx, reader, project)?.into_iter().collect(),
            sittings: reader.open_sittings(project)?,
            next_step: event::next_step(reader, place)?.map(|next| next.body),
            pinned: reader.pinned(project)?,
            documents: reader.documents(project)?,
        })
    })
}

#[derive(Debug)]
pub enum Happening {
    /// With its marks.
    Event(Box<Event>, Vec<String>),
    Release(Box<Version>),
}

/// Where a page of the timeline ends.
pub type Cursor = (Timestamp, EventId);

/// The events and releases before `before`, newest first, and where the next page starts if there is one.
/// `only` is a kind of event, `commit`, `release` or `outdated`.
pub fn timeline(
    cx: &Context,
    place: &Place,
    only: Option<&str>,
    before: Option<Cursor>,
) -> Result<(Vec<Happening>, Option<Cursor>)> {
    let (project, before) = (place.id(), before.unwrap_or((Timestamp::MAX, EventId(0))));
    let (lanes, kind): (&[Lane], _) = match only {
        None => (&Lane::LIVE, None),
        Some("release") => (&[], None),
        Some("commit") => (&[Lane::Commit], None),
        Some("outdated") => (&[Lane::Aside], None),
        Some(kind) => (&[Lane::Written, Lane::Question, Lane::Wish, Lane::NeighbourWish], Some(kind.parse()?)),
    };
    cx.read(|reader| {
        let mut all: Vec<(Cursor, Happening)> = Vec::new();
        for lane in lanes.iter().filter(|lane| {
            **lane == Lane::Written || kind.is_none_or(|kind| matches!(kind, Kind::Question | Kind::Wish))
        }) {
            let events = reader.lane_before(project, *lane, kind, before, rigger_store::up_to(PAGE + 1))?;
            all.extend(
                events.into_iter().map(|event| ((event.at, event.id), Happening::Event(event.into(), Vec::new()))),
            );
        }
        for version in if matches!(only, None | Some("release")) { reader.versions(project)? } else { Vec::new() } {
            // A release comes after the events of its second.
            let cursor = version.shipped_at().map(|at| (at, EventId(i64::MAX / 2 + version.id.0)));
            all.extend(
                cursor.filter(|cursor| *cursor < before).map(|cursor| (cursor, Happening::Release(version.into()))),
            );
        }
        all.sort_by_key(|(cursor, _)| std::cmp::Reverse(*cursor));
        let next = all.get(PAGE).and(all.get(PAGE - 1)).map(|(cursor, _)| *cursor);
        let mark = |(_, happening)| match happening {
            Happening::Event(event, _) => {
                event::marks(reader, place, &event).map(|marks| Happening::Event(event, marks))
            }
            release => Ok(release),
        };
        Ok((all.into_iter().take(PAGE).map(mark).collect::<Result<_>>()?, next))
    })
}

/// One event with its marks, and the events that follow from it.
pub fn event(cx: &Context, place: &Place, id: &str) -> Result<(Event, Vec<String>, Vec<Event>)> {
    let (_, found) = event::find(cx, Some(place.name()), id)?;
    cx.read(|reader| Ok((found.clone(), event::marks(reader, place, &found)?, reader.successors(found.id)?)))
}

/// Up to `limit` diary entries with their text, newest first, after the first `skip`.
pub fn diary(cx: &Context, place: &Place, skip: usize, limit: usize) -> Result<Vec<(Document, String)>> {
    cx.read(|reader| {
        reader
            .diary(place.id(), skip, limit)?
            .into_iter()
            .map(|entry| Ok((entry.clone(), document::whole_text(reader, &entry)?)))
            .collect()
    })
}

/// One diary entry with its text.
pub fn entry(cx: &Context, place: &Place, id: DocumentId) -> Result<Option<(Document, String)>> {
    cx.read(|reader| {
        let entry = reader.get::<Document>(id)?.filter(|entry| entry.project == place.id() && !entry.removed);
        entry.map(|entry| Ok((entry.clone(), document::whole_text(reader, &entry)?))).transpose()
    })
}

/// The open questions and the unsorted wishes, at most `limit` of each sort in a project.
pub fn inbox(cx: &Context, places: &[Place], limit: usize) -> Result<[Vec<crate::inbox::Waiting>; 2]> {
    let queued = |lane| crate::inbox::queued(cx, places, lane, limit);
    Ok([queued(Lane::Question)?, [queued(Lane::NeighbourWish)?, queued(Lane::Wish)?].concat()])
}
