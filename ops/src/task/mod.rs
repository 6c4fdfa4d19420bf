//! Tasks: finding one by name, changing it, and listing them.

mod change;
mod list;

use std::collections::{HashMap, HashSet};

pub use change::{Change, New, add, change, check_free, claim};
pub(crate) use change::{append, set_status};
pub use list::{Filter, list, ready, ready_tasks, show};
use rigger_core::text::{cut, joined, one_line};
use rigger_core::{Date, Task, TaskId, Uid};
use rigger_store::Reader;
use serde_json::{Value, json};

use crate::{Context, Error, Place, Result};

/// The task that `name` means, with its project. An id needs no project.
pub fn find(cx: &Context, project: Option<&str>, name: &str) -> Result<(Place, Task)> {
    let by_id = |reader: &Reader| Ok(id_in(name).map(|id| reader.get::<Task>(id)).transpose()?.flatten());
    if let Some(task) = cx.read(by_id)? {
        return Ok((cx.place_of(task.project, project, &format!("task {}", task.id))?, task));
    }
    let place = cx.place(project)?;
    let task = cx.read(|reader| named(reader, &place, name))?;
    Ok((place, task))
}

fn id_in(name: &str) -> Option<TaskId> {
    name.trim().trim_matches(['#', '[', ']']).parse().ok().map(TaskId)
}

/// The task of this project with that id, alias or title, or the only one whose title or uid starts so.
pub(crate) fn named(reader: &Reader, place: &Place, name: &str) -> Result<Task> {
    let id = id_in(name);
    if let Some(task) = id.map(|id| reader.get::<Task>(id)).transpose()?.flatten().filter(|it| it.project == place.id())
    {
        return Ok(task);
    }
    let wanted = one_line(name).to_lowercase();
    rigger_core::limits::TITLE.check(&wanted)?;
    let tasks = reader.tasks(place.id())?;
    let uids = Uid::starting_with(&wanted);
    let is_exact = |task: &Task| [&task.title].into_iter().chain(&task.aliases).any(|it| it.to_lowercase() == wanted);
    // A mistyped id must not close a task whose title starts with those digits.
    let starts = |task: &Task| id.is_none() && task.title.to_lowercase().starts_with(&wanted);
    let rules: [&dyn Fn(&Task) -> bool; 5] = [
        &|task| task.status.is_open() && is_exact(task),
        &is_exact,
        &|task| task.status.is_open() && starts(task),
        &starts,
        &|task| uids.is_some_and(|(low, high)| (low..=high).contains(&task.uid)),
    ];
    for rule in rules {
        match &tasks.iter().filter(|task| rule(task)).collect::<Vec<_>>()[..] {
            [] => {}
            [task] => return Ok((*task).clone()),
            several => {
                let some = joined(several.iter().take(5).map(|it| format!("[{}] {}", it.id, cut(&it.title, 40))), ", ");
                return Err(Error::refused(
                    format!("'{name}' could mean {} tasks: {some}", several.len()),
                    "give the id",
                ));
            }
        }
    }
    let hint = format!("`rigger task list {}` shows them", place.word());
    Err(Error::missing(format!("{} has no task '{}'", place.name(), cut(name, 60)), hint))
}

pub(crate) fn brief(task: &Task, today: Date) -> rigger_packet::Task {
    rigger_packet::Task {
        id: task.id,
        title: task.title.clone(),
        status: task.status,
        snoozed_until: task.asleep_until(today),
    }
}

pub(crate) fn row(task: &Task, today: Date) -> [String; 3] {
    let asleep = task.asleep_until(today).map(|until| format!(", asleep until {until}")).unwrap_or_default();
    [format!("[{}]", task.id), format!("{}{asleep}", task.status), task.title.clone()]
}

/// The tasks that `task` comes after.
fn blockers(reader: &Reader, task: &Task) -> Result<Vec<Task>> {
    Ok(task
        .after
        .iter()
        .filter_map(|uid| reader.task_by_uid(task.project, *uid).transpose())
        .collect::<Result<_, _>>()?)
}

fn describe(cx: &Context, reader: &Reader, place: &Place, task: &Task) -> Result<Value> {
    let version = task.version.map(|id| reader.get::<rigger_core::Version>(id)).transpose()?.flatten();
    Ok(json!({
        "id": task.id, "uid": task.uid, "card": task.aliases.first(), "project": place.name(), "title": task.title,
        "status": task.status, "snoozed_until": task.asleep_until(cx.today()), "version": version.map(|it| it.name),
        "after": blockers(reader, task)?.iter().map(|it| it.id).collect::<Vec<_>>(),
        "description": task.description, "labels": task.labels, "aliases": task.aliases,
        "created_at": task.created_at, "closed_at": task.closed_at,
    }))
}

/// Whether `to` can be reached from `from` along what each task waits for.
pub(crate) fn reaches(edges: &HashMap<Uid, Vec<Uid>>, from: Uid, to: Uid) -> bool {
    let (mut unvisited, mut seen) = (vec![from], HashSet::new());
    while let Some(uid) = unvisited.pop() {
        if uid == to {
            return true;
        }
        unvisited.extend(edges.get(&uid).into_iter().flatten().filter(|next| seen.insert(**next)));
    }
    false
}
