//! What was written on a branch is true there, and elsewhere once the branch is merged.

use rigger_core::{Event, EventId, Fate, Kind, Side, Worktree};
use rigger_packet::Branch;
use rigger_store::{Reader, Writer};

use crate::{Caller, Place, Result};

/// Whether events of this kind are about the code as it stands on their branch.
pub fn has_branch(kind: Kind) -> bool {
    matches!(
        kind,
        Kind::Decision | Kind::Finding | Kind::Pitfall | Kind::Change | Kind::Plan | Kind::Next
    )
}

/// The branch that `event` comes from, if the caller does not have its work.
pub fn mark(
    caller: &dyn Caller,
    reader: &Reader,
    place: &Place,
    event: &Event,
) -> Result<Option<Branch>> {
    let Some((side, name)) = event.side.zip(event.branch.clone()) else {
        return Ok(None);
    };
    let is_abandoned = side == Side::Abandoned;
    let is_here = !is_abandoned
        && (caller.branch_at(place).as_ref() == Some(&name)
            || place
                .known_worktree(reader)?
                .is_some_and(|it| it.contains.contains(&name)));
    Ok((!is_here).then_some(Branch { name, is_abandoned }))
}

/// Whether `new` takes the place of `old` only on its own branch, until that is merged.
pub(crate) fn replaces_only_there(new: &Event, old: &Event) -> bool {
    new.side.is_some() && new.branch != old.branch && has_branch(old.kind) && old.kind != Kind::Next
}

/// The events that still hold elsewhere, and that the caller's branch has superseded.
pub fn displaced(
    caller: &dyn Caller,
    reader: &Reader,
    place: &Place,
    worktree: &Worktree,
) -> Result<Vec<EventId>> {
    let mut ids = Vec::new();
    for name in caller.branch_at(place).iter().chain(&worktree.contains) {
        ids.extend(reader.replaced_on_branch(place.id(), name)?);
    }
    Ok(ids)
}

/// `events` without those, and without the decisions of other branches.
pub fn holding_here(
    caller: &dyn Caller,
    reader: &Reader,
    place: &Place,
    events: Vec<Event>,
) -> Result<Vec<Event>> {
    let mut holding = Vec::new();
    for event in without_displaced(caller, reader, place, events)? {
        if event.kind != Kind::Decision || mark(caller, reader, place, &event)?.is_none() {
            holding.push(event);
        }
    }
    Ok(holding)
}

pub fn without_displaced(
    caller: &dyn Caller,
    reader: &Reader,
    place: &Place,
    mut events: Vec<Event>,
) -> Result<Vec<Event>> {
    if !events.is_empty() {
        let displaced = displaced(
            caller,
            reader,
            place,
            &place.known_worktree(reader)?.unwrap_or_default(),
        )?;
        events.retain(|event| !displaced.contains(&event.id));
    }
    Ok(events)
}

/// What has become of the branch of an event.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Outcome {
    Merged,
    /// With its last commit, by which it is known if it comes back.
    Abandoned(Option<String>),
    Restored,
    /// It was renamed, or merged into a branch that is not merged itself.
    Became(String),
}

pub fn settle(writer: &Writer, event: &Event, outcome: &Outcome) -> Result<()> {
    let Some(mut event) = writer
        .get::<Event>(event.id)?
        .filter(|it| it.side.is_some())
    else {
        return Ok(());
    };
    match outcome {
        Outcome::Merged => {
            event.side = None;
            event.head = None;
        }
        Outcome::Abandoned(tip) => {
            event.side = Some(Side::Abandoned);
            event.head = event.head.or(tip.clone());
        }
        Outcome::Restored => event.side = Some(Side::Open),
        Outcome::Became(name) => event.branch = Some(name.clone()),
    }
    writer.save(&mut event)?;
    let takes_its_place = *outcome == Outcome::Merged && event.fate != Some(Fate::Retracted);
    let old = event
        .target
        .filter(|_| takes_its_place)
        .map(|id| writer.get::<Event>(id))
        .transpose()?
        .flatten();
    if let Some(old) = old.filter(|old| old.fate.is_none()) {
        writer.save(&mut Event {
            fate: Some(Fate::Superseded),
            pinned: false,
            ..old
        })?;
    }
    Ok(())
}
