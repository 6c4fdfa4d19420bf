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

    /// Whether the branch that has this name now was made without ever standing on `commit`.
    pub fn was_never_at(&self, branch: &str, commit: &str) -> bool {
        let log = format!("refs/heads/{branch}");
        let mut own = self.0.iter().filter(|entry| entry.log == log);
        own.clone()
            .any(|entry| entry.what.starts_with("branch: Created"))
            && own.all(|entry| entry.commit != commit)
    }

    /// Where the branch that stood on `tip` went while worktrees stayed on it, and whether they made a commit there.
    /// A later branch of the same name does not go on from there.
    pub fn followed<'a>(&'a self, branch: &str, tip: &'a str) -> Option<(&'a str, bool)> {
        let left = format!("checkout: moving from {branch} to ");
        let mut last = None;
        for (at, leaving) in self
            .0
            .iter()
            .enumerate()
            .rev()
            .filter(|(_, entry)| entry.what.starts_with(&left))
        {
            let earlier: Vec<&Entry> = self.0[at + 1..]
                .iter()
                .filter(|entry| entry.log == leaving.log)
                .collect();
            let entered = earlier
                .iter()
                .position(|entry| entry.what.starts_with("checkout:"));
            let stay = &earlier[..entered.map_or(earlier.len(), |at| at + 1)];
            let (tip, had_work) = last.unwrap_or((tip, false));
            if stay.iter().any(|entry| entry.commit == tip) {
                last = Some((
                    stay[0].commit.as_str(),
                    had_work || stay.iter().any(|entry| entry.is_work()),
                ));
            }
        }
        last
    }
}
