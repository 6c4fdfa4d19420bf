//! What became of a commit: who took it back, and who came back to it.

use std::cmp::Reverse;

use rigger_core::Logged;
use rigger_core::message::{self, Reverted};
use rigger_store::history::{Lineage, Serial};

use crate::Result;

/// A revert of a revert of a revert is as far as anybody goes.
const MOST_TURNS: usize = 6;
const MOST_CITING: usize = 20;
/// The reverts that may have taken back one of the commits in Recent.
const NEWEST_REVERTS: usize = 15;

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
    Ok(None)
}

/// The commits that cite `commit` and do not revert it, newest first.
pub fn follow_ups(lineage: &Lineage, commit: &Logged) -> Result<Vec<Logged>> {
    let mut later = commits(lineage, lineage.citing(&commit.hash)?)?;
    let cites =
        |later: &Logged| message::cited(&later.message).any(|it| commit.hash.starts_with(it));
    later.retain(|later| cites(later) && !reverts(later, commit));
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

/// The hashes of the commits that the newest reverts took back, and that are still out.
pub fn lately_reverted(lineage: &Lineage) -> Result<Vec<String>> {
    let all = lineage.all().filter(|(_, node)| node.is_revert());
    let mut serials: Vec<Serial> = all.map(|(serial, _)| serial).collect();
    serials.sort_by_key(|serial| Reverse(lineage.node(*serial).seconds()));
    serials.truncate(NEWEST_REVERTS);
    let mut hashes = Vec::new();
    for revert in commits(lineage, serials)? {
        for commit in taken_back_by(lineage, &revert)? {
            if reverted_by(lineage, &commit)?.is_some() {
                hashes.push(commit.hash);
            }
        }
    }
    Ok(hashes)
}
