//! One line of a hub, beside its base and its file.

use rigger_core::Uid;
use rigger_hub::{Dated, Item, Known, Merged, Part, Sort};
use rigger_store::{Shared, Writer};

use crate::Result;

/// The file that items were read from.
pub trait Source {
    fn part(&self) -> Part;

    /// Without its state.
    fn text(&self) -> &str;

    fn has_state(&self) -> bool;

    /// Whether its base may be that of another branch, as for a file of the first release.
    fn is_base_guessed(&self) -> bool;

    /// Whether any of `lines` was typed at `clock` or later. One that is not committed counts as
    /// typed now.
    fn is_edited_since(&self, lines: &[&str], clock: i64) -> bool;

    /// The same for the removal of the line of the item `uid`.
    fn is_cut_since(&self, uid: Uid, clock: i64) -> bool;
}

/// An item with where it comes from.
#[derive(Clone, Copy)]
pub(super) struct Line<'a> {
    pub item: &'a Item,
    pub base: Option<&'a Known>,
    pub file: &'a dyn Source,
    /// Whether the file has another machine's ids, so that its base cannot be compared with the
    /// record.
    pub has_foreign_ids: bool,
    /// Whether the lines under a task count as its own.
    pub has_details: bool,
}

impl Line<'_> {
    /// Merges the field that `field` picks from a base, whose value is `shown` in the file.
    pub(super) fn merge<T: PartialEq>(
        &self,
        field: impl Fn(&Known) -> (T, i64),
        shown: T,
        record: (T, i64),
    ) -> Merged {
        let dated = |(value, clock)| Dated { value, clock };
        // A guessed base can only tell that a line is as it was.
        let base = self
            .base
            .map(field)
            .filter(|(value, _)| !self.file.is_base_guessed() || *value == shown);
        let is_same_write = |(value, clock): &(T, i64)| {
            self.has_foreign_ids && *clock == record.1 && *value != shown
        };
        if base.as_ref().is_some_and(is_same_write) && shown != record.0 {
            return Merged::Take;
        }
        rigger_hub::merge(base.map(dated), shown, dated(record), |clock| {
            self.is_edited_since(clock)
        })
    }

    pub(super) fn with_details(self) -> Self {
        Self {
            has_details: true,
            ..self
        }
    }

    pub(super) fn is_edited_since(&self, clock: i64) -> bool {
        let own_lines = if self.item.sort == Sort::Task && !self.has_details {
            1
        } else {
            usize::MAX
        };
        self.file.is_edited_since(
            &Vec::from_iter(self.item.lines(self.file.text()).take(own_lines)),
            clock,
        )
    }

    /// Whether its row, where this record lacks it, is another record's.
    pub(super) fn is_hearsay(&self) -> bool {
        self.hearsay().is_some() || self.item.uid.is_some_and(Uid::is_stand_in)
    }

    /// The base of a row that another record wrote into the file. It is asked for only where this
    /// one lacks the row.
    pub(super) fn hearsay(&self) -> Option<&Known> {
        self.base.filter(|_| self.file.has_state())
    }
}

/// Gives the fields that only followed another record the clocks that they have there.
pub(super) fn backdate<R: Shared>(
    writer: &Writer,
    row: &mut R,
    fields: &[(&str, Merged)],
) -> Result<()> {
    for (field, merged) in fields {
        if let Merged::Follow(clock) = merged {
            writer.backdate(row, field, *clock)?;
        }
    }
    Ok(())
}

/// For a field of a row that is known only from the file.
pub(super) fn heard(is_as_based: bool, clock: i64, writer: &Writer) -> Merged {
    Merged::Follow(if is_as_based {
        clock
    } else {
        writer.now.as_millisecond()
    })
}

/// Whether an open row closes because its line is missing. `changed` is when the record last set
/// its status, and `made` is when it was made.
pub(super) fn closing(known: &Known, file: &dyn Source, changed: i64, made: i64) -> Merged {
    if known.is_closed {
        return if known.clocks.done > changed {
            Merged::Follow(known.clocks.done)
        } else {
            Merged::Keep
        };
    }
    let is_cut = match file.is_base_guessed() {
        true => file.is_cut_since(known.uid, changed.max(made)),
        false => changed <= known.clocks.done || file.is_cut_since(known.uid, changed),
    };
    if is_cut { Merged::Take } else { Merged::Keep }
}
