//! The commits that a command had no time to record.

use rigger_core::Worktree;
use rigger_domain::commits::Ledger;
use rigger_git::{Repository, Stretch};
use rigger_store::Writer;

use super::commits::{Backlog, record};
use crate::{Context, OnDisk, Place, Result};

const SETTING: &str = "commits to record";
/// How many commits are held in memory at once.
const STRETCH: usize = 12_000;

fn all(cx: &Context, place: &Place) -> Result<Vec<Backlog>> {
    cx.read(|reader| Ok(reader.setting(place.id(), SETTING)?))
}

pub(super) fn change(
    writer: &Writer,
    place: &Place,
    change: impl FnOnce(&mut Vec<Backlog>),
) -> Result<()> {
    let mut all = writer.setting(place.id(), SETTING)?;
    change(&mut all);
    Ok(writer.set_setting(place.id(), SETTING, &all)?)
}

pub(crate) fn has_backlog(cx: &Context, place: &Place) -> Result<bool> {
    Ok(!all(cx, place)?.is_empty())
}

/// Records them, finds what else takes a whole walk, and says how many events that made.
pub(crate) fn record_backlog(cx: &Context, place: &Place) -> Result<usize> {
    let Some(checkout) = place.checkout() else {
        return Ok(0);
    };
    if !has_backlog(cx, place)? {
        return Ok(0);
    }
    let _turn = cx.lock(&format!("backlog-{}", place.project.uid))?;
    let mut recorded = 0;
    while let Some(backlog) = all(cx, place)?.pop() {
        // Opened each time, since the pages of a pack count as memory for as long as it is open.
        let repository = Repository::open(&checkout)?;
        let tips: Vec<&str> = backlog.tips.iter().map(String::as_str).collect();
        let known: Vec<&str> = backlog.known.iter().map(String::as_str).collect();
        let Stretch { commits, rest } = repository.newest_commits(&tips, &known, STRETCH, || ())?;
        let worktree: Worktree = cx
            .read(|reader| Ok(reader.get(backlog.worktree)?))?
            .unwrap_or_default();
        // What is on record is newer, so none of it is an earlier form of these.
        let ledger = Ledger {
            place,
            worktree: &worktree,
            is_in_head: &|_| true,
            has_commits: false,
            is_shared: cx.read(|reader| crate::sharing::is_shared_in(reader, place))?,
            has_tasks: cx.read(|reader| Ok(reader.has_tasks(place.id())?))?,
            unmerged: None,
            merged: Default::default(),
            sittings_start: cx.read(|reader| Ok(reader.minor_commits_matter_from(place.id())?))?,
            scrubs: cx.read(|reader| Ok(reader.scrubs(place.id())?))?,
        };
        recorded += record(cx, &ledger, commits)?;
        if rest.is_empty() {
            walk_whole(cx, place, &repository, &worktree)?;
        }
        cx.write(|writer| {
            change(writer, place, |all| {
                all.retain(|it| *it != backlog);
                if !rest.is_empty() {
                    all.push(Backlog {
                        tips: rest,
                        ..backlog
                    });
                }
            })
        })?;
    }
    Ok(recorded)
}

/// Finds the first commit, and counts the commits where no release ends the walk.
fn walk_whole(
    cx: &Context,
    place: &Place,
    repository: &Repository,
    worktree: &Worktree,
) -> Result<()> {
    let head = worktree
        .head
        .as_deref()
        .filter(|_| worktree.commits_since_tag.is_none());
    let count = head.map(|head| repository.count(head, &[])).transpose()?;
    let root = place
        .project
        .root_commit
        .clone()
        .or_else(|| repository.root(usize::MAX));
    let save = cx.change_project(place, |writer, project| {
        project.root_commit = root;
        if let Some(mut stored) = writer
            .get::<Worktree>(worktree.id)?
            .filter(|it| it.head == worktree.head)
        {
            stored.commits_since_tag = stored.commits_since_tag.or(count);
            writer.save_worktree(&mut stored)?;
        }
        Ok(())
    });
    save.map(drop)
}
