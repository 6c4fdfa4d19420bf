//! A changelog's releases become shipped versions.

use std::path::Path;

use rigger_core::text::joined;
use rigger_core::{Version, limits};
use rigger_domain::importing::Taken;
use rigger_domain::versions;
use rigger_formats::changelog::{self, Changelog};
use rigger_os::file;
use rigger_workspace::{Clock, Context, Error, Mode, Place, Result};

use super::outcome::{Import, target};

pub fn changelog(cx: &Context, project: Option<&str>, path: &Path, mode: Mode) -> Result<Import> {
    let path = cx.path(path);
    let changelog = changelog::read(&file::read(&path, limits::DOCUMENT)?.text);
    if changelog.releases.is_empty() && changelog.passed_over.is_empty() {
        return Err(Error::missing(
            format!("{} names no release", path.display()),
            "a release is a heading such as `## [1.2.0] - 2024-05-01`",
        ));
    }
    take(cx, &target(cx, project, mode)?, changelog, mode)
}

pub(super) fn take(
    cx: &Context,
    place: &Place,
    changelog: Changelog,
    mode: Mode,
) -> Result<Import> {
    let Changelog {
        mut releases,
        passed_over,
    } = changelog;
    let mut taken = Taken::default();
    for (heading, why) in passed_over {
        taken.pass_over(heading, why);
    }
    releases.sort_by_key(|release| release.number);
    let mut undated = Vec::new();
    cx.apply("importing", mode, releases, |writer, release| {
        let mut version = versions::stored_or_new(writer, place.id(), &release.name)?;
        let is_new = version.id.0 == 0;
        undated.extend(
            (release.day.is_none() && version.shipped_at().is_none()).then(|| release.name.clone()),
        );
        version.declared_at = match release.day {
            Some(day) if version.declared_at.is_none_or(|at| cx.day(at) != day) => {
                Some(cx.start_of(day))
            }
            _ => version.declared_at.or(Some(Version::UNDATED)),
        };
        version.notes = Some(release.notes)
            .filter(|notes| !notes.is_empty())
            .or(version.notes);
        if release.is_yanked && !version.label().contains(Version::YANKED) {
            version.title = Some(joined(
                version
                    .title
                    .as_deref()
                    .into_iter()
                    .chain([Version::YANKED]),
                ", ",
            ));
        }
        let changed = versions::put(writer, &mut version)?;
        if is_new {
            taken.added += 1;
        } else {
            taken.count_known(changed);
        }
        Ok(())
    })?;
    if !undated.is_empty() {
        let (some, more) = undated.split_at(undated.len().min(5));
        let more = if more.is_empty() {
            String::new()
        } else {
            format!(" and {} more", more.len())
        };
        taken.warnings.push(format!(
            "no date was read for {}{more}; a tag or a YYYY-MM-DD in the heading gives one",
            some.join(", ")
        ));
    }
    Ok(Import::new(place, taken, "version", mode))
}
