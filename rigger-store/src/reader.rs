//! Running queries inside a transaction.

use rusqlite::{Connection, OptionalExtension, params_from_iter};

use crate::Result;
use crate::column::{Bind, Column, FromRow};
use crate::row::Row;

pub(crate) type Args<'a> = &'a [&'a dyn Bind];

/// One consistent view of the record.
pub struct Reader<'a> {
    pub(crate) connection: &'a Connection,
}

impl Reader<'_> {
    /// For the store's own writes, and for migrations, which have no [`Writer`](crate::Writer).
    pub(crate) fn execute(&self, sql: &str, args: Args) -> Result<usize> {
        Ok(self
            .connection
            .prepare_cached(sql)?
            .execute(params_from_iter(args.iter().map(|arg| arg.bind())))?)
    }

    pub(crate) fn rows<T: FromRow>(&self, sql: &str, args: Args) -> Result<Vec<T>> {
        let mut statement = self.connection.prepare_cached(sql)?;
        let rows = statement.query_map(
            params_from_iter(args.iter().map(|arg| arg.bind())),
            T::from_row,
        )?;
        Ok(rows.collect::<rusqlite::Result<_>>()?)
    }

    pub(crate) fn row<T: FromRow>(&self, sql: &str, args: Args) -> Result<Option<T>> {
        let mut statement = self.connection.prepare_cached(sql)?;
        Ok(statement
            .query_row(
                params_from_iter(args.iter().map(|arg| arg.bind())),
                T::from_row,
            )
            .optional()?)
    }

    /// The first column of every row.
    pub(crate) fn values<T: Column>(&self, sql: &str, args: Args) -> Result<Vec<T>> {
        Ok(self
            .rows(sql, args)?
            .into_iter()
            .map(|(value,)| value)
            .collect())
    }

    /// The first column of the first row, unless there is none or it is null.
    pub(crate) fn value<T: Column>(&self, sql: &str, args: Args) -> Result<Option<T>> {
        Ok(self.row(sql, args)?.and_then(|(value,)| value))
    }

    /// The rows of `R`'s table that `clause` selects.
    pub(crate) fn select<R: Row>(&self, clause: &str, args: Args) -> Result<Vec<R>> {
        self.select_while(clause, args, |_| true)
    }

    /// As [`select`](Self::select), up to and with the first row after which `wants_more` says no.
    pub(crate) fn select_while<R: Row>(
        &self,
        clause: &str,
        args: Args,
        mut wants_more: impl FnMut(&R) -> bool,
    ) -> Result<Vec<R>> {
        let mut statement = self.connection.prepare_cached(&format!(
            "SELECT {} FROM {} {clause}",
            R::COLUMNS,
            R::TABLE
        ))?;
        let mut rows = statement.query(params_from_iter(args.iter().map(|arg| arg.bind())))?;
        let mut selected = Vec::new();
        while selected.last().is_none_or(&mut wants_more)
            && let Some(row) = rows.next()?
        {
            selected.push(R::from_row(row)?);
        }
        Ok(selected)
    }

    pub(crate) fn first<R: Row>(&self, clause: &str, args: Args) -> Result<Option<R>> {
        self.row(
            &format!("SELECT {} FROM {} {clause} LIMIT 1", R::COLUMNS, R::TABLE),
            args,
        )
    }

    /// The event, task, version, document, sitting or worktree with this id.
    pub fn get<R: Row>(&self, id: R::Id) -> Result<Option<R>> {
        self.first("WHERE id = ?", &[&id])
    }
}
