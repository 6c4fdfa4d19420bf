//! One event, whole.

use rigger_core::{Event, EventId};
use rigger_domain::{answers, events};
use schemars::JsonSchema;
use serde::Serialize;

use super::described::Described;
use super::lookup::find;
use crate::{Context, EventRef, Result};

#[derive(Debug, Serialize, JsonSchema)]
pub struct Shown {
    pub event: Described,
    #[serde(skip)]
    pub stored: Event,
    #[serde(skip)]
    pub marks: Vec<String>,
    /// The answers that still hold.
    #[serde(skip)]
    pub answers: Vec<EventId>,
    /// All that follows from it.
    #[serde(skip)]
    pub successors: Vec<EventId>,
}

pub fn show(cx: &Context, project: Option<&str>, name: &EventRef) -> Result<Shown> {
    let (place, event) = find(cx, project, name)?;
    let ids = |events: Vec<Event>| events.iter().map(|it| it.id).collect();
    cx.read(|reader| {
        Ok(Shown {
            event: Described::read(cx, reader, &place, &event)?,
            marks: events::marks(cx, reader, &place, &event)?,
            answers: if event.is_outdated() {
                Vec::new()
            } else {
                ids(answers::answers_to(reader, &event)?)
            },
            successors: ids(reader.successors(event.id)?),
            stored: event,
        })
    })
}
