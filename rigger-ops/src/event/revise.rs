//! Pinning, correcting and retracting.

use rigger_core::{Kind, limits};
use rigger_domain::events;
use schemars::JsonSchema;
use serde::Serialize;

use super::described::Described;
use super::lookup::find;
use crate::{Context, EventRef, Result};

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Revision {
    Pin,
    Unpin,
    /// With no `text` it keeps its words, and with no `files` its ties.
    Amend {
        text: Option<String>,
        files: Vec<String>,
    },
    Retract {
        why: Option<String>,
    },
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Revised {
    /// The pinned event, or the one that follows the old one.
    pub event: Described,
    pub changed: bool,
    #[serde(skip)]
    pub revision: Revision,
    #[serde(skip)]
    pub kind: Kind,
}

pub fn revise(
    cx: &Context,
    project: Option<&str>,
    name: &EventRef,
    revision: Revision,
) -> Result<Revised> {
    if let Revision::Amend {
        text: Some(text), ..
    } = &revision
    {
        limits::EVENT.check(text)?;
    }
    let (place, old) = find(cx, project, name)?;
    cx.check_not_retired(&place)?;
    cx.write(|writer| {
        let (event, changed) = match &revision {
            Revision::Pin => events::pin(writer, old, true)?,
            Revision::Unpin => events::pin(writer, old, false)?,
            Revision::Amend { text, files } => {
                let files = files
                    .iter()
                    .map(|file| rigger_workspace::typed::pattern(cx, &place, file))
                    .collect::<Result<_>>()?;
                (
                    events::amend(cx, writer, &place, old, text.as_deref(), files)?,
                    true,
                )
            }
            Revision::Retract { why } => {
                let why = why.as_deref().unwrap_or("Retracted.");
                (events::retract(cx, writer, &place, old, why)?, true)
            }
        };
        Ok(Revised {
            event: Described::read(cx, writer, &place, &event)?,
            changed,
            revision,
            kind: event.kind,
        })
    })
}
