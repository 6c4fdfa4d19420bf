//! `sync`: reading git when asked to, with an account of what is there.

use rigger_core::{Date, Project, ProjectKind, Version, VersionStatus};
use rigger_domain::releases;
use schemars::JsonSchema;
use serde::Serialize;

use super::delivery::{self, Reached};
use super::reading::{News, read};
use crate::on_disk::QUICK_WALK;
use crate::{Clock, Context, Error, Place, Result, history};

#[derive(Debug, Default, Serialize, JsonSchema)]
#[serde(transparent)]
pub struct Synced {
    pub projects: Vec<ProjectSync>,
    /// The one project that was meant, if git is not asked about it.
    #[serde(skip)]
    pub passed_over: Option<Project>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct ProjectSync {
    pub project: String,
    pub shipped: Vec<TaggedVersion>,
    /// The new releases that nobody planned.
    pub unplanned: Vec<String>,
    pub untagged: Vec<String>,
    pub commits_since_tag: usize,
    #[schemars(with = "Option<String>")]
    pub last_commit_at: Option<Date>,
    pub changes_recorded: usize,
    pub warnings: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub delivery: Option<Reached>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct TaggedVersion {
    pub version: String,
    #[schemars(with = "String")]
    pub date: Date,
    pub newly: bool,
}

/// Reads the named project, else the one that we stand in, else all of them, and asks `gh` how far
/// releases got.
pub fn sync(cx: &Context, project: Option<&str>, all: bool) -> Result<Synced> {
    let here = if project.is_none() && !all {
        cx.place_or_record(None).ok()
    } else {
        None
    };
    let places = here.map_or_else(|| cx.named_or_all(project), |here| Ok(vec![here]))?;
    let is_alone = places.len() == 1;
    let mut synced = Synced::default();
    for mut place in places {
        let news = read(cx, &mut place, QUICK_WALK).and_then(|mut news| {
            news.changes += history::finish(cx, &place)?;
            Ok(news)
        });
        if place.project.kind != ProjectKind::Repo || place.project.retired_at.is_some() {
            synced.passed_over = is_alone.then_some(place.project);
            continue;
        }
        let mut account = match news {
            Ok(news) => account(cx, &place, &news)?,
            Err(error @ Error::Store(_)) => return Err(error),
            Err(error) => ProjectSync {
                warnings: vec![error.to_string()],
                ..account(cx, &place, &News::default())?
            },
        };
        match delivery::ask(cx, &place) {
            Ok(delivery) => account.delivery = delivery,
            Err(error) => account.warnings.push(error.to_string()),
        }
        synced.projects.push(account);
    }
    Ok(synced)
}

fn account(cx: &Context, place: &Place, news: &News) -> Result<ProjectSync> {
    cx.read(|reader| {
        let versions = reader.versions(place.id())?;
        let worktree = place.known_worktree(reader)?.unwrap_or_default();
        let lowest_planned = versions
            .iter()
            .find(|version| version.planned)
            .map(|version| version.number);
        let is_unplanned =
            |it: &&Version| !it.planned && lowest_planned.is_some_and(|lowest| it.number > lowest);
        let is_untagged = |it: &&Version| it.status() == VersionStatus::Shipped && it.tag.is_none();
        let tagged = |version: &Version| {
            Some(TaggedVersion {
                version: version.name.clone(),
                date: cx.day(version.tagged_at?),
                newly: news
                    .shipped
                    .binary_search_by_key(&version.number, |it| it.number)
                    .is_ok(),
            })
        };
        Ok(ProjectSync {
            project: place.name().to_owned(),
            shipped: versions.iter().filter_map(tagged).collect(),
            unplanned: news
                .shipped
                .iter()
                .filter(is_unplanned)
                .map(|it| it.name.clone())
                .collect(),
            untagged: versions
                .iter()
                .filter(is_untagged)
                .map(|it| it.name.clone())
                .collect(),
            commits_since_tag: worktree.commits_since_tag.unwrap_or_default(),
            last_commit_at: worktree.last_commit_at.map(|at| cx.day(at)),
            changes_recorded: news.changes,
            warnings: Vec::from_iter(releases::prefix_hint(&worktree)),
            delivery: None,
        })
    })
}
