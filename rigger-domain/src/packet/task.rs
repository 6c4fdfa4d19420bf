//! What a packet holds on the task that it is for.

use rigger_core::{Event, Kind, Task};
use rigger_packet::Assignment;
use rigger_store::history::Lineage;
use rigger_store::{Lane, Reader};

use super::plan::Plan;
use super::relevant::Relevant;
use crate::history::rank::{self, Work};
use crate::{Place, Result, belonging, tasks};

/// How many of its notes are read, and how many of its commits.
const MOST_NOTES: usize = 40;
const MOST_COMMITS: usize = 15;
const MOST_CHILDREN: usize = 30;

/// What has been recorded on a task.
#[derive(Default)]
pub(super) struct Memory {
    /// Its notes and then its commits, the newest first.
    pub events: Vec<Relevant>,
    pub unread: usize,
    pub next_step: Option<Event>,
}

pub(super) fn memory(
    reader: &Reader,
    place: &Place,
    task: &Task,
    lineage: Option<&Lineage>,
) -> Result<Memory> {
    let mut memory = Memory::default();
    let mut notes = Vec::new();
    let mut commits = Vec::<Relevant>::new();
    for event in reader.events_of_task(task.id)?.into_iter().rev() {
        match Lane::of(&event) {
            Lane::Next if memory.next_step.is_none() => memory.next_step = Some(event),
            Lane::Written => notes.push(event),
            Lane::Commit => commits.push(event.into()),
            _ => {}
        }
    }
    if let Some(lineage) = lineage {
        for commit in commits_naming(reader, place, task, lineage)? {
            if commits.iter().all(|it| it.event.id != commit.event.id) {
                commits.push(commit);
            }
        }
    }
    // What must not be missed is paid for first.
    notes.sort_by_key(|note| !matches!(note.kind, Kind::Pitfall | Kind::Decision));
    memory.unread =
        notes.len().saturating_sub(MOST_NOTES) + commits.len().saturating_sub(MOST_COMMITS);
    memory
        .events
        .extend(notes.into_iter().take(MOST_NOTES).map(Relevant::from));
    memory.events.extend(commits.into_iter().take(MOST_COMMITS));
    Ok(memory)
}

/// The commits that have one of its aliases anywhere in their message, however old they are.
pub fn commits_naming(
    reader: &Reader,
    place: &Place,
    task: &Task,
    lineage: &Lineage,
) -> Result<Vec<Relevant>> {
    let mut commits = Vec::new();
    for alias in &task.aliases {
        let work = Work {
            words: alias,
            patterns: Vec::new(),
            authorships: &[],
        };
        for serial in rank::best(lineage, &work, 4 * MOST_COMMITS)? {
            if belonging::has_alias_in(task, &lineage.commit(serial)?.message) {
                commits.extend(Relevant::commit(reader, place, lineage, serial)?);
            }
        }
    }
    Ok(commits)
}

pub(super) fn assignment(
    reader: &Reader,
    mut plan: Plan,
    task: &Task,
    unread: usize,
) -> Result<Assignment> {
    let brief = plan.brief(task)?;
    let mut blockers = Vec::new();
    for id in &brief.blocked_by {
        if let Some(blocker) = reader.get(*id)? {
            blockers.push(plan.brief(&blocker)?);
        }
    }
    let mut children = tasks::by_priority(reader, reader.children(task)?)?;
    children.retain(|child| child.status.is_open());
    let listed = children.iter().take(MOST_CHILDREN);
    Ok(Assignment {
        task: brief,
        description: task.description.clone(),
        parent: tasks::parent(reader, task)?
            .map(|it| plan.brief(&it))
            .transpose()?,
        blockers,
        children: listed.map(|it| plan.brief(it)).collect::<Result<_>>()?,
        omitted: unread + children.len().saturating_sub(MOST_CHILDREN),
    })
}
