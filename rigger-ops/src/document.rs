//! The texts that a project has written down.

use std::collections::HashMap;

use rigger_core::{Document, DocumentId, DocumentKind, ProjectId, Timestamp, Uid, limits};
use rigger_domain::{documents, projects};
use rigger_store::{Reader, Writer};
use schemars::JsonSchema;
use serde::Serialize;

use crate::{Context, Place, Result, hub};

pub use rigger_domain::documents::New;

#[derive(Debug, Serialize, JsonSchema)]
#[schemars(rename = "Document")]
pub struct Described {
    pub id: DocumentId,
    pub project_id: ProjectId,
    pub kind: DocumentKind,
    pub slug: String,
    pub title: String,
    pub body: Option<String>,
    #[schemars(with = "String")]
    pub created_at: Timestamp,
    #[schemars(with = "String")]
    pub updated_at: Timestamp,
    pub source_file: Option<String>,
    /// The wordings that were written apart from the newest.
    pub concurrent: Vec<Wording>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Wording {
    pub by: Option<String>,
    #[schemars(with = "String")]
    pub at: Timestamp,
    pub body: String,
}

impl Described {
    fn read(reader: &Reader, document: Document) -> Result<Self> {
        let mut wordings = reader.wordings(document.id)?.into_iter();
        Ok(Self {
            id: document.id,
            project_id: document.project,
            kind: document.kind,
            slug: document.slug,
            title: document.title,
            body: wordings.next().map(|newest| newest.body),
            created_at: document.created_at,
            updated_at: document.updated_at,
            source_file: None,
            concurrent: wordings
                .map(|it| Wording {
                    by: it.writer,
                    at: it.at,
                    body: it.body,
                })
                .collect(),
        })
    }
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Written {
    pub document: Described,
    pub changed: bool,
}

fn added(writer: &Writer, place: &Place, new: New) -> Result<Written> {
    let document = documents::add(writer, place, new)?;
    Ok(Written {
        document: Described::read(writer, document)?,
        changed: true,
    })
}

fn changed(
    writer: &Writer,
    mut document: Document,
    title: Option<&str>,
    body: Option<&str>,
) -> Result<Written> {
    let changed = documents::change(writer, &mut document, title, body)?;
    Ok(Written {
        document: Described::read(writer, document)?,
        changed,
    })
}

pub fn add(cx: &Context, project: Option<&str>, new: New) -> Result<Written> {
    limits::TITLE.check(&new.title)?;
    limits::DOCUMENT.check(&new.body)?;
    let place = cx.place_to_write(project)?;
    cx.write(|writer| added(writer, &place, new))
}

pub fn edit(
    cx: &Context,
    project: Option<&str>,
    slug: &str,
    title: Option<&str>,
    body: Option<&str>,
) -> Result<Written> {
    let place = cx.place_to_write(project)?;
    cx.write(|writer| changed(writer, documents::named(writer, &place, slug)?, title, body))
}

/// Replaces the text of a document, or adds the document.
pub fn write(cx: &Context, project: Option<&str>, slug: &str, body: &str) -> Result<Written> {
    let place = cx.place_to_write(project)?;
    cx.write(|writer| {
        if let Some(document) = documents::stored(writer, &place, slug)? {
            return changed(writer, document, None, Some(body));
        }
        let new = New {
            title: rigger_hub::title(body).unwrap_or_else(|| slug.to_owned()),
            kind: slug.parse().unwrap_or_default(),
            slug: Some(slug.into()),
            body: body.into(),
        };
        added(writer, &place, new)
    })
}

/// The hub file of each document that has one.
fn files(reader: &Reader, place: &Place) -> Result<HashMap<Uid, String>> {
    let Some(dir) = hub::own_dir(place) else {
        return Ok(HashMap::new());
    };
    let sources = hub::sources(reader, place, &dir)?.into_iter();
    Ok(sources
        .map(|(uid, path)| (uid, path.to_string_lossy().into_owned()))
        .collect())
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(transparent)]
pub struct Shown {
    pub document: Described,
    /// All its wordings, one after another.
    #[serde(skip)]
    pub whole_text: String,
}

pub fn show(cx: &Context, project: Option<&str>, slug: &str) -> Result<Shown> {
    let place = cx.place(project)?;
    cx.read(|reader| {
        let document = documents::named(reader, &place, slug)?;
        let source_file = files(reader, &place)?.remove(&document.uid);
        let whole_text = documents::whole_text(reader, &document)?;
        Ok(Shown {
            document: Described {
                source_file,
                ..Described::read(reader, document)?
            },
            whole_text,
        })
    })
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Listed {
    pub slug: String,
    pub kind: DocumentKind,
    pub title: String,
    #[schemars(with = "String")]
    pub updated_at: Timestamp,
    pub bytes: usize,
    pub file: Option<String>,
}

pub fn list(
    cx: &Context,
    project: Option<&str>,
    kind: Option<DocumentKind>,
) -> Result<Vec<Listed>> {
    let place = cx.place(project)?;
    cx.read(|reader| {
        let mut files = files(reader, &place)?;
        let listed = |it: Document| Listed {
            slug: it.slug,
            kind: it.kind,
            title: it.title,
            updated_at: it.updated_at,
            bytes: it.bytes,
            file: files.remove(&it.uid),
        };
        let documents = reader.documents(place.id())?.into_iter();
        Ok(documents
            .filter(|document| kind.is_none_or(|kind| document.kind == kind))
            .map(listed)
            .collect())
    })
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Attachments {
    pub project: String,
    pub files: Vec<Attachment>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Attachment {
    pub path: String,
    pub bytes: usize,
    #[schemars(with = "String")]
    pub updated_at: Timestamp,
}

/// The files that came with the hub and are not Markdown.
pub fn attachments(cx: &Context, project: Option<&str>) -> Result<Attachments> {
    let place = cx.place(project)?;
    let files = cx
        .read(|reader| Ok(reader.attachments(place.id())?))?
        .into_iter();
    Ok(Attachments {
        project: place.project.name,
        files: files
            .map(|(path, bytes, updated_at)| Attachment {
                path,
                bytes,
                updated_at,
            })
            .collect(),
    })
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Removed {
    pub removed: Removal,
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(untagged)]
pub enum Removal {
    Document {
        project: String,
        slug: String,
        kind: DocumentKind,
    },
    Attachment {
        project: String,
        file: String,
    },
}

pub fn remove(cx: &Context, project: Option<&str>, slug: &str) -> Result<Removed> {
    let place = cx.place_to_write(project)?;
    let project = place.name().to_owned();
    let removed = cx.write(|writer| {
        if writer.detach(place.id(), slug)? {
            return Ok(Removal::Attachment {
                project,
                file: slug.to_owned(),
            });
        }
        let mut document = documents::named(writer, &place, slug)?;
        writer.remove_document(&mut document)?;
        Ok(Removal::Document {
            project,
            slug: slug.to_owned(),
            kind: document.kind,
        })
    })?;
    Ok(Removed { removed })
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Rules {
    /// The rituals that hold for every project.
    pub line: Option<String>,
    pub project: Option<String>,
    pub project_rules: Option<String>,
}

pub fn rules(cx: &Context, project: Option<&str>) -> Result<Rules> {
    let place = if project.is_some() {
        Some(cx.place(project)?)
    } else {
        cx.here()?
    };
    cx.read(|reader| {
        let rituals = |project: Option<ProjectId>| {
            project.map_or(Ok(None), |project| documents::rituals(reader, project))
        };
        let line = reader.project_named(projects::LINE)?.map(|line| line.id);
        let own = place.as_ref().map(Place::id).filter(|id| Some(*id) != line);
        Ok(Rules {
            line: rituals(line)?,
            project: place.map(|place| place.project.name),
            project_rules: rituals(own)?,
        })
    })
}
