//! Putting one event in the place of another. Commands, the hub and importers all do it here.

use rigger_core::quote::{self, Original};
use rigger_core::{Event, Fate};
use rigger_store::{Lane, Writer};

use crate::{Result, branches};

/// Whether it can be pinned.
pub(super) fn can_stand(event: &Event) -> bool {
    matches!(Lane::of(event), Lane::Written | Lane::Commit)
}

/// Gives `old` its `fate`, and stores `new` as what follows it. `new` may be stored already.
///
/// The pin passes on, and so do the files unless `new` has its own. A correction also keeps all
/// else that it does not state.
pub fn replace(writer: &Writer, mut old: Event, mut new: Event, fate: Fate) -> Result<Event> {
    let is_stored = writer.get::<Event>(new.id)?.is_some();
    let is_correction = fate == Fate::Amended && !is_stored;
    new.target = Some(old.id);
    if is_correction {
        new.task = new.task.or(old.task);
        new.principle = new.principle.or(old.principle.clone());
        new.asked_by = new.asked_by.or(old.asked_by.clone());
        new.due = new.due.or(old.due);
        new.branch.clone_from(&old.branch);
        new.side = old.side;
        new.head.clone_from(&old.head);
        new.fate = new.fate.or(old.fate.filter(|fate| *fate != Fate::Amended));
    }
    new.pinned |= old.pinned && can_stand(&new);
    if fate != Fate::Superseded || !branches::replaces_only_there(&new, &old) {
        old.fate = Some(fate);
        old.pinned = false;
        writer.save(&mut old)?;
    }
    if is_stored {
        writer.save(&mut new)?;
        return Ok(new);
    }
    if new.files.is_empty() && (is_correction || can_stand(&new)) {
        new.files = old.files;
        if is_correction {
            new.samples = old.samples;
        }
    }
    new.quotes = quote::locate(&new.body, &Original::all_in(&old.body, &old.quotes));
    Ok(writer.add(new)?)
}
