//! Reading one task.

use std::collections::{HashMap, HashSet};

use rigger_core::text::{cut, joined, one_line};
use rigger_core::{Date, Task, Uid, Version, VersionId};
use rigger_store::Reader;

use crate::{Error, Place, Result, TaskRef};

/// The task of this project with that id, alias or title, or the only one whose title or uid starts
/// so.
pub fn named(reader: &Reader, place: &Place, name: &TaskRef) -> Result<Task> {
    let id = name.id();
    let name = name.as_str();
    if let Some(task) = id
        .map(|id| reader.get::<Task>(id))
        .transpose()?
        .flatten()
        .filter(|it| it.project == place.id())
    {
        return Ok(task);
    }
    let wanted = one_line(name).to_lowercase();
    rigger_core::limits::TITLE.check(&wanted)?;
    if let [only] = &reader.tasks_by_alias(place.id(), &wanted)?[..] {
        return Ok(only.clone());
    }
    let tasks = reader.tasks(place.id())?;
    let uids = Uid::starting_with(&wanted);
    let is_exact = |task: &Task| {
        [&task.title]
            .into_iter()
            .chain(&task.aliases)
            .any(|it| it.to_lowercase() == wanted)
    };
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
                let some = joined(
                    several
                        .iter()
                        .take(5)
                        .map(|it| format!("[{}] {}", it.id, cut(&it.title, 40))),
                    ", ",
                );
                return Err(Error::refused(
                    format!("'{name}' could mean {} tasks: {some}", several.len()),
                    "give the id",
                ));
            }
        }
    }
    let hint = format!("`rigger task list {}` shows them", place.word());
    Err(Error::missing(
        format!("{} has no task '{}'", place.name(), cut(name, 60)),
        hint,
    ))
}

pub fn brief(task: &Task, today: Date) -> rigger_packet::Task {
    rigger_packet::Task {
        id: task.id,
        title: task.title.clone(),
        status: task.status,
        priority: task.priority,
        snoozed_until: task.asleep_until(today),
        ..rigger_packet::Task::default()
    }
}

/// The versions that `tasks` belong to.
pub fn versions_of(reader: &Reader, tasks: &[Task]) -> Result<HashMap<Option<VersionId>, Version>> {
    let mut versions = HashMap::new();
    for id in tasks
        .iter()
        .filter_map(|task| task.version)
        .collect::<HashSet<_>>()
    {
        versions.extend(reader.get(id)?.map(|version| (Some(id), version)));
    }
    Ok(versions)
}
