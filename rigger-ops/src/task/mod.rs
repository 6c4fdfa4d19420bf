//! Tasks: finding one by name, changing it, and listing them.

mod change;
mod list;

use std::collections::{HashMap, HashSet};

use rigger_core::text::{cut, joined, one_line};
use rigger_core::{Date, Task, TaskId, TaskStatus, Timestamp, Uid, Version};
use rigger_store::Reader;
use serde::Serialize;

use crate::{Clock, Context, Error, Place, Result};

pub use change::{Change, New, add, change, check_free, claim};
pub(crate) use change::{append, set_status};
pub use list::{Filter, list, ready, ready_tasks, show};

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

/// A task as JSON gives it.
#[derive(Debug, Serialize)]
pub struct Described {
    id: TaskId,
    uid: Uid,
    card: Option<String>,
    project: String,
    title: String,
    status: TaskStatus,
    snoozed_until: Option<Date>,
    version: Option<String>,
    after: Vec<TaskId>,
    description: Option<String>,
    labels: Vec<String>,
    aliases: Vec<String>,
    created_at: Timestamp,
    closed_at: Option<Timestamp>,
}

fn describe(reader: &Reader, place: &Place, task: Task, version: Option<&Version>, today: Date) -> Result<Described> {
    let (after, snoozed_until) = (blockers(reader, &task)?.iter().map(|it| it.id).collect(), task.asleep_until(today));
    let Task { id, uid, title, status, description, labels, aliases, created_at, closed_at, .. } = task;
    let (card, project, version) =
        (aliases.first().cloned(), place.name().to_owned(), version.map(|it| it.name.clone()));
    Ok(Described {
        id,
        uid,
        card,
        project,
        title,
        status,
        snoozed_until,
        version,
        after,
        description,
        labels,
        aliases,
        created_at,
        closed_at,
    })
}

fn describe_one(cx: &Context, reader: &Reader, place: &Place, task: &Task) -> Result<Described> {
    let version = task.version.map(|id| reader.get(id)).transpose()?.flatten();
    describe(reader, place, task.clone(), version.as_ref(), cx.today())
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
