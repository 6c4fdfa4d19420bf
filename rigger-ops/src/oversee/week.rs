//! One week across all projects: `next`, `week` and `release-day`.

use rigger_core::oversight::Reason;
use rigger_core::{Date, Week};
use rigger_domain::oversight::inbox::{self, Shared, Waiting};
use rigger_domain::oversight::pick::Candidate;
use rigger_domain::oversight::week::{self, Due, Plan, Shipped};
use rigger_store::Lane;
use schemars::JsonSchema;
use serde::Serialize;

use super::pick;
use super::profiles::{parted, profiles};
use crate::{Clock, Context, Place, Result};

#[derive(Debug, Serialize, JsonSchema)]
pub struct Next {
    pub week: Week,
    #[schemars(with = "String")]
    pub friday: Date,
    #[serde(flatten)]
    pub plan: Plan,
}

pub fn next(cx: &Context, week: Option<Week>) -> Result<Next> {
    let week = week.unwrap_or_else(|| cx.this_week());
    let places = cx.named_or_all(None)?;
    Ok(Next {
        week,
        friday: week.friday(),
        plan: week::plan(&profiles(cx, &places)?, parted(cx, &places)?, week),
    })
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct WholeWeek {
    pub week: Week,
    #[schemars(with = "String")]
    pub friday: Date,
    #[schemars(with = "String")]
    pub monday: Date,
    /// Only for this week.
    pub pick: Option<Picked>,
    #[serde(flatten)]
    pub plan: Plan,
    pub shipping: Vec<Due>,
    pub shipped: Vec<Shipped>,
    pub waiting: Vec<Waiting>,
    pub shared: Vec<Shared>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Picked {
    pub project: String,
    pub version: String,
    pub title: Option<String>,
    pub reason: Reason,
    #[serde(skip)]
    pub candidate: Candidate,
}

fn picked(cx: &Context, places: &mut [Place]) -> Result<Option<Picked>> {
    for unread in pick::read_git(cx, places) {
        cx.notice(format!("git was not read for {unread}"));
    }
    let first = pick::rank(cx, places)?.candidates.into_iter().next();
    Ok(first.map(|it| Picked {
        project: it.project.clone(),
        version: it.version.clone(),
        title: it.title.clone(),
        reason: it.reason,
        candidate: it,
    }))
}

pub fn week(cx: &Context, week: Option<Week>) -> Result<WholeWeek> {
    let week = week.unwrap_or_else(|| cx.this_week());
    let mut places = cx.named_or_all(None)?;
    let pick = if week == cx.this_week() {
        picked(cx, &mut places)?
    } else {
        None
    };
    let profiles = profiles(cx, &places)?;
    let waiting = cx.read_about(&places, |reader| {
        inbox::queued(cx, reader, &places, Lane::Question, usize::MAX)
    })?;
    Ok(WholeWeek {
        week,
        friday: week.friday(),
        monday: week.monday(),
        pick,
        plan: week::plan(&profiles, parted(cx, &places)?, week),
        shipping: week::due(&profiles, week),
        shipped: week::shipped(&profiles, week),
        shared: inbox::shared(&waiting),
        waiting,
    })
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct ReleaseDay {
    pub week: Week,
    #[schemars(with = "String")]
    pub friday: Date,
    pub shipped: Vec<Shipped>,
    pub queued: Vec<Due>,
    /// How many did not ship on Friday.
    pub early: usize,
    pub over_the_slot: usize,
}

/// Releases belong on Fridays, one in a week across all projects.
pub fn release_day(cx: &Context, week: Option<Week>) -> Result<ReleaseDay> {
    let week = week.unwrap_or_else(|| cx.this_week());
    let profiles = profiles(cx, &cx.named_or_all(None)?)?;
    let shipped = week::shipped(&profiles, week);
    Ok(ReleaseDay {
        week,
        friday: week.friday(),
        queued: week::due(&profiles, week),
        early: shipped.iter().filter(|it| !it.on_release_day).count(),
        over_the_slot: shipped.len().saturating_sub(1),
        shipped,
    })
}
