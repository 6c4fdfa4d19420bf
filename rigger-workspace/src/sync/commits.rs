//! Changes, from commits: each is read once, and those that git has rewritten are set aside.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use rigger_core::{Commit, TaskId, Uid, Worktree, WorktreeId};
use rigger_domain::belonging;
use rigger_domain::commits::{Ledger, keep};
use rigger_git::{Repository, Stretch};
use rigger_store::{Lane, Order, Reader};
use serde::{Deserialize, Serialize};

use crate::{Context, Error, Mode, Place, Result, sharing};

/// The tips of branches that were read and then left, so that a later rebase or deletion of them is
/// noticed.
pub(super) const SIDE_TIPS: &str = "side tips";
const MOST_SIDE_TIPS: usize = 50;
/// How far back commits are looked for that git has deleted.
const MOST_COLLECTED: usize = 2000;

/// Commits that are still to be recorded: those that `tips` have and none of `known` has.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Backlog {
    pub tips: Vec<String>,
    pub known: Vec<String>,
    pub worktree: WorktreeId,
}

#[derive(Default)]
pub(super) struct History {
    pub recorded: usize,
    pub side_tips: Vec<String>,
    /// The length of HEAD's history, if all of it was walked.
    pub whole: Option<usize>,
    /// The worktrees that are gone. Their heads are among the side tips now, or were lost.
    pub removed: Vec<Worktree>,
    /// The older commits that there was no time for.
    pub backlog: Option<Backlog>,
    /// Whether a commit may have been reverted, or have stopped being so.
    pub has_turned: bool,
}

pub(super) fn read(
    cx: &Context,
    repository: &Repository,
    place: &Place,
    old: &Worktree,
    new: &Worktree,
    is_new_clone: bool,
    most: usize,
) -> Result<History> {
    let (worktrees, mut side_tips, has_commits) = cx.read(|reader| {
        let side_tips: Vec<String> = reader.setting(place.id(), SIDE_TIPS)?;
        Ok((
            reader.worktrees(place.id())?,
            side_tips,
            reader.totals(place.id())?.lane(Lane::Commit) > 0,
        ))
    })?;
    let Some(head) = new.head.as_deref() else {
        return Ok(History {
            side_tips,
            ..History::default()
        });
    };
    let same_depth = worktrees
        .iter()
        .filter(|worktree| worktree.boundary == new.boundary);
    let mut known: Vec<&str> = same_depth
        .filter_map(|worktree| worktree.head.as_deref())
        .take(MOST_SIDE_TIPS)
        .collect();
    known.extend(
        side_tips
            .iter()
            .map(String::as_str)
            .filter(|_| old.boundary == new.boundary),
    );
    let mut walked = 0;
    let count = || {
        walked += 1;
        cx.progress("reading commits", walked, None);
    };
    let Stretch {
        commits: gained,
        rest,
    } = if known.contains(&head) {
        Stretch::default()
    } else {
        repository.newest_commits(&[head], &known, most, count)?
    };
    let unmerged = unmerged(repository, new, &known, &gained)?;
    let whole = (known.is_empty() && rest.is_empty()).then_some(gained.len());
    let backlog = (!rest.is_empty()).then(|| Backlog {
        tips: rest,
        known: known.iter().map(|it| (*it).to_owned()).collect(),
        worktree: old.id,
    });

    let removed: Vec<Worktree> = worktrees
        .iter()
        .filter(|it| is_removed(it))
        .cloned()
        .collect();
    side_tips.extend(
        removed
            .iter()
            .chain([old])
            .filter_map(|worktree| worktree.head.clone()),
    );
    // What a new clone or a shallow fetch lacks has not been rewritten.
    if is_new_clone || (new.boundary.is_some() && new.boundary != old.boundary) {
        side_tips.clear();
    }
    let has_collected_tips =
        new.boundary.is_none() && side_tips.iter().any(|tip| !repository.has(tip));
    let mut lost = lost(repository, head, &mut side_tips, &gained)?;
    if has_collected_tips {
        lost.extend(cx.read(|reader| collected(reader, repository, place))?);
    }
    let has_only_grown = |old: &str| {
        Ok::<_, Error>(
            backlog.is_none()
                && repository.is_ancestor(old, head)
                && repository.count(head, &[old])? == gained.len(),
        )
    };
    let has_turned = gained.iter().any(|commit| commit.is_revert)
        || !old.head.as_deref().map_or(Ok(false), has_only_grown)?;
    let is_shared = cx.read(|reader| sharing::is_shared_in(reader, place))?;
    let is_in_head = &|hash: &str| repository.is_ancestor(hash, head);
    let has_tasks = cx.read(|reader| Ok(reader.has_tasks(place.id())?))?;
    let merges = if has_tasks { &gained[..] } else { &[] };
    let merged =
        cx.read(|reader| merged_for_tasks(reader, repository, place, merges, is_shared))?;
    let ledger = Ledger {
        place,
        worktree: old,
        is_in_head,
        has_commits,
        is_shared,
        unmerged,
        has_tasks,
        merged,
        sittings_start: cx.read(|reader| Ok(reader.minor_commits_matter_from(place.id())?))?,
        scrubs: cx.read(|reader| Ok(reader.scrubs(place.id())?))?,
    };
    let recorded = record(cx, &ledger, gained)?;
    cx.apply("recording commits", Mode::Apply, lost, |writer, commit| {
        Ok(ledger.lose(writer, &commit)?)
    })?;
    Ok(History {
        recorded,
        side_tips,
        whole,
        removed,
        backlog,
        has_turned,
    })
}

/// The branch that is checked out, with those of the `gained` commits that no trunk has.
fn unmerged(
    repository: &Repository,
    new: &Worktree,
    known: &[&str],
    gained: &[Commit],
) -> Result<Option<(String, HashSet<String>)>> {
    let Some((name, head)) = new.branch.clone().zip(new.head.as_deref()) else {
        return Ok(None);
    };
    if gained.is_empty() || rigger_git::is_usual_trunk(&name) {
        return Ok(None);
    }
    let trunks = repository.trunks()?;
    if !trunks.is_side(&name) {
        return Ok(None);
    }
    let hidden: Vec<&str> = trunks.tips().chain(known.iter().copied()).collect();
    let own = repository
        .newest_commits(&[head], &hidden, gained.len(), || ())?
        .commits;
    Ok(Some((
        name,
        own.into_iter().map(|commit| commit.id).collect(),
    )))
}

/// The task of each commit that came with the merge of a branch that names one. The branch itself may be gone by now.
fn merged_for_tasks(
    reader: &Reader,
    repository: &Repository,
    place: &Place,
    gained: &[Commit],
    is_shared: bool,
) -> Result<HashMap<String, TaskId>> {
    let mut merged = HashMap::new();
    for commit in gained {
        if let Some(merge) = &commit.merge
            && let Some(task) = belonging::named_in(
                reader,
                place.id(),
                &merge.named,
                (!is_shared).then_some(commit.at),
            )?
        {
            // A shallow clone may lack what the merge had.
            let own = repository
                .commits(&merge.tip, &[&merge.base])
                .unwrap_or_default();
            merged.extend(own.into_iter().map(|commit| (commit.id, task)));
        }
    }
    Ok(merged)
}

/// Says how many events that made.
pub(super) fn record(cx: &Context, ledger: &Ledger, mut commits: Vec<Commit>) -> Result<usize> {
    let may_be_told = |commit: &Commit| {
        commit.minor.is_some()
            && (ledger.has_tasks
                || ledger
                    .sittings_start
                    .is_some_and(|start| commit.at >= start))
    };
    commits.retain(|commit| commit.change.is_some() || may_be_told(commit));
    let mut recorded = 0;
    cx.apply(
        "recording commits",
        Mode::Apply,
        commits,
        |writer, commit| {
            recorded += usize::from(ledger.gain(writer, commit)?);
            Ok(())
        },
    )?;
    Ok(recorded)
}

fn is_removed(worktree: &Worktree) -> bool {
    worktree.head.is_some() && !Path::new(&worktree.path).join(".git").exists()
}

/// The commits that were read here and that `git gc` has since deleted, so that no walk finds them.
fn collected(reader: &Reader, repository: &Repository, place: &Place) -> Result<Vec<String>> {
    let recent = reader.lane(place.id(), Lane::Commit, Order::Newest, MOST_COLLECTED)?;
    let read_here = recent.into_iter().filter(|event| event.worktree.is_some());
    Ok(read_here
        .filter_map(|event| event.commit_hash)
        .filter(|hash| !repository.has(hash))
        .collect())
}

/// Brings back those of `events`, which another machine has set aside, whose commits a branch here
/// still holds.
pub(super) fn keep_held(
    cx: &Context,
    repository: &Repository,
    place: &Place,
    events: Vec<Uid>,
) -> Result<()> {
    let tips = repository.local_tips()?;
    let tips: Vec<&str> = tips.iter().map(String::as_str).collect();
    cx.apply("recording commits", Mode::Apply, events, |writer, uid| {
        let Some(event) = writer.event_by_uid(place.id(), uid)? else {
            return Ok(());
        };
        let hash = event.commit_hash.as_deref().unwrap_or_default();
        let is_held = repository.has(hash) && repository.count(hash, &tips)? == 0;
        if is_held {
            keep(writer, place, event)?;
        }
        Ok(())
    })
}

/// The commits that were read under `tips` and that nothing here holds any more. Leaves in `tips`
/// those still worth watching.
fn lost(
    repository: &Repository,
    head: &str,
    tips: &mut Vec<String>,
    gained: &[Commit],
) -> Result<Vec<String>> {
    let mut seen = HashSet::new();
    tips.retain(|tip| {
        tip != head
            && seen.insert(tip.clone())
            && repository.has(tip)
            && !repository.is_ancestor(tip, head)
    });
    if tips.is_empty() {
        return Ok(Vec::new());
    }
    let local = repository.local_tips()?;
    let remote = repository.remote_tips()?;
    let held: Vec<&str> = local.iter().map(String::as_str).chain([head]).collect();
    let published: Vec<&str> = held
        .iter()
        .copied()
        .chain(remote.iter().map(String::as_str))
        .collect();
    let rewritten: HashSet<&str> = gained
        .iter()
        .map(|commit| commit.authorship.as_str())
        .collect();
    let mut lost = Vec::new();
    let mut watched = Vec::new();
    for tip in tips.drain(..) {
        let mut unheld = if held.contains(&tip.as_str()) {
            Vec::new()
        } else {
            repository.commits(&tip, &held)?
        };
        if !unheld.is_empty() && !remote.is_empty() {
            // A commit that a remote branch holds is still history, unless HEAD has a new form of
            // it.
            let nowhere: HashSet<String> = repository
                .commits(&tip, &published)?
                .into_iter()
                .map(|it| it.id)
                .collect();
            unheld.retain(|commit| {
                nowhere.contains(&commit.id) || rewritten.contains(commit.authorship.as_str())
            });
        }
        watched.extend(unheld.is_empty().then_some(tip));
        lost.extend(unheld.into_iter().map(|commit| commit.id));
    }
    *tips = watched.split_off(watched.len().saturating_sub(MOST_SIDE_TIPS));
    Ok(lost)
}

/// How many commits HEAD has that the highest release has not. Where it can, it counts only what
/// has changed.
pub(super) fn since_release(
    repository: &Repository,
    old: &Worktree,
    new: &Worktree,
    whole: Option<usize>,
) -> Result<usize> {
    let Some(head) = new.head.as_deref() else {
        return Ok(0);
    };
    let release = Vec::from_iter(new.release.as_deref());
    let beyond = |tip: &str, other: &str| repository.count(tip, &[&release[..], &[other]].concat());
    let is_comparable = (&old.release, &old.boundary) == (&new.release, &new.boundary);
    Ok(
        match (
            old.head
                .as_deref()
                .filter(|old| is_comparable && repository.has(old)),
            old.commits_since_tag,
            whole,
        ) {
            (_, _, Some(whole)) if release.is_empty() => whole,
            (Some(old), Some(count), _) if old == head => count,
            (Some(old), Some(count), _) => {
                (count + beyond(head, old)?).saturating_sub(beyond(old, head)?)
            }
            _ => repository.count(head, &release)?,
        },
    )
}
