//! A project's history, a page at a time.

use std::cmp::Reverse;

use rigger_core::{Event, EventId, Kind, Timestamp, Version};
use rigger_domain::events;
use rigger_store::Lane;

use crate::{Context, Place, Result};

const PAGE: usize = 40;

#[derive(Debug)]
pub enum Happening {
    /// With its marks.
    Event(Box<Event>, Vec<String>),
    Release(Box<Version>),
}

/// Where a page of the timeline ends.
pub type Cursor = (Timestamp, EventId);

#[derive(Debug)]
pub struct Timeline {
    /// Newest first.
    pub happenings: Vec<Happening>,
    /// Where the next page starts, if there is one.
    pub next: Option<Cursor>,
}

/// The events and releases before `before`. `only` is a kind of event, `commit`, `release` or
/// `outdated`.
pub fn timeline(
    cx: &Context,
    place: &Place,
    only: Option<&str>,
    before: Option<Cursor>,
) -> Result<Timeline> {
    let before = before.unwrap_or((Timestamp::MAX, EventId(0)));
    let (lanes, kind) = lanes(only)?;
    cx.read(|reader| {
        let mut all: Vec<(Cursor, Happening)> = Vec::new();
        for lane in lanes {
            for event in reader.lane_before(
                place.id(),
                *lane,
                kind,
                before,
                rigger_store::up_to(PAGE + 1),
            )? {
                all.push((
                    (event.at, event.id),
                    Happening::Event(event.into(), Vec::new()),
                ));
            }
        }
        if matches!(only, None | Some("release")) {
            all.extend(
                reader
                    .versions(place.id())?
                    .into_iter()
                    .filter_map(release)
                    .filter(|(cursor, _)| *cursor < before),
            );
        }
        all.sort_by_key(|(cursor, _)| Reverse(*cursor));
        let next = all
            .get(PAGE)
            .and(all.get(PAGE - 1))
            .map(|(cursor, _)| *cursor);
        let mut happenings: Vec<Happening> = all
            .into_iter()
            .take(PAGE)
            .map(|(_, happening)| happening)
            .collect();
        for happening in &mut happenings {
            if let Happening::Event(event, marks) = happening {
                *marks = events::marks(cx, reader, place, event)?;
            }
        }
        Ok(Timeline { happenings, next })
    })
}

fn lanes(only: Option<&str>) -> Result<(&'static [Lane], Option<Kind>)> {
    Ok(match only {
        None => (&Lane::LIVE, None),
        Some("release") => (&[], None),
        Some("commit") => (&[Lane::Commit], None),
        Some("outdated") => (&[Lane::Aside], None),
        Some(word) => match word.parse()? {
            kind @ (Kind::Question | Kind::Wish) => (
                &[
                    Lane::Written,
                    Lane::Question,
                    Lane::Wish,
                    Lane::NeighbourWish,
                ],
                Some(kind),
            ),
            kind => (&[Lane::Written], Some(kind)),
        },
    })
}

/// A release comes after the events of its second.
fn release(version: Version) -> Option<(Cursor, Happening)> {
    let cursor = (version.shipped_at()?, EventId(i64::MAX / 2 + version.id.0));
    Some((cursor, Happening::Release(version.into())))
}
