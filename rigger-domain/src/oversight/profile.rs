//! A project as the calendar sees it.

use rigger_core::oversight::{Profile, Release};
use rigger_core::text::titled;
use rigger_core::{Version, VersionStatus};
use rigger_store::Reader;

use crate::{Clock, Place, Result};

pub fn release(clock: &dyn Clock, version: Version) -> Release {
    Release {
        shipped: version.shipped_at().map(|at| clock.day(at)),
        planned: version.week,
        version: version.name,
        title: version.title,
    }
}

pub fn profile(clock: &dyn Clock, reader: &Reader, place: &Place) -> Result<Profile> {
    let project = &place.project;
    let committed = place
        .known_worktree(reader)?
        .and_then(|worktree| worktree.last_commit_at);
    let is_on_the_calendar =
        |it: &Version| it.status() == VersionStatus::Planned || it.dated_at().is_some();
    let versions = reader
        .versions(project.id)?
        .into_iter()
        .filter(is_on_the_calendar);
    Ok(Profile {
        name: project.name.clone(),
        tier: project.tier,
        rhythm_weeks: project.rhythm_weeks,
        created: clock.day(project.created_at),
        active: reader
            .last_event_at(project.id)?
            .max(committed)
            .map(|at| clock.day(at)),
        releases: versions.map(|version| release(clock, version)).collect(),
    })
}

pub fn label(release: &Release) -> String {
    titled(&release.version, release.title.as_deref())
}

pub fn profiles(clock: &dyn Clock, reader: &Reader, places: &[Place]) -> Result<Vec<Profile>> {
    places
        .iter()
        .map(|place| profile(clock, reader, place))
        .collect()
}
