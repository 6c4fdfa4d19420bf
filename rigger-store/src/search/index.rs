//! Keeping the search index in step with the rows.

use std::hash::BuildHasher;

use rigger_core::{Author, Document, Event, Kind, ProjectId, Task, Version};

use super::Analyser;
use crate::row::Shared;
use crate::{Error, Reader, Result, Writer};

const ID_BITS: u32 = 36;

/// What sort of thing an entry of the index is.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Class {
    Commit,
    Task,
    Document,
    Diary,
    Version,
    Event(Kind),
}

impl Class {
    pub fn of(event: &Event) -> Self {
        if event.author == Author::Git {
            Self::Commit
        } else {
            Self::Event(event.kind)
        }
    }

    /// Stored in rowids, so new kinds go at the end of `Kind`.
    fn code(self) -> i64 {
        match self {
            Self::Commit => 0,
            Self::Task => 1,
            Self::Document => 2,
            Self::Diary => 3,
            Self::Version => 4,
            Self::Event(kind) => 5 + kind as i64,
        }
    }
}

/// A rowid of the index. It packs class and id, so that each class is a range of rowids with the
/// newest last.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Key(pub i64);

impl Key {
    pub fn new(class: Class, id: i64) -> Self {
        Self(class.code() << ID_BITS | id)
    }

    pub fn last_of(class: Class) -> Self {
        Self::new(class, (1 << ID_BITS) - 1)
    }

    pub fn id(self) -> i64 {
        self.0 & ((1 << ID_BITS) - 1)
    }

    /// The first key of the same class.
    pub fn floor(self) -> i64 {
        self.0 - self.id()
    }

    pub fn is(self, class: Class) -> bool {
        self.0 >> ID_BITS == class.code()
    }
}

/// The text that one row is found by.
#[derive(Debug, PartialEq, Eq)]
pub struct Entry {
    pub(super) key: Key,
    project: ProjectId,
    pub(crate) text: String,
}

impl Entry {
    pub(crate) fn new(project: ProjectId, class: Class, id: i64, text: String) -> Self {
        Self {
            key: Key::new(class, id),
            project,
            text,
        }
    }

    fn terms(&self, analyser: &mut Analyser) -> String {
        analyser.distinct_terms(&self.text) + &term_of(self.project)
    }
}

/// The term that all of a project's entries have. No word gives one with an underscore.
pub(super) fn term_of(project: ProjectId) -> String {
    format!("_{project}")
}

/// Changes wait for the commit, because FTS5 writes a segment whenever rowids go backwards.
#[derive(Default)]
pub(crate) struct Pending {
    /// For each key, the terms that the index has and those that it should have.
    changes: std::collections::BTreeMap<Key, (Option<String>, Option<String>)>,
}

impl Writer<'_> {
    pub(crate) fn reindex(&self, old: Option<Entry>, new: Option<Entry>) {
        if old == new {
            return;
        }
        let mut pending = self.index.borrow_mut();
        if let Some(old) = old {
            let terms = (!pending.changes.contains_key(&old.key))
                .then(|| old.terms(&mut self.store.analyser.borrow_mut()));
            pending.changes.entry(old.key).or_insert((terms, None)).1 = None;
        }
        if let Some(new) = new {
            let terms = new.terms(&mut self.store.analyser.borrow_mut());
            pending.changes.entry(new.key).or_default().1 = Some(terms);
        }
    }

    pub(crate) fn flush_index(&self) -> Result<()> {
        for (Key(rowid), (old, new)) in self.index.take().changes {
            if let Some(terms) = old {
                self.execute(
                    "INSERT INTO search (search, rowid, terms) VALUES ('delete', ?, ?)",
                    &[&rowid, &terms],
                )?;
            }
            if let Some(terms) = new {
                self.execute(
                    "INSERT INTO search (rowid, terms) VALUES (?, ?)",
                    &[&rowid, &terms],
                )?;
            }
        }
        Ok(())
    }
}

impl Reader<'_> {
    /// Analyses all text again, and fails with [`Error::Damaged`] unless the index holds exactly
    /// that.
    pub fn check_index(&self) -> Result<()> {
        let hasher = foldhash::fast::FixedState::default();
        let mut balance = 0u64;
        let mut analyser = Analyser::default();
        let mut add = |entry: Entry| {
            let terms = entry.terms(&mut analyser);
            balance = terms
                .split(' ')
                .filter(|term| !term.is_empty())
                .fold(balance, |sum, term| {
                    sum.wrapping_add(hasher.hash_one((term, entry.key.0)))
                });
        };
        self.each_entry::<Event>(&mut add)?;
        self.each_entry::<Task>(&mut add)?;
        self.each_entry::<Version>(&mut add)?;
        self.each_entry::<Document>(&mut add)?;
        self.connection.execute_batch(
            "CREATE VIRTUAL TABLE IF NOT EXISTS temp.indexed_terms USING fts5vocab (main, search, \
             instance)",
        )?;
        let mut statement = self
            .connection
            .prepare("SELECT term, doc FROM indexed_terms")?;
        let mut rows = statement.query([])?;
        while let Some(row) = rows.next()? {
            balance = balance.wrapping_sub(
                hasher.hash_one((row.get::<_, String>(0)?.as_str(), row.get::<_, i64>(1)?)),
            );
        }
        if balance == 0 {
            Ok(())
        } else {
            Err(Error::Damaged(
                "the search index does not agree with the rows".into(),
            ))
        }
    }

    fn each_entry<R: Shared>(&self, take: &mut impl FnMut(Entry)) -> Result<()> {
        for id in self.values::<R::Id>(&format!("SELECT id FROM {}", R::TABLE), &[])? {
            self.get::<R>(id)?
                .map(|row| row.entry(self))
                .transpose()?
                .flatten()
                .map(&mut *take);
        }
        Ok(())
    }
}
