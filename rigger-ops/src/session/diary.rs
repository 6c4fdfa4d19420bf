//! Reading the diary.

use rigger_core::{Date, Document, DocumentId};
use rigger_domain::documents;
use rigger_store::Reader;
use schemars::JsonSchema;
use serde::Serialize;

use crate::{Context, Place, Result};

#[derive(Debug, Serialize, JsonSchema)]
pub struct DiaryEntry {
    pub id: DocumentId,
    #[schemars(with = "Option<String>")]
    pub day: Option<Date>,
    pub heading: String,
    pub body: String,
}

fn with_text(reader: &Reader, entry: Document) -> Result<DiaryEntry> {
    Ok(DiaryEntry {
        body: documents::whole_text(reader, &entry)?,
        id: entry.id,
        day: entry.day,
        heading: entry.title,
    })
}

/// Up to `limit` entries, newest first, after the first `skip`.
pub fn diary(
    cx: &Context,
    project: Option<&str>,
    skip: usize,
    limit: usize,
) -> Result<Vec<DiaryEntry>> {
    let place = cx.place(project)?;
    cx.read(|reader| {
        let entries = reader.diary(place.id(), skip, limit)?;
        entries
            .into_iter()
            .map(|entry| with_text(reader, entry))
            .collect()
    })
}

pub fn diary_entry(cx: &Context, place: &Place, id: DocumentId) -> Result<Option<DiaryEntry>> {
    cx.read(|reader| {
        let entry = reader
            .get::<Document>(id)?
            .filter(|entry| entry.project == place.id() && !entry.removed);
        entry.map(|entry| with_text(reader, entry)).transpose()
    })
}
