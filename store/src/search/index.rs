//! Keeping the search index in step with the rows.

use std::ops::RangeInclusive;

use rigger_core::{Document, Event, Kind, ProjectId, Task};

use super::analyser::Analyser;
use crate::row::Shared;
use crate::{Result, Writer};

const ID_BITS: u32 = 36;
const CLASS_BITS: u32 = 5;

/// What sort of thing an entry of the index is.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Class {
    Commit,
    Task,
    Document,
    Diary,
    Event(Kind),
}

impl Class {
    /// Stored in rowids, so new kinds go at the end of `Kind`.
    fn code(self) -> i64 {
        match self {
            Self::Commit => 0,
            Self::Task => 1,
            Self::Document => 2,
            Self::Diary => 3,
            Self::Event(kind) => 4 + kind as i64,
        }
    }
}

/// A rowid of the index. It packs project, class and id, so that each filter is a range of rowids and each
/// range lists the newest last.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Key(pub i64);

impl Key {
    fn new(project: ProjectId, class: Class, id: i64) -> Self {
        Self(((project.0 << CLASS_BITS | class.code()) << ID_BITS) | id)
    }

    pub fn of_project(project: ProjectId) -> RangeInclusive<i64> {
        let first = Self::new(project, Class::Commit, 0).0;
        first..=first | ((1 << (CLASS_BITS + ID_BITS)) - 1)
    }

    pub fn id(self) -> i64 {
        self.0 & ((1 << ID_BITS) - 1)
    }

    /// The first key of the same project and class.
    pub fn floor(self) -> i64 {
        self.0 - self.id()
    }

    pub fn is(self, class: Class) -> bool {
        (self.0 >> ID_BITS) & ((1 << CLASS_BITS) - 1) == class.code()
    }
}

/// The text that one row is found by.
#[derive(Debug, PartialEq, Eq)]
pub struct Entry {
    key: Key,
    pub(crate) text: String,
}

impl Entry {
    pub(crate) fn new(project: ProjectId, class: Class, id: i64, text: String) -> Self {
        Self { key: Key::new(project, class, id), text }
    }
}

/// Changes wait for the commit, because FTS5 writes a segment whenever rowids go backwards.
#[derive(Default)]
pub(crate) struct Pending {
    analyser: Analyser,
    /// For each key, the terms that the index has and those that it should have.
    changes: std::collections::BTreeMap<Key, (Option<String>, Option<String>)>,
}

impl Pending {
    fn terms(&mut self, text: &str) -> String {
        self.analyser.tokens(text).iter().flat_map(|token| [&*token.term, " "]).collect()
    }
}

impl Writer<'_> {
    pub(crate) fn reindex(&self, old: Option<Entry>, new: Option<Entry>) {
        if old == new {
            return;
        }
        let mut pending = self.index.borrow_mut();
        if let Some(old) = old {
            let terms = (!pending.changes.contains_key(&old.key)).then(|| pending.terms(&old.text));
            pending.changes.entry(old.key).or_insert((terms, None)).1 = None;
        }
        if let Some(new) = new {
            let terms = pending.terms(&new.text);
            pending.changes.entry(new.key).or_default().1 = Some(terms);
        }
    }

    pub(crate) fn flush_index(&self) -> Result<()> {
        for (Key(rowid), (old, new)) in self.index.take().changes {
            if let Some(terms) = old {
                self.execute("INSERT INTO search (search, rowid, terms) VALUES ('delete', ?, ?)", &[&rowid, &terms])?;
            }
            if let Some(terms) = new {
                self.execute("INSERT INTO search (rowid, terms) VALUES (?, ?)", &[&rowid, &terms])?;
            }
        }
        Ok(())
    }

    pub(crate) fn unindex_project(&self, project: ProjectId) -> Result<()> {
        self.unindex::<Event>(project)?;
        self.unindex::<Task>(project)?;
        self.unindex::<Document>(project)
    }

    fn unindex<R: Shared>(&self, project: ProjectId) -> Result<()> {
        let ids: Vec<R::Id> =
            self.values(&format!("SELECT id FROM {} WHERE project = ? ORDER BY id", R::TABLE), &[&project])?;
        for ids in ids.chunks(10_000) {
            for &id in ids {
                self.reindex(self.get::<R>(id)?.map(|row| row.entry(self)).transpose()?.flatten(), None);
            }
            self.flush_index()?;
        }
        Ok(())
    }
}
