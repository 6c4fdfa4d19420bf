//! Following one unmerged branch, until git shows what became of it.

use std::cell::LazyCell;

use rigger_core::Timestamp;
use rigger_core::text::joined;
use rigger_domain::branches::Outcome;
use rigger_git::{Reflog, Repository, Trunks};
use serde::{Deserialize, Serialize};

use crate::Result;

/// The part of a branch's lines that a trunk must have. Once the branch is deleted, less will do,
/// since its last commits may not have been seen.
const LANDED: f64 = 0.9;
const LANDED_AND_GONE: f64 = 0.6;
const MOST_UNCOMMITTED: usize = 20;

/// What this clone has seen of a branch.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Watch {
    pub tip: Option<String>,
    /// When that tip was first seen.
    pub moved_at: Timestamp,
    /// Whether it has had a commit of its own.
    pub has_work: bool,
    /// Whether its deletion here gives it up. Merely having looked at it does not.
    pub is_ours: bool,
    pub is_gone: bool,
    /// The trunks that it was last compared with.
    pub trunks: String,
    /// The last tip whose work was found in a trunk.
    pub landed: Option<String>,
    /// Its most changed file, and the trunks' versions of that. While they stay, it has not landed.
    probe: Option<(String, Vec<String>)>,
    /// The same for the files that were uncommitted when a note was written before its first commit.
    uncommitted: Vec<(String, Vec<String>)>,
}

pub(super) struct Git<'a> {
    pub repository: &'a Repository,
    pub trunks: Trunks,
    reflog: LazyCell<Reflog, Box<dyn FnOnce() -> Reflog + 'a>>,
}

impl<'a> Git<'a> {
    pub fn read(repository: &'a Repository) -> Result<Self> {
        Ok(Self {
            repository,
            trunks: repository.trunks()?,
            reflog: LazyCell::new(Box::new(|| repository.reflog())),
        })
    }

    pub fn is_in_trunk(&self, commit: &str) -> bool {
        self.repository.is_in_trunk(&self.trunks, commit)
    }

    pub fn trunks_now(&self) -> String {
        joined(self.trunks.tips().map(rigger_core::short_hash), " ")
    }
}

impl Watch {
    /// The branch stands on `tip`. Says whether its work is in a trunk.
    pub fn has_landed_at(&mut self, git: &Git, name: &str, tip: &str, now: Timestamp) -> bool {
        let have_trunks_moved = self.trunks != git.trunks_now();
        self.is_gone = false;
        if self.tip.as_deref() != Some(tip) {
            self.tip = Some(tip.to_owned());
            self.moved_at = now;
            self.probe = None;
        } else if !have_trunks_moved {
            return self.landed == self.tip;
        }
        let has_landed = if git.is_in_trunk(tip) {
            // A branch that has only been made, or brought up to date, has merged nothing.
            self.has_work = self.has_work || git.reflog.has_work_on(name);
            self.has_work
        } else {
            self.has_work = true;
            let is_as_probed = |(path, versions): &(String, Vec<String>)| {
                git.repository.versions_in(&git.trunks, path) == *versions
            };
            let may_have_landed =
                have_trunks_moved && !self.probe.as_ref().is_some_and(is_as_probed);
            self.landed == self.tip
                || (may_have_landed && self.share_landed(git, tip) >= Some(LANDED))
        };
        if has_landed {
            self.landed.clone_from(&self.tip);
        }
        has_landed
    }

    fn share_landed(&mut self, git: &Git, tip: &str) -> Option<f64> {
        let landing = git
            .repository
            .landing(&git.trunks, tip, self.landed.as_deref())?;
        self.probe = landing.main_file.map(|path| {
            let versions = git.repository.versions_in(&git.trunks, &path);
            (path, versions)
        });
        Some(landing.share)
    }

    /// No local or remote branch has the name. `None` if that proves nothing.
    pub fn outcome_when_gone(&mut self, git: &Git, name: &str) -> Result<Option<Outcome>> {
        let was_gone = std::mem::replace(&mut self.is_gone, true);
        let repository = git.repository;
        let Some(mut tip) = self.tip.clone().filter(|tip| repository.has(tip)) else {
            return Ok(None);
        };
        if was_gone && !self.is_ours && self.trunks == git.trunks_now() {
            return Ok(None);
        }
        if !was_gone {
            if let Some(new) = git.reflog.new_name_of(name)
                && repository.local_branch(new)?.is_some()
            {
                return Ok(Some(Outcome::Became(new.to_owned())));
            }
            let is_since = |commit: &str| commit != tip && repository.is_ancestor(&tip, commit);
            if git
                .reflog
                .merges_of(name)
                .any(|commit| is_since(commit) && git.is_in_trunk(commit))
            {
                return Ok(Some(Outcome::Merged));
            }
            match git.reflog.followed(name, &tip) {
                Some((last, has_work)) => {
                    self.has_work |= has_work;
                    tip = last.to_owned();
                }
                _ if self.is_ours && self.has_landed_unseen(git, &tip)? => {
                    return Ok(Some(Outcome::Merged));
                }
                _ => {}
            }
            self.tip = Some(tip.clone());
        }
        let own_tip = (!git.is_in_trunk(&tip)).then_some(tip);
        let Some(tip) = &own_tip else {
            let is_carried_over = self.is_carried_over(git);
            return Ok(if self.has_work || is_carried_over {
                Some(Outcome::Merged)
            } else {
                self.given_up(None)
            });
        };
        let share = self.share_landed(git, tip);
        if self.landed == own_tip || share >= Some(LANDED_AND_GONE) {
            return Ok(Some(Outcome::Merged));
        } else if !self.is_ours || share.is_none() {
            return Ok(None);
        } else if let Some(holder) = repository.branch_holding(tip)? {
            return Ok(Some(Outcome::Became(holder)));
        }
        let held = repository.local_tips()?;
        let is_held = repository.count(tip, &Vec::from_iter(held.iter().map(String::as_str)))? == 0;
        Ok(if is_held {
            None
        } else {
            self.given_up(own_tip)
        })
    }

    /// Whether the name now belongs to another branch than the one that was seen.
    pub fn is_replaced_by(&self, git: &Git, name: &str, tip: &str) -> bool {
        let old = self
            .tip
            .as_deref()
            .filter(|old| self.has_work && *old != tip);
        old.is_some_and(|old| {
            !git.repository.is_ancestor(old, tip) && git.reflog.was_never_at(name, old)
        })
    }

    pub fn note_uncommitted(&mut self, git: &Git, paths: Vec<String>) {
        let probe = |path: String| (path.clone(), git.repository.versions_in(&git.trunks, &path));
        self.uncommitted = paths
            .into_iter()
            .take(MOST_UNCOMMITTED)
            .map(probe)
            .collect();
    }

    /// Whether its work was committed on a trunk, without ever being committed on it.
    fn is_carried_over(&self, git: &Git) -> bool {
        let has_changed = |(path, then): &&(String, Vec<String>)| {
            git.repository
                .versions_in(&git.trunks, path)
                .iter()
                .any(|now| !then.contains(now))
        };
        2 * self.uncommitted.iter().filter(has_changed).count() > self.uncommitted.len()
    }

    fn has_landed_unseen(&mut self, git: &Git, tip: &str) -> Result<bool> {
        let strays = git.repository.strays_after(tip, self.moved_at)?;
        Ok(strays
            .iter()
            .any(|stray| self.share_landed(git, stray) >= Some(LANDED)))
    }

    fn given_up(&mut self, tip: Option<String>) -> Option<Outcome> {
        std::mem::take(&mut self.is_ours).then_some(Outcome::Abandoned(tip))
    }
}
