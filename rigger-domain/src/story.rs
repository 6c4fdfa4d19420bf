//! What was recorded between the release before a version and the version itself.

use rigger_core::{Event, Fate, Kind, Timestamp, Version};
use rigger_store::{Lane, Order, Reader};

use crate::{Clock, Result, versions};

#[derive(Debug)]
pub struct Story {
    pub previous: Option<Version>,
    /// Oldest first.
    pub events: Vec<Event>,
}

pub fn of(clock: &dyn Clock, reader: &Reader, version: &Version) -> Result<Story> {
    let shipped_before = |at: Timestamp| version.dated_at().is_none_or(|own| at <= own);
    let mut earlier = reader.versions(version.project)?;
    earlier.retain(|it| it.number < version.number && it.shipped_at().is_some_and(shipped_before));
    let last_dated = earlier.iter().rfind(|it| it.dated_at().is_some());
    let start = last_dated.map_or(Timestamp::MIN, |it| versions::end_of(clock, it));
    let period = start..versions::end_of(clock, version);
    let mut events = Vec::new();
    for lane in Lane::LIVE.into_iter().chain([Lane::Aside]) {
        events.extend(reader.lane_during(
            version.project,
            lane,
            period.clone(),
            Order::Oldest,
            usize::MAX,
        )?);
    }
    events.retain(|event| {
        event.kind != Kind::Next && !matches!(event.fate, Some(Fate::Withdrawn | Fate::Rewritten))
    });
    events.sort_by_key(|event| (event.at, event.id));
    Ok(Story {
        previous: earlier.pop(),
        events,
    })
}
