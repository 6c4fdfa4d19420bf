//! A task in the hands of one sitting.

use rigger_core::{Sitting, SittingId, Task};
use rigger_store::{Reader, Writer};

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
        "`rigger task ready` shows what is free",
    ))
}

#[derive(Debug)]
pub struct Claim {
    pub sitting: Sitting,
    /// Whether several were at work, and the caller could not say which one it is.
    pub is_guess: bool,
}

/// Takes a task for the caller's sitting, which is opened if there is none.
pub fn claim(caller: &dyn Caller, writer: &Writer, place: &Place, task: &Task) -> Result<Claim> {
    let guess = sittings::likeliest(caller, writer, place)?;
    let is_guess = guess.is_some();
    let mut sitting = guess.map_or_else(|| sittings::own_or_new(caller, writer, place), Ok)?;
    // On a guess, the holder may be somebody else even if it is this sitting.
    check_unheld(caller, writer, task, (!is_guess).then_some(sitting.id))?;
    writer.claim(task.id, &sitting)?;
    if !sitting.tasks.contains(&task.id) {
        sitting.tasks.push(task.id);
    }
    sittings::capture::note_work(writer, &mut sitting)?;
    writer.save_sitting(&mut sitting)?;
    Ok(Claim { sitting, is_guess })
}
