//! Looking back.

use rigger_core::{Event, EventId, Kind, Timestamp, Week};
use rigger_domain::oversight::retro::{self, Retro, Suggestion};
use rigger_domain::{events, projects};
use schemars::JsonSchema;
use serde::Serialize;

use super::profiles::{parted, profiles};
use crate::{Clock, Context, Result, project};

pub use rigger_domain::oversight::retro::CYCLE_WEEKS;

#[derive(Debug, Clone, Copy)]
pub struct Request {
    pub weeks: u32,
    /// This week when it is absent.
    pub to: Option<Week>,
    /// Also record the summary.
    pub record: bool,
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(transparent)]
pub struct LookedBack {
    pub retro: Retro,
    #[serde(skip)]
    pub recording: Recording,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Recording {
    NotAsked,
    NothingToSay,
    Recorded,
    AlreadyThere,
}

pub fn retro(cx: &Context, request: Request) -> Result<LookedBack> {
    let now = cx.this_week();
    let places = cx.named_or_all(None)?;
    let to = request.to.unwrap_or(now);
    let mut retro = retro::look_back(
        &profiles(cx, &places)?,
        parted(cx, &places)?,
        now,
        to,
        request.weeks,
    );
    let recording = if !request.record {
        Recording::NotAsked
    } else if retro.shipped.is_empty() && retro.missed.is_empty() {
        Recording::NothingToSay
    } else {
        let (event, is_new) = keep(cx, &retro.summary)?;
        retro.recorded = Some(event);
        if is_new {
            Recording::Recorded
        } else {
            Recording::AlreadyThere
        }
    };
    Ok(LookedBack { retro, recording })
}

/// Records a retro's summary once, and says whether that was now.
fn keep(cx: &Context, summary: &str) -> Result<(EventId, bool)> {
    if !cx.is_project(projects::LINE)? {
        project::service(cx, projects::LINE)?;
    }
    let line = cx.place_to_write(Some(projects::LINE))?;
    let new = Event {
        project: line.id(),
        kind: Kind::Change,
        body: summary.to_owned(),
        ..Event::default()
    };
    cx.write(|writer| match writer.twin(&new, Timestamp::MIN)? {
        Some(twin) => Ok((twin.id, false)),
        None => Ok((events::record(cx, writer, &line, new)?.id, true)),
    })
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Suggestions {
    pub from: Week,
    pub to: Week,
    pub weeks: u32,
    pub suggestions: Vec<Suggestion>,
}

/// The tier that each project's last cycle speaks for. Nothing is changed.
pub fn suggest(cx: &Context, project: Option<&str>) -> Result<Suggestions> {
    let (from, to) = retro::period(cx.this_week(), CYCLE_WEEKS).into_inner();
    let profiles = profiles(cx, &cx.named_or_all(project)?)?;
    Ok(Suggestions {
        from,
        to,
        weeks: CYCLE_WEEKS,
        suggestions: profiles.iter().map(|it| retro::suggest(it, to)).collect(),
    })
}
