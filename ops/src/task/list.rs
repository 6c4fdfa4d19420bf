//! Reading tasks.

use std::collections::{HashMap, HashSet};

use rigger_core::text::joined;
use rigger_core::{ProjectId, Task, TaskStatus, Version, VersionId};
use rigger_store::Reader;
use serde_json::json;

use super::{blockers, describe, find, row};
use crate::report::section;
use crate::table::table;
use crate::{Context, Place, Report, Result, event, session, version};

#[derive(Debug, Default)]
pub struct Filter {
    /// `open`, `all` or one status; open when absent.
    pub status: Option<String>,
    pub version: Option<String>,
    pub only_snoozed: bool,
}

/// The named project, else the one that we stand in, else all of them.
fn scope(cx: &Context, project: Option<&str>) -> Result<Vec<Place>> {
    match project.is_none().then(|| cx.here()).transpose()?.flatten() {
        Some(here) => Ok(vec![here]),
        None => cx.named_or_all(project),
    }
}

fn versions(reader: &Reader, project: ProjectId) -> Result<HashMap<Option<VersionId>, Version>> {
    Ok(reader.versions(project)?.into_iter().map(|version| (Some(version.id), version)).collect())
}

fn in_plan_order(reader: &Reader, project: ProjectId, mut tasks: Vec<Task>) -> Result<Vec<Task>> {
    let versions = versions(reader, project)?;
    tasks.sort_by_key(|task| {
        (task.version.is_none(), versions.get(&task.version).map(|it| it.number), task.position, task.id)
    });
    Ok(tasks)
}

fn listing(
    cx: &Context,
    project: Option<&str>,
    empty: &str,
    select: impl Fn(&Reader, &Place) -> Result<Vec<Task>>,
) -> Result<Report> {
    let places = scope(cx, project)?;
    let (mut data, mut rows) = (Vec::new(), Vec::new());
    for place in &places {
        cx.read(|reader| {
            let claims: HashMap<_, _> = session::claims(cx, reader, place.id())?.into_iter().collect();
            for task in select(reader, place)? {
                let mut described = describe(cx, reader, place, &task)?;
                described["claimed_by"] = json!(claims.get(&task.id));
                let [id, status, title] = row(&task, cx.today());
                let claimed = if claims.contains_key(&task.id) { ", claimed" } else { "" };
                let project = if places.len() > 1 { place.name() } else { "" };
                let version = described["version"].as_str().unwrap_or_default();
                rows.push([id, project.to_owned(), version.to_owned(), status + claimed, title]);
                data.push(described);
            }
            Ok(())
        })?;
    }
    Ok(Report::of_lines(data.into(), table(rows, cx.settings.width), empty))
}

pub fn list(cx: &Context, project: Option<&str>, filter: &Filter) -> Result<Report> {
    let word = filter.status.as_deref().unwrap_or("open");
    let status = (word != "open" && word != "all").then(|| word.parse::<TaskStatus>()).transpose()?;
    listing(cx, project, "No such tasks. `rigger task add TITLE` adds one.", |reader, place| {
        let version = filter.version.as_deref().map(|name| version::named(reader, place, name)).transpose()?;
        let mut tasks = if word == "open" { reader.open_tasks(place.id())? } else { reader.tasks(place.id())? };
        tasks.retain(|task| {
            status.is_none_or(|status| task.status == status)
                && version.as_ref().is_none_or(|version| task.version == Some(version.id))
                && (!filter.only_snoozed || task.asleep_until(cx.today()).is_some())
        });
        in_plan_order(reader, place.id(), tasks)
    })
}

/// The tasks that can be started now: open, awake, unclaimed, and with nothing unfinished before them.
pub fn ready_tasks(cx: &Context, reader: &Reader, place: &Place) -> Result<Vec<Task>> {
    let mut tasks = reader.open_tasks(place.id())?;
    let unfinished: HashMap<_, _> = tasks.iter().map(|task| (task.uid, task.after.clone())).collect();
    let made: HashMap<_, _> = tasks.iter().map(|task| (task.uid, (task.created_at, task.id))).collect();
    // Edits on two machines can merge into a cycle. Its way from an older task to a newer one then holds nothing up.
    let holds_up = |first, task: &Task| {
        made.get(&first)
            .is_some_and(|at| *at < (task.created_at, task.id) || !super::reaches(&unfinished, first, task.uid))
    };
    let claimed: HashSet<_> = session::claims(cx, reader, place.id())?.into_iter().map(|(task, _)| task).collect();
    let today = cx.today();
    tasks.retain(|task| {
        !task.is_put_down(today)
            && !claimed.contains(&task.id)
            && !task.after.iter().any(|first| holds_up(*first, task))
    });
    in_plan_order(reader, place.id(), tasks)
}

pub fn ready(cx: &Context, project: Option<&str>) -> Result<Report> {
    listing(cx, project, "No task is ready.", |reader, place| ready_tasks(cx, reader, place))
}

pub fn show(cx: &Context, project: Option<&str>, name: &str) -> Result<Report> {
    let (place, task) = find(cx, project, name)?;
    cx.read(|reader| {
        let (described, events) = (describe(cx, reader, &place, &task)?, reader.events_of_task(task.id)?);
        let [id, status, title] = row(&task, cx.today());
        let facts = [Some(place.name()), described["version"].as_str(), Some(&status)].into_iter().flatten();
        let facts = facts.chain(task.aliases.iter().chain(&task.labels).map(String::as_str));
        let mut lines = vec![format!("{id} {title}"), joined(facts, " · ")];
        lines.extend(task.description.iter().map(|description| format!("\n{description}")));
        section(&mut lines, "Comes after", table(blockers(reader, &task)?.iter().map(|it| row(it, cx.today())), None));
        section(&mut lines, "Events", table(events.iter().map(|it| event::row(cx, it)), cx.settings.width));
        Ok(Report::of_lines(json!({"task": described, "events": events.len()}), lines, ""))
    })
}
