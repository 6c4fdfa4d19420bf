//! Reading tasks.

use std::collections::{HashMap, HashSet};

use rigger_core::text::{count, joined};
use rigger_core::{SittingId, Task, TaskStatus, Version, VersionId};
use rigger_store::Reader;
use serde::Serialize;
use serde_json::json;

use super::{Described, blockers, describe, describe_one, find, row};
use crate::{Clock, Context, Place, Report, Result, event, section, session, table, version};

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
    match project.is_none().then(|| cx.here()).transpose()?.flatten() {
        Some(here) => Ok(vec![here]),
        None => cx.named_or_all(project),
    }
}

/// The versions that `tasks` belong to.
fn versions(reader: &Reader, tasks: &[Task]) -> Result<HashMap<Option<VersionId>, Version>> {
    let mut versions = HashMap::new();
    for id in tasks.iter().filter_map(|task| task.version).collect::<HashSet<_>>() {
        versions.extend(reader.get(id)?.map(|version| (Some(id), version)));
    }
    Ok(versions)
}

fn in_plan_order(reader: &Reader, mut tasks: Vec<Task>) -> Result<Vec<Task>> {
    let versions = versions(reader, &tasks)?;
    tasks.sort_by_cached_key(|task| {
        (task.version.is_none(), versions.get(&task.version).map(|it| it.number), task.position, task.id)
    });
    Ok(tasks)
}

#[derive(Debug, Serialize)]
pub struct Listed {
    #[serde(flatten)]
    task: Described,
    claimed_by: Option<SittingId>,
}

/// Lists the first `limit` of what `select` gives, and counts the rest.
fn listing(
    cx: &Context,
    project: Option<&str>,
    limit: Option<usize>,
    empty: &str,
    select: impl Fn(&Reader, &Place) -> Result<Vec<Task>>,
) -> Result<Report<Vec<Listed>>> {
    let (places, today) = (scope(cx, project)?, cx.today());
    let (mut data, mut rows, mut total) = (Vec::new(), Vec::new(), 0);
    for place in &places {
        cx.read(|reader| {
            let claims: HashMap<_, _> = session::claims(cx, reader, place.id())?.into_iter().collect();
            let mut tasks = select(reader, place)?;
            total += tasks.len();
            tasks.truncate(limit.unwrap_or(usize::MAX) - data.len());
            let versions = versions(reader, &tasks)?;
            for task in tasks {
                let ([id, status, title], claimed_by) = (row(&task, today), claims.get(&task.id).copied());
                let (version, claimed) =
                    (versions.get(&task.version), if claimed_by.is_some() { ", claimed" } else { "" });
                let task = describe(reader, place, task, version, today)?;
                let project = if places.len() > 1 { place.name() } else { "" };
                rows.push([id, project.to_owned(), task.version.clone().unwrap_or_default(), status + claimed, title]);
                data.push(Listed { task, claimed_by });
            }
            Ok(())
        })?;
    }
    let mut lines = table(rows, cx.settings.width);
    lines.extend(
        (total > data.len())
            .then(|| format!("({}; `rigger task list` shows all)", count(total - data.len(), "more task"))),
    );
    Ok(Report::of_lines(data, lines, empty))
}

pub fn list(cx: &Context, project: Option<&str>, filter: &Filter) -> Result<Report<Vec<Listed>>> {
    let word = filter.status.as_deref().unwrap_or("open");
    let status = (word != "open" && word != "all").then(|| word.parse::<TaskStatus>()).transpose()?;
    listing(cx, project, filter.limit, "No such tasks. `rigger task add TITLE` adds one.", |reader, place| {
        let version = filter.version.as_deref().map(|name| version::named(reader, place, name)).transpose()?;
        let mut tasks = if word == "open" { reader.open_tasks(place.id())? } else { reader.tasks(place.id())? };
        tasks.retain(|task| {
            status.is_none_or(|status| task.status == status)
                && version.as_ref().is_none_or(|version| task.version == Some(version.id))
                && (!filter.only_snoozed || task.asleep_until(cx.today()).is_some())
        });
        in_plan_order(reader, tasks)
    })
}

/// The tasks that can be started now: open, awake, unclaimed, and with nothing unfinished before them.
pub fn ready_tasks(cx: &Context, reader: &Reader, place: &Place) -> Result<Vec<Task>> {
    let mut tasks = reader.open_tasks(place.id())?;
    let waiting = tasks.iter().filter(|task| !task.after.is_empty());
    let unfinished: HashMap<_, _> = waiting.map(|task| (task.uid, task.after.clone())).collect();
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
    in_plan_order(reader, tasks)
}

pub fn ready(cx: &Context, project: Option<&str>, limit: Option<usize>) -> Result<Report<Vec<Listed>>> {
    listing(cx, project, limit, "No task is ready.", |reader, place| ready_tasks(cx, reader, place))
}

pub fn show(cx: &Context, project: Option<&str>, name: &str) -> Result<Report> {
    let (place, task) = find(cx, project, name)?;
    cx.read(|reader| {
        let (described, events) = (describe_one(cx, reader, &place, &task)?, reader.events_of_task(task.id)?);
        let [id, status, title] = row(&task, cx.today());
        let facts = [Some(place.name()), described.version.as_deref(), Some(&status)].into_iter().flatten();
        let facts = facts.chain(task.aliases.iter().chain(&task.labels).map(String::as_str));
        let mut lines = vec![format!("{id} {title}"), joined(facts, " · ")];
        lines.extend(task.description.iter().map(|description| format!("\n{description}")));
        section(&mut lines, "Comes after", table(blockers(reader, &task)?.iter().map(|it| row(it, cx.today())), None));
        section(&mut lines, "Events", table(events.iter().map(|it| event::row(cx, it)), cx.settings.width));
        Ok(Report::of_lines(json!({"task": described, "events": events.len()}), lines, ""))
    })
}
