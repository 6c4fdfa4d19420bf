//! Keeping the search index in step with the rows.

use std::hash::BuildHasher;

use rigger_core::{Document, Event, Sitting, Task, Version};

use super::Analyser;
use super::entry::{Entry, Key};
use crate::shared::Shared;
use crate::{Error, Reader, Result, Writer};

impl Writer<'_> {
    pub(crate) fn reindex(&self, old: Option<Entry>, new: Option<Entry>) {
        if old == new {
            return;
        }
        let mut pending = self.index.borrow_mut();
        if let Some(old) = old {
            let terms = (!pending.changes.contains_key(&old.key))
                .then(|| old.terms(&mut self.analyser.borrow_mut()));
            pending.changes.entry(old.key).or_insert((terms, None)).1 = None;
        }
        if let Some(new) = new {
            let terms = new.terms(&mut self.analyser.borrow_mut());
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
        let sittings: Vec<Sitting> = self.select("", &[])?;
        sittings
            .iter()
            .filter_map(crate::sittings::entry_of)
            .for_each(&mut add);
        self.connection.execute_batch(
            "CREATE VIRTUAL TABLE IF NOT EXISTS temp.indexed_terms
            USING fts5vocab (main, search, instance)",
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

    pub(crate) fn each_entry<R: Shared>(&self, take: &mut impl FnMut(Entry)) -> Result<()> {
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
