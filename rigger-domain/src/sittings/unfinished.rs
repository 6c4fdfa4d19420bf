//! The work that sittings have begun in a worktree and not brought to an end.

use std::collections::HashSet;

use jiff::SignedDuration;
use rigger_core::text::one_line;
use rigger_core::{Sitting, Timestamp};
use rigger_packet::Unfinished;
use rigger_store::{Reader, Writer};

use super::capture::{ending, has_closed_its_tasks, opening, tasks_of};
use super::runs;
use super::whose::{claimant, is_abandoned};
use crate::{Caller, Place, Result, tasks};

const MOST_LOOKED_AT: usize = 8;
const MOST_TOLD: usize = 2;
const PUT_ASIDE_FOR: SignedDuration = SignedDuration::from_hours(14 * 24);

/// The sittings whose work may be unfinished, the last at work first.
pub fn candidates(reader: &Reader, place: &Place) -> Result<Vec<Sitting>> {
    let Some(worktree) = place.known_worktree(reader)? else {
        return Ok(Vec::new());
    };
    let mut sittings = reader.sittings_with_work(worktree.id, MOST_LOOKED_AT)?;
    // A run answers for its own work, and no git outside its sandbox may look at its worktree.
    sittings.retain(|sitting| runs::run_of(sitting).is_none());
    Ok(sittings)
}

#[derive(Debug, Default)]
pub struct Review {
    pub unfinished: Vec<Unfinished>,
    /// The sittings that need not be looked at again.
    pub finished: Vec<Sitting>,
}

/// `uncommitted` are those of the candidates' files that git has not got yet. A file or a task is told
/// under the last sitting that worked on it.
pub fn review(
    caller: &dyn Caller,
    reader: &Reader,
    place: &Place,
    candidates: Vec<Sitting>,
    mut uncommitted: HashSet<String>,
    stashed_at: Option<Timestamp>,
) -> Result<Review> {
    let own = claimant(caller, reader, place)?.map(|sitting| sitting.id);
    let worktree = place.known_worktree(reader)?.unwrap_or_default();
    let mut told_tasks = HashSet::new();
    let mut review = Review::default();
    for sitting in candidates {
        let files = sitting
            .edited
            .lines()
            .rev()
            .filter_map(|path| uncommitted.take(path));
        let files: Vec<String> = files.collect();
        let mut open = tasks_of(reader, &sitting)?;
        open.retain(|task| task.status.is_under_way() && told_tasks.insert(task.id));
        // With nothing left uncommitted, any commit since then is taken for the work.
        let has_committed =
            worktree.head != sitting.worked_on && worktree.last_commit_at >= sitting.worked_at;
        let is_only_claimed = !open.is_empty() && !has_committed;
        let is_unfinished =
            (!files.is_empty() || is_only_claimed) && !has_closed_its_tasks(reader, &sitting)?;
        if !is_unfinished {
            // Work that was only put aside comes back.
            let may_return = !has_committed || stashed_at >= sitting.worked_at;
            let is_old = caller.now().duration_since(sitting.active_at) > PUT_ASIDE_FOR;
            if !may_return || is_old || has_closed_its_tasks(reader, &sitting)? {
                review.finished.push(sitting);
            }
            continue;
        }
        let is_own = Some(sitting.id) == own;
        let says_only_the_claim =
            files.is_empty() && sitting.prompt.is_none() && sitting.message.is_none();
        if review.unfinished.len() < MOST_TOLD && !(is_own && says_only_the_claim) {
            review.unfinished.push(Unfinished {
                sitting: sitting.id.0,
                date: caller.day(sitting.active_at),
                is_own,
                is_open: sitting.ended_at.is_none() && !is_abandoned(caller, &sitting),
                tasks: open
                    .iter()
                    .map(|task| tasks::brief(task, caller.today()))
                    .collect(),
                files,
                asked: sitting.prompt.map(|text| opening(&one_line(&text), 200)),
                has_edited_since: sitting.has_edited_since,
                stopped_at: sitting.message.map(|text| ending(&one_line(&text), 300)),
            });
        }
    }
    Ok(review)
}

/// Leaves alone a sitting that has worked on since it was reviewed.
pub fn settle(writer: &Writer, finished: &[Sitting]) -> Result<()> {
    for seen in finished {
        let stored: Option<Sitting> = writer.get(seen.id)?;
        if let Some(sitting) =
            stored.filter(|it| it.worked_at == seen.worked_at && it.edited == seen.edited)
        {
            writer.save_sitting(&mut Sitting {
                worked_at: None,
                ..sitting
            })?;
        }
    }
    Ok(())
}
