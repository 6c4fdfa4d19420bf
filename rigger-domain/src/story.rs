//! What went into a version since the release before it.

use rigger_core::{Author, Commit, Event, Fate, Kind, Timestamp, Version};
use rigger_store::{Lane, Order, Reader, commit_uid};

use crate::{Clock, Error, Place, Result, releases, versions};

/// The version that has this name or this tag.
pub fn version_named(reader: &Reader, place: &Place, name: &str) -> Result<Version> {
    let missing = match versions::named(reader, place, name) {
        Ok(version) => return Ok(version),
        Err(error) => error,
    };
    let mut all = reader.versions(place.id())?.into_iter();
    if let Some(tagged) = all.find(|it| it.tag.as_deref() == Some(name)) {
        return Ok(tagged);
    }
    let hint = place
        .known_worktree(reader)?
        .as_ref()
        .and_then(releases::prefix_hint);
    let what = format!("{} has no version {name}", place.name());
    Err(hint.map_or(missing, |hint| Error::missing(what, hint)))
}

/// The lower versions that had shipped when it did, lowest first.
pub fn releases_before(reader: &Reader, version: &Version) -> Result<Vec<Version>> {
    let shipped_before = |at: Timestamp| version.dated_at().is_none_or(|own| at <= own);
    let mut earlier = reader.versions(version.project)?;
    earlier.retain(|it| it.number < version.number && it.shipped_at().is_some_and(shipped_before));
    Ok(earlier)
}

/// Oldest first. What was written goes by its date, and so do commits unless git has named them.
pub fn events(
    clock: &dyn Clock,
    reader: &Reader,
    version: &Version,
    earlier: &[Version],
    commits: Option<Vec<Commit>>,
) -> Result<Vec<Event>> {
    let last_dated = earlier.iter().rfind(|it| it.dated_at().is_some());
    let start = last_dated.map_or(Timestamp::MIN, |it| versions::end_of(clock, it));
    let period = start..versions::end_of(clock, version);
    let mut events = Vec::new();
    for lane in Lane::LIVE.into_iter().chain([Lane::Aside]) {
        if lane != Lane::Commit || commits.is_none() {
            events.extend(reader.lane_during(
                version.project,
                lane,
                period.clone(),
                Order::Oldest,
                usize::MAX,
            )?);
        }
    }
    events.retain(|event| {
        let is_named_by_git = commits.is_some() && event.author == Author::Git;
        let is_void = matches!(event.fate, Some(Fate::Withdrawn | Fate::Rewritten));
        event.kind != Kind::Next && !is_void && !is_named_by_git
    });
    // A release that came only from a changelog has no tag, and its commits are not this one's.
    let is_untagged = last_dated.is_some_and(|it| it.tag.is_none());
    let cleaning = reader.cleaning(version.project)?;
    for commit in commits
        .into_iter()
        .flatten()
        .filter(|it| !is_untagged || it.at >= start)
    {
        let stored = reader.event_by_uid(version.project, commit_uid(&commit.id))?;
        // A branch that was never checked out here has no events.
        let stand_in = || {
            Some(Event {
                kind: Kind::Change,
                at: commit.at,
                author: Author::Git,
                body: cleaning.change_of(&commit)?,
                commit_hash: Some(commit.id),
                ..Event::default()
            })
        };
        events.extend(stored.or_else(stand_in));
    }
    events.sort_by_key(|event| (event.at, event.id));
    Ok(events)
}
