//! A task in the hands of one sitting.

use rigger_core::{Sitting, SittingId, Task, TaskStatus};
use rigger_store::{Reader, Writer};

use super::ready::ready;
use crate::{Caller, Error, Place, Result, sittings};

/// Refuses a task that is closed, or that a sitting other than `own` holds.
pub fn check_unheld(
    caller: &dyn Caller,
    reader: &Reader,
    task: &Task,
    own: Option<SittingId>,
) -> Result<()> {
    let holder = sittings::claims(caller, reader, task.project)?
        .into_iter()
        .find(|(held, holder)| *held == task.id && Some(*holder) != own);
    let is = match holder {
        _ if !task.status.is_open() => task.status.to_string(),
        Some((_, holder)) => {
            format!(
                "claimed by {}",
                sittings::label(reader, &reader.get::<Sitting>(holder)?.unwrap_or_default())?
            )
        }
        None => return Ok(()),
    };
    Err(Error::refused(
        format!("task {} is {is}", task.id),
        "`rigger task ready` shows what is free, and `rigger task unclaim` frees what was left claimed",
    ))
}

#[derive(Debug)]
pub struct Claim {
    pub sitting: Sitting,
    /// Whether several were at work, and the caller could not say which one it is.
    pub is_guess: bool,
}

/// Takes a task for the caller's sitting, which is opened if there is none, and makes it active.
pub fn claim(
    caller: &dyn Caller,
    writer: &Writer,
    place: &Place,
    task: &mut Task,
) -> Result<Claim> {
    let guess = sittings::likeliest(caller, writer, place)?;
    let is_guess = guess.is_some();
    let mut sitting = guess.map_or_else(|| sittings::own_or_new(caller, writer, place), Ok)?;
    // On a guess, the holder may be somebody else even if it is this sitting.
    check_unheld(caller, writer, task, (!is_guess).then_some(sitting.id))?;
    writer.claim(task.id, &sitting)?;
    task.status = TaskStatus::Active;
    task.snoozed_until = None;
    writer.save(task)?;
    sitting.tasks.retain(|id| *id != task.id);
    sitting.tasks.push(task.id);
    sittings::capture::note_work(writer, &mut sitting)?;
    writer.save_sitting(&mut sitting)?;
    Ok(Claim { sitting, is_guess })
}

/// A task that waits for a handoff has had its turn, or is in somebody's hands.
pub fn is_for_anyone(task: &Task) -> bool {
    task.status != TaskStatus::WaitingHandoff
}

/// The first ready task that is not waiting for a handoff.
pub fn next(caller: &dyn Caller, reader: &Reader, place: &Place) -> Result<Task> {
    let first = ready(caller, reader, place, 1, is_for_anyone)?.pop();
    first
        .ok_or_else(|| Error::missing("no task is ready", "`rigger task list` shows the open ones"))
}

/// Puts a task back, whoever holds it: the holder may have been killed. Gives that holder.
pub fn unclaim(caller: &dyn Caller, writer: &Writer, task: &mut Task) -> Result<Option<Sitting>> {
    let claim = writer
        .claims(task.project)?
        .into_iter()
        .find(|(held, _)| *held == task.id);
    let mut holder = claim
        .map(|(_, id)| writer.get::<Sitting>(id))
        .transpose()?
        .flatten();
    if let Some(sitting) = &mut holder {
        if let Some(run) = sittings::runs::run_of(sitting).filter(|run| caller.is_run_alive(*run)) {
            return Err(Error::refused(
                format!("task {} is in the hands of run {run}", task.id),
                format!("`rigger run stop {run}` ends that"),
            ));
        }
        sitting.tasks.retain(|id| *id != task.id);
        writer.save_sitting(sitting)?;
        writer.release(task.id)?;
    } else if task.status != TaskStatus::Active {
        return Err(Error::refused(
            format!(
                "task {} is {}, and nobody has claimed it",
                task.id, task.status
            ),
            "",
        ));
    }
    if task.status == TaskStatus::Active {
        task.status = TaskStatus::New;
        writer.save(task)?;
    }
    Ok(holder)
}
