//! A run's branch, in the user's own repository.
//!
//! The git that runs here has the user's configuration, so it is never shown the run's worktree,
//! and never checks out or merges what the run wrote. A [`Stage`](crate::Stage) does that.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

use serde::{Deserialize, Serialize};

use crate::program::{ask, attempt, command, exchange, feed, fields, run};
use crate::{Checkout, Error, Result};

/// The worktree is whole, and its index is one plain file that a stage can start from.
const SETTINGS: [&str; 7] = [
    "core.hooksPath=/dev/null",
    "core.fsmonitor=false",
    "commit.gpgSign=false",
    "core.sparseCheckout=false",
    "core.splitIndex=false",
    "core.ignoreStat=false",
    "index.sparse=false",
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

/// A path that differs from the base, as `git update-index --index-info` takes it.
pub(crate) struct Change {
    pub mode: String,
    pub blob: String,
    pub path: Vec<u8>,
}

fn configured(dir: &Path) -> Command {
    let mut git = command(dir);
    git.args(SETTINGS.iter().flat_map(|setting| ["-c", setting]));
    git
}

pub(crate) fn as_path(bytes: &[u8]) -> Result<&Path> {
    gix::bstr::ByteSlice::to_path(bytes)
        .map_err(|error| Error::Program(format!("a path cannot be used: {error}")))
}

impl Branch {
    /// Starts the branch `name` at the HEAD of `origin`, in a new worktree.
    pub fn create(origin: &Path, name: &str, worktree: &Path) -> Result<Self> {
        let base = ask(
            &mut command(origin),
            ["rev-parse", "--verify", "-q", "HEAD"],
        )?;
        let base = base.ok_or_else(|| Error::Program("the repository has no commit yet".into()))?;
        run(
            configured(origin)
                .args(["worktree", "add", "-q", "-b", name])
                .arg(worktree),
            [&base],
        )?;
        let checkout =
            Checkout::at(worktree).ok_or_else(|| Error::Program("it made no worktree".into()))?;
        let branch = Self {
            name: name.to_owned(),
            base,
            base_branch: Checkout::at(origin).and_then(|origin| origin.branch()),
            worktree: checkout.root,
            origin: origin.to_owned(),
            git_dir: checkout.git_dir,
            common_dir: checkout.common_dir,
        };
        branch.seed_stage()?;
        Ok(branch)
    }

    pub(crate) fn stage_dir(&self) -> PathBuf {
        self.worktree.with_file_name("stage")
    }

    /// With the checkout's index the stage need not read every file. The index's own date tells git
    /// which to doubt.
    fn seed_stage(&self) -> Result<()> {
        let index = self.git_dir.join("index");
        let copy = self.stage_dir().join("index");
        fs::create_dir_all(self.stage_dir())?;
        fs::copy(&index, &copy)?;
        Ok(File::options()
            .write(true)
            .open(copy)?
            .set_modified(fs::metadata(index)?.modified()?)?)
    }

    fn reference(&self) -> String {
        format!("refs/heads/{}", self.name)
    }

    /// The repository is always named, since git may be set to find no bare one by itself.
    pub(crate) fn git(&self) -> Command {
        let mut git = configured(&self.common_dir);
        git.arg("--git-dir").arg(&self.common_dir);
        git
    }

    /// The folders of other repositories whose objects this one borrows.
    pub fn borrowed_objects(&self) -> Vec<PathBuf> {
        let listed = run(
            &mut self.git(),
            ["-c", "core.quotePath=false", "count-objects", "-v"],
        )
        .unwrap_or_default();
        listed
            .lines()
            .filter_map(|line| line.strip_prefix("alternate: "))
            .map(PathBuf::from)
            .collect()
    }

    /// The commit that `name` stands for, if the repository has it.
    pub fn resolve(&self, name: &str) -> Result<Option<String>> {
        ask(
            &mut self.git(),
            ["rev-parse", "--verify", "-q", &format!("{name}^{{commit}}")],
        )
    }

    /// `None` if the branch has been deleted.
    pub fn tip(&self) -> Result<Option<String>> {
        self.resolve(&self.reference())
    }

    pub fn tree_of(&self, commit: &str) -> Result<String> {
        run(
            &mut self.git(),
            ["rev-parse", "--verify", &format!("{commit}^{{tree}}")],
        )
    }

    pub fn is_ancestor(&self, ancestor: &str, of: &str) -> Result<bool> {
        Ok(ask(
            &mut self.git(),
            ["merge-base", "--is-ancestor", ancestor, of],
        )?
        .is_some())
    }

    /// The commits of the branches that work is merged into: the base, and the repository's main
    /// line.
    pub(crate) fn main_lines(&self) -> Result<Vec<String>> {
        let mut names = vec!["refs/remotes/origin/HEAD".to_owned()];
        for branch in self
            .base_branch
            .iter()
            .map(String::as_str)
            .chain(["main", "master"])
        {
            names.extend([
                format!("refs/heads/{branch}"),
                format!("refs/remotes/origin/{branch}"),
            ]);
        }
        let listed = run(
            self.git()
                .args(["for-each-ref", "--format=%(objectname) %(refname)"]),
            &names,
        )?;
        let refs = listed.lines().filter_map(|line| line.split_once(' '));
        Ok(refs
            .filter(|(_, name)| names.iter().any(|it| it == name))
            .map(|(commit, _)| commit.to_owned())
            .collect())
    }

    /// Whether a local branch or a tag that is no run's has `commit`, so that nothing is lost with
    /// this branch.
    pub fn is_held_elsewhere(&self, commit: &str) -> Result<bool> {
        let listing = [
            "for-each-ref",
            "--format=%(refname)",
            "--contains",
            commit,
            "refs/heads",
            "refs/tags",
        ];
        Ok(run(&mut self.git(), listing)?
            .lines()
            .any(|holder| !holder.starts_with("refs/heads/rigger/")))
    }

    /// Those of `paths` that the user's own attributes give to a filter, such as Git LFS.
    pub(crate) fn filtered<'a>(
        &self,
        paths: impl Iterator<Item = &'a [u8]>,
    ) -> Result<Vec<Vec<u8>>> {
        if ask(&mut self.git(), ["config", "--get-regexp", r"^filter\."])?.is_none() {
            return Ok(Vec::new());
        }
        let listed: Vec<u8> = paths.flat_map(|path| [path, b"\0"].concat()).collect();
        let answer = exchange(
            self.in_checkout()
                .args(["check-attr", "-z", "--stdin", "filter"]),
            &listed,
        )?;
        let answer: Vec<&[u8]> = fields(&answer).collect();
        let is_filtered =
            |[_, _, driver]: &&[&[u8]; 3]| ![&b"unspecified"[..], b"unset"].contains(driver);
        Ok(answer
            .as_chunks()
            .0
            .iter()
            .filter(is_filtered)
            .map(|[path, ..]| path.to_vec())
            .collect())
    }

    /// In the user's checkout, whose attributes and scripts no run has written.
    fn in_checkout(&self) -> Command {
        if self.origin.is_dir() {
            configured(&self.origin)
        } else {
            self.git()
        }
    }

    /// Stores a file of the worktree through the filter that the user's checkout has for its path.
    pub(crate) fn store_filtered(&self, path: &[u8]) -> Result<String> {
        let mut git = self.in_checkout();
        git.args(["hash-object", "-w", "--stdin", "--path"])
            .arg(as_path(path)?);
        let blob = feed(&mut git, File::open(self.worktree.join(as_path(path)?))?)?;
        Ok(String::from_utf8_lossy(&blob).trim_end().to_owned())
    }

    /// Stores the objects of a pack, each under the name that its bytes give it.
    pub(crate) fn unpack(&self, pack: &Path) -> Result<()> {
        feed(
            self.git().args(["unpack-objects", "-q", "--strict"]),
            File::open(pack)?,
        )
        .map(drop)
    }

    /// The tree of the base with `changes`.
    pub(crate) fn tree_with(&self, changes: &[Change]) -> Result<String> {
        let scratch = tempfile::tempdir()?;
        let git = || {
            let mut git = self.git();
            git.env("GIT_INDEX_FILE", scratch.path().join("index"));
            git
        };
        let line = |Change { mode, blob, path }: &Change| {
            [format!("{mode} {blob}\t").as_bytes(), path, b"\0"].concat()
        };
        run(&mut git(), ["read-tree", &self.base])?;
        exchange(
            git().args(["update-index", "-z", "--index-info"]),
            &changes.iter().flat_map(line).collect::<Vec<_>>(),
        )?;
        run(&mut git(), ["write-tree"])
    }

    /// The paths in which `tree` differs from the base, for people to read.
    pub fn changed_in(&self, tree: &str) -> Result<Vec<String>> {
        let listing = [
            "diff-tree",
            "-r",
            "-z",
            "--name-only",
            "--no-renames",
            &self.base,
            tree,
        ];
        let listed = exchange(self.git().args(listing), &[])?;
        Ok(fields(&listed)
            .map(|path| String::from_utf8_lossy(path).into_owned())
            .collect())
    }

    /// The lines that `tree` adds to the base.
    pub fn added_in(&self, tree: &str) -> Result<String> {
        let listing = [
            "diff-tree",
            "-r",
            "-p",
            "-U0",
            "--text",
            "--no-textconv",
            "--no-ext-diff",
            &self.base,
            tree,
        ];
        let patch = run(&mut self.git(), listing)?;
        Ok(patch
            .split_inclusive('\n')
            .filter_map(|line| line.strip_prefix('+'))
            .collect())
    }

    fn present_tip(&self) -> Result<String> {
        self.tip()?
            .ok_or_else(|| Error::Program(format!("the branch {} is gone", self.name)))
    }

    /// A commit of `tree` on top of the branch, which stays where it is. It is the tip itself if
    /// that has the tree.
    pub fn propose(&self, tree: &str, message: &str) -> Result<String> {
        let tip = self.present_tip()?;
        if self.tree_of(&tip)? == tree {
            return Ok(tip);
        }
        let mut git = self.git();
        if !attempt(&mut self.git(), ["var", "GIT_COMMITTER_IDENT"])?.succeeded() {
            git.args([
                "-c",
                "user.name=rigger",
                "-c",
                "user.email=rigger@localhost",
            ]);
        }
        run(&mut git, ["commit-tree", tree, "-p", &tip, "-m", message])
    }

    /// Moves the branch to a commit that was proposed, and says whether it was elsewhere.
    pub fn advance(&self, commit: &str) -> Result<bool> {
        if self.present_tip()? == commit {
            return Ok(false);
        }
        run(
            &mut self.git(),
            [
                "update-ref",
                &self.reference(),
                commit,
                &format!("{commit}^"),
            ],
        )?;
        // So that `git status` in the worktree agrees. This reads none of its files.
        run(
            self.git().env("GIT_INDEX_FILE", self.git_dir.join("index")),
            ["read-tree", commit],
        )?;
        Ok(true)
    }

    pub fn push(&self) -> Result<()> {
        let refspec = format!("{0}:{0}", self.reference());
        run(
            &mut command(&self.origin),
            ["push", "-q", "--recurse-submodules=no", "origin", &refspec],
        )
        .map(drop)
    }

    /// Deletes the worktree and the branch.
    pub fn remove(&self) -> Result<()> {
        let has_branch = self.tip()?.is_some();
        // Git gives the name of a worktree that was removed by hand to the next one.
        let registered = fs::read_to_string(self.git_dir.join("gitdir")).unwrap_or_default();
        if self
            .git_dir
            .join(registered.trim_end())
            .ends_with(self.worktree_tail())
        {
            rigger_os::file::remove_tree(&self.git_dir)?;
        }
        rigger_os::file::remove_tree(&self.worktree)?;
        rigger_os::file::remove_tree(&self.stage_dir())?;
        if has_branch {
            run(&mut self.git(), ["branch", "-q", "-D", &self.name])?;
        }
        Ok(())
    }

    /// The end of the path of its `.git`, which is the same whether git notes that as absolute or
    /// as relative.
    fn worktree_tail(&self) -> PathBuf {
        let parts: Vec<_> = self.worktree.iter().rev().take(3).collect();
        parts.into_iter().rev().collect::<PathBuf>().join(".git")
    }
}
