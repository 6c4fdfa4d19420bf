//! What can be learnt about a checkout without opening its repository, which costs more than a
//! packet does.

use rigger_core::Timestamp;

use crate::reftable::Reftable;
use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

/// A working tree of a git repository.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Checkout {
    pub root: PathBuf,
    pub git_dir: PathBuf,
    /// The same for every worktree of one repository.
    pub common_dir: PathBuf,
}

/// Two numbers, of which one or both change whenever there may be something new to read.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Fingerprint {
    pub head: u64,
    pub tags: u64,
}

impl Checkout {
    /// The checkout whose top directory is `root`.
    pub fn at(root: &Path) -> Option<Self> {
        let dot_git = root.join(".git");
        let is_link = fs::metadata(&dot_git).ok()?.is_file();
        let git_dir = if is_link {
            gix::discover::path::from_gitdir_file(&dot_git).ok()?
        } else {
            dot_git
        };
        git_dir.join("HEAD").exists().then_some(())?;
        let common =
            gix::discover::path::from_plain_file(&git_dir.join("commondir")).and_then(Result::ok);
        let common_dir = dunce::canonicalize(
            common.map_or_else(|| git_dir.clone(), |common| git_dir.join(common)),
        )
        .ok()?;
        Some(Self {
            root: root.to_owned(),
            git_dir,
            common_dir,
        })
    }

    /// Whether this is a worktree of a bare repository, which has no main one.
    pub fn is_of_bare(&self) -> bool {
        self.git_dir.join("commondir").exists() && !self.common_dir.join("index").exists()
    }

    /// The directory that stands for the repository, whichever of its worktrees come and go. That
    /// is the main worktree. For a bare repository it is the folder around it if that is its own,
    /// else the repository itself.
    pub fn home(&self) -> &Path {
        let parent = self.common_dir.parent().unwrap_or(&self.root);
        let is_hidden = self
            .common_dir
            .file_name()
            .is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
        let is_linked_to = || Self::at(parent).is_some_and(|it| it.common_dir == self.common_dir);
        if self.common_dir.ends_with(".git") {
            parent
        } else if !self.is_of_bare() {
            &self.root
        } else if is_hidden || is_linked_to() {
            parent
        } else {
            &self.common_dir
        }
    }

    /// The worktrees that are linked to the repository in `common_dir`.
    pub fn linked_to(common_dir: &Path) -> Vec<Self> {
        let worktree = |admin: PathBuf| {
            let dot_git = gix::discover::path::from_plain_file(&admin.join("gitdir"))?.ok()?;
            Self::at(&dunce::canonicalize(admin.join(dot_git).parent()?).ok()?)
        };
        rigger_os::file::in_folder(&common_dir.join("worktrees"))
            .into_iter()
            .filter_map(worktree)
            .collect()
    }

    /// The worktree that a bare repository is worked on in when none is named: the one on its own
    /// branch, or any.
    pub fn usual_of_bare(common_dir: &Path) -> Option<Self> {
        let mut worktrees = Self::linked_to(common_dir);
        worktrees.retain(Self::is_of_bare);
        let own_head = fs::read_to_string(common_dir.join("HEAD")).ok();
        worktrees
            .into_iter()
            .min_by_key(|worktree| Some(worktree.head()) != own_head)
    }

    /// Tells this clone from another one that was made in its place.
    pub fn birth(&self) -> Option<SystemTime> {
        fs::metadata(self.common_dir.join("objects"))
            .ok()?
            .created()
            .ok()
    }

    /// When the stash last changed, if it holds anything.
    pub fn stashed_at(&self) -> Option<Timestamp> {
        let log = fs::metadata(self.common_dir.join("logs/refs/stash")).ok()?;
        log.modified().ok()?.try_into().ok()
    }

    fn head(&self) -> String {
        fs::read_to_string(self.git_dir.join("HEAD")).unwrap_or_default()
    }

    pub fn branch(&self) -> Option<String> {
        Self::branch_in(&self.git_dir)
    }

    pub(crate) fn branch_in(git_dir: &Path) -> Option<String> {
        let head = fs::read_to_string(git_dir.join("HEAD")).ok()?;
        match head.trim().strip_prefix("ref: refs/heads/")? {
            // What stands in HEAD where the refs are in a reftable.
            ".invalid" => Reftable::branch(git_dir),
            name => Some(name.to_owned()),
        }
    }

    pub fn fingerprint(&self) -> Fingerprint {
        let mut hasher = DefaultHasher::new();
        for name in ["packed-refs", "shallow", "config"] {
            hash_metadata(&self.common_dir.join(name), &mut hasher);
        }
        hash_reftable(&self.common_dir, &mut hasher);
        hash_tree(&self.common_dir.join("refs/tags"), &mut hasher);
        let tags = hasher.finish();

        let head = self.head();
        let branch = head
            .trim()
            .strip_prefix("ref: ")
            .and_then(|name| fs::read(self.common_dir.join(name)).ok());
        (&head, branch).hash(&mut hasher);
        if self.git_dir != self.common_dir {
            hash_reftable(&self.git_dir, &mut hasher);
        }
        // A deleted branch or worktree can leave commits that no longer count.
        hash_tree(&self.common_dir.join("refs/heads"), &mut hasher);
        hash_metadata(&self.common_dir.join("worktrees"), &mut hasher);
        // A fetch can show that a branch was merged, or take away its last copy.
        hash_metadata(&self.common_dir.join("refs/remotes/origin"), &mut hasher);
        hash_metadata(&self.git_dir.join("FETCH_HEAD"), &mut hasher);
        Fingerprint {
            head: hasher.finish(),
            tags,
        }
    }
}

/// Each change of a ref there gives the list a table of a new name.
fn hash_reftable(git_dir: &Path, hasher: &mut DefaultHasher) {
    fs::read(git_dir.join("reftable/tables.list"))
        .ok()
        .hash(hasher);
}

fn hash_metadata(path: &Path, hasher: &mut DefaultHasher) {
    fs::metadata(path)
        .ok()
        .map(|metadata| (metadata.len(), metadata.modified().ok()))
        .hash(hasher);
}

/// Git moves a ref by renaming a file over it, which touches the folder; the files need not be
/// read.
fn hash_tree(dir: &Path, hasher: &mut DefaultHasher) {
    hash_metadata(dir, hasher);
    for entry in fs::read_dir(dir).into_iter().flatten().flatten() {
        entry.file_name().hash(hasher);
        if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            hash_tree(&entry.path(), hasher);
        }
    }
}
