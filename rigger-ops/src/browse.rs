//! The record a page at a time, for a reader who looks around. Nothing here changes it.

use rigger_core::*;
use rigger_store::Lane;

use crate::{Context, Place, Result};

pub fn planned(cx: &Context, place: &Place) -> Result<Vec<Version>> {
    cx.read(|reader| Ok(reader.planned_versions(place.id())?))
}

/// The open questions and the unsorted wishes, at most `limit` of each sort in a project.
pub fn inbox(cx: &Context, places: &[Place], limit: usize) -> Result<[Vec<crate::inbox::Waiting>; 2]> {
    let queued = |lane| crate::inbox::queued(cx, places, lane, limit);
    Ok([queued(Lane::Question)?, [queued(Lane::NeighbourWish)?, queued(Lane::Wish)?].concat()])
}
