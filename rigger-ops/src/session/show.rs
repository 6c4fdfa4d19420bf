//! All that one sitting has kept.

use rigger_core::{EventId, Sitting, SittingId};
use rigger_domain::sittings::{self, Summary};
use schemars::JsonSchema;
use serde::Serialize;

use super::open::Described;
use crate::{Clock, Context, Error, Result, sync};

#[derive(Debug, Serialize, JsonSchema)]
#[schemars(rename = "ShownSitting")]
pub struct Shown {
    #[serde(flatten)]
    pub session: Described,
    pub project: String,
    pub commits: Vec<String>,
    pub events: Vec<EventId>,
    #[serde(skip)]
    pub label: String,
}

pub fn show(cx: &Context, id: SittingId) -> Result<Shown> {
    let missing = || {
        Error::missing(
            format!("there is no sitting {id}"),
            "`rigger session list` shows them",
        )
    };
    let sitting: Sitting = cx.read(|reader| Ok(reader.get(id)?))?.ok_or_else(missing)?;
    let mut place = cx.place_of(sitting.project, None, "the sitting")?;
    sync::catch_up(cx, &mut place);
    cx.read(|reader| {
        let commits = match sitting.ended_at {
            Some(_) => sitting.commits.clone(),
            None => Summary::read(reader, &place, &sitting, cx.now())?.last_commits(),
        };
        Ok(Shown {
            project: place.name().to_owned(),
            commits,
            events: reader
                .events_of_sitting(id)?
                .iter()
                .map(|event| event.id)
                .collect(),
            label: sittings::label(reader, &sitting)?,
            session: Described::read(reader, sitting)?,
        })
    })
}
