//! Which of the next steps is the caller's.

use rigger_core::{Event, Sitting};
use rigger_store::{Lane, Order, Reader};

use crate::{Caller, Place, Result, sittings};

/// How many steps of no branch are looked at for one that is not another worktree's.
const MOST_BRANCHLESS: usize = 10;

/// That of its sitting, else the newest of its branch from any machine, else the project's newest.
pub fn next_step(caller: &dyn Caller, reader: &Reader, place: &Place) -> Result<Option<Event>> {
    let Some(newest) = reader.lane(place.id(), Lane::Next, Order::Newest, 1)?.pop() else {
        return Ok(None);
    };
    if let Some(sitting) = sittings::claimant(caller, reader, place)? {
        if let Some(own) = reader.next_step_of(&sitting)? {
            return Ok(Some(own));
        }
        // Another conversation's step is news to one that is resumed only once that has ended.
        let is_of_open_sitting = newest
            .sitting
            .map(|id| reader.get::<Sitting>(id))
            .transpose()?
            .flatten()
            .is_some_and(|it| it.ended_at.is_none());
        if is_of_open_sitting
            && let Some(earlier) = sittings::resumed(reader, &sitting)?
            && let Some(own) = reader.next_step_of(&earlier)?
        {
            return Ok(Some(own));
        }
    }
    let branch = caller.branch_at(place);
    if branch.is_some() && branch == newest.branch {
        return Ok(Some(newest));
    }
    let here = place.known_worktree(reader)?.map(|worktree| worktree.id);
    // One from an import, or from a checkout with no branch, is for all but the other worktrees.
    let mut steps = reader.next_steps_on(place.id(), None, MOST_BRANCHLESS)?;
    steps.retain(|step| step.worktree.is_none() || step.worktree == here);
    if branch.is_some() {
        steps.extend(reader.next_steps_on(place.id(), branch.as_deref(), 1)?);
    }
    Ok(steps
        .into_iter()
        .max_by_key(|step| (step.at, step.id))
        .or(Some(newest)))
}
