//! The texts that a project has written down.

use rigger_core::quote::Original;
use rigger_core::text::{one_line, shell_word};
use rigger_core::{Document, DocumentKind, Invalid, Timestamp, limits, slug};
use rigger_store::{Reader, Writer};
use serde_json::{Value, json};

use crate::{Clock, Context, Error, Place, Report, Result, table};

/// The service project whose rituals hold for every project.
pub(crate) const LINE: &str = "line";

#[derive(Debug, Default)]
pub struct New {
    pub title: String,
    pub kind: DocumentKind,
    pub slug: Option<String>,
    pub body: String,
}

fn stored(reader: &Reader, place: &Place, slug: &str) -> Result<Option<Document>> {
    Ok(reader.documents(place.id())?.into_iter().find(|document| document.slug == slug))
}

fn named(reader: &Reader, place: &Place, slug: &str) -> Result<Document> {
    stored(reader, place, slug)?.ok_or_else(|| {
        let hint = format!("`rigger doc list {}` shows them", place.word());
        Error::missing(format!("{} has no document '{slug}'", place.name()), hint)
    })
}

/// `wanted`, or the first of `wanted-2`, `wanted-3` that is not taken.
pub(crate) fn free_slug(wanted: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let numbered = (2..).map(|serial| format!("{wanted}-{serial}"));
    [wanted.to_owned()].into_iter().chain(numbered).find(|slug| !is_taken(slug)).unwrap_or_default()
}

/// Stores a document or a diary entry with its first text.
pub(crate) fn create(writer: &Writer, document: Document, body: &str, at: Timestamp) -> Result<Document> {
    create_quoting(writer, document, body, at, Vec::new())
}

/// The same for a text that may repeat `originals`.
pub(crate) fn create_quoting(
    writer: &Writer,
    document: Document,
    body: &str,
    at: Timestamp,
    originals: Vec<Original>,
) -> Result<Document> {
    let created_at = if document.created_at == Timestamp::default() { at } else { document.created_at };
    // Two machines that each write a vision, or a document of one slug, are writing the same document.
    let is_named = document.day.is_none() && (document.uid == Default::default() || document.kind.is_single());
    let name = if document.kind.is_single() { document.kind.as_str() } else { &document.slug };
    let uid = if is_named { rigger_store::derived_uid(&["document", name]) } else { document.uid };
    let mut document = Document { uid, created_at, updated_at: at, ..document };
    match writer.document_by_uid(document.project, uid)? {
        Some(removed) if removed.removed => {
            document.id = removed.id;
            writer.save(&mut document)?;
        }
        Some(_) => document = writer.add(Document { uid: Default::default(), ..document })?,
        None => document = writer.add(document)?,
    }
    writer.revise_quoting(&mut document, body, at, originals)?;
    Ok(document)
}

fn insert(writer: &Writer, place: &Place, new: New) -> Result<Document> {
    let New { title, kind, slug: given, body } = new;
    let held = writer.documents(place.id())?;
    let is_taken = |slug: &str| held.iter().any(|document| document.slug == slug);
    let slug = match given {
        Some(given) if given.is_empty() || given.contains(|c: char| !c.is_alphanumeric() && !"-_.".contains(c)) => {
            return Err(Invalid::form(&given, "a slug", "letters, digits and hyphens").into());
        }
        Some(given) => limits::NAME.check(&given).map(|()| given)?,
        None => Some(slug(&rigger_store::secrets::redacted(&title), char::is_ascii_alphanumeric))
            .filter(|slug| !slug.is_empty())
            .unwrap_or_else(|| free_slug(kind.as_str(), is_taken)),
    };
    if kind == DocumentKind::Diary {
        return Err(Error::refused(
            "a diary entry is left by a sitting",
            "`rigger session end --entry FILE` writes one",
        ));
    } else if let Some(other) = held.iter().find(|other| other.slug == slug || (kind.is_single() && other.kind == kind))
    {
        let hint = format!("`rigger doc edit {} {}` changes it", place.word(), shell_word(&other.slug));
        return Err(Error::refused(
            format!("{} already has the document '{}' ({})", place.name(), other.slug, other.kind),
            hint,
        ));
    }
    create(
        writer,
        Document { project: place.id(), kind, slug, title: one_line(&title), ..Document::default() },
        &body,
        writer.now,
    )
}

fn describe(reader: &Reader, document: &Document) -> Result<Value> {
    let wordings = reader.wordings(document.id)?;
    let others = wordings.iter().skip(1).map(|it| json!({"by": it.writer, "at": it.at, "body": it.body}));
    Ok(json!({
        "id": document.id, "project_id": document.project, "kind": document.kind, "slug": document.slug,
        "title": document.title, "body": wordings.first().map(|it| &it.body), "created_at": document.created_at,
        "updated_at": document.updated_at, "source_file": null, "concurrent": others.collect::<Vec<_>>(),
    }))
}

fn written(reader: &Reader, document: &Document, changed: bool) -> Result<Report> {
    let text = format!(
        "{} document {} ({}).",
        if changed { "Wrote" } else { "Nothing changed in" },
        document.slug,
        document.id
    );
    Ok(Report::new(json!({"document": describe(reader, document)?, "changed": changed}), text))
}

pub fn add(cx: &Context, project: Option<&str>, new: New) -> Result<Report> {
    limits::TITLE.check(&new.title)?;
    limits::DOCUMENT.check(&new.body)?;
    let place = cx.place_to_write(project)?;
    cx.write(|writer| written(writer, &insert(writer, &place, new)?, true))
}

fn change(writer: &Writer, mut document: Document, title: Option<&str>, body: Option<&str>) -> Result<Report> {
    document.title = title.map_or(document.title, one_line);
    let mut changed = writer.save(&mut document)?;
    if let Some(body) = body {
        changed |= writer.revise(&mut document, body, writer.now)?;
    }
    written(writer, &document, changed)
}

pub fn edit(
    cx: &Context,
    project: Option<&str>,
    slug: &str,
    title: Option<&str>,
    body: Option<&str>,
) -> Result<Report> {
    let place = cx.place_to_write(project)?;
    cx.write(|writer| change(writer, named(writer, &place, slug)?, title, body))
}

/// Replaces the text of a document, or adds the document.
pub fn write(cx: &Context, project: Option<&str>, slug: &str, body: &str) -> Result<Report> {
    let place = cx.place_to_write(project)?;
    cx.write(|writer| match stored(writer, &place, slug)? {
        Some(document) => change(writer, document, None, Some(body)),
        None => {
            let (kind, title) =
                (slug.parse().unwrap_or_default(), rigger_hub::title(body).unwrap_or_else(|| slug.to_owned()));
            written(
                writer,
                &insert(writer, &place, New { title, kind, slug: Some(slug.into()), body: body.into() })?,
                true,
            )
        }
    })
}

/// A document's text. Wordings that were written apart on several machines follow each other.
pub fn whole_text(reader: &Reader, document: &Document) -> Result<String> {
    let mut wordings = reader.wordings(document.id)?.into_iter();
    let mut text = wordings.next().map(|newest| newest.body).unwrap_or_default();
    for other in wordings {
        let by = other.writer.as_deref().unwrap_or("you");
        text += &format!(
            "\n\n---\n\nA concurrent edit by {by}, of {}. The next edit replaces both.\n\n{}",
            other.at, other.body
        );
    }
    Ok(text)
}

/// The hub file of each document that has one.
fn files(reader: &Reader, place: &Place) -> Result<std::collections::HashMap<rigger_core::Uid, String>> {
    let Some(dir) = crate::hub::own_dir(place) else { return Ok(Default::default()) };
    Ok(crate::hub::sources(reader, place, &dir)?
        .into_iter()
        .map(|(uid, path)| (uid, path.to_string_lossy().into_owned()))
        .collect())
}

/// The files that came with the hub and are not Markdown.
pub fn attachments(cx: &Context, project: Option<&str>) -> Result<Report> {
    let place = cx.place(project)?;
    let files = cx.read(|reader| Ok(reader.attachments(place.id())?))?;
    let rows = table(
        files.iter().map(|(path, bytes, at)| [path.clone(), format!("{bytes} bytes"), cx.day(*at).to_string()]),
        cx.settings.width,
    );
    let files: Vec<_> =
        files.iter().map(|(path, bytes, at)| json!({"path": path, "bytes": bytes, "updated_at": at})).collect();
    Ok(Report::of_lines(json!({"project": place.name(), "files": files}), rows, "No attachments."))
}

pub fn show(cx: &Context, project: Option<&str>, slug: &str) -> Result<Report> {
    let place = cx.place(project)?;
    cx.read(|reader| {
        let document = named(reader, &place, slug)?;
        let file = json!({"source_file": files(reader, &place)?.get(&document.uid)});
        Ok(Report::new(crate::report::merged(describe(reader, &document)?, file), whole_text(reader, &document)?))
    })
}

pub fn list(cx: &Context, project: Option<&str>, kind: Option<DocumentKind>) -> Result<Report> {
    let place = cx.place(project)?;
    cx.read(|reader| {
        let mut documents = reader.documents(place.id())?;
        documents.retain(|document| kind.is_none_or(|kind| document.kind == kind));
        let rows = documents.iter().map(|it| [it.slug.clone(), it.kind.to_string(), cx.day(it.updated_at).to_string(), it.title.clone()]);
        let files = files(reader, &place)?;
        let describe = |it: &Document| {
            json!({"slug": it.slug, "kind": it.kind, "title": it.title, "updated_at": it.updated_at, "bytes": it.bytes, "file": files.get(&it.uid)})
        };
        let lines = table(rows, cx.settings.width);
        Ok(Report::of_lines(documents.iter().map(describe).collect(), lines, "No documents. `rigger doc add TITLE` writes one."))
    })
}

pub fn remove(cx: &Context, project: Option<&str>, slug: &str) -> Result<Report> {
    let place = cx.place_to_write(project)?;
    cx.write(|writer| {
        if writer.detach(place.id(), slug)? {
            return Ok(Report::new(
                json!({"removed": {"project": place.name(), "file": slug}}),
                format!("Removed attachment {slug}."),
            ));
        }
        let mut document = named(writer, &place, slug)?;
        writer.remove_document(&mut document)?;
        let removed = json!({"project": place.name(), "slug": slug, "kind": document.kind});
        Ok(Report::new(json!({"removed": removed}), format!("Removed document {slug}.")))
    })
}

/// The rituals that hold for every project, then this project's own.
pub fn rules(cx: &Context, project: Option<&str>) -> Result<Report> {
    let place = if project.is_some() { Some(cx.place(project)?) } else { cx.here()? };
    cx.read(|reader| {
        let rituals = |project: Option<rigger_core::ProjectId>| -> Result<Option<String>> {
            let documents = project.map(|project| reader.documents(project)).transpose()?.unwrap_or_default();
            documents.iter().find(|it| it.kind == DocumentKind::Rituals).map(|it| whole_text(reader, it)).transpose()
        };
        let line = reader.project_named(LINE)?.map(|line| line.id);
        let (common, own) = (rituals(line)?, rituals(place.as_ref().map(Place::id).filter(|id| Some(*id) != line))?);
        let texts = common.iter().chain(&own).map(|text| format!("{}\n", text.trim_end())).collect();
        let data = json!({"line": common, "project": place.as_ref().map(Place::name), "project_rules": own});
        Ok(Report::of_lines(
            data,
            texts,
            "No rules are written down. `rigger doc add Rituals --kind rituals` writes them.",
        ))
    })
}
