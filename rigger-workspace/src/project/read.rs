//! Reading projects.

use std::collections::HashMap;

use rigger_core::{Document, Event, Project, Sitting, SittingId, Task, TaskId, Version};
use rigger_domain::{events, sittings, stages};
use schemars::JsonSchema;
use serde::Serialize;

use crate::{Context, Place, Result, sharing};

pub fn list(cx: &Context) -> Result<Vec<Project>> {
    cx.projects()
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(transparent)]
pub struct Shown {
    pub project: Project,
    /// Where it is shared.
    #[serde(skip)]
    pub shared: Option<String>,
    #[serde(skip)]
    pub next_step: Option<String>,
}

pub fn show(cx: &Context, name: Option<&str>) -> Result<Shown> {
    let place = cx.place(name)?;
    let next_step = cx.read(|reader| Ok(events::next_step(cx, reader, &place)?))?;
    Ok(Shown {
        shared: sharing::address(cx, &place)?,
        next_step: next_step.map(|next| next.body),
        project: place.project,
    })
}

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

pub fn plan(cx: &Context, place: &Place) -> Result<Plan> {
    let project = place.id();
    cx.read(|reader| {
        let mut stages = Vec::new();
        for version in reader.planned_versions(project)? {
            let tasks = stages::kept_tasks(reader, &version)?;
            stages.push((Some(version), tasks));
        }
        let backlog = reader.open_tasks_of(project, None)?;
        if !backlog.is_empty() {
            stages.push((None, backlog));
        }
        Ok(Plan {
            stages,
            claims: sittings::claims(cx, reader, project)?.into_iter().collect(),
            sittings: reader.open_sittings(project)?,
            next_step: events::next_step(cx, reader, place)?.map(|next| next.body),
            pinned: reader.pinned(project)?,
            documents: reader.documents(project)?,
        })
    })
}
