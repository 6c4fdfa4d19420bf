//! For each term, the texts that hold it.
//!
//! Ranking needs every match of a word with its counts, thousands in a millisecond. FTS5 gives them
//! a row at a time, so the lists are kept here as plain arrays.

use super::corpus::Serial;
use foldhash::HashMap;

use super::History;
use super::corpus::Corpus;
use crate::Result;

/// A part of this many postings stays within its page.
const PART: usize = 200;
/// This many segments of one tier are merged into one of the next.
const FAN: usize = 8;
/// Segments from this tier up are few, and would take long to merge.
const SETTLED_TIER: u32 = 6;

/// What sort of term it is.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Kind {
    Word,
    /// A path that a commit changed.
    Path,
    /// A path in which a merge differs from its first parent.
    MergedPath,
    /// The start of a hash that a commit cites.
    Cited,
    /// The subject of a commit that one reverts.
    Reverted,
}

const KINDS: usize = Kind::Reverted as usize + 1;

/// Where a term stands in a text.
#[derive(Debug, Clone, Copy)]
pub(super) enum Field {
    Title,
    Path,
    Body,
}

impl Field {
    /// The lowest bit of its count in a posting, and the most that the count can be.
    fn place(self) -> (u32, u32) {
        match self {
            Self::Title => (6, 3),
            Self::Path => (5, 1),
            Self::Body => (0, 31),
        }
    }
}

/// A text's serial, and in the low byte how often each field has the term.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Posting(u32);

impl Posting {
    pub fn serial(self) -> Serial {
        self.0 >> 8
    }

    pub fn count(self, field: Field) -> u32 {
        let (shift, most) = field.place();
        self.0 >> shift & most
    }

    fn counted(self, field: Field) -> Self {
        let (shift, most) = field.place();
        Self(self.0 + (u32::from(self.count(field) < most) << shift))
    }
}

/// Postings on their way into the file.
#[derive(Default)]
pub(super) struct Segment([HashMap<Box<str>, Vec<Posting>>; KINDS]);

impl Segment {
    /// All the terms of one text are added before the next one's.
    pub fn add(&mut self, kind: Kind, term: &str, serial: Serial, field: Field) {
        let first = Posting(serial << 8).counted(field);
        let lists = &mut self.0[kind as usize];
        let Some(list) = lists.get_mut(term) else {
            lists.insert(term.into(), vec![first]);
            return;
        };
        match list.last_mut() {
            Some(last) if last.serial() == serial => *last = last.counted(field),
            _ => list.push(first),
        }
    }

    pub fn remove(&mut self, kind: Kind, term: &str) {
        self.0[kind as usize].remove(term);
    }

    fn tier(&self) -> u32 {
        let postings: usize = self.0.iter().flat_map(HashMap::values).map(Vec::len).sum();
        postings.max(1).ilog(FAN)
    }
}

fn decoded(bytes: &[u8]) -> impl Iterator<Item = Posting> {
    bytes
        .as_chunks()
        .0
        .iter()
        .map(|bytes| Posting(u32::from_le_bytes(*bytes)))
}

impl History {
    pub(super) fn add_segment(&self, corpus: &Corpus, mut segment: Segment) -> Result<()> {
        let mut tier = segment.tier();
        while tier < SETTLED_TIER {
            let sql = "SELECT id FROM segments WHERE corpus = ? AND tier = ?";
            let peers: Vec<i64> = self.sql().values(sql, &[&corpus.id, &tier])?;
            if peers.len() + 1 < FAN {
                break;
            }
            for peer in peers {
                self.take_segment(peer, &mut segment)?;
            }
            tier += 1;
        }
        self.sql().execute(
            "INSERT INTO segments VALUES (NULL, ?, ?)",
            &[&corpus.id, &tier],
        )?;
        let id = self.connection.last_insert_rowid();
        let mut insert = self
            .connection
            .prepare_cached("INSERT INTO postings VALUES (?, ?, ?, ?, ?)")?;
        let mut bytes = Vec::new();
        for (kind, lists) in segment.0.into_iter().enumerate() {
            // In the key's order, each row goes at the end of the table.
            let mut lists = Vec::from_iter(lists);
            lists.sort_unstable_by(|a, b| a.0.cmp(&b.0));
            for (term, list) in lists {
                for (part, postings) in list.chunks(PART).enumerate() {
                    bytes.clear();
                    bytes.extend(postings.iter().flat_map(|it| it.0.to_le_bytes()));
                    insert.execute((id, kind, &*term, part, &bytes))?;
                }
            }
        }
        Ok(())
    }

    /// Moves a stored segment into `segment`.
    fn take_segment(&self, id: i64, segment: &mut Segment) -> Result<()> {
        let sql = "DELETE FROM postings WHERE segment = ? RETURNING kind, term, list";
        let mut statement = self.connection.prepare_cached(sql)?;
        let mut rows = statement.query([id])?;
        while let Some(row) = rows.next()? {
            let (kind, term, bytes): (usize, Box<str>, Vec<u8>) = row.try_into()?;
            if let Some(lists) = segment.0.get_mut(kind) {
                lists.entry(term).or_default().extend(decoded(&bytes));
            }
        }
        self.sql()
            .execute("DELETE FROM segments WHERE id = ?", &[&id])
            .map(drop)
    }

    /// The postings of one term, in no order.
    pub(super) fn postings(&self, corpus: &Corpus, kind: Kind, term: &str) -> Result<Vec<Posting>> {
        self.postings_between(corpus, kind, (term, term), |_| true)
    }

    /// Those of the terms that start with `prefix` and are wanted.
    pub(super) fn postings_under(
        &self,
        corpus: &Corpus,
        kind: Kind,
        prefix: &str,
        is_wanted: impl Fn(&str) -> bool,
    ) -> Result<Vec<Posting>> {
        let last = format!("{prefix}{}", char::MAX);
        self.postings_between(corpus, kind, (prefix, &last), is_wanted)
    }

    fn postings_between(
        &self,
        corpus: &Corpus,
        kind: Kind,
        (first, last): (&str, &str),
        is_wanted: impl Fn(&str) -> bool,
    ) -> Result<Vec<Posting>> {
        let sql = "SELECT term, list FROM segments CROSS JOIN postings ON segment = id
            WHERE corpus = ? AND kind = ? AND term BETWEEN ? AND ?";
        let mut statement = self.connection.prepare_cached(sql)?;
        let mut rows = statement.query((corpus.id, kind as usize, first, last))?;
        let mut postings = Vec::new();
        while let Some(row) = rows.next()? {
            let (term, bytes): (String, Vec<u8>) = row.try_into()?;
            if is_wanted(&term) {
                postings.extend(decoded(&bytes));
            }
        }
        Ok(postings)
    }
}
