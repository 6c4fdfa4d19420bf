//! Bringing the record up to what one worktree's git says.

use std::time::{Duration, SystemTime};

use rigger_core::{ProjectKind, Uid, Version, Worktree};
use rigger_domain::{projects, releases};
use rigger_git::{Checkout, Repository};

use super::{backlog, branches, commits, tags};
use crate::on_disk::QUICK_WALK;
use crate::{Clock, Context, Error, OnDisk, Place, Result};

/// How long a command waits for the lock to note what git says.
const PATIENCE: Duration = Duration::from_secs(2);

/// The setting that tells the clone that was last read from a new one in its place.
const CLONED_AT: &str = "cloned at";

/// What one reading added.
#[derive(Debug, Default)]
pub struct News {
    pub shipped: Vec<Version>,
    pub changes: usize,
}

/// Reads git if HEAD or the tags have moved. A failure is a notice, since the caller has work of
/// its own to do.
pub fn catch_up(cx: &Context, place: &mut Place) {
    if let Err(error) = rigger_store::waiting_at_most(PATIENCE, || read(cx, place, QUICK_WALK)) {
        cx.notice(format!("git was not read for {}: {error}", place.name()));
    }
}

/// Of the new commits it records the newest `most`, and leaves the others as a backlog.
pub fn read(cx: &Context, place: &mut Place, most: usize) -> Result<News> {
    if place.project.retired_at.is_some() || place.project.kind == ProjectKind::Service {
        return Ok(News::default());
    }
    if place.project.kind == ProjectKind::Folder {
        if Checkout::at(&place.root).is_none() {
            return Ok(News::default());
        }
        let there = crate::on_disk::project_at(&place.root, cx.now());
        place.project = cx.change_project(place, |writer, folder| {
            Ok(projects::relocate(writer, folder, there)?)
        })?;
    }
    let checkout = place.checkout().ok_or_else(|| {
        Error::missing(
            format!("there is no repository at {}", place.root.display()),
            "",
        )
    })?;
    let fingerprint = checkout.fingerprint();
    let tags_part = format!(
        " {:x} {}",
        fingerprint.tags,
        place.project.tag_prefix.as_deref().unwrap_or_default()
    );
    let fingerprint = Some(format!("{:x}{tags_part}", fingerprint.head));
    let old = cx.read(|reader| Ok(place.known_worktree(reader)?))?;
    if old
        .as_ref()
        .is_some_and(|old| old.fingerprint == fingerprint)
    {
        return Ok(News::default());
    }

    let repository = Repository::open(&checkout)?;
    let old = old.map_or_else(|| cx.write(|writer| Ok(place.worktree(writer)?)), Ok)?;
    let mut new = Worktree {
        fingerprint,
        head: repository.head()?,
        branch: checkout.branch(),
        boundary: repository.boundary()?,
        ..old.clone()
    };
    let have_tags_moved = !old
        .fingerprint
        .as_ref()
        .is_some_and(|old| old.ends_with(&tags_part));
    let releases = if have_tags_moved {
        Some(tags::releases(&repository, place)?)
    } else {
        None
    };
    if let Some(releases) = &releases {
        new.release = releases
            .values()
            .next_back()
            .map(|release| release.commit.clone());
        new.other_prefix = tags::likely_prefix(&repository, place, releases)?;
    }
    let born: Option<SystemTime> = cx.read(|reader| Ok(reader.setting(place.id(), CLONED_AT)?))?;
    let is_new_clone = born.is_some() && born != checkout.birth();
    let history = commits::read(cx, &repository, place, &old, &new, is_new_clone, most)?;
    if is_new_clone {
        cx.write(|writer| branches::forget_watches(writer, place))?;
    }
    new.contains = branches::review(cx, place, &repository, None)?;
    new.commits_since_tag = if history.backlog.is_some() && new.release.is_none() {
        None
    } else {
        Some(commits::since_release(
            &repository,
            &old,
            &new,
            history.whole,
        )?)
    };
    // Other new commits are indexed when they are asked for. These change what a plain packet says.
    let may_have_renamed =
        new.head != old.head && cx.read(|reader| Ok(reader.has_ties(place.id())?))?;
    let is_other_history = history.backlog.is_some() || new.boundary != old.boundary;
    new.indexed &= !(history.has_turned || may_have_renamed || is_other_history);
    let root = place
        .project
        .root_commit
        .clone()
        .or_else(|| repository.root(most));
    new.last_commit_at = new
        .head
        .as_deref()
        .and_then(|head| repository.moment_of(head));

    let mut changes = releases::Changes::default();
    place.project = cx.change_project(place, |writer, project| {
        if is_new_clone || (new.boundary.is_some() && new.boundary != old.boundary) {
            releases::forget_seen(writer, place)?;
        }
        writer.set_setting(project.id, CLONED_AT, &checkout.birth())?;
        // Removing this worktree may leave the others' files just as they last saw them.
        for other in writer
            .worktrees(project.id)?
            .into_iter()
            .filter(|_| old.head.is_none())
        {
            writer.save_worktree(&mut Worktree {
                fingerprint: None,
                ..other
            })?;
        }
        for removed in history.removed {
            writer.save_worktree(&mut Worktree {
                head: None,
                fingerprint: None,
                ..removed
            })?;
        }
        if let Some(releases) = releases {
            changes = releases::store(cx, writer, place, releases)?;
        }
        if checkout.is_of_bare() {
            project.path = checkout.home().to_string_lossy().into_owned();
        }
        project.remote = repository.remote();
        project.git_dir = Some(checkout.common_dir.to_string_lossy().into_owned());
        project.root_commit = root;
        if let Some(left) = history.backlog {
            backlog::change(writer, place, |all| all.push(left))?;
        }
        writer.set_setting(project.id, commits::SIDE_TIPS, &history.side_tips)?;
        Ok(writer.save_worktree(&mut new)?)
    })?;
    for version in changes.untagged {
        let since = if version.shipped_at().is_none() {
            ", so it no longer counts as shipped"
        } else {
            ""
        };
        cx.notice(format!("the tag of {} is gone{since}", version.name));
    }
    Ok(News {
        shipped: changes.shipped,
        changes: history.recorded,
    })
}

/// What another checkout lacks is no fact about this one. After an exchange, the tags that are here
/// ship their versions again, and the commits that are here come back from among `set_aside`.
pub fn reassert(
    cx: &Context,
    place: &Place,
    has_versions: bool,
    set_aside: Vec<Uid>,
) -> Result<()> {
    let Some(checkout) = place
        .checkout()
        .filter(|_| has_versions || !set_aside.is_empty())
    else {
        return Ok(());
    };
    // A repository that cannot be read has nothing to say, and must not stop the exchange.
    let Ok(repository) = Repository::open(&checkout) else {
        return Ok(());
    };
    if has_versions && let Ok(releases) = tags::releases(&repository, place) {
        cx.write(|writer| Ok(releases::restore(writer, place, releases)?))?;
    }
    commits::keep_held(cx, &repository, place, set_aside)
}
