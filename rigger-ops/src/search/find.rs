//! `find`.

use std::collections::HashMap;

use rigger_core::{
    Date, Document, DocumentId, DocumentKind, ProjectId, Task, TaskId, TaskStatus, Timestamp,
    Version,
};
use rigger_domain::search::{self, Find};
use rigger_store::Reader;
use rigger_store::search::Found;
use schemars::JsonSchema;
use serde::Serialize;

use super::cited::Cited;
use crate::{Clock, Context, Place, Result};

/// The hits by sort, and under `hits` all of them in one order.
#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct Findings {
    pub events: Vec<FoundEvent>,
    pub documents: Vec<FoundDocument>,
    pub tasks: Vec<FoundTask>,
    pub diary: Vec<FoundDocument>,
    pub versions: Vec<FoundVersion>,
    pub hits: Vec<Hit>,
    #[serde(skip)]
    pub spans_projects: bool,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct FoundEvent {
    #[serde(flatten)]
    pub event: Cited,
    pub snippet: String,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct FoundDocument {
    pub id: DocumentId,
    pub kind: DocumentKind,
    pub slug: String,
    pub title: String,
    #[schemars(with = "String")]
    pub updated_at: Timestamp,
    pub project: String,
    pub snippet: String,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct FoundTask {
    pub id: TaskId,
    pub title: String,
    pub status: TaskStatus,
    pub project: String,
    pub snippet: String,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct FoundVersion {
    pub version: String,
    pub title: Option<String>,
    pub project: String,
    pub snippet: String,
}

rigger_core::words! {
    /// The list that has more about a hit.
    List, "a list" {
        Events = "events",
        Documents = "documents",
        Tasks = "tasks",
        Diary = "diary",
        Versions = "versions",
    }
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Hit {
    #[serde(rename = "in")]
    pub list: List,
    pub id: String,
    pub project: String,
    pub kind: &'static str,
    #[schemars(with = "Option<String>")]
    pub date: Option<Date>,
    pub text: String,
}

impl Findings {
    fn add(
        &mut self,
        cx: &Context,
        reader: &Reader,
        place: &Place,
        found: Found,
        snippet: String,
    ) -> Result<()> {
        let project = place.name().to_owned();
        let date = found.at().map(|at| cx.day(at));
        let mut text = snippet.clone();
        let (list, id, kind) = match found {
            Found::Event(event) => {
                let cited = Cited::read(cx, reader, place, &event, Some(&snippet))?;
                text = cited.line.clone();
                self.events.push(FoundEvent {
                    event: cited,
                    snippet,
                });
                (List::Events, event.id.to_string(), event.label())
            }
            Found::Task(Task {
                id, title, status, ..
            }) => {
                self.tasks.push(FoundTask {
                    id,
                    title,
                    status,
                    project,
                    snippet,
                });
                (List::Tasks, id.to_string(), "task")
            }
            Found::Version(Version { name, title, .. }) => {
                self.versions.push(FoundVersion {
                    version: name.clone(),
                    title,
                    project,
                    snippet,
                });
                (List::Versions, name, "version")
            }
            Found::Document(Document {
                id,
                kind,
                slug,
                title,
                updated_at,
                ..
            }) => {
                let document = FoundDocument {
                    id,
                    kind,
                    slug: slug.clone(),
                    title,
                    updated_at,
                    project,
                    snippet,
                };
                if kind == DocumentKind::Diary {
                    self.diary.push(document);
                    (List::Diary, id.to_string(), "diary")
                } else {
                    self.documents.push(document);
                    (List::Documents, slug, "document")
                }
            }
        };
        self.hits.push(Hit {
            list,
            id,
            project: place.name().to_owned(),
            kind,
            date,
            text,
        });
        Ok(())
    }
}

pub fn find(cx: &Context, find: &Find) -> Result<Findings> {
    let only = match &find.project {
        Some(name) => Some(cx.place(Some(name))?),
        None if find.query.is_none() => cx.here()?,
        None => None,
    };
    let project = only.as_ref().map(Place::id);
    let places = match only {
        Some(only) => vec![only],
        None => cx.all_places()?,
    };
    let by_id: HashMap<ProjectId, &Place> =
        places.iter().map(|place| (place.id(), place)).collect();
    let mut findings = Findings {
        spans_projects: places.len() > 1,
        ..Findings::default()
    };
    cx.read(|reader| {
        for hit in search::hits(cx, reader, find, &places, project)? {
            if let Some(place) = by_id.get(&hit.found.project()) {
                findings.add(cx, reader, place, hit.found, hit.snippet)?;
            }
        }
        Ok(findings)
    })
}
