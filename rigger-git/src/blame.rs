//! Which commit wrote each line, as `git blame` finds it, and which wrote the lines before those.

use crate::packs::FOR_A_FILE;
use rigger_core::{message, subject};
use std::collections::BTreeMap;
use std::time::Instant;

use gix::ObjectId;
use gix::bstr::{BString, ByteSlice};
use gix::objs::FindExt;

use crate::changes::{self, File};
use crate::lines::{Hunk, Source, hunks, source_of};
use crate::packs::{Objects, Packs};
use crate::renames::renames;
use crate::{Repository, Result, commit};

/// One commit's part in one line.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Blamed {
    /// The line that was asked about, counted from 0.
    pub line: usize,
    pub commit: String,
    /// How many later commits rewrote the line, other than to format it.
    pub rewrites: usize,
    /// Whether no later commit has touched it at all. These are the ones that `git blame` gives.
    pub is_last: bool,
    /// Whether this commit changed only its layout.
    pub is_formatting: bool,
}

/// How far to look.
pub struct Search<'a> {
    /// How many rewrites of a line to look behind.
    pub depth: usize,
    /// The commits that the repository lists as formatting.
    pub formatting: &'a [String],
    /// What is found by then is all that is wanted.
    pub deadline: Option<Instant>,
    /// From a commit and a path, the nearest commit along first parents that may have changed the
    /// path. That saves reading the others. With `None`, nothing further back is wanted.
    pub skip: &'a dyn Fn(&str, &str) -> Option<String>,
}

/// A line on its way back through history.
#[derive(Clone, Copy)]
struct Traced {
    asked: usize,
    /// Where it is in the version at hand.
    at: usize,
    rewrites: usize,
    is_last: bool,
}

struct Version {
    commit: ObjectId,
    file: File,
}

struct Blame<'a> {
    repository: &'a gix::Repository,
    objects: Objects<'a>,
    shallow: Vec<ObjectId>,
    search: &'a Search<'a>,
    /// By time, so that lines which parted at a merge go on together where they meet again.
    waiting: BTreeMap<(i64, ObjectId, BString), (ObjectId, Vec<Traced>)>,
    found: Vec<Blamed>,
}

impl Repository {
    /// The history of `lines` of the file at `path` as `head` has it.
    pub fn blame(
        &self,
        head: &str,
        path: &str,
        lines: &[usize],
        search: &Search,
    ) -> Result<Vec<Blamed>> {
        let packs = Packs::open(&self.git);
        let mut blame = Blame {
            objects: Objects::new(&self.git, &packs, FOR_A_FILE),
            shallow: self.shallow(),
            repository: &self.git,
            search,
            waiting: BTreeMap::new(),
            found: Vec::new(),
        };
        if let Some(commit) = self.find(head)
            && let Some(file) = changes::file_in(
                &mut blame.objects,
                tree_of(&self.git, commit)?,
                &path.into(),
            )?
        {
            let traced = |&at: &usize| Traced {
                asked: at,
                at,
                rewrites: 0,
                is_last: true,
            };
            blame.pass(Version { commit, file }, lines.iter().map(traced).collect())?;
        }
        while search
            .deadline
            .is_none_or(|deadline| Instant::now() < deadline)
            && let Some(((_, commit, path), (blob, lines))) = blame.waiting.pop_last()
        {
            blame.examine(
                &Version {
                    commit,
                    file: File { path, blob },
                },
                lines,
            )?;
        }
        Ok(blame.found)
    }
}

pub(crate) fn tree_of(repository: &gix::Repository, commit: ObjectId) -> Result<ObjectId> {
    Ok(repository
        .objects
        .find_commit_iter(&commit, &mut Vec::new())?
        .tree_id()?)
}

/// A line without what a formatter changes.
fn unformatted(line: &[u8]) -> impl Iterator<Item = u8> {
    let line = line.trim_end_with(|c| c.is_whitespace() || c == ',' || c == ';');
    let bytes = line.iter().filter(|byte| !byte.is_ascii_whitespace());
    bytes.map(|byte| if *byte == b'\'' { b'"' } else { *byte })
}

fn indentation(line: &[u8]) -> usize {
    line.len() - line.trim_ascii_start().len()
}

fn has_meaningful_indentation(path: &[u8]) -> bool {
    [".py", ".pyi", ".yml", ".yaml", ".hs", ".nim"]
        .iter()
        .any(|it| path.ends_with_str(it))
}

impl Blame<'_> {
    /// Hands `lines` to the commit that last changed the file, as seen from `version`.
    fn pass(&mut self, version: Version, lines: Vec<Traced>) -> Result<()> {
        let Version { commit, file } = version;
        if lines.is_empty() {
            return Ok(());
        }
        let Some(skipped) = (self.search.skip)(&commit.to_string(), &file.path.to_str_lossy())
        else {
            return Ok(());
        };
        let commit = ObjectId::from_hex(skipped.as_bytes()).unwrap_or(commit);
        let seconds = commit::seconds_of(
            &self
                .repository
                .objects
                .find_commit(&commit, &mut Vec::new())?,
        );
        let entry = self.waiting.entry((seconds, commit, file.path));
        entry.or_insert((file.blob, Vec::new())).1.extend(lines);
        Ok(())
    }

    /// The file as `parent` had it, under its own name or the one that it was renamed from.
    fn version_in(&mut self, parent: ObjectId, own: &Version) -> Result<Option<Version>> {
        let old_tree = tree_of(self.repository, parent)?;
        let mut file = changes::file_in(&mut self.objects, old_tree, &own.file.path)?;
        if file.is_none() {
            let new_tree = tree_of(self.repository, own.commit)?;
            let deleted = changes::between(&mut self.objects, Some(old_tree), new_tree).deleted;
            let renamed = renames(&mut self.objects, std::slice::from_ref(&own.file), &deleted);
            file = renamed.first().map(|(_, old)| deleted[*old].clone());
        }
        Ok(file.map(|file| Version {
            commit: parent,
            file,
        }))
    }

    fn examine(&mut self, own: &Version, mut lines: Vec<Traced>) -> Result<()> {
        let mut bytes = Vec::new();
        let repository = self.repository;
        let commit = repository.objects.find_commit(&own.commit, &mut bytes)?;
        let mut earlier = Vec::new();
        let has_parents = !self.shallow.contains(&own.commit);
        for parent in commit.parents().filter(|_| has_parents) {
            match self.version_in(parent, own)? {
                Some(version) if version.file.blob == own.file.blob => {
                    return self.pass(version, lines);
                }
                version => earlier.extend(version),
            }
        }
        let text = own.file.content(&mut self.objects)?;
        let is_plain = earlier.len() == 1;
        for version in earlier {
            if lines.is_empty() {
                break;
            }
            let old_text = version.file.content(&mut self.objects)?;
            let hunks = hunks(&old_text, &text, |changed| {
                lines.iter().any(|line| changed.contains(&line.at))
            });
            let mut passed = Vec::new();
            let mut written = Vec::new();
            for line in lines.drain(..) {
                match source_of(line.at, &hunks) {
                    Source::Kept(at) => passed.push(Traced { at, ..line }),
                    Source::Written(hunk) => written.push((line, hunk)),
                }
            }
            if is_plain && !written.is_empty() {
                passed.extend(self.look_behind(
                    own,
                    &commit.message.to_str_lossy(),
                    written,
                    &old_text,
                    &text,
                ));
            } else {
                lines.extend(written.into_iter().map(|(line, _)| line));
            }
            self.pass(version, passed)?;
        }
        for line in lines {
            self.note(own, line, false);
        }
        Ok(())
    }

    fn note(&mut self, own: &Version, line: Traced, is_formatting: bool) {
        self.found.push(Blamed {
            line: line.asked,
            commit: own.commit.to_string(),
            rewrites: line.rewrites,
            is_last: line.is_last,
            is_formatting,
        });
    }

    /// Notes the lines that a commit wrote, and gives the ones that they replaced.
    fn look_behind(
        &mut self,
        own: &Version,
        message: &str,
        written: Vec<(Traced, Hunk)>,
        old: &[u8],
        new: &[u8],
    ) -> Vec<Traced> {
        let old: Vec<&[u8]> = old.lines().collect();
        let new: Vec<&[u8]> = new.lines().collect();
        let is_listed = self.search.formatting.contains(&own.commit.to_string());
        // Where its author says that it mends something, even a space may be the fix.
        let is_fix = subject::is_fix(message);
        let minds_indentation = has_meaningful_indentation(&own.file.path)
            && !subject::is_tidying(message::split(message).0);
        let mut replaced = Vec::new();
        for (line, hunk) in written {
            let own_text = new.get(line.at).copied().unwrap_or_default();
            // It may also have been split from a longer line, or joined from several.
            let in_proportion = hunk.opposite(line.at);
            let near = in_proportion.saturating_sub(50).max(hunk.old.start)
                ..hunk.old.end.min(in_proportion + 50);
            let is_same = |at: &usize| {
                old.get(*at)
                    .is_some_and(|old| unformatted(old).eq(unformatted(own_text)))
            };
            let twin = near
                .filter(is_same)
                .min_by_key(|at| at.abs_diff(in_proportion));
            let means_the_same = |at: usize| {
                let has_moved = minds_indentation && indentation(old[at]) != indentation(own_text);
                !is_fix && !has_moved
            };
            let is_formatting =
                !hunk.old.is_empty() && (is_listed || twin.is_some_and(means_the_same));
            self.note(own, line, is_formatting);

            let rewrites = line.rewrites + usize::from(!is_formatting);
            if !hunk.old.is_empty() && rewrites <= self.search.depth {
                replaced.push(Traced {
                    at: twin.unwrap_or(in_proportion),
                    rewrites,
                    is_last: false,
                    ..line
                });
            }
        }
        replaced
    }
}
