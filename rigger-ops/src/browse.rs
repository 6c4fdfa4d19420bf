//! The record a page at a time, for a reader who looks around. Nothing here changes it.

use std::collections::HashMap;

use rigger_core::*;
use rigger_domain::{documents, events, sittings};
use rigger_store::Lane;

use crate::{Context, Place, Result};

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
            claims: sittings::claims(cx, reader, project)?.into_iter().collect(),
            sittings: reader.open_sittings(project)?,
            next_step: events::next_step(reader, place)?.map(|next| next.body),
            pinned: reader.pinned(project)?,
            documents: reader.documents(project)?,
        })
    })
}

/// Up to `limit` diary entries with their text, newest first, after the first `skip`.
pub fn diary(cx: &Context, place: &Place, skip: usize, limit: usize) -> Result<Vec<(Document, String)>> {
    cx.read(|reader| {
        reader
            .diary(place.id(), skip, limit)?
            .into_iter()
            .map(|entry| Ok((entry.clone(), documents::whole_text(reader, &entry)?)))
            .collect()
    })
}

/// One diary entry with its text.
pub fn entry(cx: &Context, place: &Place, id: DocumentId) -> Result<Option<(Document, String)>> {
    cx.read(|reader| {
        let entry = reader.get::<Document>(id)?.filter(|entry| entry.project == place.id() && !entry.removed);
        entry.map(|entry| Ok((entry.clone(), documents::whole_text(reader, &entry)?))).transpose()
    })
}

/// The open questions and the unsorted wishes, at most `limit` of each sort in a project.
pub fn inbox(cx: &Context, places: &[Place], limit: usize) -> Result<[Vec<crate::inbox::Waiting>; 2]> {
    let queued = |lane| crate::inbox::queued(cx, places, lane, limit);
    Ok([queued(Lane::Question)?, [queued(Lane::NeighbourWish)?, queued(Lane::Wish)?].concat()])
}
