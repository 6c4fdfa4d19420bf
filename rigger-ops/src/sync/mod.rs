//! Reading what git says: releases from tags, changes from commits.

mod commits;
mod delivery;
mod tags;

use std::time::{Duration, SystemTime};

use rigger_core::text::{count, joined};
use rigger_core::{ProjectKind, Uid, Version, VersionStatus, Worktree};
use rigger_domain::projects;
use rigger_git::{Checkout, Repository};
use serde_json::{Value, json};

use crate::{Clock, Context, Error, OnDisk, Place, Report, Result};

pub(crate) use commits::commit_uid;

/// How long a command waits for the lock to note what git says.
const PATIENCE: Duration = Duration::from_secs(2);

/// The setting that tells the clone that was last read from a new one in its place.
const CLONED_AT: &str = "cloned at";

/// What one reading added.
#[derive(Debug, Default)]
pub(crate) struct News {
    pub shipped: Vec<Version>,
    pub changes: usize,
}

/// Reads git if HEAD or the tags have moved. A failure is a notice, since the caller has work of its own to do.
pub fn catch_up(cx: &Context, place: &mut Place) {
    if let Err(error) = rigger_store::waiting_at_most(PATIENCE, || read(cx, place)) {
        cx.notice(format!("git was not read for {}: {error}", place.name()));
    }
}

pub(crate) fn read(cx: &Context, place: &mut Place) -> Result<News> {
    if place.project.retired_at.is_some() || place.project.kind == ProjectKind::Service {
        return Ok(News::default());
    }
    if place.project.kind == ProjectKind::Folder {
        if Checkout::at(&place.root).is_none() {
            return Ok(News::default());
        }
        let there = crate::on_disk::project_at(&place.root, cx.now());
        place.project = cx.change_project(place, |writer, folder| Ok(projects::relocate(writer, folder, there)?))?;
    }
    let checkout = place
        .checkout()
        .ok_or_else(|| Error::missing(format!("there is no repository at {}", place.root.display()), ""))?;
    let fingerprint = checkout.fingerprint();
    let tags_part = format!(" {:x} {}", fingerprint.tags, place.project.tag_prefix.as_deref().unwrap_or_default());
    let fingerprint = Some(format!("{:x}{tags_part}", fingerprint.head));
    let old = cx.read(|reader| Ok(place.known_worktree(reader)?))?;
    if old.as_ref().is_some_and(|old| old.fingerprint == fingerprint) {
        return Ok(News::default());
    }

    let repository = Repository::open(&checkout)?;
    repository.check_readable()?;
    let old = old.map_or_else(|| cx.write(|writer| Ok(place.worktree(writer)?)), Ok)?;
    let mut new = Worktree { fingerprint, head: repository.head()?, boundary: repository.boundary()?, ..old.clone() };
    let have_tags_moved = !old.fingerprint.as_ref().is_some_and(|old| old.ends_with(&tags_part));
    let releases = have_tags_moved.then(|| tags::releases(&repository, place)).transpose()?;
    if let Some(releases) = &releases {
        new.release = releases.values().next_back().map(|release| release.commit.clone());
    }
    let born: Option<SystemTime> = cx.read(|reader| Ok(reader.setting(place.id(), CLONED_AT)?))?;
    let is_new_clone = born.is_some() && born != checkout.birth();
    let history = commits::read(cx, &repository, place, &old, &new, is_new_clone)?;
    new.commits_since_tag = Some(commits::since_release(&repository, &old, &new, history.whole)?);
    new.last_commit_at = new.head.as_deref().and_then(|head| repository.moment_of(head));

    let mut shipped = Vec::new();
    place.project = cx.change_project(place, |writer, project| {
        if is_new_clone || (new.boundary.is_some() && new.boundary != old.boundary) {
            tags::forget_seen(writer, place)?;
        }
        writer.set_setting(project.id, CLONED_AT, &checkout.birth())?;
        // Removing this worktree may leave the others' files just as they last saw them.
        for other in writer.worktrees(project.id)?.into_iter().filter(|_| old.head.is_none()) {
            writer.save_worktree(&mut Worktree { fingerprint: None, ..other })?;
        }
        for removed in history.removed {
            writer.save_worktree(&mut Worktree { head: None, fingerprint: None, ..removed })?;
        }
        if let Some(releases) = releases {
            shipped = tags::store(cx, writer, place, releases)?;
        }
        if checkout.is_of_bare() {
            project.path = checkout.home().to_string_lossy().into_owned();
        }
        project.remote = repository.remote();
        project.git_dir = Some(checkout.common_dir.to_string_lossy().into_owned());
        project.root_commit = project.root_commit.take().or_else(|| repository.root());
        writer.set_setting(project.id, commits::SIDE_TIPS, &history.side_tips)?;
        Ok(writer.save_worktree(&mut new)?)
    })?;
    Ok(News { shipped, changes: history.recorded })
}

/// What another checkout lacks is no fact about this one. After an exchange, the tags that are here ship their versions
/// again, and the commits that are here come back from among `set_aside`.
pub(crate) fn reassert(cx: &Context, place: &Place, has_versions: bool, set_aside: Vec<Uid>) -> Result<()> {
    let Some(checkout) = place.checkout().filter(|_| has_versions || !set_aside.is_empty()) else {
        return Ok(());
    };
    // A repository that cannot be read has nothing to say, and must not stop the exchange.
    let Ok(repository) = Repository::open(&checkout) else { return Ok(()) };
    if has_versions && let Ok(releases) = tags::releases(&repository, place) {
        cx.write(|writer| tags::restore(writer, place, releases))?;
    }
    commits::keep_held(cx, &repository, place, set_aside)
}

/// Reads the named project, else the one that we stand in, else all of them, and asks `gh` how far releases got.
pub fn sync(cx: &Context, project: Option<&str>, all: bool) -> Result<Report> {
    let here = (project.is_none() && !all).then(|| cx.place_or_record(None).ok()).flatten();
    let places = here.map_or_else(|| cx.named_or_all(project), |here| Ok(vec![here]))?;
    let is_alone = places.len() == 1;
    let (mut data, mut lines) = (Vec::new(), Vec::new());
    for mut place in places {
        let news = read(cx, &mut place);
        if place.project.kind != ProjectKind::Repo || place.project.retired_at.is_some() {
            let is = if place.project.retired_at.is_some() {
                "retired".to_owned()
            } else {
                format!("a {}", place.project.kind)
            };
            lines.extend(is_alone.then(|| format!("{} is {is}, so git is not asked.", place.name())));
            continue;
        }
        let mut warnings = Vec::new();
        let news = match news {
            Err(error @ Error::Store(_)) => return Err(error),
            news => news.map_err(|error| warnings.push(error.to_string())).unwrap_or_default(),
        };
        let delivery = delivery::ask(cx, &place).map_err(|error| warnings.push(error.to_string())).unwrap_or_default();
        let (described, line) = describe(cx, &place, &news, delivery, &warnings)?;
        data.push(described);
        lines.push(line);
    }
    Ok(Report::of_lines(data.into(), lines, "No repository is recorded. `rigger context` in one records it."))
}

fn describe(
    cx: &Context,
    place: &Place,
    news: &News,
    delivery: Option<Value>,
    warnings: &[String],
) -> Result<(Value, String)> {
    let (versions, worktree) =
        cx.read(|reader| Ok((reader.versions(place.id())?, place.known_worktree(reader)?.unwrap_or_default())))?;
    let is_new = |version: &Version| news.shipped.binary_search_by_key(&version.number, |it| it.number).is_ok();
    let lowest_planned = versions.iter().find(|version| version.planned).map(|version| version.number);
    let unplanned =
        news.shipped.iter().filter(|it| !it.planned && lowest_planned.is_some_and(|lowest| it.number > lowest));
    let untagged = versions.iter().filter(|it| it.status() == VersionStatus::Shipped && it.tag.is_none());
    let shipped = versions
        .iter()
        .filter_map(|it| Some(json!({"version": it.name, "date": cx.day(it.tagged_at?), "newly": is_new(it)})));
    let mut data = json!({
        "project": place.name(), "shipped": shipped.collect::<Vec<_>>(),
        "unplanned": unplanned.map(|it| &it.name).collect::<Vec<_>>(), "untagged": untagged.map(|it| &it.name).collect::<Vec<_>>(),
        "commits_since_tag": worktree.commits_since_tag.unwrap_or_default(),
        "last_commit_at": worktree.last_commit_at.map(|at| cx.day(at)), "changes_recorded": news.changes, "warnings": warnings,
    });
    let mut facts = Vec::new();
    match &news.shipped[..] {
        [] => {}
        few if few.len() <= 3 => facts.push(format!("shipped {}", joined(few.iter().map(|it| &it.name), ", "))),
        [.., last] => facts.push(format!("{} up to {}", count(news.shipped.len(), "release"), last.name)),
    }
    facts.extend((news.changes > 0).then(|| format!("{} recorded", count(news.changes, "change"))));
    if let Some(delivery) = delivery {
        facts.push(format!("delivery is {}", delivery["state"].as_str().unwrap_or_default()));
        data["delivery"] = delivery;
    }
    facts.extend(warnings.iter().map(|warning| format!("warning: {warning}")));
    Ok((
        data,
        format!("{}: {}", place.name(), if facts.is_empty() { "nothing new".to_owned() } else { facts.join("; ") }),
    ))
}
