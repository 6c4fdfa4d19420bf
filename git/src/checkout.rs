//! What can be learnt about a checkout without opening its repository, which costs more than a packet does.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};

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
        let git_dir = if is_link { gix::discover::path::from_gitdir_file(&dot_git).ok()? } else { dot_git };
        git_dir.join("HEAD").exists().then_some(())?;
        let common = gix::discover::path::from_plain_file(&git_dir.join("commondir")).and_then(Result::ok);
        let common_dir =
            dunce::canonicalize(common.map_or_else(|| git_dir.clone(), |common| git_dir.join(common))).ok()?;
        Some(Self { root: root.to_owned(), git_dir, common_dir })
    }

    /// The top directory of the repository's main worktree, or of this one if the repository is bare.
    pub fn main_root(&self) -> &Path {
        self.common_dir.parent().filter(|_| self.common_dir.ends_with(".git")).unwrap_or(&self.root)
    }

    fn head(&self) -> String {
        fs::read_to_string(self.git_dir.join("HEAD")).unwrap_or_default()
    }

    pub fn branch(&self) -> Option<String> {
        self.head().trim().strip_prefix("ref: refs/heads/").filter(|name| *name != ".invalid").map(str::to_owned)
    }

    pub fn fingerprint(&self) -> Fingerprint {
        let mut hasher = DefaultHasher::new();
        for name in ["packed-refs", "shallow", "config", "reftable"] {
            hash_metadata(&self.common_dir.join(name), &mut hasher);
        }
        hash_tree(&self.common_dir.join("refs/tags"), &mut hasher);
        let tags = hasher.finish();

        let head = self.head();
        let branch = head.trim().strip_prefix("ref: ").and_then(|name| fs::read(self.common_dir.join(name)).ok());
        (&head, branch).hash(&mut hasher);
        // A deleted branch can leave commits that no longer count.
        hash_metadata(&self.common_dir.join("refs/heads"), &mut hasher);
        Fingerprint { head: hasher.finish(), tags }
    }
}

fn hash_metadata(path: &Path, hasher: &mut DefaultHasher) {
    fs::metadata(path).ok().map(|metadata| (metadata.len(), metadata.modified().ok())).hash(hasher);
}

/// Git moves a ref by renaming a file over it, which touches the folder; the files need not be read.
fn hash_tree(dir: &Path, hasher: &mut DefaultHasher) {
    hash_metadata(dir, hasher);
    for entry in fs::read_dir(dir).into_iter().flatten().flatten() {
        entry.file_name().hash(hasher);
        if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            hash_tree(&entry.path(), hasher);
        }
    }
}
