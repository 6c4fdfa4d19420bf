//! Keeping knowledge true: pins, corrections and retractions.

use rigger_core::quote::{self, Original};
use rigger_core::text::tidy;
use rigger_core::{Author, Event, Fate, Kind, limits};
use rigger_store::{Lane, Order, Writer};
use serde_json::json;

use super::{describe, find, record, record_as_of, successor};
use crate::{Context, Error, Place, Report, Result};

fn can_stand(event: &Event) -> bool {
    matches!(Lane::of(event), Lane::Written | Lane::Commit)
}

pub(super) fn check_pin(event: &Event) -> Result<()> {
    if event.pinned && !can_stand(event) {
        let why = format!("a {} has its own place in the packet and cannot be pinned", event.kind);
        return Err(Error::refused(why, "pin a decision, a finding or a pitfall"));
    }
    Ok(())
}

/// `event` as it is stored now, unless it has been replaced or taken back.
fn live(writer: &Writer, event: Event) -> Result<Event> {
    let event = writer.get(event.id)?.unwrap_or(event);
    match event.fate.filter(|_| event.is_outdated()) {
        None => Ok(event),
        Some(fate) => {
            let hint = successor(writer, &event)?.map(|it| format!("`rigger event {}` shows what followed it", it.id));
            Err(Error::refused(format!("[{}] is already {fate}", event.id), hint.unwrap_or_default()))
        }
    }
}

/// Records `new` in place of `old`, whose pin and files pass to it.
pub(super) fn replace(
    cx: &Context,
    writer: &Writer,
    place: &Place,
    old: Event,
    mut new: Event,
    fate: Fate,
) -> Result<Event> {
    let mut old = live(writer, old)?;
    check_may_replace(cx, &old, fate)?;
    new.target = Some(old.id);
    new.quotes = quote::locate(&new.body, &Original::all_in(&old.body, &old.quotes));
    if can_stand(&new) {
        new.pinned |= old.pinned;
        if new.files.is_empty() {
            new.files = old.files.clone();
        }
    }
    let keeps_its_turn = fate == Fate::Amended && matches!(old.kind, Kind::Next | Kind::State);
    if keeps_its_turn && is_overtaken(writer, &old)? {
        new.fate = Some(Fate::Superseded);
    }
    (old.fate, old.pinned) = (Some(fate), false);
    writer.save(&mut old)?;
    if keeps_its_turn {
        return record_as_of(cx, writer, place, Event { at: old.at, worktree: old.worktree, ..new });
    }
    record(cx, writer, place, new)
}

/// What rigger itself saw is evidence. Nobody rewords a gate, and no assistant takes such evidence away.
fn check_may_replace(cx: &Context, old: &Event, fate: Fate) -> Result<()> {
    let is_evidence = old.kind == Kind::Gate || old.author == Author::Rigger;
    let rewords_a_gate = old.kind == Kind::Gate && fate == Fate::Amended;
    if rewords_a_gate || (is_evidence && cx.settings.actor == Author::Assistant) {
        let hint = if old.kind == Kind::Gate { "`rigger gate` runs the gate again" } else { "" };
        return Err(Error::refused(format!("[{}] is what rigger itself saw, and cannot be {fate}", old.id), hint));
    }
    Ok(())
}

/// Whether `event` is a next step, and a later one has taken its place.
fn is_overtaken(writer: &Writer, event: &Event) -> Result<bool> {
    let current = match event.worktree {
        _ if event.kind != Kind::Next => return Ok(false),
        Some(worktree) => writer.next_step_in(worktree)?,
        None => writer.lane(event.project, Lane::Next, Order::Newest, 1)?.pop(),
    };
    Ok(current.is_some_and(|current| current.id != event.id))
}

fn change(
    cx: &Context,
    project: Option<&str>,
    id: &str,
    change: impl FnOnce(&Writer, &Place, Event) -> Result<(Event, String)>,
) -> Result<Report> {
    let (place, found) = find(cx, project, id)?;
    cx.check_not_retired(&place)?;
    cx.write(|writer| {
        let old = live(writer, found)?;
        let (event, text) = change(writer, &place, old.clone())?;
        Ok(Report::new(json!({"event": describe(writer, &place, &event)?, "changed": event != old}), text))
    })
}

pub fn pin(cx: &Context, project: Option<&str>, id: &str, pinned: bool) -> Result<Report> {
    change(cx, project, id, |writer, _, event| {
        let mut event = Event { pinned, ..event };
        check_pin(&event)?;
        let text = match (writer.save(&mut event)?, pinned) {
            (true, true) => format!("Pinned [{}].", event.id),
            (true, false) => format!("Unpinned [{}].", event.id),
            (false, true) => format!("[{}] is already pinned.", event.id),
            (false, false) => format!("[{}] is not pinned.", event.id),
        };
        Ok((event, text))
    })
}

pub fn amend(cx: &Context, project: Option<&str>, id: &str, text: &str) -> Result<Report> {
    limits::EVENT.check(text)?;
    change(cx, project, id, |writer, place, old| {
        let Event { id, kind, task, principle, asked_by, due, fate, .. } = old.clone();
        let new = Event { kind, task, principle, asked_by, due, fate, body: tidy(text), ..Event::default() };
        let new = replace(cx, writer, place, old, new, Fate::Amended)?;
        let text = format!("Recorded {kind} [{}] in place of [{id}].", new.id);
        Ok((new, text))
    })
}

pub fn retract(cx: &Context, project: Option<&str>, id: &str, why: Option<&str>) -> Result<Report> {
    change(cx, project, id, |writer, place, old| {
        let id = old.id;
        let retraction = Event { kind: Kind::Retraction, body: tidy(why.unwrap_or("Retracted.")), ..Event::default() };
        let retraction = replace(cx, writer, place, old, retraction, Fate::Retracted)?;
        let text = format!("Retracted [{id}] by [{}].", retraction.id);
        Ok((retraction, text))
    })
}
