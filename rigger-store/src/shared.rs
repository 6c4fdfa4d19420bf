//! The rows that travel between machines, and the two functions through which they change.

use rigger_core::limits::{self, Limit};
use rigger_core::splice::Field;
use rigger_core::*;

use crate::row::Row;
use crate::search::{Class, Entry};
use crate::{Error, Reader, Result, Writer};

/// A row that can travel between machines.
pub trait Shared: Row {
    /// The columns that stay on this machine, and so carry no stamp.
    const LOCAL: &[&str] = &[];

    fn uid(&mut self) -> &mut Uid;

    fn project(&self) -> ProjectId;

    /// The texts that people wrote, each with its limit.
    fn texts(&mut self) -> Vec<Field<'_>>;

    /// Whether its text is a commit's or a tracker's, whose numbers are no ids of ours.
    fn is_from_elsewhere(&self) -> bool {
        false
    }

    /// Adds this row to the counters, or with a `sign` of -1 takes it out.
    fn count_in(&self, _writer: &Writer, _sign: i64) -> Result<()> {
        Ok(())
    }

    /// What the search index holds for it.
    fn entry(&self, _reader: &Reader) -> Result<Option<Entry>> {
        Ok(None)
    }
}

impl Writer<'_> {
    /// Stores a new row. It gets an id and a uid unless it has them.
    pub fn add<R: Shared>(&self, mut row: R) -> Result<R> {
        for field in row.texts() {
            self.admit(field)?;
        }
        self.name(row.uid())?;
        self.note_mentions_of(&mut row, &[])?;
        let mut row = self.insert(row)?;
        self.queue(row.project(), R::TABLE, row.id())?;
        row.count_in(self, 1)?;
        self.reindex(None, row.entry(self)?);
        Ok(row)
    }

    /// Writes and stamps the fields in which `row` differs from the stored one, and says whether
    /// any did.
    pub fn save<R: Shared>(&self, row: &mut R) -> Result<bool> {
        let changed = self.save_unstamped(row)?;
        for field in changed.iter().filter(|field| !R::LOCAL.contains(field)) {
            self.stamp(R::TABLE, row.id(), field)?;
            self.queue(row.project(), R::TABLE, row.id())?;
        }
        Ok(!changed.is_empty())
    }

    pub(crate) fn save_unstamped<R: Shared>(&self, row: &mut R) -> Result<Vec<&'static str>> {
        let id = *row.id();
        let mut old: R = self
            .get(id)?
            .ok_or_else(|| Error::Damaged(format!("a row of {} is missing", R::TABLE)))?;
        let kept = old.texts();
        for field in row.texts() {
            if kept.iter().all(|old| old.text != field.text) {
                self.admit(field)?;
            }
        }
        self.note_mentions_of(row, &kept)?;
        let changed = self.update(R::TABLE, &id, &old.cells(), row.cells())?;
        if !changed.is_empty() {
            old.count_in(self, -1)?;
            row.count_in(self, 1)?;
            self.reindex(old.entry(self)?, row.entry(self)?);
        }
        Ok(changed)
    }

    /// Notes what the ids name in those texts of `row` that are not among the `kept` ones.
    fn note_mentions_of<R: Shared>(&self, row: &mut R, kept: &[Field]) -> Result<()> {
        if self.is_merging.get() || self.is_erasing.get() || row.is_from_elsewhere() {
            return Ok(());
        }
        let project = row.project();
        let uid = *row.uid();
        let mut written = row
            .texts()
            .into_iter()
            .filter(|field| kept.iter().all(|old| old.text != field.text));
        written.try_for_each(|field| self.note_mentions(project, uid, field.text))
    }
}

macro_rules! identity {
    () => {
        fn uid(&mut self) -> &mut Uid {
            &mut self.uid
        }

        fn project(&self) -> ProjectId {
            self.project
        }
    };
}

fn each<'a>(
    texts: impl IntoIterator<Item = &'a mut String>,
    limit: Limit,
) -> impl Iterator<Item = Field<'a>> {
    texts.into_iter().map(move |text| Field::new(text, limit))
}

impl Shared for Version {
    identity!();

    fn texts(&mut self) -> Vec<Field<'_>> {
        each(&mut self.title, limits::TITLE)
            .chain(each(&mut self.notes, limits::DOCUMENT))
            .chain(each(&mut self.registries, limits::NAME))
            .collect()
    }

    fn entry(&self, _: &Reader) -> Result<Option<Entry>> {
        let text = text::joined([self.label()].iter().chain(&self.notes), "\n");
        let is_wanted = self.status() != VersionStatus::Dropped;
        Ok(is_wanted.then(|| Entry::new(self.project, Class::Version, self.id.0, text)))
    }
}

impl Shared for Task {
    const LOCAL: &[&str] = &["closed_in"];

    identity!();

    fn texts(&mut self) -> Vec<Field<'_>> {
        let titles = [&mut self.title]
            .into_iter()
            .chain(&mut self.aliases)
            .chain(&mut self.labels);
        each(titles, limits::TITLE)
            .chain(each(&mut self.description, limits::EVENT))
            .collect()
    }

    fn is_from_elsewhere(&self) -> bool {
        self.source.is_some()
    }

    fn count_in(&self, writer: &Writer, sign: i64) -> Result<()> {
        writer.tally_task(self, sign);
        writer.index_task(self, sign)
    }

    fn entry(&self, _: &Reader) -> Result<Option<Entry>> {
        let parts = [&self.title]
            .into_iter()
            .chain(&self.description)
            .chain(&self.aliases);
        Ok(Some(Entry::new(
            self.project,
            Class::Task,
            self.id.0,
            text::joined(parts, "\n"),
        )))
    }
}

impl Shared for Event {
    const LOCAL: &[&str] = &["sitting", "worktree", "lane"];

    identity!();

    fn texts(&mut self) -> Vec<Field<'_>> {
        let mut texts = vec![Field::quoting(
            &mut self.body,
            limits::EVENT,
            &mut self.quotes,
        )];
        texts.extend(each(
            self.writer.iter_mut().chain(&mut self.asked_by),
            limits::NAME,
        ));
        texts.extend(each(
            self.principle
                .iter_mut()
                .chain(&mut self.files)
                .chain(&mut self.branch),
            limits::TITLE,
        ));
        texts
    }

    fn is_from_elsewhere(&self) -> bool {
        self.source.is_some()
    }

    fn count_in(&self, writer: &Writer, sign: i64) -> Result<()> {
        writer.index_ties(self, sign)?;
        writer.tally_event(self, sign)
    }

    fn entry(&self, _: &Reader) -> Result<Option<Entry>> {
        let class = Class::of(self);
        let text = text::joined([&self.body].into_iter().chain(&self.files), "\n");
        // A commit that git has rewritten would only be found as its successor's duplicate.
        Ok((self.fate != Some(Fate::Rewritten))
            .then(|| Entry::new(self.project, class, self.id.0, text)))
    }
}

impl Shared for Document {
    const LOCAL: &[&str] = &["updated_at", "bytes"];

    identity!();

    fn texts(&mut self) -> Vec<Field<'_>> {
        vec![Field::new(&mut self.title, limits::TITLE)]
    }

    fn entry(&self, reader: &Reader) -> Result<Option<Entry>> {
        if self.removed {
            return Ok(None);
        }
        let class = Class::of_document(self);
        let bodies = reader
            .wordings(self.id)?
            .into_iter()
            .map(|revision| revision.body);
        let text = text::joined([self.title.clone()].into_iter().chain(bodies), "\n");
        Ok(Some(Entry::new(self.project, class, self.id.0, text)))
    }
}
