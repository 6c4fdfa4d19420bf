//! The one way in for an event that was read from somewhere else.

use rigger_core::{Event, EventId, Fate};
use rigger_store::Writer;

use crate::{Result, events};

/// What the event may be a new wording of.
#[derive(Debug)]
pub enum Earlier {
    Nothing,
    /// The newest event that was read from the same source.
    SameSource,
    This(Box<Event>),
}

#[derive(Debug, PartialEq)]
pub enum Admitted {
    /// It was forgotten, and stays so.
    Erased,
    Known(Event),
    Added(Event),
    Amended(Event),
}

impl Admitted {
    pub fn id(&self) -> Option<EventId> {
        match self {
            Self::Erased => None,
            Self::Known(event) | Self::Added(event) | Self::Amended(event) => Some(event.id),
        }
    }
}

/// Stores `event` unless the record has its uid, or has erased it.
pub fn admit(writer: &Writer, event: Event, earlier: Earlier) -> Result<Admitted> {
    if let Some(known) = writer.event_by_uid(event.project, event.uid)? {
        return Ok(Admitted::Known(known));
    } else if writer.was_erased(&event)? {
        return Ok(Admitted::Erased);
    }
    let old = match (earlier, &event.source) {
        (Earlier::This(old), _) => writer.get(old.id)?,
        (Earlier::SameSource, Some(source)) => {
            writer.events_by_source(event.project, source)?.pop()
        }
        _ => None,
    };
    match old {
        Some(old) => events::replace(writer, old, event, Fate::Amended).map(Admitted::Amended),
        None => Ok(Admitted::Added(writer.add(event)?)),
    }
}

/// Notes that the source has given up `old`, for `new` if it says so. What has become of `old` here
/// stays.
pub fn supersede(writer: &Writer, old: EventId, new: Option<EventId>) -> Result<()> {
    let Some(old) = writer.get::<Event>(old)? else {
        return Ok(());
    };
    let fate = old.fate.unwrap_or(Fate::Superseded);
    let new: Option<Event> = new.map(|id| writer.get(id)).transpose()?.flatten();
    let replaced_by = new
        .as_ref()
        .filter(|new| new.target != Some(old.id))
        .map(|new| new.uid);
    match new.filter(|new| new.target.is_none()) {
        Some(new) => drop(events::replace(writer, old, new, fate)?),
        None => drop(writer.save(&mut Event {
            fate: Some(fate),
            pinned: false,
            replaced_by: old.replaced_by.or(replaced_by),
            ..old
        })?),
    }
    Ok(())
}
