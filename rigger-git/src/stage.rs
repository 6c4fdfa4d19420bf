//! The only git that looks at what a run wrote.
//!
//! It has a repository of its own, whose configuration names no program, and it runs in the
//! sandbox. So whatever attributes, hooks or nested repositories a run leaves, they choose nothing
//! outside. Only checked blobs come out.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use gix::hash::Kind;

use crate::branch::{Change, as_path};
use crate::program::{ask, attempt, exchange, fields, run};
use crate::scaffold::scaffold;
use crate::{Branch, Error, Result};

/// The user's settings that say what a file's bytes and mode become. None names a program.
const COPIED: &str =
    r"^core\.(autocrlf|eol|filemode|symlinks|ignorecase|precomposeunicode|longpaths)$";
/// The worktree as it was before the assistant's work.
const PREPARED: &str = "refs/prepared";
const SUBMODULE: &str = "160000";

/// Gives a `git` with an emptied environment that can write only these folders, and stands in the
/// first.
pub type Confine<'a> = &'a dyn Fn(&[&Path]) -> Command;

pub struct Stage<'a> {
    branch: &'a Branch,
    confine: Confine<'a>,
    dir: PathBuf,
    settings: Vec<String>,
}

/// What is in a worktree.
#[derive(Debug, Clone)]
pub struct Snapshot {
    /// All that git does not ignore, as a tree of the stage.
    seen: String,
    /// The base with the assistant's changes, as a tree of the user's repository.
    pub tree: String,
}

impl<'a> Stage<'a> {
    pub fn open(branch: &'a Branch, confine: Confine<'a>) -> Result<Self> {
        let listed =
            ask(&mut branch.git(), ["config", "--get-regexp", COPIED])?.unwrap_or_default();
        let settings = listed
            .lines()
            .map(|line| line.replacen(' ', "=", 1))
            .collect();
        let stage = Self {
            branch,
            confine,
            dir: branch.stage_dir(),
            settings,
        };
        stage.lay_out(&stage.dir, &branch.base)?;
        Ok(stage)
    }

    /// Makes `dir` a repository at `head` that borrows the user's objects, ignore rules and
    /// attributes.
    fn lay_out(&self, dir: &Path, head: &str) -> Result<()> {
        let common = &self.branch.common_dir;
        scaffold(
            dir,
            if head.len() > 40 {
                Kind::Sha256
            } else {
                Kind::Sha1
            },
            head,
            "",
        )?;
        fs::write(
            dir.join("objects/info/alternates"),
            common.join("objects").as_os_str().as_encoded_bytes(),
        )?;
        if common.join("shallow").exists() {
            fs::copy(common.join("shallow"), dir.join("shallow"))?;
        }
        for (name, setting, usual) in [
            ("exclude", "core.excludesFile", "ignore"),
            ("attributes", "core.attributesFile", "attributes"),
        ] {
            let files = [
                self.users_file(setting, usual)?,
                common.join("info").join(name),
            ];
            let rules = files.map(|file| fs::read(file).unwrap_or_default());
            fs::write(dir.join("info").join(name), rules.join(&b'\n'))?;
        }
        Ok(())
    }

    /// The file that `setting` names, else the one that git looks for among the user's own.
    fn users_file(&self, setting: &str, usual: &str) -> Result<PathBuf> {
        let named = ask(&mut self.branch.git(), ["config", "--type=path", setting])?;
        let config_home = std::env::var_os("XDG_CONFIG_HOME")
            .filter(|dir| !dir.is_empty())
            .map(PathBuf::from);
        let config_home =
            config_home.unwrap_or_else(|| std::env::home_dir().unwrap_or_default().join(".config"));
        Ok(named.map_or_else(
            || config_home.join("git").join(usual),
            |named| self.branch.origin.join(named),
        ))
    }

    fn git_in(&self, git_dir: &Path, work_tree: &Path) -> Command {
        let mut git = (self.confine)(&[work_tree, git_dir]);
        git.env("GIT_DIR", git_dir)
            .env("GIT_WORK_TREE", work_tree)
            .env("LC_ALL", "C");
        git.env("GIT_CONFIG_NOSYSTEM", "1")
            .env("GIT_CONFIG_GLOBAL", git_dir.join("no-config"));
        git.args(self.settings.iter().flat_map(|setting| ["-c", setting]));
        git
    }

    fn git(&self) -> Command {
        self.git_in(&self.dir, &self.branch.worktree)
    }

    /// Stores all of the worktree that git does not ignore.
    fn look(&self) -> Result<String> {
        // A git that was killed leaves this, and only one process uses a stage at a time.
        let _ = fs::remove_file(self.dir.join("index.lock"));
        let tip = self
            .branch
            .tip()?
            .unwrap_or_else(|| self.branch.base.clone());
        run(&mut self.git(), ["read-tree", "--reset", &tip])?;
        self.unnest()?;
        run(&mut self.git(), ["add", "-A"])?;
        run(&mut self.git(), ["write-tree"])
    }

    /// Makes each repository inside the worktree plain files, which git would otherwise leave out
    /// of the commit.
    fn unnest(&self) -> Result<()> {
        let tracked = exchange(self.git().args(["ls-files", "-z", "--stage"]), &[])?;
        for entry in fields(&tracked).filter(|entry| entry.starts_with(SUBMODULE.as_bytes())) {
            self.remove_repository(
                entry
                    .splitn(2, |byte| *byte == b'\t')
                    .last()
                    .unwrap_or_default(),
            )?;
        }
        loop {
            let untracked = exchange(
                self.git()
                    .args(["ls-files", "-z", "--others", "--exclude-standard"]),
                &[],
            )?;
            let mut has_removed = false;
            for folder in fields(&untracked).filter(|path| path.ends_with(b"/")) {
                has_removed |= self.remove_repository(folder)?;
            }
            if !has_removed {
                return Ok(());
            }
        }
    }

    fn remove_repository(&self, folder: &[u8]) -> Result<bool> {
        let Some(nested) = self.in_worktree(folder)?.map(|folder| folder.join(".git")) else {
            return Ok(false);
        };
        match fs::symlink_metadata(&nested) {
            Ok(metadata) if metadata.is_dir() => rigger_os::file::remove_tree(&nested)?,
            Ok(_) => fs::remove_file(&nested)?,
            Err(_) => return Ok(false),
        }
        Ok(true)
    }

    /// Where `path` is in the worktree, unless it is missing or a link leads elsewhere on the way.
    fn in_worktree(&self, path: &[u8]) -> Result<Option<PathBuf>> {
        let path = self.branch.worktree.join(as_path(path)?);
        Ok(dunce::canonicalize(&path).ok().filter(|real| *real == path))
    }

    /// Notes the worktree as it is, so that what is there already is not taken for the assistant's
    /// work.
    pub fn mark_prepared(&self) -> Result<()> {
        run(&mut self.git(), ["update-ref", PREPARED, &self.look()?]).map(drop)
    }

    /// Stores the assistant's work in the user's repository.
    pub fn snapshot(&self) -> Result<Snapshot> {
        let seen = self.look()?;
        let before = if self.dir.join(PREPARED).exists() {
            PREPARED
        } else {
            &self.branch.base
        };
        let listed = exchange(
            self.git()
                .args(["diff-tree", "-r", "-z", "--no-renames", before, &seen]),
            &[],
        )?;
        let listed: Vec<&[u8]> = fields(&listed).collect();
        let mut changes = listed
            .as_chunks()
            .0
            .iter()
            .map(change)
            .collect::<Result<Vec<_>>>()?;
        let is_file = |change: &Change| change.mode.starts_with("100");
        let filtered = self.branch.filtered(
            changes
                .iter()
                .filter(|it| is_file(it))
                .map(|it| &it.path[..]),
        )?;
        let mut blobs = String::new();
        for change in changes.iter_mut().filter(|change| change.mode != "000000") {
            if filtered.contains(&change.path) && self.in_worktree(&change.path)?.is_some() {
                change.blob = self.branch.store_filtered(&change.path)?;
            } else if change.mode != SUBMODULE {
                blobs += &format!("{}\n", change.blob);
            }
        }
        self.hand_over(&blobs)?;
        Ok(Snapshot {
            seen,
            tree: self.branch.tree_with(&changes)?,
        })
    }

    fn hand_over(&self, blobs: &str) -> Result<()> {
        if blobs.is_empty() {
            return Ok(());
        }
        let scratch = tempfile::tempdir_in(&self.dir)?;
        let mut packing = self.git();
        packing
            .args(["pack-objects", "-q", "--window=0"])
            .arg(scratch.path().join("work"));
        let name = String::from_utf8_lossy(&exchange(&mut packing, blobs.as_bytes())?)
            .trim_end()
            .to_owned();
        self.branch
            .unpack(&scratch.path().join(format!("work-{name}.pack")))
    }

    /// Takes back what has changed in the worktree since `snapshot`, apart from ignored files.
    pub fn restore(&self, snapshot: &Snapshot) -> Result<()> {
        if self.look()? != snapshot.seen {
            run(
                &mut self.git(),
                ["read-tree", "--reset", "-u", &snapshot.seen],
            )?;
        }
        Ok(())
    }

    /// The files and folders that were in the worktree at the last snapshot and are in no commit of
    /// it.
    pub fn left_out(&self) -> Result<Vec<String>> {
        let listed = exchange(
            self.git()
                .args(["ls-files", "-z", "--others", "--directory"]),
            &[],
        )?;
        Ok(fields(&listed)
            .map(|path| String::from_utf8_lossy(path).into_owned())
            .collect())
    }

    /// Makes `dir` a repository of its own that has only the files of `commit`.
    pub fn check_out(&self, commit: &str, dir: &Path) -> Result<()> {
        let git_dir = dir.join(".git");
        let git = || self.git_in(&git_dir, dir);
        self.lay_out(&git_dir, commit)?;
        run(&mut git(), ["read-tree", "--reset", "-u", commit])?;
        let tracked = exchange(git().args(["ls-files", "-z"]), &[])?;
        // What a filter would make of these is in the worktree already.
        let mut copied = Vec::new();
        for path in self.branch.filtered(fields(&tracked))? {
            let target = dir.join(as_path(&path)?);
            let is_plain =
                dunce::canonicalize(&target).is_ok_and(|real| real == target && real.is_file());
            if let Some(source) = self
                .in_worktree(&path)?
                .filter(|source| is_plain && source.is_file())
            {
                fs::copy(source, target)?;
                copied.extend([&path[..], b"\0"].concat());
            }
        }
        if !copied.is_empty() {
            exchange(
                git().args(["update-index", "--assume-unchanged", "-z", "--stdin"]),
                &copied,
            )?;
        }
        Ok(())
    }

    /// Whether the base branch or the main line has the changes of `commit`, as it is, rebased or
    /// squashed.
    pub fn is_merged(&self, commit: &str) -> Result<bool> {
        for line in self.branch.main_lines()? {
            if self.branch.is_ancestor(commit, &line)? {
                // `git merge -s ours` and a revert keep the commit, and none of its changes.
                let own = self.branch.changed_in(commit)?;
                let landed = self.branch.changed_in(&line)?;
                if own.is_empty() || own.iter().any(|path| landed.contains(path)) {
                    return Ok(true);
                }
                continue;
            }
            // After a squash no branch has the commit, but merging it again would change nothing.
            let merged = attempt(
                &mut self.git_in(&self.dir, &self.dir),
                ["merge-tree", "--write-tree", &line, commit],
            )?;
            if merged.succeeded() && merged.text().trim_end() == self.branch.tree_of(&line)? {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

/// One record of `git diff-tree`: `:OLD-MODE MODE OLD-BLOB BLOB STATUS`, then the path.
fn change([summary, path]: &[&[u8]; 2]) -> Result<Change> {
    match String::from_utf8_lossy(summary)
        .split(' ')
        .collect::<Vec<_>>()[..]
    {
        [_, mode, _, blob, _] => Ok(Change {
            mode: mode.to_owned(),
            blob: blob.to_owned(),
            path: path.to_vec(),
        }),
        _ => Err(Error::Program(
            "it listed a change in a form that is not known".into(),
        )),
    }
}
