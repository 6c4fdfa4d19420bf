//! Finding an event, and the project that holds it.

use rigger_core::Event;
use rigger_domain::events;

use crate::{Context, EventRef, Place, Result};

pub(crate) fn find(cx: &Context, project: Option<&str>, name: &EventRef) -> Result<(Place, Event)> {
    let here = match project {
        Some(_) => Some(cx.place(project)?),
        None => cx.here()?,
    };
    let event = cx.read(|reader| Ok(events::find(reader, here.as_ref().map(Place::id), name)?))?;
    let place = match here {
        Some(here) if here.id() == event.project => here,
        _ => cx.place_of(
            event.project,
            here.as_ref().map(Place::name),
            &format!("event {}", event.id),
        )?,
    };
    Ok((place, event))
}
