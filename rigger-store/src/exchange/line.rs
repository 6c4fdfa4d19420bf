//! One shared row as JSON, with uids in place of ids.

use std::collections::{BTreeMap, BTreeSet};

use rigger_core::{
    Document, Event, Invalid, Number, Project, ProjectId, Revision, Stamp, Stamped, Task,
    Timestamp, Uid, Version,
};
use rusqlite::types::Value;
use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};

use crate::Shared;
use crate::column::{Bind, Column, FromRow};
use crate::row::{Cells, Row};
use crate::{Error, Reader, Result};

rigger_core::words! {
    /// What a line is. Each may refer to those before it.
    Entity, "a type of line" {
        Tombstone = "tombstone",
        Version = "version",
        Task = "task",
        Event = "event",
        Document = "document",
        Revision = "revision",
        Project = "project",
        /// A type that a later rigger has added.
        Unknown = "unknown",
    }
}

impl Entity {
    pub(crate) fn table(self) -> String {
        format!("{self}s")
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Line {
    pub uid: Uid,
    #[serde(rename = "type")]
    pub entity: Entity,
    /// A field that is absent is null, empty or false.
    #[serde(flatten)]
    pub fields: BTreeMap<String, Json>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub stamps: BTreeMap<String, Stamp>,
}

/// How a column differs from its field.
#[derive(Clone, Copy)]
enum Form {
    Plain,
    Moment,
    Flag,
    List,
    Number,
    Uid,
    Reference(&'static str),
}

fn form(column: &str) -> Form {
    match column {
        "at" | "created_at" | "closed_at" | "declared_at" | "tagged_at" | "retired_at" => {
            Form::Moment
        }
        "planned" | "delivery_declared" | "pinned" | "removed" => Form::Flag,
        "registries" | "after" | "aliases" | "labels" | "files" | "parents" | "quotes"
        | "samples" => Form::List,
        "origin" | "parent" | "replaced_by" => Form::Uid,
        "number" => Form::Number,
        "version" => Form::Reference("versions"),
        "task" => Form::Reference("tasks"),
        "target" | "retired_by" => Form::Reference("events"),
        "document" => Form::Reference("documents"),
        _ => Form::Plain,
    }
}

/// A row with the columns of it that travel.
pub(super) trait Travels: Row + Default {
    const ENTITY: Entity;

    fn shared_cells(&self) -> Cells;
}

fn without(mut cells: Cells, local: &[&str]) -> Cells {
    cells.retain(|(name, _)| !local.contains(name) && !["uid", "project"].contains(name));
    cells
}

macro_rules! travels {
    ($($name:ident: $cells:expr),+) => {$(
        impl Travels for $name {
            const ENTITY: Entity = Entity::$name;

            fn shared_cells(&self) -> Cells {
                $cells(self)
            }
        }
    )+};
}

fn shared<R: Shared>(row: &R) -> Cells {
    without(row.cells(), R::LOCAL)
}

travels! {
    Version: shared, Task: shared, Event: shared, Document: shared,
    Revision: |it: &Revision| without(it.cells(), &[]),
    Project: |it| without(crate::projects::split(it).0, &[])
}

pub(super) const BODY: &str = "body";
pub(super) const QUOTES: &str = "quotes";

fn with_quotes(name: &str) -> impl Iterator<Item = &str> {
    [name].into_iter().chain((name == BODY).then_some(QUOTES))
}

impl Line {
    pub fn new(entity: Entity, uid: Uid) -> Self {
        Self {
            uid,
            entity,
            fields: BTreeMap::new(),
            stamps: BTreeMap::new(),
        }
    }

    /// Whether it tells how a shell command of this machine ended.
    pub fn quotes_a_command(&self) -> bool {
        self.entity == Entity::Event
            && self
                .fields
                .get("author")
                .is_some_and(|author| author == "rigger")
    }

    /// The order in which lines are stored, so that ids follow time. A uid ends in its maker's
    /// count of events.
    pub fn order(&self) -> impl Ord + use<> {
        let moment = self
            .fields
            .get("at")
            .or(self.fields.get("created_at"))
            .and_then(Json::as_str)
            .map(str::to_owned);
        (
            self.entity,
            moment,
            self.fields.get("position").and_then(Json::as_i64),
            self.uid.serial(),
            self.uid,
        )
    }

    /// Each field's later write. The quotes go with the body that they are spans of.
    pub fn merge(mut self, other: &Self) -> Self {
        let both = [&self, other];
        let names = both
            .iter()
            .flat_map(|line| line.fields.keys().chain(line.stamps.keys()));
        let names: BTreeSet<String> = names.filter(|name| *name != QUOTES).cloned().collect();
        for name in names {
            if self.stamps.get(&name) == other.stamps.get(&name)
                && with_quotes(&name).all(|it| self.fields.get(it) == other.fields.get(it))
            {
                continue;
            }
            let ours = self.stamped(&name);
            if ours.clone().merge(other.stamped(&name)) != ours {
                self.copy_field(&name, other);
                self.stamps.remove(&name);
                self.stamps
                    .extend(other.stamps.get(&name).map(|stamp| (name.clone(), *stamp)));
            }
        }
        self
    }

    pub fn stamp(&self, name: &str) -> Stamp {
        self.stamps.get(name).copied().unwrap_or_default()
    }

    pub fn text(&self, name: &str) -> Option<&str> {
        self.fields.get(name)?.as_str()
    }

    /// Of two forms of one write, the one that says what its ids name is the greater.
    fn stamped(&self, name: &str) -> Stamped<(usize, Vec<Option<String>>)> {
        let comparable = |value: &Json| {
            value
                .as_str()
                .map_or_else(|| value.to_string(), str::to_owned)
        };
        let value = with_quotes(name)
            .map(|name| self.fields.get(name).map(comparable))
            .collect();
        Stamped {
            stamp: self.stamp(name),
            value: (self.uids_in(name), value),
        }
    }

    /// Gives a field the value that it has in `other`.
    pub(super) fn copy_field(&mut self, name: &str, other: &Self) {
        for name in with_quotes(name) {
            self.fields.remove(name);
            self.fields.extend(
                other
                    .fields
                    .get(name)
                    .map(|value| (name.to_owned(), value.clone())),
            );
        }
    }
}

impl Reader<'_> {
    /// `me` is the name under which this machine's own writing travels.
    pub(super) fn line_of<R: Travels>(&self, mut row: R, me: &str) -> Result<Line> {
        let all = row.cells();
        let cell = |wanted: &str| {
            all.iter()
                .find(|(name, _)| *name == wanted)
                .map(|(_, value)| value.into())
        };
        let uid = cell("uid").and_then(|uid| Uid::read(uid).ok());
        let own_id = row.id().bind();
        let project =
            ProjectId::read(cell("project").unwrap_or((&own_id).into())).unwrap_or_default();
        let mut line = Line::new(
            R::ENTITY,
            uid.filter(|_| R::ENTITY != Entity::Project)
                .unwrap_or_default(),
        );
        let cells = row.shared_cells();
        let is_commit = cells.contains(&("author", rigger_core::Author::Git.bind()));
        for (name, value) in cells {
            let field = match (form(name), value) {
                (_, Value::Null) if name == "writer" && !is_commit => json!(me),
                (_, Value::Null) | (Form::Flag, Value::Integer(0)) => continue,
                (Form::Flag, _) => json!(true),
                (Form::Moment, value) => json!(Timestamp::read((&value).into()).ok()),
                (Form::Number, value) => json!(Number::read((&value).into()).ok()),
                (Form::Uid, value) => json!(Uid::read((&value).into()).ok()),
                (Form::List, Value::Text(list)) => serde_json::from_str(&list).unwrap_or_default(),
                (Form::Reference(table), id) => {
                    json!(
                        self.value::<Uid>(
                            &format!("SELECT uid FROM {table} WHERE id = ?"),
                            &[&id]
                        )?
                    )
                }
                (_, Value::Text(text)) => Json::String(text),
                (_, Value::Integer(number)) => json!(number),
                (_, Value::Real(_) | Value::Blob(_)) => continue,
            };
            line.fields
                .extend((!field.is_null()).then(|| (name.to_owned(), field)));
        }
        line.stamps = self.stamps_of(R::TABLE, row.id())?;
        self.with_unknown_part(project, line)
    }

    /// The id of the row that a field refers to, if that row is here.
    pub(super) fn referent(
        &self,
        project: ProjectId,
        name: &str,
        field: &Json,
    ) -> Result<Option<Option<i64>>> {
        let Form::Reference(table) = form(name) else {
            return Ok(None);
        };
        let uid: Uid = field.as_str().unwrap_or_default().parse()?;
        let uid = self.real_uid(project, uid)?;
        Ok(Some(self.value(
            &format!("SELECT id FROM {table} WHERE uid = ? AND project = ?"),
            &[&uid, &project],
        )?))
    }

    /// `base` with the shared fields of `line`. This is also the check that each field has its
    /// type.
    pub(super) fn row_of<R: Travels>(
        &self,
        project: ProjectId,
        mut base: R,
        line: &Line,
        me: &str,
    ) -> Result<R> {
        let shared = base.shared_cells();
        let wrong = |what: &dyn std::fmt::Display| {
            Error::Invalid(Invalid::form(
                &format!("{} {}", line.entity, line.uid),
                "a sound row",
                what.to_string(),
            ))
        };
        let mut values = vec![base.id().bind()];
        for (name, own) in base.cells() {
            let value = match (
                line.fields.get(name).filter(|field| !field.is_null()),
                form(name),
            ) {
                _ if name == "uid" && R::ENTITY != Entity::Project => Some(line.uid.bind()),
                _ if name == "project" => Some(project.bind()),
                _ if shared.iter().all(|(known, _)| *known != name) => Some(own),
                (field, Form::Flag) => field.map_or(Some(false), Json::as_bool).map(Value::from),
                (None, _) => Some(Value::Null),
                (Some(field), _) if name == "writer" && field == me => Some(Value::Null),
                (Some(field), Form::Moment) => field
                    .as_str()
                    .and_then(|it| it.parse::<Timestamp>().ok())
                    .map(|it| it.bind()),
                (Some(field), Form::Number) => field
                    .as_str()
                    .and_then(|it| it.parse::<Number>().ok())
                    .map(|it| it.bind()),
                (Some(field), Form::Uid) => field
                    .as_str()
                    .and_then(|it| it.parse::<Uid>().ok())
                    .map(|it| it.bind()),
                (Some(field), Form::List) => field.as_array().map(|items| items.bind()),
                // A revision is checked before its document has arrived.
                (Some(field), Form::Reference(_)) => Some(
                    self.referent(project, name, field)?
                        .flatten()
                        .or((name == "document").then_some(0))
                        .into(),
                ),
                (Some(field), Form::Plain) => field
                    .as_i64()
                    .map(Value::from)
                    .or(field.as_str().map(|text| text.bind())),
            };
            values.push(value.ok_or_else(|| wrong(&format!("another type for {name}")))?);
        }
        let mut statement = self
            .connection
            .prepare_cached(&format!("SELECT ?{}", ", ?".repeat(values.len() - 1)))?;
        statement
            .query_row(rusqlite::params_from_iter(values), <R as FromRow>::from_row)
            .map_err(|error| match error {
                rusqlite::Error::FromSqlConversionFailure(at, ..) => wrong(&format!(
                    "another value for {}",
                    base.cells()[at.max(1) - 1].0
                )),
                error => error.into(),
            })
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    /// Few values and few stamps, so that ties are common.
    fn line() -> impl Strategy<Value = Line> {
        let field = (
            prop::option::of(prop::sample::select(&["a", "b"][..])),
            0..3i64,
            1..3i64,
        );
        [field.clone(), field].prop_map(|fields| {
            let mut line = Line::new(Entity::Task, Uid::default());
            for (name, (value, clock, replica)) in ["title", "status"].into_iter().zip(fields) {
                line.fields
                    .extend(value.map(|value| (name.to_owned(), json!(value))));
                line.stamps.extend((clock > 0).then(|| {
                    (
                        name.to_owned(),
                        Stamp {
                            clock,
                            replica,
                            ..Stamp::default()
                        },
                    )
                }));
            }
            line
        })
    }

    proptest! {
        #![proptest_config(Config {
            cases: 2000,
            rng_seed: RngSeed::Fixed(3),
            failure_persistence: None,
            ..Config::default()
        })]

        #[test]
        fn merging_is_commutative_associative_and_idempotent(
            a in line(),
            b in line(),
            c in line(),
        ) {
            prop_assert_eq!(a.clone().merge(&b), b.clone().merge(&a));
            prop_assert_eq!(
                a.clone().merge(&b).merge(&c),
                a.clone().merge(&b.clone().merge(&c))
            );
            prop_assert_eq!(a.clone().merge(&a), a.clone());
            prop_assert_eq!(
                serde_json::from_str::<Line>(&json!(a).to_string()).unwrap(),
                a
            );
        }
    }
}
