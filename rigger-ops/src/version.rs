//! The stages of the plan.

use std::collections::HashMap;

use rigger_core::{Date, Delivery, Number, TaskId, Version, VersionId, VersionStatus, Week};
use rigger_domain::{Outlook, stages, tasks, versions};
use rigger_store::Reader;
use schemars::JsonSchema;
use serde::Serialize;

use crate::{Clock, Context, Place, Result};

pub use rigger_domain::stages::New;

#[derive(Debug, Serialize, JsonSchema)]
#[schemars(rename = "Version")]
pub struct Summary {
    pub project: String,
    pub id: VersionId,
    pub version: String,
    pub title: Option<String>,
    pub status: VersionStatus,
    pub week: Option<Week>,
    #[schemars(with = "Option<String>")]
    pub friday: Option<Date>,
    #[schemars(with = "Option<String>")]
    pub shipped_at: Option<Date>,
    pub delivery: Option<Delivery>,
    pub registries: Vec<String>,
    pub open_tasks: usize,
}

impl Summary {
    pub(crate) fn of(cx: &Context, place: &Place, version: Version, open_tasks: usize) -> Self {
        Self {
            project: place.name().to_owned(),
            status: version.status(),
            shipped_at: versions::shipped_on(cx, &version),
            id: version.id,
            version: version.name,
            title: version.title,
            week: version.week,
            friday: version.week.map(Week::friday),
            delivery: version.delivery,
            registries: version.registries,
            open_tasks,
        }
    }
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Whole {
    #[serde(flatten)]
    pub summary: Summary,
    pub tasks: Vec<rigger_packet::Task>,
    pub notes: Option<String>,
}

impl Whole {
    fn read(cx: &Context, reader: &Reader, place: &Place, version: Version) -> Result<Self> {
        let tasks = stages::kept_tasks(reader, &version)?;
        let open = tasks.iter().filter(|task| task.status.is_open()).count();
        let today = cx.today();
        Ok(Self {
            notes: version.notes.clone(),
            summary: Summary::of(cx, place, version, open),
            tasks: tasks.iter().map(|it| tasks::brief(it, today)).collect(),
        })
    }
}

pub fn add(cx: &Context, project: Option<&str>, new: New) -> Result<Whole> {
    new.name.parse::<Number>()?;
    let place = cx.place_to_write(project)?;
    cx.write(|writer| Whole::read(cx, writer, &place, stages::add(writer, &place, new)?))
}

/// Sets or clears the week in which a version is to ship.
pub fn plan(cx: &Context, project: Option<&str>, name: &str, week: Option<Week>) -> Result<Whole> {
    let place = cx.place_to_write(project)?;
    cx.write(|writer| {
        let mut version = Version {
            week,
            ..versions::named(writer, &place, name)?
        };
        writer.save(&mut version)?;
        Whole::read(cx, writer, &place, version)
    })
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(untagged)]
pub enum Shown {
    Version(Box<Whole>),
    Nothing { project: String, version: () },
}

/// The named version, else the current stage.
pub fn show(cx: &Context, project: Option<&str>, name: Option<&str>) -> Result<Shown> {
    let place = cx.place(project)?;
    cx.read(|reader| {
        let version = match name {
            Some(name) => Some(versions::named(reader, &place, name)?),
            None => Outlook::read(reader, place.id(), cx.today())?
                .usual()
                .cloned(),
        };
        Ok(match version {
            Some(version) => Shown::Version(Whole::read(cx, reader, &place, version)?.into()),
            None => Shown::Nothing {
                project: place.name().to_owned(),
                version: (),
            },
        })
    })
}

pub fn list(cx: &Context, project: Option<&str>) -> Result<Vec<Summary>> {
    let place = cx.place(project)?;
    cx.read(|reader| {
        let mut open = HashMap::<_, usize>::new();
        for task in reader.open_tasks(place.id())? {
            *open.entry(task.version).or_default() += 1;
        }
        let summary = |version: Version| {
            let open = open.get(&Some(version.id)).copied().unwrap_or_default();
            Summary::of(cx, &place, version, open)
        };
        let versions = reader.versions(place.id())?.into_iter();
        Ok(versions
            .filter(|version| version.status() != VersionStatus::Dropped)
            .map(summary)
            .collect())
    })
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Removed {
    pub removed: Removal,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Removal {
    pub project: String,
    pub version: String,
    pub tasks_dropped: Vec<TaskId>,
}

/// Takes a version out of the plan, and drops its open tasks.
pub fn remove(cx: &Context, project: Option<&str>, name: &str) -> Result<Removed> {
    let place = cx.place_to_write(project)?;
    cx.write(|writer| {
        let mut version = versions::named(writer, &place, name)?;
        let tasks_dropped = stages::remove(writer, &mut version)?;
        Ok(Removed {
            removed: Removal {
                project: place.name().to_owned(),
                version: version.name,
                tasks_dropped,
            },
        })
    })
}
