//! What git remembers of branches, also of those that are gone.

use crate::Repository;
use crate::program::{quickly, reading};

const MOST_ENTRIES: &str = "--max-count=3000";

struct Entry {
    /// The ref whose log it is in.
    log: String,
    commit: String,
    what: String,
}

impl Entry {
    fn is_work(&self) -> bool {
        ["commit", "cherry-pick", "revert", "am:"]
            .iter()
            .any(|verb| self.what.starts_with(verb))
    }
}

/// The newest entries of all refs, newest first. It is empty where git keeps none.
pub struct Reflog(Vec<Entry>);

impl Repository {
    pub fn reflog(&self) -> Reflog {
        let mut git = reading(self.git.common_dir());
        git.args([
            "log",
            "--walk-reflogs",
            "--all",
            "--no-show-signature",
            "--format=%gD %H %gs",
            MOST_ENTRIES,
        ]);
        let entry = |line: &str| {
            let (selector, rest) = line.split_once(' ')?;
            let (commit, what) = rest.split_once(' ')?;
            Some(Entry {
                log: selector.split_once("@{")?.0.to_owned(),
                commit: commit.to_owned(),
                what: what.to_owned(),
            })
        };
        Reflog(
            quickly(&mut git)
                .unwrap_or_default()
                .lines()
                .filter_map(entry)
                .collect(),
        )
    }
}

impl Reflog {
    /// Whether a commit was made on the branch that has this name now.
    pub fn has_work_on(&self, branch: &str) -> bool {
        let log = format!("refs/heads/{branch}");
        self.0
            .iter()
            .any(|entry| entry.log == log && entry.is_work())
    }

    pub fn new_name_of(&self, branch: &str) -> Option<&str> {
        let renamed = format!("Branch: renamed refs/heads/{branch} to refs/heads/");
        self.0
            .iter()
            .find_map(|entry| entry.what.strip_prefix(&renamed))
    }

    /// The commits that merges of this branch have led to.
    pub fn merges_of(&self, branch: &str) -> impl Iterator<Item = &str> {
        let merged = format!("merge {branch}:");
        let merges = self
            .0
            .iter()
            .filter(move |entry| entry.what.starts_with(&merged));
        merges.map(|entry| entry.commit.as_str())
    }

    /// Where the branch stood when a worktree last left it, and whether a commit was made during that stay.
    pub fn last_stay_on(&self, branch: &str) -> Option<(&str, bool)> {
        let left = format!("checkout: moving from {branch} to ");
        let at = self
            .0
            .iter()
            .position(|entry| entry.what.starts_with(&left))?;
        let earlier = self.0[at + 1..]
            .iter()
            .filter(|entry| entry.log == self.0[at].log);
        let tip = &earlier.clone().next()?.commit;
        let mut stay = earlier.take_while(|entry| !entry.what.starts_with("checkout:"));
        Some((tip, stay.any(Entry::is_work)))
    }
}
