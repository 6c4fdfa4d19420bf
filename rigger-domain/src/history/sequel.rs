//! What became of a commit: who took it back, and who came back to it.

use std::cmp::Reverse;

use rigger_core::Logged;
use rigger_core::message::{self, Reverted};
use rigger_store::history::{Lineage, Node, Serial};

use crate::Result;

/// A revert of a revert of a revert is as far as anybody goes.
const MOST_TURNS: usize = 6;
const MOST_CITING: usize = 20;
/// Recent looks no further back.
const NEWEST: usize = 200;

fn reverts(later: &Logged, commit: &Logged) -> bool {
    match message::reverted(&later.message) {
        Some(Reverted::Hashes(hashes)) => hashes.iter().any(|it| commit.hash.starts_with(it)),
        Some(Reverted::Subject(subject)) => later.at >= commit.at && subject == commit.subject(),
        None => false,
    }
}

fn commits(lineage: &Lineage, serials: impl IntoIterator<Item = Serial>) -> Result<Vec<Logged>> {
    serials
        .into_iter()
        .take(MOST_CITING)
        .map(|serial| Ok(lineage.commit(serial)?))
        .collect()
}

/// The revert that took `commit` back, unless that was taken back in its turn.
pub fn reverted_by(lineage: &Lineage, commit: &Logged) -> Result<Option<Logged>> {
    standing_revert(lineage, commit, MOST_TURNS)
}

fn standing_revert(lineage: &Lineage, commit: &Logged, turns: usize) -> Result<Option<Logged>> {
    let mut serials = lineage.citing(&commit.hash)?;
    serials.extend(lineage.reverting_subject(&commit.subject())?);
    serials.retain(|serial| lineage.node(*serial).is_revert() && turns > 0);
    for later in commits(lineage, serials)? {
        if reverts(&later, commit) && standing_revert(lineage, &later, turns - 1)?.is_none() {
            return Ok(Some(later));
        }
    }
    for later in merge_reverts(lineage, commit)?
        .into_iter()
        .filter(|_| turns > 0)
    {
        if standing_revert(lineage, &later, turns - 1)?.is_none() {
            return Ok(Some(later));
        }
    }
    Ok(None)
}

/// The reverts of a merge that brought `commit` in. They change the files that it did.
fn merge_reverts(lineage: &Lineage, commit: &Logged) -> Result<Vec<Logged>> {
    let (Some(file), Some(own)) = (commit.files.first(), lineage.serial(&commit.hash)?) else {
        return Ok(Vec::new());
    };
    let is_later_revert = |node: Node| node.is_revert() && node.seconds() >= commit.at.as_second();
    let mut found = Vec::new();
    for revert in commits(
        lineage,
        lineage
            .changing_where(&file.path, is_later_revert)?
            .into_iter()
            .rev(),
    )? {
        if let Some(Reverted::Hashes(hashes)) = message::reverted(&revert.message)
            && let Some(hash) = hashes.first()
            && lineage.serial(hash)?.is_some_and(|merge| {
                lineage.node(merge).is_merge() && lineage.is_merged_by(own, merge)
            })
        {
            found.push(revert);
        }
    }
    Ok(found)
}

/// The commits that cite `commit` and do not revert it, newest first.
pub fn follow_ups(lineage: &Lineage, commit: &Logged) -> Result<Vec<Logged>> {
    let mut later = commits(lineage, lineage.citing(&commit.hash)?)?;
    let cites =
        |later: &Logged| message::cited(&later.message).any(|it| commit.hash.starts_with(it));
    // The revert of a merge names its first parent, and has nothing to do with that.
    let is_mainline_of = |later: &Logged| {
        later
            .message
            .contains(&format!("changes made to {}", commit.hash))
    };
    later.retain(|later| cites(later) && !reverts(later, commit) && !is_mainline_of(later));
    Ok(later)
}

/// The commits that `revert` takes back.
pub fn taken_back_by(lineage: &Lineage, revert: &Logged) -> Result<Vec<Logged>> {
    let mut serials = Vec::new();
    match message::reverted(&revert.message) {
        Some(Reverted::Hashes(hashes)) => {
            for hash in hashes.iter().take(MOST_CITING) {
                serials.extend(lineage.serial(hash)?);
            }
        }
        // What a revert takes back changed the same files.
        Some(Reverted::Subject(_)) => {
            for file in revert.files.iter().take(1) {
                let all = lineage.changing(&file.path)?.into_iter();
                serials
                    .extend(all.filter(|it| lineage.node(*it).seconds() <= revert.at.as_second()));
            }
        }
        None => {}
    }
    let mut earlier = commits(lineage, serials)?;
    earlier.retain(|commit| reverts(revert, commit));
    Ok(earlier)
}

/// The hashes of those of the newest commits that are reverted.
pub fn lately_reverted(lineage: &Lineage) -> Result<Vec<String>> {
    let mut newest: Vec<Serial> = lineage.all().map(|(serial, _)| serial).collect();
    if newest.len() > NEWEST {
        newest.select_nth_unstable_by_key(NEWEST, |it| Reverse(lineage.node(*it).seconds()));
        newest.truncate(NEWEST);
    }
    let mut hashes = Vec::new();
    let newest = lineage.newest_first(newest).into_iter();
    for serial in newest.skip_while(|it| !lineage.node(*it).is_revert()) {
        let commit = lineage.commit(serial)?;
        if reverted_by(lineage, &commit)?.is_some() {
            hashes.push(commit.hash);
        }
    }
    Ok(hashes)
}
