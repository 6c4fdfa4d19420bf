//! Refs that are kept in a reftable. gix finds none there, so the `git` program lists them.

use std::collections::BTreeMap;
use std::path::Path;

use gix::ObjectId;

use crate::Result;
use crate::program::{ask, reading, run};

pub(crate) struct Reftable {
    pub head: Option<ObjectId>,
    /// By their whole names.
    pub refs: BTreeMap<String, ObjectId>,
}

fn id(hex: &str) -> Option<ObjectId> {
    ObjectId::from_hex(hex.as_bytes()).ok()
}

impl Reftable {
    pub fn is_used_by(common_dir: &Path) -> bool {
        common_dir.join("reftable/tables.list").exists()
    }

    pub fn read(git_dir: &Path) -> Result<Self> {
        let listed = ask(&mut reading(git_dir), ["show-ref", "--head"])?.unwrap_or_default();
        let lines = listed.lines().filter_map(|line| line.split_once(' '));
        let mut refs: BTreeMap<_, _> = lines
            .filter_map(|(hex, name)| Some((name.to_owned(), id(hex)?)))
            .collect();
        Ok(Self {
            head: refs.remove("HEAD"),
            refs,
        })
    }

    pub fn branch(git_dir: &Path) -> Option<String> {
        let name = run(&mut reading(git_dir), ["symbolic-ref", "--quiet", "HEAD"]).ok()?;
        name.strip_prefix("refs/heads/").map(str::to_owned)
    }

    /// The commits that all of the repository's worktrees stand on.
    pub fn worktree_heads(git_dir: &Path) -> Result<Vec<String>> {
        let listed = run(&mut reading(git_dir), ["worktree", "list", "--porcelain"])?;
        let heads = listed.lines().filter_map(|line| line.strip_prefix("HEAD "));
        Ok(heads.map(str::to_owned).collect())
    }
}
