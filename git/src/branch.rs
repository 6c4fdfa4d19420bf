//! A run's own branch and worktree.
//!
//! A run can write anything in its worktree, so git is always told where the repository is, and never runs a hook,
//! a monitor or a nested repository's configuration.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde::{Deserialize, Serialize};

use crate::program::{attempt, command, run};
use crate::{Checkout, Error, Result};

/// The last makes the worktree whole, since `git add` refuses what lies outside a sparse one.
const SETTINGS: [&str; 8] = [
    "-c",
    "core.hooksPath=/dev/null",
    "-c",
    "core.fsmonitor=false",
    "-c",
    "commit.gpgSign=false",
    "-c",
    "core.sparseCheckout=false",
];

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Branch {
    pub name: String,
    /// The commit that it started from, and the branch that was on.
    pub base: String,
    pub base_branch: Option<String>,
    pub worktree: PathBuf,
    /// The checkout that it was made from.
    pub origin: PathBuf,
    pub git_dir: PathBuf,
    pub common_dir: PathBuf,
}

/// What is in a worktree, as a tree in the repository.
#[derive(Debug, Clone)]
pub struct Snapshot {
    tree: String,
    /// The paths that differ from the base.
    pub changed: Vec<String>,
}

fn paths(listed: &str) -> impl Iterator<Item = &str> {
    listed.split('\0').filter(|path| !path.is_empty())
}

impl Branch {
    /// Starts the branch `name` at the HEAD of `origin`, in a new worktree.
    pub fn create(origin: &Path, name: &str, worktree: &Path) -> Result<Self> {
        let base = run(&mut command(origin), ["rev-parse", "--verify", "-q", "HEAD"])
            .map_err(|_| Error::Program("the repository has no commit yet".into()))?;
        run(command(origin).args(SETTINGS).args(["worktree", "add", "-q", "-b", name]).arg(worktree), [&base])?;
        let checkout = Checkout::at(worktree).ok_or_else(|| Error::Program("it made no worktree".into()))?;
        let base_branch = Checkout::at(origin).and_then(|origin| origin.branch());
        let Checkout { root: worktree, git_dir, common_dir } = checkout;
        Ok(Self { name: name.to_owned(), base, base_branch, worktree, origin: origin.to_owned(), git_dir, common_dir })
    }

    fn git(&self) -> Command {
        let mut git = command(&self.worktree);
        git.args(SETTINGS).arg("--git-dir").arg(&self.git_dir).arg("--work-tree").arg(&self.worktree);
        git
    }

    fn with_own_index(&self) -> Command {
        let mut git = self.git();
        git.env("GIT_INDEX_FILE", self.git_dir.join("rigger-index"));
        git
    }

    fn reference(&self) -> String {
        format!("refs/heads/{}", self.name)
    }

    fn in_repository(&self) -> Command {
        let mut git = command(&self.common_dir);
        git.args(SETTINGS);
        git
    }

    /// The folders of other repositories whose objects this one borrows.
    pub fn borrowed_objects(&self) -> Vec<PathBuf> {
        let listed =
            run(&mut self.in_repository(), ["-c", "core.quotePath=false", "count-objects", "-v"]).unwrap_or_default();
        listed.lines().filter_map(|line| line.strip_prefix("alternate: ")).map(PathBuf::from).collect()
    }

    pub fn tip(&self) -> Result<String> {
        run(&mut self.in_repository(), ["rev-parse", "--verify", &self.reference()])
    }

    /// Stores what is in the worktree. It uses an index of its own, so `git diff` there still shows the changes.
    pub fn snapshot(&self) -> Result<Snapshot> {
        let git = || self.with_own_index();
        let _ = fs::remove_file(self.git_dir.join("rigger-index.lock"));
        run(&mut git(), ["read-tree", &self.reference()])?;
        let tracked = run(&mut git(), ["ls-files", "-z", "--stage"])?;
        let submodules = paths(&tracked).filter_map(|line| Some(line.strip_prefix("160000")?.split_once('\t')?.1));
        for path in submodules {
            self.unnest(path);
        }
        while paths(&run(&mut git(), ["ls-files", "-z", "--others", "--exclude-standard"])?)
            .filter(|path| path.ends_with('/') && self.unnest(path))
            .count()
            > 0
        {}
        run(&mut git(), ["add", "-A"])?;
        let tree = run(&mut git(), ["write-tree"])?;
        let changed = run(&mut git(), ["diff-tree", "-r", "-z", "--name-only", "--no-renames", &self.base, &tree])?;
        Ok(Snapshot { changed: paths(&changed).map(str::to_owned).collect(), tree })
    }

    /// Takes back what has changed in the worktree since `snapshot`, apart from ignored files.
    pub fn restore(&self, snapshot: &Snapshot) -> Result<()> {
        if self.snapshot()?.tree != snapshot.tree {
            run(&mut self.with_own_index(), ["read-tree", "--reset", "-u", "--no-recurse-submodules", &snapshot.tree])?;
        }
        Ok(())
    }

    /// Makes a repository inside the worktree plain files, since git would run what its configuration names.
    fn unnest(&self, path: &str) -> bool {
        let inside = dunce::canonicalize(self.worktree.join(path))
            .ok()
            .filter(|dir| dir.starts_with(&self.worktree) && *dir != self.worktree);
        inside
            .map(|dir| dir.join(".git"))
            .is_some_and(|nested| fs::remove_file(&nested).or_else(|_| fs::remove_dir_all(&nested)).is_ok())
    }

    /// Commits `snapshot` on the branch, unless that is what the branch has.
    pub fn commit(&self, snapshot: &Snapshot, message: &str) -> Result<Option<String>> {
        let tip = self.tip()?;
        if run(&mut self.git(), ["rev-parse", &format!("{tip}^{{tree}}")])? == snapshot.tree {
            return Ok(None);
        }
        let mut git = self.git();
        if !attempt(&mut self.git(), ["var", "GIT_COMMITTER_IDENT"])?.succeeded() {
            git.args(["-c", "user.name=rigger", "-c", "user.email=rigger@localhost"]);
        }
        let commit = run(&mut git, ["commit-tree", &snapshot.tree, "-p", &tip, "-m", message])?;
        run(&mut self.git(), ["update-ref", &self.reference(), &commit, &tip])?;
        run(&mut self.git(), ["read-tree", &commit]).map(|_| Some(commit))
    }

    pub fn push(&self) -> Result<()> {
        run(
            &mut command(&self.origin),
            ["push", "-q", "--recurse-submodules=no", "origin", &format!("{0}:{0}", self.reference())],
        )
        .map(drop)
    }

    /// Whether the worktree holds anything that the branch does not.
    pub fn is_dirty(&self) -> Result<bool> {
        let held = || run(&mut self.in_repository(), ["rev-parse", &format!("{}^{{tree}}", self.reference())]);
        Ok(self.worktree.exists() && self.tip().is_ok() && self.snapshot()?.tree != held()?)
    }

    /// Whether the branch adds nothing, or another local branch has all of its changes.
    pub fn is_merged(&self) -> Result<bool> {
        let Some(tip) = self.tip().ok().filter(|tip| *tip != self.base) else { return Ok(true) };
        let holders =
            run(&mut self.in_repository(), ["for-each-ref", "--format=%(refname)", "--contains", &tip, "refs/heads"])?;
        // After a squash no branch has the commits, but merging them again would change nothing.
        let is_squashed_into = |base: &String| {
            let merged =
                run(&mut self.in_repository(), ["merge-tree", "--write-tree", &format!("refs/heads/{base}"), &tip])
                    .ok();
            merged.is_some()
                && merged == run(&mut self.in_repository(), ["rev-parse", &format!("refs/heads/{base}^{{tree}}")]).ok()
        };
        Ok(holders.lines().any(|holder| !holder.starts_with("refs/heads/rigger/"))
            || self.base_branch.iter().any(is_squashed_into))
    }

    /// Deletes the worktree and the branch.
    pub fn remove(&self) -> Result<()> {
        for dir in [&self.worktree, &self.git_dir].into_iter().filter(|dir| dir.exists()) {
            fs::remove_dir_all(dir).map_err(|error| Error::Program(format!("{}: {error}", dir.display())))?;
        }
        self.tip().map_or(Ok(()), |_| run(&mut self.in_repository(), ["branch", "-q", "-D", &self.name]).map(drop))
    }
}
