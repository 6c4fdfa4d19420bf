//! Merging one item of a hub: its file, its base and its row in the record.

mod entry;
mod event;
mod stage;
mod task;

use foldhash::HashMap;
use rigger_core::text::cut;
use rigger_core::{Number, Uid, VersionId};
use rigger_hub::{Base, Dated, Item, Known, Merged, Part, Sort, digest};
use rigger_store::{Shared, Writer};

use super::Imported;
use super::file::File;
use crate::{Context, Error, Place, Result};

pub(super) struct Merger<'a> {
    cx: &'a Context,
    place: &'a Place,
    files: &'a [&'a File],
    base: &'a Base,
    pub imported: &'a mut Imported,
    stages: HashMap<Number, (VersionId, Part)>,
    /// What left its file and stays in the record.
    pub gone: Vec<Known>,
}

/// An item with where it comes from.
#[derive(Clone, Copy)]
struct Line<'a> {
    item: &'a Item,
    base: Option<&'a Known>,
    file: &'a File,
    /// Whether the file has another machine's ids, so that its base cannot be compared with the record.
    has_foreign_ids: bool,
}

impl Line<'_> {
    /// Merges the field that `field` picks from a base, whose value is `shown` in the file.
    fn merge<T: PartialEq>(&self, field: impl Fn(&Known) -> (T, i64), shown: T, record: (T, i64)) -> Merged {
        let dated = |(value, clock)| Dated { value, clock };
        // A guessed base can only tell that a line is as it was.
        let base = self.base.map(field).filter(|(value, _)| !self.file.is_base_guessed() || *value == shown);
        let is_same_write = |(value, clock): &(T, i64)| self.has_foreign_ids && *clock == record.1 && *value != shown;
        if base.as_ref().is_some_and(is_same_write) && shown != record.0 {
            return Merged::Take;
        }
        rigger_hub::merge(base.map(dated), shown, dated(record), |clock| self.is_edited_since(clock))
    }

    fn is_edited_since(&self, clock: i64) -> bool {
        let own_lines = if self.item.sort == Sort::Task { 1 } else { usize::MAX };
        self.file.is_edited_since(self.item.lines(&self.file.own).take(own_lines), clock)
    }

    /// Whether its row, where this record lacks it, is another record's.
    fn is_hearsay(&self) -> bool {
        self.hearsay().is_some() || self.item.uid.is_some_and(Uid::is_stand_in)
    }

    /// The base of a row that another record wrote into the file. It is asked for only where this one lacks the row.
    fn hearsay(&self) -> Option<&Known> {
        self.base.filter(|_| self.file.has_state())
    }
}

/// Gives the fields that only followed another record the clocks that they have there.
fn backdate<R: Shared>(writer: &Writer, row: &mut R, fields: &[(&str, Merged)]) -> Result<()> {
    for (field, merged) in fields {
        if let Merged::Follow(clock) = merged {
            writer.backdate(row, field, *clock)?;
        }
    }
    Ok(())
}

/// For a field of a row that is known only from the file.
fn heard(is_as_based: bool, clock: i64, writer: &Writer) -> Merged {
    Merged::Follow(if is_as_based { clock } else { writer.now.as_millisecond() })
}

impl<'a> Merger<'a> {
    pub fn new(
        cx: &'a Context,
        place: &'a Place,
        files: &'a [&'a File],
        base: &'a Base,
        imported: &'a mut Imported,
    ) -> Self {
        Self { cx, place, files, base, imported, stages: HashMap::default(), gone: Vec::new() }
    }

    fn file(&self, part: Part) -> Option<&'a File> {
        self.files.iter().copied().find(|file| file.part == part)
    }

    /// Merges one item, and says which row it is. One that the record cannot hold is named and left in its file.
    pub fn item(&mut self, writer: &Writer, item: &Item) -> Result<Option<Uid>> {
        let Some(file) = self.file(item.part) else { return Ok(None) };
        let base = self.base.of(item);
        let own = base.map(|base| self.with_own_ids(writer, item, base)).transpose()?.flatten();
        let line = match &own {
            Some((item, base)) => Line { item, base: Some(base), file, has_foreign_ids: true },
            None => Line { item, base, file, has_foreign_ids: false },
        };
        let merged = match item.sort {
            Sort::Stage => self.stage(writer, line),
            _ if !file.has_state() && self.base.is_unedited(item) => return Ok(item.uid),
            Sort::Task => self.task(writer, line),
            Sort::Entry => self.entry(writer, line),
            _ => self.event(writer, line),
        };
        match merged {
            Err(Error::Store(rigger_store::Error::Invalid(why))) => {
                let title = cut(&item.title, 40);
                self.imported.warnings.push(format!("the {} '{title}' was passed over: {why}", item.sort));
                Ok(None)
            }
            merged => merged.map(Some),
        }
    }

    /// An item and its base with this machine's ids, if the file has another's.
    fn with_own_ids(&self, writer: &Writer, item: &Item, base: &Known) -> Result<Option<(Item, Known)>> {
        if base.meant.is_empty() {
            return Ok(None);
        }
        let mut own = item.clone();
        let mut base = base.clone();
        for (text, known) in [(&mut own.title, &mut base.title), (&mut own.body, &mut base.body)] {
            let is_unedited = *known == digest(&text);
            *text = writer.with_own_ids(self.place.id(), text, &base.meant)?;
            if is_unedited {
                *known = digest(&text);
            }
        }
        Ok((own != *item).then_some((own, base)))
    }

    /// What is open is dropped or withdrawn. What is history stays in the record, and out of the file.
    pub fn missing(&mut self, writer: &Writer, known: &Known) -> Result<()> {
        let Some(file) = self.file(known.part) else { return Ok(()) };
        let is_history = match known.sort {
            _ if known.is_gone => true,
            Sort::Task => self.missing_task(writer, known, file)?,
            Sort::Stage => self.missing_stage(writer, known, file)?,
            Sort::Question | Sort::State => self.missing_event(writer, known, file).map(|()| false)?,
            Sort::Decision | Sort::Wish => false,
            Sort::Entry => true,
        };
        if is_history && !known.is_closed {
            self.gone.push(Known { is_gone: true, ..known.clone() });
        }
        Ok(())
    }
}

/// Whether an open row closes because its line is missing. `changed` is when the record last set its status, and
/// `made` is when it was made.
fn closing(known: &Known, file: &File, changed: i64, made: i64) -> Merged {
    if known.is_closed {
        return if known.clocks.done > changed { Merged::Follow(known.clocks.done) } else { Merged::Keep };
    }
    let is_cut = match file.is_base_guessed() {
        true => file.is_cut_since(known.uid, changed.max(made)),
        false => changed <= known.clocks.done || file.is_cut_since(known.uid, changed),
    };
    if is_cut { Merged::Take } else { Merged::Keep }
}
