//! Opening a sitting, which first closes those that were left behind.

use rigger_core::{Author, Event, Kind, RunId, Sitting, limits};
use rigger_store::Writer;

use super::capture::tasks_of;
use super::close::{Ritual, close};
use super::runs;
use super::whose::{claimant, claims, is_abandoned, of_same_pair, resumed};
use crate::{Caller, Place, Result};

/// Joins the sitting of this worktree and key, or opens it. Says whether it was open already.
pub fn join(caller: &dyn Caller, writer: &Writer, place: &Place) -> Result<(Sitting, bool)> {
    if let Some(key) = caller.key() {
        limits::TITLE.check(key)?;
    }
    let worktree = place.worktree(writer)?;
    close_abandoned(caller, writer, place)?;
    let known = of_same_pair(caller, writer, place)?;
    let was_open = known.is_some();
    let newest = writer.newest_event()?;
    let mut sitting = known.unwrap_or(Sitting {
        project: place.id(),
        worktree: Some(worktree.id),
        key: caller.key().map(str::to_owned),
        started_at: writer.now,
        first_event: newest,
        last_event: newest,
        ..Sitting::default()
    });
    sitting.active_at = writer.now;
    sitting.branch = caller.branch_at(place);
    writer.save_sitting(&mut sitting)?;
    Ok((sitting, was_open))
}

/// Gives a conversation that is resumed its first prompt again, and those of its tasks that are still under way and that nobody has taken.
pub fn resume(caller: &dyn Caller, writer: &Writer, mut sitting: Sitting) -> Result<()> {
    let Some(earlier) = resumed(writer, &sitting)? else {
        return Ok(());
    };
    let held = claims(caller, writer, sitting.project)?;
    for task in tasks_of(writer, &earlier)? {
        if task.status.is_under_way() && held.iter().all(|(id, _)| *id != task.id) {
            writer.claim(task.id, &sitting)?;
            sitting.tasks.push(task.id);
        }
    }
    sitting.prompt = earlier.prompt;
    Ok(writer.save_sitting(&mut sitting)?)
}

pub fn own_or_new(caller: &dyn Caller, writer: &Writer, place: &Place) -> Result<Sitting> {
    let Some(mut sitting) = claimant(caller, writer, place)? else {
        return Ok(join(caller, writer, place)?.0);
    };
    sitting.active_at = writer.now;
    writer.save_sitting(&mut sitting)?;
    Ok(sitting)
}

fn close_abandoned(caller: &dyn Caller, writer: &Writer, place: &Place) -> Result<()> {
    let open = writer.open_sittings(place.id())?.into_iter().rev();
    for idle in open.filter(|sitting| is_abandoned(caller, sitting)) {
        match runs::run_of(&idle) {
            Some(run) => bury(caller, writer, place, idle, run)?,
            None => drop(close(caller, writer, place, idle, Ritual::Unattended)?),
        }
    }
    Ok(())
}

pub fn bury_dead_runs(caller: &dyn Caller, writer: &Writer, place: &Place) -> Result<()> {
    for (run, sitting) in runs::dead(caller, writer, place)? {
        bury(caller, writer, place, sitting, run)?;
    }
    Ok(())
}

/// Closes the sitting of a run whose supervisor died, and leaves the owner a question about it.
fn bury(
    caller: &dyn Caller,
    writer: &Writer,
    place: &Place,
    sitting: Sitting,
    run: RunId,
) -> Result<()> {
    close(caller, writer, place, sitting, Ritual::Unattended)?;
    let body = format!(
        "The supervisor of run {run} died; `rigger run show {run}` says where its work is. What \
         should happen to it?"
    );
    writer.add(Event {
        project: place.id(),
        kind: Kind::Question,
        at: writer.now,
        author: Author::Rigger,
        body,
        ..Event::default()
    })?;
    runs::note_outcome(writer, place, &format!("run {run} died"))
}
