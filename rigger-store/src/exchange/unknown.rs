//! What a later rigger has written and this one does not know. It is kept and passed on, so that a
//! team need not upgrade at once. It is merged, filtered and erased as any other text is.

use std::sync::LazyLock;

use rigger_core::{Document, Event, Project, ProjectId, Revision, Task, Version};
use serde_json::{Value as Json, json};

use super::line::{Entity, Line, Travels};
use crate::{Reader, Result, Writer};

/// The field in which a row of an unknown type keeps the name of that type.
const OWN_TYPE: &str = "";

impl Entity {
    /// Whether this rigger has a column for the field.
    pub(super) fn knows(self, field: &str) -> bool {
        fn columns<R: Travels>() -> (Entity, Vec<&'static str>) {
            (
                R::ENTITY,
                R::default()
                    .shared_cells()
                    .into_iter()
                    .map(|(name, _)| name)
                    .collect(),
            )
        }
        static KNOWN: LazyLock<[(Entity, Vec<&str>); 6]> = LazyLock::new(|| {
            [
                columns::<Event>(),
                columns::<Task>(),
                columns::<Version>(),
                columns::<Document>(),
                columns::<Revision>(),
                columns::<Project>(),
            ]
        });
        KNOWN
            .iter()
            .any(|(entity, columns)| *entity == self && columns.contains(&field))
    }
}

impl Line {
    /// Reads a line of any type.
    pub fn decode(bytes: &[u8]) -> serde_json::Result<Self> {
        serde_json::from_slice(bytes).or_else(|error| {
            let mut fields: serde_json::Map<String, Json> = serde_json::from_slice(bytes)?;
            match fields.insert("type".to_owned(), json!(Entity::Unknown)) {
                Some(Json::String(own)) if own.parse::<Entity>().is_err() => {
                    fields.insert(OWN_TYPE.to_owned(), own.into());
                    serde_json::from_value(fields.into())
                }
                _ => Err(error),
            }
        })
    }

    pub fn encode(&self) -> Vec<u8> {
        if self.entity != Entity::Unknown {
            return serde_json::to_vec(self).unwrap_or_default();
        }
        let mut line = json!(self);
        line["type"] = self.type_name().into();
        line.as_object_mut()
            .map(|fields| fields.shift_remove(OWN_TYPE));
        line.to_string().into()
    }

    fn type_name(&self) -> &str {
        self.text(OWN_TYPE)
            .filter(|_| self.entity == Entity::Unknown)
            .unwrap_or(self.entity.as_str())
    }

    pub(super) fn unknown_fields(&self) -> impl Iterator<Item = &String> {
        self.fields
            .keys()
            .filter(|name| *name != OWN_TYPE && !self.entity.knows(name))
    }

    /// The line with only what there is no column for, if there is any such.
    pub(super) fn unknown_part(&self) -> Option<Self> {
        let mut names = self.fields.keys().chain(self.stamps.keys());
        names.find(|name| !self.entity.knows(name))?;
        let mut part = self.clone();
        part.fields.retain(|name, _| !self.entity.knows(name));
        part.stamps.retain(|name, _| !self.entity.knows(name));
        Some(part)
    }
}

impl Reader<'_> {
    /// Where the unknown part of the row that `line` names is kept.
    pub(super) fn unknown_id(&self, project: ProjectId, line: &Line) -> Result<Option<i64>> {
        let sql = "SELECT id FROM unknowns WHERE project = ? AND uid = ? AND type = ?";
        self.value(sql, &[&project, &line.uid, &line.type_name()])
    }

    pub(super) fn unknown_line(&self, id: i64) -> Result<Option<Line>> {
        let text: Option<String> = self.value("SELECT line FROM unknowns WHERE id = ?", &[&id])?;
        Ok(text.and_then(|text| Line::decode(text.as_bytes()).ok()))
    }

    /// `line` with the fields that were kept for it.
    pub(super) fn with_unknown_part(&self, project: ProjectId, mut line: Line) -> Result<Line> {
        if let Some(id) = self.unknown_id(project, &line)?
            && let Some(part) = self.unknown_line(id)?
        {
            line.fields.extend(part.fields);
            line.stamps.extend(part.stamps);
        }
        Ok(line)
    }

    /// The rows that are of no type that this rigger knows.
    pub(super) fn unknown_rows(&self, project: ProjectId) -> Result<Vec<i64>> {
        let known: Vec<&Entity> = Entity::ALL
            .iter()
            .filter(|entity| **entity != Entity::Unknown)
            .collect();
        let sql = "SELECT id FROM unknowns WHERE project = ? AND type NOT IN (SELECT value
            FROM json_each(?)) ORDER BY uid";
        self.values(sql, &[&project, &known])
    }

    /// The rows with any of `forms` in an unknown part.
    pub(crate) fn rows_with_unknown(
        &self,
        project: ProjectId,
        forms: &Vec<String>,
    ) -> Result<Vec<(Entity, i64)>> {
        let sql = "SELECT id FROM unknowns WHERE project = ? AND EXISTS (SELECT 1
            FROM json_each(?) WHERE instr(line, value))";
        let mut rows = Vec::new();
        for id in self.values(sql, &[&project, forms])? {
            let Some(part) = self.unknown_line(id)? else {
                continue;
            };
            rows.extend(self.id_like(project, &part)?.map(|id| (part.entity, id)));
        }
        Ok(rows)
    }
}

impl Writer<'_> {
    /// Keeps the unknown part of `line`, and says where.
    pub(super) fn keep_unknown_part(&self, project: ProjectId, line: &Line) -> Result<Option<i64>> {
        let Some(part) = line.unknown_part() else {
            return Ok(None);
        };
        let text = String::from_utf8(part.encode()).unwrap_or_default();
        let sql = "INSERT INTO unknowns VALUES (NULL, ?, ?, ?, ?)
            ON CONFLICT DO UPDATE SET line = excluded.line RETURNING id";
        self.value(sql, &[&project, &line.uid, &line.type_name(), &text])
    }
}
