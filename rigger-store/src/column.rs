//! How each of the record's types is kept in a column.

use rigger_core::*;
use rusqlite::types::{FromSql, FromSqlError, FromSqlResult, Value, ValueRef};
use serde::Serialize;
use serde::de::DeserializeOwned;

/// A value that can be bound to a statement. The core's types cannot implement rusqlite's own
/// traits.
pub trait Bind {
    fn bind(&self) -> Value;
}

/// A value that can be read from a row.
pub trait Column: Sized {
    fn read(value: ValueRef) -> FromSqlResult<Self>;
}

macro_rules! columns {
    ($($name:ty),+ => |$this:ident| $bind:expr, |$value:ident| $read:expr) => {$(
        impl Bind for $name {
            fn bind(&self) -> Value {
                let $this = self;
                $bind.into()
            }
        }

        impl Column for $name {
            fn read($value: ValueRef) -> FromSqlResult<Self> {
                $read
            }
        }
    )+};
}

columns!(i64, u32, bool => |it| *it, |value| Self::column_result(value));
columns!(String => |it| it.clone(), |value| Self::column_result(value));
columns!(usize => |it| i64::try_from(*it).unwrap_or(i64::MAX), |value| Self::column_result(value));
columns!(Value => |it| it.clone(), |value| Self::column_result(value));
columns!(Uid => |it| it.0.to_vec(), |value| <[u8; 16]>::column_result(value).map(Self));
columns!(
    Timestamp => |it| it.as_second(),
    |value| Self::from_second(value.as_i64()?).map_err(FromSqlError::other)
);
columns!(
    ProjectId, EventId, VersionId, TaskId, DocumentId, SittingId, WorktreeId => |it| it.0,
    |value| value.as_i64().map(Self)
);
columns!(
    Date, Week, Kind, Author, Fate, Side, ProjectKind, Tier, Language, Delivery, TaskStatus, DocumentKind,
    LinkKind => |it| it.to_string(),
    |value| value.as_str()?.parse().map_err(FromSqlError::other)
);

/// Big-endian, so that the bytes sort as the numbers do. A fourth number of zero is left out.
impl Bind for Number {
    fn bind(&self) -> Value {
        let parts = if self.0[3] == 0 { 3 } else { 4 };
        self.0.map(u64::to_be_bytes)[..parts].concat().into()
    }
}

impl Column for Number {
    fn read(value: ValueRef) -> FromSqlResult<Self> {
        let parts = value.as_blob()?.as_chunks().0;
        let part = |at: usize| parts.get(at).copied().map_or(0, u64::from_be_bytes);
        Ok(Self(std::array::from_fn(part)))
    }
}

/// The usual one is null, as it is in what an earlier rigger wrote.
impl Bind for Priority {
    fn bind(&self) -> Value {
        (!self.is_usual()).then(|| i64::from(*self)).into()
    }
}

impl Column for Priority {
    fn read(value: ValueRef) -> FromSqlResult<Self> {
        let number = value.as_i64_or_null()?;
        number
            .map_or(Ok(Self::default()), Self::try_from)
            .map_err(FromSqlError::other)
    }
}

impl Bind for &str {
    fn bind(&self) -> Value {
        (*self).to_owned().into()
    }
}

impl<T: Bind> Bind for Option<T> {
    fn bind(&self) -> Value {
        self.as_ref().map_or(Value::Null, T::bind)
    }
}

impl<T: Column> Column for Option<T> {
    fn read(value: ValueRef) -> FromSqlResult<Self> {
        (value != ValueRef::Null)
            .then(|| T::read(value))
            .transpose()
    }
}

/// A list is a JSON array, and an empty one is null.
impl<T: Serialize> Bind for Vec<T> {
    fn bind(&self) -> Value {
        if self.is_empty() {
            return Value::Null;
        }
        serde_json::to_string(self).ok().into()
    }
}

impl<T: DeserializeOwned> Column for Vec<T> {
    fn read(value: ValueRef) -> FromSqlResult<Self> {
        value.as_str_or_null()?.map_or(Ok(Vec::new()), |json| {
            serde_json::from_str(json).map_err(FromSqlError::other)
        })
    }
}

/// Reads a result row: a record struct, a tuple of columns, or one column in a tuple.
pub trait FromRow: Sized {
    fn from_row(row: &rusqlite::Row) -> rusqlite::Result<Self>;
}

pub fn cell<T: Column>(row: &rusqlite::Row, at: usize) -> rusqlite::Result<T> {
    let value = row.get_ref(at)?;
    T::read(value).map_err(|error| {
        rusqlite::Error::FromSqlConversionFailure(at, value.data_type(), error.into())
    })
}

macro_rules! tuples {
    ($(($($name:ident $at:literal),+))+) => {$(
        impl<$($name: Column),+> FromRow for ($($name,)+) {
            fn from_row(row: &rusqlite::Row) -> rusqlite::Result<Self> {
                Ok(($(cell::<$name>(row, $at)?,)+))
            }
        }
    )+};
}

tuples!((A 0) (A 0, B 1) (A 0, B 1, C 2) (A 0, B 1, C 2, D 3) (A 0, B 1, C 2, D 3, E 4));
