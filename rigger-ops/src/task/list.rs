//! Listing tasks.

use std::collections::HashMap;

use rigger_core::{SittingId, Task, TaskStatus};
use rigger_domain::{sittings, tasks, versions};
use rigger_store::Reader;
use schemars::JsonSchema;
use serde::Serialize;

use super::described::Described;
use crate::{Clock, Context, Place, Result};

#[derive(Debug, Default)]
pub struct Filter {
    /// `open`, `all` or one status; open when absent.
    pub status: Option<String>,
    pub version: Option<String>,
    pub only_snoozed: bool,
    pub limit: Option<usize>,
}

/// The named project, else the one that we stand in, else all of them.
fn scope(cx: &Context, project: Option<&str>) -> Result<Vec<Place>> {
    let here = if project.is_none() { cx.here()? } else { None };
    match here {
        Some(here) => Ok(vec![here]),
        None => cx.named_or_all(project),
    }
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(transparent)]
pub struct Listing {
    pub tasks: Vec<Listed>,
    /// How many the limit left out. Of ready tasks, that is the least.
    #[serde(skip)]
    pub more: usize,
    #[serde(skip)]
    pub spans_projects: bool,
    #[serde(skip)]
    pub is_of_ready_tasks: bool,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Listed {
    #[serde(flatten)]
    pub task: Described,
    pub claimed_by: Option<SittingId>,
    /// How many of its ancestors stand above it.
    #[serde(skip)]
    pub depth: usize,
}

/// Lists the first `limit` of what `select` gives, each with its depth, and counts the rest.
fn listing(
    cx: &Context,
    project: Option<&str>,
    limit: Option<usize>,
    select: impl Fn(&Reader, &Place) -> Result<Vec<(Task, usize)>>,
) -> Result<Listing> {
    let places = scope(cx, project)?;
    let today = cx.today();
    let mut listed = Vec::new();
    let mut total = 0;
    for place in &places {
        cx.read(|reader| {
            let claims: HashMap<_, _> = sittings::claims(cx, reader, place.id())?
                .into_iter()
                .collect();
            let mut tasks = select(reader, place)?;
            total += tasks.len();
            tasks.truncate(limit.unwrap_or(usize::MAX) - listed.len());
            let (tasks, depths): (Vec<Task>, Vec<usize>) = tasks.into_iter().unzip();
            let versions = tasks::versions_of(reader, &tasks)?;
            for (task, depth) in tasks.into_iter().zip(depths) {
                let claimed_by = claims.get(&task.id).copied();
                let version = versions.get(&task.version);
                listed.push(Listed {
                    task: Described::in_version(reader, place, task, version, today)?,
                    claimed_by,
                    depth,
                });
            }
            Ok(())
        })?;
    }
    Ok(Listing {
        more: total - listed.len(),
        tasks: listed,
        spans_projects: places.len() > 1,
        is_of_ready_tasks: false,
    })
}

pub fn list(cx: &Context, project: Option<&str>, filter: &Filter) -> Result<Listing> {
    let word = filter.status.as_deref().unwrap_or("open");
    let status: Option<TaskStatus> = match word {
        "open" | "all" => None,
        _ => Some(word.parse()?),
    };
    listing(cx, project, filter.limit, |reader, place| {
        let version = filter
            .version
            .as_deref()
            .map(|name| versions::named(reader, place, name))
            .transpose()?;
        let mut tasks = if word == "open" {
            reader.open_tasks(place.id())?
        } else {
            reader.tasks(place.id())?
        };
        tasks.retain(|task| status.is_none_or(|status| task.status == status));
        tasks.retain(|task| {
            version
                .as_ref()
                .is_none_or(|version| task.version == Some(version.id))
        });
        tasks.retain(|task| !filter.only_snoozed || task.asleep_until(cx.today()).is_some());
        Ok(tasks::as_tree(tasks::in_plan_order(reader, tasks)?))
    })
}

pub fn ready(cx: &Context, project: Option<&str>, limit: Option<usize>) -> Result<Listing> {
    let listing = listing(cx, project, limit, |reader, place| {
        // One more tells that the list goes on.
        let most = limit.unwrap_or(usize::MAX).saturating_add(1);
        let ready = tasks::ready(cx, reader, place, most, |_| true)?;
        Ok(ready.into_iter().map(|task| (task, 0)).collect())
    })?;
    Ok(Listing {
        is_of_ready_tasks: true,
        ..listing
    })
}
