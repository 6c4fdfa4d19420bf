//! Keeping knowledge true: pins, corrections and retractions, and who may make them.

use rigger_core::text::tidy;
use rigger_core::{Author, Event, Fate, Kind, Sitting};
use rigger_store::Writer;

use super::read::successor;
use super::record::{give_task, here_and_now, signed};
use super::replace::{can_stand, replace};
use crate::{Caller, Error, Place, Result, rewriting};

pub fn check_pin(event: &Event) -> Result<()> {
    if event.pinned && event.is_outdated() {
        let hint = format!(
            "`rigger note --pin --supersedes {} TEXT` records it here",
            event.id
        );
        return Err(Error::refused("it went with its abandoned branch", hint));
    }
    if event.pinned && !can_stand(event) {
        let why = format!(
            "a {} has its own place in the packet and cannot be pinned",
            event.kind
        );
        return Err(Error::refused(
            why,
            "pin a decision, a finding or a pitfall",
        ));
    }
    Ok(())
}

/// `event` as it is stored now, unless it has been replaced or taken back.
fn live(writer: &Writer, event: Event) -> Result<Event> {
    let event = writer.get(event.id)?.unwrap_or(event);
    match event.fate.filter(|_| event.is_outdated()) {
        None => Ok(event),
        Some(fate) => {
            let hint = successor(writer, &event)?
                .map(|it| format!("`rigger event {}` shows what followed it", it.id));
            Err(Error::refused(
                format!("[{}] is already {fate}", event.id),
                hint.unwrap_or_default(),
            ))
        }
    }
}

/// What rigger itself saw is evidence. Nobody rewords a gate, and no assistant takes such evidence
/// away.
fn check_may_replace(caller: &dyn Caller, old: &Event, fate: Fate) -> Result<()> {
    let is_evidence = old.kind == Kind::Gate || old.author == Author::Rigger;
    let rewords_a_gate = old.kind == Kind::Gate && fate == Fate::Amended;
    if rewords_a_gate || (is_evidence && caller.author() == Author::Assistant) {
        let hint = if old.kind == Kind::Gate {
            "`rigger gate` runs the gate again"
        } else {
            ""
        };
        return Err(Error::refused(
            format!(
                "[{}] is what rigger itself saw, and cannot be {fate}",
                old.id
            ),
            hint,
        ));
    }
    Ok(())
}

/// Whether `event` is a next step, and a later one has taken its place.
fn is_overtaken(writer: &Writer, event: &Event) -> Result<bool> {
    if event.kind != Kind::Next {
        return Ok(false);
    }
    let sitting = event
        .sitting
        .map(|id| writer.get::<Sitting>(id))
        .transpose()?
        .flatten();
    let current = match sitting.filter(|it| it.ended_at.is_none()) {
        Some(sitting) => writer.next_step_of(&sitting)?,
        None => writer
            .next_steps_on(event.project, event.branch.as_deref(), 1)?
            .pop(),
    };
    Ok(current.is_some_and(|current| current.id != event.id))
}

/// Says whether that changed it.
pub fn pin(writer: &Writer, event: Event, pinned: bool) -> Result<(Event, bool)> {
    let mut event = Event {
        pinned,
        ..live(writer, event)?
    };
    check_pin(&event)?;
    let changed = writer.save(&mut event)?;
    Ok((event, changed))
}

/// With no `text` it keeps its words, and with no `files` its ties.
pub fn amend(
    caller: &dyn Caller,
    writer: &Writer,
    place: &Place,
    old: Event,
    text: Option<&str>,
    files: Vec<String>,
) -> Result<Event> {
    let new = Event {
        kind: old.kind,
        body: text.map_or_else(|| old.body.clone(), tidy),
        files,
        ..Event::default()
    };
    record_in_place(caller, writer, place, old, new, Fate::Amended)
}

pub fn supersede(
    caller: &dyn Caller,
    writer: &Writer,
    place: &Place,
    old: Event,
    new: Event,
) -> Result<Event> {
    record_in_place(caller, writer, place, old, new, Fate::Superseded)
}

pub fn retract(
    caller: &dyn Caller,
    writer: &Writer,
    place: &Place,
    old: Event,
    why: &str,
) -> Result<Event> {
    let retraction = Event {
        kind: Kind::Retraction,
        body: tidy(why),
        ..Event::default()
    };
    record_in_place(caller, writer, place, old, retraction, Fate::Retracted)
}

fn record_in_place(
    caller: &dyn Caller,
    writer: &Writer,
    place: &Place,
    old: Event,
    mut new: Event,
    fate: Fate,
) -> Result<Event> {
    let old = live(writer, old)?;
    check_may_replace(caller, &old, fate)?;
    if new.id.0 > 0 {
        return replace(writer, old, new, fate);
    }
    let keeps_its_turn = fate == Fate::Amended && matches!(old.kind, Kind::Next | Kind::State);
    if keeps_its_turn {
        new.at = old.at;
        new.worktree = old.worktree;
        new.fate = is_overtaken(writer, &old)?.then_some(Fate::Superseded);
    } else {
        new = here_and_now(writer, place, new)?;
    }
    if fate == Fate::Superseded {
        give_task(caller, writer, place, &mut new)?;
    }
    let inherits_files = new.files.is_empty() && fate == Fate::Superseded;
    new.samples = rewriting::samples(
        caller,
        place,
        if inherits_files {
            &old.files
        } else {
            &new.files
        },
    );
    signed(caller, writer, place, new, |new| {
        replace(writer, old, new, fate)
    })
}
