//! What was written on a branch is true there, and elsewhere once the branch is merged.

use rigger_core::{Event, Fate, Kind, Side};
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

/// `events` without the decisions of other branches.
pub fn holding_here(
    caller: &dyn Caller,
    reader: &Reader,
    place: &Place,
    events: Vec<Event>,
) -> Result<Vec<Event>> {
    let mut holding = Vec::new();
    for event in events {
        if event.kind != Kind::Decision || mark(caller, reader, place, &event)?.is_none() {
            holding.push(event);
        }
    }
    Ok(holding)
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
    let was_outdated = event.is_outdated();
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
    if event.is_outdated() != was_outdated {
        follow_with_predecessor(writer, &event)?;
    }
    Ok(())
}

/// What an abandoned event had superseded holds again, until that event comes back.
fn follow_with_predecessor(writer: &Writer, event: &Event) -> Result<()> {
    let mut earlier = event.target;
    // Lines from elsewhere could make a circle.
    for _ in 0..100 {
        let Some(mut old) = earlier
            .map(|id| writer.get::<Event>(id))
            .transpose()?
            .flatten()
        else {
            break;
        };
        if old.side.is_some() && old.branch == event.branch {
            earlier = old.target;
            continue;
        }
        if event.is_outdated() && old.fate == Some(Fate::Superseded) {
            old.fate = None;
            old.pinned = event.pinned;
        } else if !event.is_outdated() && old.fate.is_none() {
            old.fate = Some(Fate::Superseded);
            old.pinned = false;
        }
        writer.save(&mut old)?;
        break;
    }
    Ok(())
}
