//! Writing an event in the caller's name.

use rigger_core::{Author, Event, Kind};
use rigger_store::Writer;

use crate::{Caller, Place, Result, belonging, rewriting, sittings};

/// Stores `event` as written here and now by the caller, in the sitting that it belongs to.
pub fn record(caller: &dyn Caller, writer: &Writer, place: &Place, event: Event) -> Result<Event> {
    let mut event = here_and_now(writer, place, event)?;
    event.samples = rewriting::samples(caller, place, &event.files);
    give_task(caller, writer, place, &mut event)?;
    signed(caller, writer, place, event, |event| Ok(writer.add(event)?))
}

/// Records a decision that has only its text.
pub fn decide(caller: &dyn Caller, writer: &Writer, place: &Place, body: String) -> Result<Event> {
    record(
        caller,
        writer,
        place,
        Event {
            kind: Kind::Decision,
            body,
            ..Event::default()
        },
    )
}

/// An event that names no task belongs to the one that its sitting holds, or else that its branch names.
pub(super) fn give_task(
    caller: &dyn Caller,
    writer: &Writer,
    place: &Place,
    event: &mut Event,
) -> Result<()> {
    // An answer is about its question.
    if event.task.is_some() || event.target.is_some() {
        return Ok(());
    }
    if let Some(sitting) = sittings::for_writes(caller, writer, place, event.worktree)? {
        event.task = belonging::in_hand(writer, &sitting, writer.now)?;
    }
    if let Some(branch) = event.branch.as_ref().filter(|_| event.task.is_none()) {
        event.task = belonging::named_in(writer, place.id(), branch, Some(writer.now))?;
    }
    Ok(())
}

pub(super) fn here_and_now(writer: &Writer, place: &Place, event: Event) -> Result<Event> {
    Ok(Event {
        at: writer.now,
        worktree: Some(place.worktree(writer)?.id),
        ..event
    })
}

/// Gives `event` its author and its sitting, and has `store` store it.
pub(super) fn signed(
    caller: &dyn Caller,
    writer: &Writer,
    place: &Place,
    mut event: Event,
    store: impl FnOnce(Event) -> Result<Event>,
) -> Result<Event> {
    let sitting = sittings::for_writes(caller, writer, place, event.worktree)?;
    event.project = place.id();
    event.sitting = sitting.as_ref().map(|sitting| sitting.id);
    if event.author != Author::Rigger {
        event.author = caller.author();
    }
    let event = store(event)?;
    if let Some(mut sitting) = sitting {
        sitting.active_at = writer.now;
        sitting.last_event = event.id;
        writer.save_sitting(&mut sitting)?;
    }
    Ok(event)
}
