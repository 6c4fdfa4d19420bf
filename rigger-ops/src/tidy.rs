//! What may be worth tidying in a record. It changes nothing.

use std::time::Duration;

use rigger_core::{Event, EventId};
use rigger_domain::alike;
use rigger_store::search::Found;
use schemars::JsonSchema;
use serde::Serialize;

use crate::{Context, Result, model};

const PATIENCE: Duration = Duration::from_secs(5);

#[derive(Debug, Serialize, JsonSchema)]
pub struct Untidy {
    pub project: String,
    /// Each pair has the earlier one first.
    pub duplicates: Vec<Vec<Entry>>,
    pub files_gone: Vec<Orphan>,
    /// Whether more than the words was compared.
    pub by_meaning: bool,
    /// The older notes, which were not compared.
    pub not_compared: usize,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Entry {
    pub id: i64,
    pub kind: &'static str,
    pub text: String,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Orphan {
    pub id: EventId,
    pub files: Vec<String>,
    pub text: String,
}

fn entry(found: Found) -> Option<Entry> {
    match found {
        Found::Event(event) => Some(Entry {
            id: event.id.0,
            kind: event.label(),
            text: rigger_packet::summary(event.own_words()),
        }),
        Found::Task(task) => Some(Entry {
            id: task.id.0,
            kind: "task",
            text: task.title,
        }),
        _ => None,
    }
}

fn orphan(event: Event) -> Orphan {
    Orphan {
        id: event.id,
        text: rigger_packet::summary(event.own_words()),
        files: event.files,
    }
}

pub fn tidy(cx: &Context, project: Option<&str>) -> Result<Untidy> {
    let place = cx.place(project)?;
    // The last notes may not have their vectors yet. With a model that fails, words are compared.
    let _ = model::index_for(cx, Some(PATIENCE));
    let model = cx.model();
    let vectors = model.map(|model| (&model.vectors, model.encoder.manifest.noise));
    let untidy = cx.read(|reader| Ok(alike::untidy(cx, reader, &place, vectors)?))?;
    Ok(Untidy {
        project: place.project.name,
        duplicates: untidy
            .repeats
            .into_iter()
            .map(|pair| pair.into_iter().filter_map(entry).collect())
            .collect(),
        files_gone: untidy.of_missing_files.into_iter().map(orphan).collect(),
        by_meaning: model.is_some(),
        not_compared: untidy.not_compared,
    })
}
