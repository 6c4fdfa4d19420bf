//! Which project to take up next.

use rigger_core::Week;
use rigger_domain::oversight::pick::{self, Candidate, LeftOut, Ranking};
use schemars::JsonSchema;
use serde::Serialize;

use crate::{Clock, Context, Place, Result, sync};

/// Ranks the projects as the record stands.
pub(super) fn rank(cx: &Context, places: &[Place]) -> Result<Ranking> {
    cx.read_about(places, |reader| pick::rank(cx, reader, places))
}

/// Reads git for each of `places`, and says which could not be read.
pub(super) fn read_git(cx: &Context, places: &mut [Place]) -> Vec<String> {
    places
        .iter_mut()
        .filter_map(|place| {
            sync::read(cx, place, usize::MAX)
                .err()
                .map(|error| format!("{}: {error}", place.name()))
        })
        .collect()
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Pick {
    pub week: Week,
    pub pick: Option<Candidate>,
    pub then: Vec<Candidate>,
    pub left_out: Vec<LeftOut>,
    /// The projects whose git could not be read, each with why.
    pub unread: Vec<String>,
}

pub fn pick(cx: &Context) -> Result<Pick> {
    let mut places = cx.named_or_all(None)?;
    let unread = read_git(cx, &mut places);
    let ranking = rank(cx, &places)?;
    let mut candidates = ranking.candidates.into_iter();
    Ok(Pick {
        week: cx.this_week(),
        pick: candidates.next(),
        then: candidates.collect(),
        left_out: ranking.left_out,
        unread,
    })
}
