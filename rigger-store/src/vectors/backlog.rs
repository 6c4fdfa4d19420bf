//! Which entries still need their vectors, and which vectors must go.
//!
//! Events do not change, so a range of ids says which are done, and it grows at its newer end first.
//! The other rows are compared by their digests.

use std::collections::HashMap;

use rigger_core::{Document, Event, Sitting, Task, TaskId, Version};

use super::file::Vectors;
use super::passage::{Embedded, Passage, digest};
use crate::search::{Class, Entry, Key};
use crate::{Reader, Result, Store, derived};

/// About a second's work.
const BATCH_ENTRIES: usize = 192;
const BATCH_BYTES: usize = 48 << 10;
const OTHER_CLASSES: [Class; 5] = [
    Class::Task,
    Class::Document,
    Class::Diary,
    Class::Version,
    Class::Sitting,
];

/// Some entries to embed.
#[derive(Debug, Default)]
pub struct Batch {
    pub passages: Vec<Passage>,
    /// The events that are done once these are.
    range: Option<(i64, i64)>,
}

#[derive(Debug, Clone, Copy, Default)]
pub struct Coverage {
    pub done: usize,
    pub waiting: usize,
}

impl Reader<'_> {
    fn replica(&self) -> Result<i64> {
        Ok(self
            .value("SELECT id FROM replica", &[])?
            .unwrap_or_default())
    }

    /// It counts an event that has been erased since.
    fn last_event_id(&self) -> Result<i64> {
        Ok(self
            .value("SELECT seq FROM sqlite_sequence WHERE name = 'events'", &[])?
            .unwrap_or_default())
    }

    fn written_events(&self, clause: &str, edge: i64, most: usize) -> Result<Vec<Passage>> {
        let mut bytes = 0;
        let mut within = crate::up_to(most);
        let events = self.select_while(
            &format!("WHERE author <> 'git' AND {clause}"),
            &[&edge],
            |event: &Event| {
                bytes += event.body.len();
                within(event) && bytes < BATCH_BYTES
            },
        )?;
        let passage = |event: Event| Passage {
            key: Key::new(Class::of(&event), event.id.0),
            project: event.project,
            text: event.body,
        };
        Ok(events.into_iter().map(passage).collect())
    }
}

impl Vectors {
    /// Whether they were made by this model, for this record.
    pub fn are_of(&self, model: u64, reader: &Reader) -> Result<bool> {
        let sql = "SELECT 1 FROM progress WHERE model = ? AND record = ? AND last <= ?";
        let found = self.sql().value::<i64>(
            sql,
            &[
                &model.cast_signed(),
                &reader.replica()?,
                &reader.last_event_id()?,
            ],
        )?;
        Ok(found.is_some())
    }

    /// Starts afresh, for a model whose vectors have `size` numbers.
    pub fn reset(&mut self, model: u64, size: usize, reader: &Reader) -> Result<()> {
        self.size = size;
        derived::write(&self.connection, || {
            self.connection
                .execute_batch("DELETE FROM progress; DELETE FROM entries; DELETE FROM blocks")?;
            let sql = "INSERT INTO progress VALUES (?1, ?2, ?3, ?4 + 1, ?4, 0)";
            self.sql()
                .execute(
                    sql,
                    &[
                        &model.cast_signed(),
                        &size,
                        &reader.replica()?,
                        &reader.last_event_id()?,
                    ],
                )
                .map(drop)
        })
    }

    fn range(&self) -> Result<(i64, i64)> {
        Ok(self
            .sql()
            .row("SELECT first, last FROM progress", &[])?
            .unwrap_or_default())
    }

    fn erased(&self) -> Result<Vec<Key>> {
        Ok(self
            .sql()
            .values("SELECT key FROM entries WHERE digest IS NULL", &[])?
            .into_iter()
            .map(Key)
            .collect())
    }

    /// Whether there is anything to do, as far as that shows at a glance.
    pub fn is_behind(&self, reader: &Reader) -> Result<bool> {
        let (first, _) = self.range()?;
        let has_erased = self
            .sql()
            .value::<i64>("SELECT 1 FROM entries WHERE digest IS NULL", &[])?
            .is_some();
        Ok(first > 1 || has_erased || !self.newest_without(reader, 1)?.is_empty())
    }

    /// The last few events and tasks that have been added since.
    pub fn newest_without(&self, reader: &Reader, most: usize) -> Result<Vec<Passage>> {
        let mut passages =
            reader.written_events("id > ? ORDER BY id DESC", self.range()?.1, most)?;
        let last_task: i64 = self
            .sql()
            .value("SELECT last_task FROM progress", &[])?
            .unwrap_or_default();
        for id in reader.values::<TaskId>(
            "SELECT id FROM tasks WHERE id > ? ORDER BY id DESC LIMIT ?",
            &[&last_task, &most],
        )? {
            passages.extend(reader.passage(Key::new(Class::Task, id.0))?);
        }
        Ok(passages)
    }

    /// The keys of the tasks, versions, documents and sittings whose vectors are missing or out of date.
    fn changed(&self, reader: &Reader) -> Result<Vec<Key>> {
        let mut known = HashMap::<i64, Option<i64>>::new();
        for class in OTHER_CLASSES {
            let sql = "SELECT key, digest FROM entries WHERE key BETWEEN ? AND ?";
            known.extend(self.sql().rows::<(i64, Option<i64>)>(
                sql,
                &[&Key::new(class, 0).0, &Key::last_of(class).0],
            )?);
        }
        let mut changed = Vec::new();
        let mut compare = |entry: Entry| {
            if known.remove(&entry.key.0).flatten() != Some(digest(&entry.text)) {
                changed.push(entry.key);
            }
        };
        reader.each_entry::<Task>(&mut compare)?;
        reader.each_entry::<Version>(&mut compare)?;
        reader.each_entry::<Document>(&mut compare)?;
        reader
            .select::<Sitting>("", &[])?
            .iter()
            .filter_map(crate::sittings::entry_of)
            .for_each(compare);
        changed.extend(known.into_keys().map(Key));
        Ok(changed)
    }

    /// Erases the vectors that `keys` have, and queues those that are still in the record.
    fn queue(&self, reader: &Reader, keys: Vec<Key>) -> Result<()> {
        for key in keys {
            self.remove(key)?;
            if let Some(passage) = reader.passage(key)? {
                self.sql().execute(
                    "INSERT INTO entries (key, project) VALUES (?, ?)",
                    &[&key.0, &passage.project],
                )?;
            }
        }
        Ok(())
    }

    /// Queues what has changed among the rows that are not events, and drops the projects that are gone.
    pub fn compare_rows(&self, store: &Store) -> Result<()> {
        derived::write(&self.connection, || {
            store.read(|reader| {
                let projects = reader.values::<i64>("SELECT id FROM projects", &[])?;
                let gone = "project NOT IN (SELECT value FROM json_each(?))";
                if self
                    .sql()
                    .execute(&format!("DELETE FROM blocks WHERE {gone}"), &[&projects])?
                    > 0
                {
                    self.sql()
                        .execute(&format!("DELETE FROM entries WHERE {gone}"), &[&projects])?;
                }
                self.queue(reader, self.changed(reader)?)?;
                let last_task = reader
                    .value::<i64>("SELECT max(id) FROM tasks", &[])?
                    .unwrap_or_default();
                self.sql()
                    .execute("UPDATE progress SET last_task = ?", &[&last_task])
                    .map(drop)
            })
        })
    }

    /// After an erasure: takes out every vector whose text the record no longer has, down to the bytes.
    pub fn prune(&self, store: &Store) -> Result<()> {
        self.compare_rows(store)?;
        derived::write(&self.connection, || {
            store.read(|reader| {
                let mut statement = self
                    .connection
                    .prepare("SELECT key, digest FROM entries WHERE digest IS NOT NULL")?;
                let mut rows = statement.query([])?;
                let mut stale = Vec::new();
                while let Some(row) = rows.next()? {
                    let key = Key(row.get(0)?);
                    if !key.is_of_written_event() {
                        continue;
                    }
                    let body: Option<String> =
                        reader.value("SELECT body FROM events WHERE id = ?", &[&key.id()])?;
                    if body.as_deref().map(digest) != Some(row.get(1)?) {
                        stale.push(key);
                    }
                }
                self.queue(reader, stale)
            })
        })?;
        crate::compact::empty_log(&self.connection)
    }

    /// `None` when all is done.
    pub fn next_batch(&self, reader: &Reader) -> Result<Option<Batch>> {
        let (first, last) = self.range()?;
        let newer = reader.written_events("id > ? ORDER BY id", last, BATCH_ENTRIES)?;
        let newest = reader.last_event_id()?;
        if last < newest {
            let last = newer.last().map_or(newest, |it| it.key.id());
            return Ok(Some(Batch {
                passages: newer,
                range: Some((first, last)),
            }));
        }
        let mut batch = Batch::default();
        let mut bytes = 0;
        for key in self.erased()? {
            match reader.passage(key)? {
                Some(passage) => {
                    bytes += passage.text.len();
                    batch.passages.push(passage);
                }
                None => self.remove(key)?,
            }
            if batch.passages.len() == BATCH_ENTRIES || bytes >= BATCH_BYTES {
                break;
            }
        }
        if batch.passages.is_empty() && first > 1 {
            batch.passages =
                reader.written_events("id < ? ORDER BY id DESC", first, BATCH_ENTRIES)?;
            batch.range = Some((batch.passages.last().map_or(1, |it| it.key.id()), last));
        }
        Ok((batch.range.is_some() || !batch.passages.is_empty()).then_some(batch))
    }

    /// Keeps only the vectors whose text is still there, since it may have been erased meanwhile.
    pub fn finish(&self, store: &Store, batch: &Batch, embedded: Vec<Embedded>) -> Result<()> {
        derived::write(&self.connection, || {
            store.read(|reader| {
                let mut current = Vec::new();
                let mut changed = Vec::new();
                for entry in embedded {
                    if reader
                        .passage(entry.key)?
                        .is_some_and(|it| it.digest() == entry.digest)
                    {
                        current.push(entry);
                    } else {
                        changed.push(entry.key);
                    }
                }
                self.put(current)?;
                self.queue(reader, changed)
            })?;
            if let Some((first, last)) = batch.range {
                self.sql()
                    .execute("UPDATE progress SET first = ?, last = ?", &[&first, &last])?;
            }
            Ok(())
        })
    }

    pub fn coverage(&self, reader: &Reader) -> Result<Coverage> {
        let (first, last) = self.range()?;
        let sql = "SELECT count(*) FROM events WHERE (id < ? OR id > ?) AND author <> 'git'";
        let events: usize = reader.value(sql, &[&first, &last])?.unwrap_or_default();
        let mut others = [self.changed(reader)?, self.erased()?].concat();
        others.sort();
        others.dedup();
        let done = self
            .sql()
            .value("SELECT count(digest) FROM entries", &[])?
            .unwrap_or_default();
        Ok(Coverage {
            done,
            waiting: events + others.len(),
        })
    }
}
