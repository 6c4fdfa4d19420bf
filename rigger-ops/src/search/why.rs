//! The story behind a version or a principle.

use std::collections::HashMap;

use rigger_core::text::one_line;
use rigger_core::{Date, Timestamp, Version, VersionStatus, Week};
use rigger_domain::{story, versions};
use schemars::JsonSchema;
use serde::Serialize;

use super::cited::Cited;
use crate::{Context, Result, sync};

#[derive(Debug, Serialize, JsonSchema)]
pub struct Story {
    pub project: String,
    pub version: Milestone,
    /// The release before it.
    pub after: Option<Milestone>,
    pub events: Vec<Cited>,
    #[serde(skip)]
    pub notes: Option<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Milestone {
    pub name: String,
    pub title: Option<String>,
    pub status: VersionStatus,
    #[schemars(with = "Option<String>")]
    pub shipped_at: Option<Date>,
    #[schemars(with = "Option<String>")]
    pub shipped_ts: Option<Timestamp>,
    #[serde(skip)]
    pub week: Option<Week>,
}

impl Milestone {
    fn of(cx: &Context, version: &Version) -> Self {
        Self {
            name: version.name.clone(),
            title: version.title.clone(),
            status: version.status(),
            shipped_at: versions::shipped_on(cx, version),
            shipped_ts: version.dated_at(),
            week: version.week,
        }
    }
}

pub fn why(cx: &Context, project: Option<&str>, name: &str) -> Result<Story> {
    let mut place = cx.place(project)?;
    sync::catch_up(cx, &mut place);
    cx.read(|reader| {
        let version = versions::named(reader, &place, name)?;
        let story = story::of(cx, reader, &version)?;
        let cited = story
            .events
            .iter()
            .map(|event| Cited::read(cx, reader, &place, event, None));
        Ok(Story {
            project: place.name().to_owned(),
            version: Milestone::of(cx, &version),
            after: story.previous.map(|it| Milestone::of(cx, &it)),
            events: cited.collect::<Result<_>>()?,
            notes: version.notes,
        })
    })
}

/// A decision that names a principle.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Following {
    #[serde(flatten)]
    pub event: Cited,
    #[schemars(with = "String")]
    pub at: Timestamp,
    /// The release that it went into.
    pub version: Option<String>,
}

pub fn principle(cx: &Context, project: Option<&str>, name: &str) -> Result<Vec<Following>> {
    let places = if project.is_some() {
        vec![cx.place(project)?]
    } else {
        cx.all_places()?
    };
    cx.read(|reader| {
        let mut projects = HashMap::new();
        for place in &places {
            projects.insert(place.id(), (place, reader.versions(place.id())?));
        }
        let mut decisions = Vec::new();
        for event in reader.events_of_principle(&one_line(name))? {
            let Some((place, versions)) = projects.get(&event.project) else {
                continue;
            };
            let holds_it =
                |it: &&Version| it.shipped_at().is_some() && event.at < versions::end_of(cx, it);
            decisions.push(Following {
                event: Cited::read(cx, reader, place, &event, None)?,
                at: event.at,
                version: versions.iter().find(holds_it).map(|it| it.name.clone()),
            });
        }
        Ok(decisions)
    })
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Principle {
    pub principle: String,
    pub decisions: usize,
}

pub fn principles(cx: &Context) -> Result<Vec<Principle>> {
    let counted = cx.read(|reader| Ok(reader.principles()?))?.into_iter();
    Ok(counted
        .map(|(principle, decisions)| Principle {
            principle,
            decisions,
        })
        .collect())
}
