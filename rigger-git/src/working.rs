//! The working copy, as it lies to what is committed.

use crate::packs::FOR_A_FILE;
use gix::bstr::ByteSlice;

use crate::blame::tree_of;
use crate::changes::file_in;
use crate::lines::{Hunk, Source, hunks, source_of};
use crate::packs::{Objects, Packs};
use crate::{Repository, Result};

/// How a file in the working copy differs from a commit's. Lines are counted from 0.
pub struct Edits {
    hunks: Vec<Hunk>,
    committed: Vec<u8>,
}

impl Edits {
    /// Where a line of the working copy is in the commit, unless it is new.
    pub fn committed(&self, line: usize) -> Option<usize> {
        match source_of(line, &self.hunks) {
            Source::Kept(at) => Some(at),
            Source::Written(_) => None,
        }
    }

    /// The commit's line that a line of the working copy is, or some of those that it replaced.
    pub fn sources(&self, line: usize) -> std::ops::Range<usize> {
        match source_of(line, &self.hunks) {
            Source::Kept(at) => at..at + 1,
            Source::Written(hunk) => {
                let start = hunk.opposite(line);
                start..hunk.opposite(line + 1).max(start + 1).min(hunk.old.end)
            }
        }
    }

    /// The commit's lines that were changed or taken out, without those that hold only brackets. `is_wanted` is given the lines that took their place.
    pub fn removed(&self, is_wanted: impl Fn(&std::ops::Range<usize>) -> bool) -> Vec<usize> {
        let lines: Vec<&[u8]> = self.committed.lines().collect();
        let is_worded = |at: &usize| {
            lines
                .get(*at)
                .is_some_and(|line| line.chars().any(char::is_alphanumeric))
        };
        self.hunks
            .iter()
            .filter(|hunk| is_wanted(&hunk.new))
            .flat_map(|hunk| hunk.old.clone())
            .filter(is_worded)
            .collect()
    }
}

/// A checkout may have other line ends than the commit, and that is no edit.
fn with_plain_ends(text: &[u8]) -> Vec<u8> {
    let text = text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text);
    text.lines()
        .flat_map(|line| [line, b"\n"])
        .collect::<Vec<_>>()
        .concat()
}

impl Repository {
    /// `None` if `head` has no file at `path`.
    pub fn edits(&self, head: &str, path: &str, working: &[u8]) -> Result<Option<Edits>> {
        let Some(head) = self.find(head) else {
            return Ok(None);
        };
        let packs = Packs::open(&self.git);
        let mut objects = Objects::new(&self.git, &packs, FOR_A_FILE);
        let Some(file) = file_in(&mut objects, tree_of(&self.git, head)?, &path.into())? else {
            return Ok(None);
        };
        let committed = with_plain_ends(&file.content(&mut objects)?);
        let hunks = hunks(&committed, &with_plain_ends(working), |_| true);
        Ok(Some(Edits { hunks, committed }))
    }

    /// The paths that are committed or staged, as far as `is_wanted`.
    pub fn tracked(&self, is_wanted: impl Fn(&str) -> bool) -> Result<Vec<String>> {
        let index = self.git.index_or_empty()?;
        let paths = index
            .entries()
            .iter()
            .filter_map(|entry| entry.path(&index).to_str().ok());
        let mut paths: Vec<String> = paths
            .filter(|path| is_wanted(path))
            .map(str::to_owned)
            .collect();
        // A file in conflict is listed once for each side.
        paths.dedup();
        Ok(paths)
    }
}
