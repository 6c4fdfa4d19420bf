//! Documents and diary entries.

use rigger_core::quote::Original;
use rigger_core::text::{one_line, shell_word};
use rigger_core::{Document, DocumentKind, Invalid, ProjectId, Timestamp, limits, slug};
use rigger_store::{Reader, Writer};

use crate::{Error, Place, Result};

#[derive(Debug, Default)]
pub struct New {
    pub title: String,
    pub kind: DocumentKind,
    pub slug: Option<String>,
    pub body: String,
}

pub fn stored(reader: &Reader, place: &Place, slug: &str) -> Result<Option<Document>> {
    Ok(reader
        .documents(place.id())?
        .into_iter()
        .find(|document| document.slug == slug))
}

pub fn named(reader: &Reader, place: &Place, slug: &str) -> Result<Document> {
    stored(reader, place, slug)?.ok_or_else(|| {
        let hint = format!("`rigger doc list {}` shows them", place.word());
        Error::missing(format!("{} has no document '{slug}'", place.name()), hint)
    })
}

/// `wanted`, or the first of `wanted-2`, `wanted-3` that is not taken.
pub fn free_slug(wanted: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let numbered = (2..).map(|serial| format!("{wanted}-{serial}"));
    [wanted.to_owned()]
        .into_iter()
        .chain(numbered)
        .find(|slug| !is_taken(slug))
        .unwrap_or_default()
}

/// Stores a document or a diary entry with its first text.
pub fn create(writer: &Writer, document: Document, body: &str, at: Timestamp) -> Result<Document> {
    create_quoting(writer, document, body, at, Vec::new())
}

/// The same for a text that may repeat `originals`.
pub fn create_quoting(
    writer: &Writer,
    document: Document,
    body: &str,
    at: Timestamp,
    originals: Vec<Original>,
) -> Result<Document> {
    let created_at = if document.created_at == Timestamp::default() {
        at
    } else {
        document.created_at
    };
    // Two machines that each write a vision, or a document of one slug, are writing the same
    // document.
    let is_named =
        document.day.is_none() && (document.uid == Default::default() || document.kind.is_single());
    let name = if document.kind.is_single() {
        document.kind.as_str()
    } else {
        &document.slug
    };
    let uid = if is_named {
        rigger_store::derived_uid(&["document", name])
    } else {
        document.uid
    };
    let mut document = Document {
        uid,
        created_at,
        updated_at: at,
        ..document
    };
    match writer.document_by_uid(document.project, uid)? {
        Some(removed) if removed.removed => {
            document.id = removed.id;
            writer.save(&mut document)?;
        }
        Some(_) => {
            document = writer.add(Document {
                uid: Default::default(),
                ..document
            })?
        }
        None => document = writer.add(document)?,
    }
    writer.revise_quoting(&mut document, body, at, originals)?;
    Ok(document)
}

pub fn add(writer: &Writer, place: &Place, new: New) -> Result<Document> {
    let New {
        title,
        kind,
        slug: given,
        body,
    } = new;
    let held = writer.documents(place.id())?;
    let is_taken = |slug: &str| held.iter().any(|document| document.slug == slug);
    let slug = match given {
        Some(given)
            if given.is_empty()
                || given.contains(|c: char| !c.is_alphanumeric() && !"-_.".contains(c)) =>
        {
            return Err(Invalid::form(&given, "a slug", "letters, digits and hyphens").into());
        }
        Some(given) => limits::NAME.check(&given).map(|()| given)?,
        None => Some(slug(
            &rigger_store::secrets::redacted(&title),
            char::is_ascii_alphanumeric,
        ))
        .filter(|slug| !slug.is_empty())
        .unwrap_or_else(|| free_slug(kind.as_str(), is_taken)),
    };
    if kind == DocumentKind::Diary {
        return Err(Error::refused(
            "a diary entry is left by a sitting",
            "`rigger session end --entry FILE` writes one",
        ));
    } else if let Some(other) = held
        .iter()
        .find(|other| other.slug == slug || (kind.is_single() && other.kind == kind))
    {
        let hint = format!(
            "`rigger doc edit {} {}` changes it",
            place.word(),
            shell_word(&other.slug)
        );
        return Err(Error::refused(
            format!(
                "{} already has the document '{}' ({})",
                place.name(),
                other.slug,
                other.kind
            ),
            hint,
        ));
    }
    create(
        writer,
        Document {
            project: place.id(),
            kind,
            slug,
            title: one_line(&title),
            ..Document::default()
        },
        &body,
        writer.now,
    )
}

/// A document's text. Wordings that were written apart on several machines follow each other.
pub fn whole_text(reader: &Reader, document: &Document) -> Result<String> {
    let mut wordings = reader.wordings(document.id)?.into_iter();
    let mut text = wordings
        .next()
        .map(|newest| newest.body)
        .unwrap_or_default();
    for other in wordings {
        let by = other.writer.as_deref().unwrap_or("you");
        text += &format!(
            "\n\n---\n\nA concurrent edit by {by}, of {}. The next edit replaces both.\n\n{}",
            other.at, other.body
        );
    }
    Ok(text)
}

/// Gives a document the title and the text that are given, and says whether that changed it.
pub fn change(
    writer: &Writer,
    document: &mut Document,
    title: Option<&str>,
    body: Option<&str>,
) -> Result<bool> {
    if let Some(title) = title {
        document.title = one_line(title);
    }
    let mut changed = writer.save(document)?;
    if let Some(body) = body {
        changed |= writer.revise(document, body, writer.now)?;
    }
    Ok(changed)
}

/// The text of a project's rituals.
pub fn rituals(reader: &Reader, project: ProjectId) -> Result<Option<String>> {
    let documents = reader.documents(project)?;
    let rituals = documents.iter().find(|it| it.kind == DocumentKind::Rituals);
    rituals.map(|it| whole_text(reader, it)).transpose()
}
