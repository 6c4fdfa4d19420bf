//! What comes before what.

use std::collections::{HashMap, HashSet};

use rigger_core::{Task, Uid};
use rigger_store::Reader;

use super::find::versions_of;
use crate::Result;

/// The tasks that `task` comes after.
pub fn blockers(reader: &Reader, task: &Task) -> Result<Vec<Task>> {
    Ok(task
        .after
        .iter()
        .filter_map(|uid| reader.task_by_uid(task.project, *uid).transpose())
        .collect::<Result<_, _>>()?)
}

pub fn in_plan_order(reader: &Reader, mut tasks: Vec<Task>) -> Result<Vec<Task>> {
    let versions = versions_of(reader, &tasks)?;
    tasks.sort_by_cached_key(|task| {
        (
            task.version.is_none(),
            versions.get(&task.version).map(|it| it.number),
            task.position,
            task.id,
        )
    });
    Ok(tasks)
}

/// The most urgent first, and otherwise in the order of the plan.
pub fn by_priority(reader: &Reader, tasks: Vec<Task>) -> Result<Vec<Task>> {
    let mut tasks = in_plan_order(reader, tasks)?;
    tasks.sort_by_key(|task| task.priority);
    Ok(tasks)
}

/// Each task followed by those of `tasks` that are its children, with how deep each lies.
pub fn as_tree(tasks: Vec<Task>) -> Vec<(Task, usize)> {
    let listed: HashSet<Uid> = tasks.iter().map(|task| task.uid).collect();
    let mut children = HashMap::<Option<Uid>, Vec<Task>>::new();
    for task in tasks {
        let parent = task.parent.filter(|uid| listed.contains(uid));
        children.entry(parent).or_default().push(task);
    }
    let mut tree = Vec::new();
    let mut levels = vec![children.remove(&None).unwrap_or_default().into_iter()];
    while let Some(level) = levels.last_mut() {
        let Some(task) = level.next() else {
            levels.pop();
            continue;
        };
        let depth = levels.len() - 1;
        levels.extend(children.remove(&Some(task.uid)).map(Vec::into_iter));
        tree.push((task, depth));
    }
    // A merge that was cut short may have left a cycle of parents.
    tree.extend(children.into_values().flatten().map(|task| (task, 0)));
    tree
}

pub fn parent(reader: &Reader, task: &Task) -> Result<Option<Task>> {
    Ok(task
        .parent
        .map(|uid| reader.task_by_uid(task.project, uid))
        .transpose()?
        .flatten())
}
