//! Which tasks can be started now.

use std::collections::{HashMap, HashSet};

use rigger_core::{Date, Task, TaskId, Uid};
use rigger_store::Reader;

use super::order::{blockers, by_priority, parent};
use crate::{Caller, Place, Result, sittings};

/// What holds a task up, apart from its children.
#[derive(Debug, Clone, Default)]
pub struct Hold {
    /// The open tasks that it or an ancestor comes after.
    pub blockers: Vec<TaskId>,
    /// Whether it or an ancestor is frozen or asleep.
    pub is_put_down: bool,
}

/// Works those out, once for each parent.
pub struct Holds<'a> {
    reader: &'a Reader<'a>,
    today: Date,
    of_parents: HashMap<Uid, Hold>,
}

impl<'a> Holds<'a> {
    pub fn new(reader: &'a Reader<'a>, today: Date) -> Self {
        Self {
            reader,
            today,
            of_parents: HashMap::new(),
        }
    }

    pub fn of(&mut self, task: &Task) -> Result<Hold> {
        let mut unknown: Vec<Task> = Vec::new();
        while let child = unknown.last().unwrap_or(task)
            && child
                .parent
                .is_some_and(|uid| !self.of_parents.contains_key(&uid))
            && let Some(parent) = parent(self.reader, child)?
        {
            // This ends the climb even in a cycle.
            self.of_parents.insert(parent.uid, Hold::default());
            unknown.push(parent);
        }
        for parent in unknown.iter().rev().filter(|it| it.status.is_open()) {
            let hold = self.under_known_parent(parent)?;
            self.of_parents.insert(parent.uid, hold);
        }
        self.under_known_parent(task)
    }

    fn under_known_parent(&self, task: &Task) -> Result<Hold> {
        let inherited = task.parent.and_then(|uid| self.of_parents.get(&uid));
        let mut hold = inherited.cloned().unwrap_or_default();
        hold.is_put_down |= task.is_put_down(self.today);
        for first in blockers(self.reader, task)? {
            if first.status.is_open() && !hold.blockers.contains(&first.id) {
                hold.blockers.push(first.id);
            }
        }
        Ok(hold)
    }
}

/// The `limit` most urgent of the tasks that are open, unclaimed and held up by nothing, and that
/// `is_wanted` takes.
pub fn ready(
    caller: &dyn Caller,
    reader: &Reader,
    place: &Place,
    limit: usize,
    is_wanted: impl Fn(&Task) -> bool,
) -> Result<Vec<Task>> {
    let claims = sittings::claims(caller, reader, place.id())?;
    let claimed: HashSet<TaskId> = claims.into_iter().map(|(task, _)| task).collect();
    let mut holds = Holds::new(reader, caller.today());
    let mut is_ready = |task: &Task| -> Result<bool> {
        if !is_wanted(task) || claimed.contains(&task.id) {
            return Ok(false);
        }
        let hold = holds.of(task)?;
        Ok(!hold.is_put_down && hold.blockers.is_empty() && reader.count_open_children(task)? == 0)
    };
    let mut ready = Vec::new();
    for version in reader.versions_with_open_tasks(place.id())? {
        let full = limit.saturating_add(ready.len());
        let mut failure = None;
        reader.urgent_tasks_while(place.id(), version, false, |task| {
            match is_ready(task) {
                Ok(true) => ready.push(task.clone()),
                Ok(false) => {}
                Err(error) => failure = Some(error),
            }
            failure.is_none() && ready.len() < full
        })?;
        failure.map_or(Ok(()), Err)?;
    }
    let mut ready = by_priority(reader, ready)?;
    ready.truncate(limit);
    Ok(ready)
}
