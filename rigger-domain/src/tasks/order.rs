//! What comes before what.

use std::collections::{HashMap, HashSet};

use rigger_core::{Task, Uid};
use rigger_store::Reader;

use super::find::versions_of;
use crate::{Caller, Place, Result, sittings};

/// The tasks that `task` comes after.
pub fn blockers(reader: &Reader, task: &Task) -> Result<Vec<Task>> {
    Ok(task
        .after
        .iter()
        .filter_map(|uid| reader.task_by_uid(task.project, *uid).transpose())
        .collect::<Result<_, _>>()?)
}

/// Whether `to` can be reached from `from` along what each task waits for.
pub fn reaches(edges: &HashMap<Uid, Vec<Uid>>, from: Uid, to: Uid) -> bool {
    let mut unvisited = vec![from];
    let mut seen = HashSet::new();
    while let Some(uid) = unvisited.pop() {
        if uid == to {
            return true;
        }
        unvisited.extend(
            edges
                .get(&uid)
                .into_iter()
                .flatten()
                .filter(|next| seen.insert(**next)),
        );
    }
    false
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

/// The tasks that can be started now: open, awake, unclaimed, and with nothing unfinished before
/// them.
pub fn ready(caller: &dyn Caller, reader: &Reader, place: &Place) -> Result<Vec<Task>> {
    let mut tasks = reader.open_tasks(place.id())?;
    let waiting = tasks.iter().filter(|task| !task.after.is_empty());
    let unfinished: HashMap<_, _> = waiting.map(|task| (task.uid, task.after.clone())).collect();
    let made: HashMap<_, _> = tasks
        .iter()
        .map(|task| (task.uid, (task.created_at, task.id)))
        .collect();
    // Edits on two machines can merge into a cycle. Its way from an older task to a newer one then
    // holds nothing up.
    let holds_up = |first, task: &Task| {
        made.get(&first).is_some_and(|at| {
            *at < (task.created_at, task.id) || !reaches(&unfinished, first, task.uid)
        })
    };
    let claimed: HashSet<_> = sittings::claims(caller, reader, place.id())?
        .into_iter()
        .map(|(task, _)| task)
        .collect();
    let today = caller.today();
    tasks.retain(|task| {
        !task.is_put_down(today)
            && !claimed.contains(&task.id)
            && !task.after.iter().any(|first| holds_up(*first, task))
    });
    in_plan_order(reader, tasks)
}
