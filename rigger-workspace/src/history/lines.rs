//! The history of lines of the working copy.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap};
use std::ops::Range;
use std::time::Instant;

use rigger_core::limits;
use rigger_domain::history::rank::{Authorship, NEAR_LINES};
use rigger_git::{Blamed, Edits, Repository, Search};
use rigger_os::file;
use rigger_store::history::Lineage;

use crate::{Error, OnDisk, Place, Result};

/// How many earlier forms of a line count.
const DEPTH: usize = 2;
const FORMATTING_LIST: &str = ".git-blame-ignore-revs";

/// A file as it is on disk. Its lines are counted from 0.
pub struct WorkingFile {
    pub path: String,
    pub bytes: Vec<u8>,
}

impl WorkingFile {
    pub fn read(place: &Place, path: &str) -> Result<Self> {
        let missing = || {
            Error::missing(
                format!("there is no file {path} to count lines in"),
                "leave out the lines for the history of a folder or of a file that is gone",
            )
        };
        let file = place.own_file(path).ok_or_else(missing)?;
        let source = std::fs::File::open(&file).map_err(Error::at(&file))?;
        let bytes = file::read_bytes(source, limits::DOCUMENT).map_err(file::Error::at(&file))?;
        // A link stands for the file that it leads to.
        let inside = file.strip_prefix(&place.root).unwrap_or(&file);
        let path = rigger_core::text::joined(inside.iter().map(|part| part.to_string_lossy()), "/");
        Ok(Self { path, bytes })
    }

    fn lines(&self) -> impl Iterator<Item = &[u8]> {
        self.bytes.split_inclusive(|byte| *byte == b'\n')
    }

    /// `lines` as far as the file goes. It is an error if none of them is there.
    pub fn within(&self, lines: &Range<usize>) -> Result<Range<usize>> {
        let length = self.lines().count();
        if lines.start >= length {
            let length = rigger_core::text::count(length, "line");
            return Err(Error::missing(
                format!("{} has only {length}", self.path),
                "",
            ));
        }
        Ok(lines.start..lines.end.min(length))
    }

    /// The lines of each place that holds `text`.
    pub fn places_of(&self, text: &str) -> Vec<Range<usize>> {
        let whole = String::from_utf8_lossy(&self.bytes).replace("\r\n", "\n");
        let text = text.replace("\r\n", "\n");
        let mut line = 0;
        let mut counted = 0;
        let place = |(at, _)| {
            line += whole[counted..at].matches('\n').count();
            counted = at;
            line..line + text.lines().count()
        };
        whole.match_indices(&text).map(place).collect()
    }

    pub fn is_worded(&self, line: usize) -> bool {
        self.lines()
            .nth(line)
            .is_some_and(|line| line.iter().any(u8::is_ascii_alphanumeric))
    }
}

/// Finds out who wrote lines, at the head of a lineage.
pub struct Lines<'a> {
    repository: Repository,
    lineage: &'a Lineage<'a>,
    head: String,
    formatting: Vec<String>,
    pub deadline: Option<Instant>,
    /// Commits before this second are of no interest.
    pub since: i64,
}

impl<'a> Lines<'a> {
    pub fn open(place: &Place, lineage: &'a Lineage<'a>) -> Result<Option<Self>> {
        let Some(checkout) = place.checkout() else {
            return Ok(None);
        };
        let repository = Repository::open(&checkout)?;
        let Some(head) = repository.head()? else {
            return Ok(None);
        };
        let list = place
            .own_file(FORMATTING_LIST)
            .and_then(|path| file::read_loosely(&path, 1 << 20));
        let formatting = rigger_core::message::cited(&list.unwrap_or_default())
            .map(str::to_owned)
            .collect();
        Ok(Some(Self {
            repository,
            lineage,
            head,
            formatting,
            deadline: None,
            since: 0,
        }))
    }

    /// `None` for a file that is not committed.
    pub fn edits(&self, file: &WorkingFile) -> Result<Option<Edits>> {
        Ok(self.repository.edits(&self.head, &file.path, &file.bytes)?)
    }

    /// For lines as they are committed.
    pub fn blame(&self, path: &str, lines: &[usize], depth: usize) -> Result<Vec<Blamed>> {
        let differing = RefCell::new(HashMap::new());
        let nearest = |commit: &str, path: &str| -> Result<Option<String>> {
            let Some(serial) = self.lineage.serial(commit)? else {
                return Ok(Some(commit.to_owned()));
            };
            let mut differing = differing.borrow_mut();
            if !differing.contains_key(path) {
                differing.insert(path.to_owned(), self.lineage.differing_in(path)?);
            }
            // An erased path is in the index under another name, so nothing is known of it.
            if differing[path].is_empty() && self.lineage.unread.is_empty() {
                return Ok(Some(commit.to_owned()));
            }
            let nearest = self.lineage.nearest(serial, &differing[path]);
            if self.lineage.node(nearest).seconds() < self.since {
                return Ok(None);
            }
            Ok(Some(self.lineage.hash(nearest)?))
        };
        let skip =
            |commit: &str, path: &str| nearest(commit, path).unwrap_or(Some(commit.to_owned()));
        let search = Search {
            depth,
            formatting: &self.formatting,
            deadline: self.deadline,
            skip: &skip,
        };
        Ok(self.repository.blame(&self.head, path, lines, &search)?)
    }

    /// Who wrote the lines in `ranges` and around them, and what was there before.
    pub fn authorships(
        &self,
        file: &WorkingFile,
        ranges: &[Range<usize>],
    ) -> Result<Vec<Authorship>> {
        let Some(edits) = self.edits(file)? else {
            return Ok(Vec::new());
        };
        let length = file.lines().count();
        let mut distances = BTreeMap::<usize, usize>::new();
        for range in ranges {
            for line in range.start.saturating_sub(NEAR_LINES)..length.min(range.end + NEAR_LINES) {
                let distance = range
                    .start
                    .saturating_sub(line)
                    .max((line + 1).saturating_sub(range.end));
                // An edited line has the history of those that it replaced.
                for at in edits.sources(line) {
                    distances
                        .entry(at)
                        .and_modify(|old| *old = distance.min(*old))
                        .or_insert(distance);
                }
            }
        }
        let mut authorships = Vec::new();
        for blamed in self.blame(
            &file.path,
            &Vec::from_iter(distances.keys().copied()),
            DEPTH,
        )? {
            if let Some(commit) = self
                .lineage
                .serial(&blamed.commit)?
                .filter(|_| !blamed.is_formatting)
            {
                authorships.push(Authorship {
                    commit,
                    rewrites: blamed.rewrites,
                    distance: distances[&blamed.line],
                });
            }
        }
        Ok(authorships)
    }
}
