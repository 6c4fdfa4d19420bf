//! The owner's view of every project. The rules are in [`rigger_core::oversight`].

pub mod calendar;
pub mod link;
pub mod pick;
pub mod retro;
pub mod show;
pub mod week;

use rigger_core::oversight::{Profile, Release};
use rigger_core::{Version, VersionStatus};
use rigger_store::Reader;

use crate::{Clock, Context, Place, Result};

fn release(cx: &Context, version: Version) -> Release {
    Release {
        shipped: version.shipped_at().map(|at| cx.day(at)),
        planned: version.week,
        version: version.name,
        title: version.title,
    }
}

fn profile(cx: &Context, reader: &Reader, place: &Place) -> Result<Profile> {
    let project = &place.project;
    let committed = place.known_worktree(reader)?.and_then(|worktree| worktree.last_commit_at);
    let is_on_the_calendar = |it: &Version| it.status() == VersionStatus::Planned || it.dated_at().is_some();
    let versions = reader.versions(project.id)?.into_iter().filter(is_on_the_calendar);
    Ok(Profile {
        name: project.name.clone(),
        tier: project.tier,
        rhythm_weeks: project.rhythm_weeks,
        created: cx.day(project.created_at),
        active: reader.last_event_at(project.id)?.max(committed).map(|at| cx.day(at)),
        releases: versions.map(|version| release(cx, version)).collect(),
    })
}

fn profiles(cx: &Context, places: &[Place]) -> Result<Vec<Profile>> {
    if places.is_empty() {
        Ok(Vec::new())
    } else {
        cx.read(|reader| places.iter().map(|place| profile(cx, reader, place)).collect())
    }
}

fn label(release: &Release) -> String {
    rigger_core::text::titled(&release.version, release.title.as_deref())
}

fn weeks(number: i64) -> String {
    rigger_core::text::count(number.unsigned_abs() as usize, "week")
}
