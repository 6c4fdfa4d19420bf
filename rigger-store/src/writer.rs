//! Writing rows inside a transaction.

use crate::pending;
use crate::search::Analyser;
use crate::secrets::Filter;
use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::ops::Deref;

use rigger_core::splice::Field;
use rigger_core::text::joined;
use rigger_core::{ProjectId, Stamp, Timestamp, Uid};
use rusqlite::types::Value;
use rusqlite::{Connection, params_from_iter};

use crate::column::{Bind, Column};
use crate::row::{Cells, Row};
use crate::{Error, Reader, Result};

/// A transaction that holds the write lock. It reads as a [`Reader`] does.
pub struct Writer<'a> {
    reader: Reader<'a>,
    filter: &'a Filter,
    pub(crate) analyser: &'a RefCell<Analyser>,
    pub now: Timestamp,
    pub(crate) counters: RefCell<pending::Counters>,
    pub(crate) index: RefCell<pending::Index>,
    /// What the remote sent need not be sent back.
    pub(crate) is_receiving: Cell<bool>,
    /// The ids in a text that came from elsewhere do not name this machine's rows.
    pub(crate) is_merging: Cell<bool>,
    /// What is left of a text after an erasure has been admitted before, and is not filtered again.
    pub(crate) is_erasing: Cell<bool>,
    /// The last project of which it was asked whether it is shared, with the answer.
    pub(crate) last_asked: Cell<Option<(ProjectId, bool)>>,
}

impl<'a> Deref for Writer<'a> {
    type Target = Reader<'a>;

    fn deref(&self) -> &Reader<'a> {
        &self.reader
    }
}

impl<'a> Writer<'a> {
    pub(crate) fn new(
        connection: &'a Connection,
        filter: &'a Filter,
        analyser: &'a RefCell<Analyser>,
        now: Timestamp,
    ) -> Self {
        let reader = Reader { connection };
        Self {
            reader,
            filter,
            analyser,
            now,
            counters: RefCell::default(),
            index: RefCell::default(),
            is_receiving: Cell::new(false),
            is_merging: Cell::new(false),
            is_erasing: Cell::new(false),
            last_asked: Cell::new(None),
        }
    }

    /// Writes what was gathered for the derived tables.
    pub(crate) fn flush(&self) -> Result<()> {
        self.flush_counters()?;
        self.flush_index()
    }

    /// The one gate for text on its way into the record.
    pub(crate) fn admit(&self, mut field: Field) -> Result<()> {
        if self.is_erasing.get() {
            return Ok(());
        }
        field.limit.check(field.text)?;
        let markers = self.filter.markers_for(field.text);
        field.replace(&markers);
        Ok(())
    }

    pub(crate) fn filter(&self, text: &mut String) {
        self.filter.apply(text);
    }

    /// Gives a row that has no uid a random one.
    pub(crate) fn name(&self, uid: &mut Uid) -> Result<()> {
        if *uid == Uid::default() {
            getrandom::fill(&mut uid.0)?;
            *uid = uid.with_serial(self.newest_event()?.0.unsigned_abs());
        }
        Ok(())
    }

    pub(crate) fn insert<R: Row>(&self, mut row: R) -> Result<R> {
        *row.id() = self.insert_cells(R::TABLE, &{ *row.id() }, row.cells())?;
        Ok(row)
    }

    /// Inserts a row under `id`, or under a new id if that is zero.
    pub(crate) fn insert_cells<Id: Bind + Column>(
        &self,
        table: &str,
        id: &Id,
        cells: Cells,
    ) -> Result<Id> {
        let mut sql = format!("INSERT INTO {table} (id");
        for (name, _) in &cells {
            sql.extend([", \"", name, "\""]);
        }
        sql.extend([") VALUES (nullif(?, 0)", &", ?".repeat(cells.len()), ")"]);
        let values = [id.bind()]
            .into_iter()
            .chain(cells.into_iter().map(|(_, value)| value));
        let id = self
            .connection
            .prepare_cached(&sql)?
            .insert(params_from_iter(values))?;
        Id::read(rusqlite::types::ValueRef::Integer(id))
            .map_err(|error| Error::Damaged(error.to_string()))
    }

    /// Writes the cells that differ, and names them.
    pub(crate) fn update(
        &self,
        table: &str,
        id: &dyn Bind,
        old: &Cells,
        new: Cells,
    ) -> Result<Vec<&'static str>> {
        let (names, values): (Vec<_>, Vec<Value>) =
            new.into_iter().filter(|cell| !old.contains(cell)).unzip();
        if !names.is_empty() {
            let assignments = joined(names.iter().map(|name| format!("\"{name}\" = ?")), ", ");
            let mut statement = self
                .connection
                .prepare_cached(&format!("UPDATE {table} SET {assignments} WHERE id = ?"))?;
            statement.execute(params_from_iter(values.into_iter().chain([id.bind()])))?;
        }
        Ok(names)
    }

    /// Stores a local row, new or changed.
    pub(crate) fn put<R: Row>(&self, row: &mut R) -> Result<()> {
        let id = *row.id();
        match self.get::<R>(id)? {
            Some(old) => drop(self.update(R::TABLE, &id, &old.cells(), row.cells())?),
            None => *row = self.insert(row.clone())?,
        }
        Ok(())
    }

    pub(crate) fn stamp(&self, entity: &str, id: &dyn Bind, field: &str) -> Result<()> {
        let replica = self
            .value("SELECT id FROM replica", &[])?
            .unwrap_or_default();
        let last = self
            .stamps_of(entity, id)?
            .remove(field)
            .unwrap_or_default();
        self.set_stamp(entity, id, field, last.next(self.now, replica))
    }

    pub(crate) fn set_stamp(
        &self,
        entity: &str,
        id: &dyn Bind,
        field: &str,
        stamp: Stamp,
    ) -> Result<()> {
        self.execute(
            "REPLACE INTO stamps VALUES (?, ?, ?, ?, ?, ?, ?)",
            &[
                &entity,
                id,
                &field,
                &stamp.clock,
                &stamp.replica,
                &stamp.scrubbed,
                &stamp.blanked,
            ],
        )?;
        Ok(())
    }
}

impl Reader<'_> {
    /// The stamp of each field of a row that has been written since the row was made.
    pub(crate) fn stamps_of(&self, entity: &str, id: &dyn Bind) -> Result<BTreeMap<String, Stamp>> {
        let sql = "SELECT field, clock, replica, scrubbed, blanked FROM stamps
            WHERE entity = ? AND id = ?";
        let rows = self.rows(sql, &[&entity, id])?.into_iter();
        let stamped = |(field, clock, replica, scrubbed, blanked)| {
            (
                field,
                Stamp {
                    clock,
                    replica,
                    scrubbed,
                    blanked,
                },
            )
        };
        Ok(rows.map(stamped).collect())
    }
}
