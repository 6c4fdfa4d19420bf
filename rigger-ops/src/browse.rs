//! The record a page at a time, for a reader who looks around. Nothing here changes it.

use rigger_core::*;
use rigger_domain::documents;
use rigger_store::Lane;

use crate::{Context, Place, Result};

pub fn planned(cx: &Context, place: &Place) -> Result<Vec<Version>> {
    cx.read(|reader| Ok(reader.planned_versions(place.id())?))
}

/// Up to `limit` diary entries with their text, newest first, after the first `skip`.
pub fn diary(cx: &Context, place: &Place, skip: usize, limit: usize) -> Result<Vec<(Document, String)>> {
    cx.read(|reader| {
        reader
            .diary(place.id(), skip, limit)?
            .into_iter()
            .map(|entry| Ok((entry.clone(), documents::whole_text(reader, &entry)?)))
            .collect()
    })
}

/// One diary entry with its text.
pub fn entry(cx: &Context, place: &Place, id: DocumentId) -> Result<Option<(Document, String)>> {
    cx.read(|reader| {
        let entry = reader.get::<Document>(id)?.filter(|entry| entry.project == place.id() && !entry.removed);
        entry.map(|entry| Ok((entry.clone(), documents::whole_text(reader, &entry)?))).transpose()
    })
}

/// The open questions and the unsorted wishes, at most `limit` of each sort in a project.
pub fn inbox(cx: &Context, places: &[Place], limit: usize) -> Result<[Vec<crate::inbox::Waiting>; 2]> {
    let queued = |lane| crate::inbox::queued(cx, places, lane, limit);
    Ok([queued(Lane::Question)?, [queued(Lane::NeighbourWish)?, queued(Lane::Wish)?].concat()])
}
