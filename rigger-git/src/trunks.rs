//! The branches into which others are merged.

use std::collections::BTreeSet;

use crate::{Checkout, Repository, Result};

const USUAL_NAMES: [&str; 6] = ["main", "master", "trunk", "develop", "development", "dev"];

pub fn is_usual_trunk(name: &str) -> bool {
    USUAL_NAMES.contains(&name)
}

#[derive(Debug, Default)]
pub struct Trunks {
    names: Vec<String>,
    /// Their local and remote commits.
    tips: BTreeSet<String>,
}

impl Trunks {
    pub fn tips(&self) -> impl Iterator<Item = &str> {
        self.tips.iter().map(String::as_str)
    }

    /// Whether this is another branch, with a trunk to be merged into.
    pub fn is_side(&self, branch: &str) -> bool {
        !self.tips.is_empty() && self.names.iter().all(|name| name != branch)
    }
}

impl Repository {
    /// Those of a usual name, and the default branch of `origin`. With none of these, it is the branch of the main worktree.
    pub fn trunks(&self) -> Result<Trunks> {
        let mut trunks = Trunks {
            names: USUAL_NAMES.map(str::to_owned).into(),
            ..Trunks::default()
        };
        trunks.names.extend(self.default_branch());
        for name in &trunks.names {
            trunks.tips.extend(self.branches_named(name)?);
        }
        let main_worktree = dunce::canonicalize(self.git.common_dir())
            .ok()
            .filter(|_| trunks.tips.is_empty());
        if let Some(name) = main_worktree.and_then(|git_dir| Checkout::branch_in(&git_dir)) {
            trunks.tips.extend(self.branches_named(&name)?);
            trunks.names.push(name);
        }
        Ok(trunks)
    }

    fn default_branch(&self) -> Option<String> {
        let head = self
            .git
            .try_find_reference("refs/remotes/origin/HEAD")
            .ok()??;
        let name = head.target().try_name()?.as_bstr().to_string();
        name.strip_prefix("refs/remotes/origin/").map(str::to_owned)
    }

    pub fn is_in_trunk(&self, trunks: &Trunks, commit: &str) -> bool {
        trunks
            .tips()
            .any(|tip| tip == commit || self.is_ancestor(commit, tip))
    }
}
