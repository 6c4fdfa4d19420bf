//! A hub's documents and attachments: the files that are taken and written whole.

use std::collections::HashMap;
use std::path::{Component, Path, PathBuf};

use rigger_core::text::{cut, joined};
use rigger_core::{Document, DocumentKind, Timestamp, Uid, limits, slug};
use rigger_domain::documents;
use rigger_domain::hub::Imported;
use rigger_formats::markdown::front_value;
use rigger_hub::{Dated, Item, Known, Part, Sort, digest, is_generated, merge};
use rigger_os::file::{self, Text};
use rigger_store::{Reader, Writer, derived_uid};
use rigger_workspace::{Context, Place, Result};
use unicode_normalization::UnicodeNormalization;

use super::base::{Agreed, base, known, save_base, text_digest};
use super::file::{committed_text, filter};
use super::folder::Folder;

/// A file that is read when its turn comes, so that a large hub is never in memory at once.
pub(crate) struct Loose {
    path: PathBuf,
    /// From the hub, composed, with `/` between its parts.
    pub relative: String,
    kind: DocumentKind,
}

pub(super) fn loose(
    cx: &Context,
    place: &Place,
    folder: &Folder,
    imported: &mut Imported,
) -> Result<Vec<Loose>> {
    let others: Vec<PathBuf> = cx
        .projects()?
        .into_iter()
        .filter_map(|it| it.hub_path.map(PathBuf::from))
        .collect();
    // A hub at the top of a checkout has the project's own sources around it.
    let is_shared_dir = folder.dir.join(".git").exists();
    let part_of = |path: &Path| {
        let top = path.strip_prefix(&folder.dir).ok()?.iter().next()?;
        folder
            .names
            .iter()
            .find(|(_, name)| top == name.as_str())
            .map(|(part, _)| *part)
    };
    let is_wanted = |entry: &walkdir::DirEntry| {
        let is_foreign = others.iter().any(|other| other == entry.path())
            || (is_shared_dir && part_of(entry.path()).is_none());
        entry.depth() == 0 || !(entry.file_name().to_string_lossy().starts_with('.') || is_foreign)
    };
    let mut loose = Vec::new();
    for entry in walkdir::WalkDir::new(&folder.dir)
        .sort_by_file_name()
        .into_iter()
        .filter_entry(is_wanted)
    {
        let Ok(entry) = entry.map_err(|error| imported.warnings.push(error.to_string())) else {
            continue;
        };
        let kind = match part_of(entry.path()) {
            _ if !entry.file_type().is_file() => continue,
            None => DocumentKind::Other,
            Some(Part::Vision) => DocumentKind::Vision,
            Some(Part::Rituals) => DocumentKind::Rituals,
            Some(Part::Research) => DocumentKind::Research,
            Some(Part::Decisions) if place.project.retired_at.is_none() => DocumentKind::Decisions,
            Some(_) => continue,
        };
        loose.push(Loose {
            kind,
            ..Loose::document_at(&folder.dir, entry.into_path())
        });
    }
    Ok(loose)
}

/// The base of a document is one item.
pub(crate) fn save_document_base(
    writer: &Writer,
    document: &Document,
    path: &Path,
    file: &str,
    body: &str,
) -> Result<()> {
    let mut item = Item::text(Sort::Entry, Part::Research, body.to_owned());
    item.uid = Some(document.uid);
    save_base(
        writer,
        document.project,
        path,
        Part::Research,
        Agreed::Wholly(file),
        &Vec::from_iter(Known::of(&item)),
    )
}

impl Loose {
    pub fn document_at(top: &Path, path: PathBuf) -> Self {
        let parts = path
            .strip_prefix(top)
            .unwrap_or(&path)
            .iter()
            .map(|part| part.to_string_lossy());
        Self {
            relative: joined(parts, "/").nfc().collect(),
            path,
            kind: DocumentKind::Other,
        }
    }

    pub fn is_markdown(&self) -> bool {
        [".md", ".markdown", ".mdx"]
            .iter()
            .any(|end| self.relative.to_lowercase().ends_with(end))
    }

    fn modified(&self, now: Timestamp) -> Timestamp {
        let modified = std::fs::metadata(&self.path)
            .and_then(|it| it.modified())
            .ok();
        modified
            .and_then(|at| Timestamp::try_from(at).ok())
            .map_or(now, |at| at.min(now))
    }

    /// Takes a file from outside a hub, or says why it is no document.
    pub fn take_as_document(
        self,
        cx: &Context,
        writer: &Writer,
        place: &Place,
        imported: &mut Imported,
    ) -> Result<Result<(), String>> {
        match file::read(&self.path, limits::DOCUMENT) {
            Err(error) => Ok(Err(error.cause.to_string())),
            Ok(read) if read.text.trim().is_empty() => Ok(Err("it is empty".to_owned())),
            Ok(read) => self
                .document(
                    cx,
                    writer,
                    place,
                    &read.text,
                    self.modified(writer.now),
                    imported,
                )
                .map(Ok),
        }
    }

    pub fn take_in(
        self,
        cx: &Context,
        writer: &Writer,
        place: &Place,
        imported: &mut Imported,
    ) -> Result<()> {
        let read = std::fs::File::open(&self.path)
            .map_err(Into::into)
            .and_then(|file| file::read_bytes(file, limits::DOCUMENT));
        let Ok(bytes) = read.map_err(|cause| {
            imported
                .warnings
                .push(format!("{}: {cause}; it was passed over", self.relative))
        }) else {
            return Ok(());
        };
        let at = self.modified(writer.now);
        let text = self
            .relative
            .to_lowercase()
            .ends_with(".md")
            .then(|| Text::decode(&bytes));
        match text {
            Some(Ok(text)) if self.kind == DocumentKind::Decisions => self.document(
                cx,
                writer,
                place,
                &rigger_hub::preamble(&text.text),
                at,
                imported,
            ),
            _ if self.kind == DocumentKind::Decisions => Ok(()),
            Some(Ok(Text { text, .. })) if !text.trim().is_empty() && !is_generated(&text) => {
                self.document(cx, writer, place, &text, at, imported)
            }
            _ => {
                if let Some(Err(cause)) = text {
                    imported.warnings.push(format!(
                        "{}: {cause}; it is kept as an attachment",
                        self.relative
                    ));
                }
                if let Some(is_new) = writer.attach(place.id(), &self.relative, bytes, at)? {
                    *if is_new {
                        &mut imported.files_added
                    } else {
                        &mut imported.files_updated
                    } += 1;
                }
                Ok(())
            }
        }
    }

    fn document(
        &self,
        cx: &Context,
        writer: &Writer,
        place: &Place,
        text: &str,
        at: Timestamp,
        imported: &mut Imported,
    ) -> Result<()> {
        let mut body = text.replace("\r\n", "\n");
        filter(cx)(&mut body);
        // The decisions file has a base of its own, for its entries.
        let key = if self.kind == DocumentKind::Decisions {
            self.path.join("preamble")
        } else {
            self.path.clone()
        };
        let known = base(writer, place.id(), &key)?.and_then(|base| known(&base.items).pop());
        if body.trim().is_empty()
            || known
                .as_ref()
                .is_some_and(|known| known.body == digest(&body))
        {
            return Ok(());
        }
        let stem = self
            .relative
            .rsplit_once('.')
            .map_or(&*self.relative, |(stem, _)| stem);
        let name = stem.rsplit('/').next().unwrap_or(stem);
        let uid = known.as_ref().map_or_else(
            || derived_uid(&["hub", "document", &self.relative]),
            |known| known.uid,
        );
        let held = writer.documents(place.id())?;
        let single = held
            .iter()
            .find(|it| self.kind.is_single() && it.kind == self.kind)
            .cloned();
        let title = rigger_hub::title(&body)
            .or_else(|| front_value(&body, "title").map(str::to_owned))
            .filter(|title| !title.is_empty())
            .map(|title| cut(&title, 200).into_owned());
        let document = match single.map_or_else(
            || writer.document_by_uid(place.id(), uid),
            |single| Ok(Some(single)),
        )? {
            Some(mut document) => {
                let held = writer.text_of(document.id)?;
                let dated = |value| Dated { value, clock: 0 };
                let held = digest(if held.trim() == body.trim() {
                    &body
                } else {
                    &held
                });
                let merged = merge(
                    known.map(|it| dated(it.body)),
                    digest(&body),
                    dated(held),
                    |_| true,
                );
                // An earlier wording that git has put there, in another worktree or branch, is no
                // edit.
                let is_committed = || {
                    committed_text(&self.path).is_some_and(|it| {
                        text_digest(&it) == text_digest(text)
                            || self.kind == DocumentKind::Decisions
                                && rigger_hub::preamble(&it) == text
                    })
                };
                let is_put_back = writer.has_had_text(document.id, &body)? && is_committed();
                if !is_put_back
                    && (imported.takes(merged, || self.relative.clone()) || document.removed)
                {
                    document.title = title.unwrap_or(document.title);
                    document.removed = false;
                    writer.save(&mut document)?;
                    imported.documents_updated +=
                        usize::from(writer.revise(&mut document, &body, writer.now)?);
                }
                document
            }
            None => {
                let wanted = match self.kind {
                    DocumentKind::Research => slug(name, char::is_ascii_alphanumeric),
                    DocumentKind::Other => slug(stem, |c| c.is_alphanumeric()),
                    _ => String::new(),
                };
                let wanted = if wanted.is_empty() {
                    self.kind.as_str()
                } else {
                    &wanted
                };
                let slug =
                    documents::free_slug(wanted, |slug| held.iter().any(|it| it.slug == slug));
                let title = title.unwrap_or_else(|| {
                    if self.kind == DocumentKind::Other && !name.trim().is_empty() {
                        name.to_owned()
                    } else {
                        slug.clone()
                    }
                });
                imported.documents_added += 1;
                documents::create(
                    writer,
                    Document {
                        uid,
                        project: place.id(),
                        kind: self.kind,
                        slug,
                        title,
                        ..Document::default()
                    },
                    &body,
                    at,
                )?
            }
        };
        save_document_base(writer, &document, &key, text, &body)
    }
}

/// Where in `dir` each document was read from or written to.
pub fn sources(reader: &Reader, place: &Place, dir: &Path) -> Result<HashMap<Uid, PathBuf>> {
    let source = |(path, items): (String, String)| {
        let relative = Path::new(&path)
            .strip_prefix(dir)
            .ok()
            .filter(|relative| !relative.ends_with("preamble"))?;
        let known = Some(items)
            .filter(|items| items.len() < 1000)
            .and_then(|items| known(&items).pop());
        Some((
            known.filter(|known| known.part == Part::Research)?.uid,
            relative.to_owned(),
        ))
    };
    Ok(reader
        .hub_items(place.id())?
        .into_iter()
        .filter_map(source)
        .collect())
}

/// Where a document that came from no file goes, if anywhere.
pub(super) fn home(folder: &Folder, place: &Place, document: &Document) -> Option<PathBuf> {
    let name = |part| PathBuf::from(folder.name(part, place.project.lang));
    let title: String = cut(&document.title, 60)
        .chars()
        .map(|c| if r#"/\:*?"<>|"#.contains(c) { '-' } else { c })
        .collect();
    let date = document
        .slug
        .get(..10)
        .filter(|date| rigger_core::day::written(date).is_some() && !title.starts_with(date));
    match document.kind {
        DocumentKind::Vision => Some(name(Part::Vision)),
        DocumentKind::Rituals => Some(name(Part::Rituals)),
        DocumentKind::Research => {
            let date = date.map(|date| format!("{date} — ")).unwrap_or_default();
            Some(name(Part::Research).join(format!("{date}{}.md", title.trim_start_matches('.'))))
        }
        _ => None,
    }
}

/// Whether a stored path stays inside the hub.
pub(super) fn is_inside(relative: &Path) -> bool {
    relative.components().all(
        |part| matches!(part, Component::Normal(name) if !name.to_string_lossy().starts_with('.')),
    )
}

/// The files of a hub, as far down as people put them.
pub(crate) fn files_below(dir: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let is_shown = |entry: &walkdir::DirEntry| {
        entry.depth() == 0 || !entry.file_name().to_string_lossy().starts_with('.')
    };
    let entries = walkdir::WalkDir::new(dir)
        .max_depth(3)
        .into_iter()
        .filter_entry(is_shown)
        .flatten();
    entries
        .filter(|entry| entry.file_type().is_file())
        .map(walkdir::DirEntry::into_path)
}
