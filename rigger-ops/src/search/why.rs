//! The story behind a version or a principle.

use std::collections::HashMap;

use rigger_core::text::one_line;
use rigger_core::{Commit, Date, Number, ReleaseTag, Timestamp, Version, VersionStatus, Week};
use rigger_domain::{story, versions};
use rigger_git::Repository;
use rigger_workspace::typed;
use schemars::JsonSchema;
use serde::Serialize;

use super::cited::Cited;
use crate::{Caller, Context, OnDisk, Place, Result, sync};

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

/// Whether `why NAME` asks about a version. A file or folder of that name goes first only if there is
/// no such version.
pub fn names_a_version(cx: &Context, project: Option<&str>, name: &str) -> Result<bool> {
    if name.parse::<Number>().is_err() && !ReleaseTag::looks_like_one(name) {
        return Ok(false);
    }
    let mut place = cx.place_or_record(project)?;
    if !typed::pattern(cx, &place, name).is_ok_and(|path| !cx.lacks_file(&place, &path)) {
        return Ok(true);
    }
    sync::catch_up(cx, &mut place);
    cx.read(|reader| Ok(story::version_named(reader, &place, name).is_ok()))
}

pub fn why(cx: &Context, project: Option<&str>, name: &str) -> Result<Story> {
    let mut place = cx.place(project)?;
    sync::catch_up(cx, &mut place);
    let (version, earlier) = cx.read(|reader| {
        let version = story::version_named(reader, &place, name)?;
        let earlier = story::releases_before(reader, &version)?;
        Ok((version, earlier))
    })?;
    let commits = commits_of(&place, &version, &earlier)?;
    cx.read(|reader| {
        let events = story::events(cx, reader, &version, &earlier, commits)?;
        let cited = events
            .iter()
            .map(|event| Cited::read(cx, reader, &place, event, None));
        Ok(Story {
            project: place.name().to_owned(),
            version: Milestone::of(cx, &version),
            after: earlier.last().map(|it| Milestone::of(cx, it)),
            events: cited.collect::<Result<_>>()?,
            notes: version.notes,
        })
    })
}

/// The commits that a version has and the release before it has not. `None` where the tags of this
/// checkout cannot tell.
fn commits_of(
    place: &Place,
    version: &Version,
    earlier: &[Version],
) -> Result<Option<Vec<Commit>>> {
    let has_shipped = version.shipped_at().is_some();
    let previous = earlier.last();
    let are_tagged =
        version.tag.is_some() || (!has_shipped && previous.is_some_and(|it| it.tag.is_some()));
    let Some(checkout) = place.checkout().filter(|_| are_tagged) else {
        return Ok(None);
    };
    let repository = Repository::open(&checkout)?;
    let tagged = |version: &Version| Some(repository.tag(version.tag.as_ref()?)?.commit);
    let tip = if has_shipped {
        tagged(version)
    } else {
        repository.head()?
    };
    let base = earlier.iter().rev().find_map(tagged);
    let commits = tip.map(|tip| repository.commits(&tip, &Vec::from_iter(base.as_deref())));
    Ok(commits.transpose()?)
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
