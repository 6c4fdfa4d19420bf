//! Merging one item of a hub: its file, its base and its row in the record.

use foldhash::HashMap;
use rigger_core::text::cut;
use rigger_core::{Number, Uid, VersionId};
use rigger_hub::{Base, Item, Known, Part, Sort, digest};
use rigger_store::Writer;

use super::imported::Imported;
use super::line::{Line, Source};
use crate::{Caller, Error, Place, Result};

pub struct Merger<'a> {
    pub(super) caller: &'a dyn Caller,
    pub(super) place: &'a Place,
    files: Vec<&'a dyn Source>,
    base: &'a Base,
    pub imported: &'a mut Imported,
    pub(super) stages: HashMap<Number, (VersionId, Part)>,
    /// What left its file and stays in the record.
    pub gone: Vec<Known>,
}

impl<'a> Merger<'a> {
    pub fn new(
        caller: &'a dyn Caller,
        place: &'a Place,
        files: Vec<&'a dyn Source>,
        base: &'a Base,
        imported: &'a mut Imported,
    ) -> Self {
        Self {
            caller,
            place,
            files,
            base,
            imported,
            stages: HashMap::default(),
            gone: Vec::new(),
        }
    }

    fn file(&self, part: Part) -> Option<&'a dyn Source> {
        self.files.iter().copied().find(|file| file.part() == part)
    }

    /// Merges one item, and says which row it is. One that the record cannot hold is named and left
    /// in its file.
    pub fn item(&mut self, writer: &Writer, item: &Item) -> Result<Option<Uid>> {
        let Some(file) = self.file(item.part) else {
            return Ok(None);
        };
        let base = self.base.of(item);
        let own = base
            .map(|base| self.with_own_ids(writer, item, base))
            .transpose()?
            .flatten();
        let line = match &own {
            Some((item, base)) => Line {
                item,
                base: Some(base),
                file,
                has_foreign_ids: true,
                has_details: false,
            },
            None => Line {
                item,
                base,
                file,
                has_foreign_ids: false,
                has_details: false,
            },
        };
        let merged = match item.sort {
            Sort::Stage => self.stage(writer, line),
            _ if !file.has_state() && self.base.is_unedited(item) => return Ok(item.uid),
            Sort::Task => self.task(writer, line),
            Sort::Entry => self.entry(writer, line),
            Sort::Question => self.question(writer, line),
            _ => self.event(writer, line),
        };
        match merged {
            Err(Error::Store(rigger_store::Error::Invalid(why))) => {
                let title = cut(&item.title, 40);
                self.imported.warnings.push(format!(
                    "the {} '{title}' was passed over: {why}",
                    item.sort
                ));
                Ok(None)
            }
            merged => merged.map(Some),
        }
    }

    /// An item and its base with this machine's ids, if the file has another's.
    fn with_own_ids(
        &self,
        writer: &Writer,
        item: &Item,
        base: &Known,
    ) -> Result<Option<(Item, Known)>> {
        if base.meant.is_empty() {
            return Ok(None);
        }
        let mut own = item.clone();
        let mut base = base.clone();
        for (text, known) in [
            (&mut own.title, &mut base.title),
            (&mut own.body, &mut base.body),
        ] {
            let is_unedited = *known == digest(&text);
            *text = writer.with_own_ids(self.place.id(), text, &base.meant)?;
            if is_unedited {
                *known = digest(&text);
            }
        }
        Ok((own != *item).then_some((own, base)))
    }

    /// What is open is dropped or withdrawn. What is history stays in the record, and out of the
    /// file.
    pub fn missing(&mut self, writer: &Writer, known: &Known) -> Result<()> {
        let Some(file) = self.file(known.part) else {
            return Ok(());
        };
        let is_history = match known.sort {
            _ if known.is_gone => true,
            Sort::Task => self.missing_task(writer, known, file)?,
            Sort::Stage => self.missing_stage(writer, known, file)?,
            Sort::Question | Sort::State => {
                self.missing_event(writer, known, file).map(|()| false)?
            }
            Sort::Decision | Sort::Wish => false,
            Sort::Entry => true,
        };
        if is_history && !known.is_closed {
            self.gone.push(Known {
                is_gone: true,
                ..known.clone()
            });
        }
        Ok(())
    }
}
