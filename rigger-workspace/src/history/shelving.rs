//! Keeping the index in step with the Markdown files that a worktree tracks.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::time::Instant;

use rigger_core::Section;
use rigger_git::Repository;
use rigger_os::file;
use rigger_store::history::ShelvedFile;

use super::reading::{Haste, lock};
use crate::{Context, OnDisk, Place, Result};

/// Each is looked at for every search, so there is a limit. Those nearest the top are taken.
const MOST_FILES: usize = 2000;
/// No more of a file than this is read.
const MOST_BYTES: usize = 2 << 20;
/// Folders of other people's code, and of text that is only there to be tested on.
const FOREIGN: &[&str] = &[
    "node_modules",
    "vendor",
    "third_party",
    "third-party",
    "testdata",
    "fixtures",
    "__snapshots__",
];

fn is_document(path: &str) -> bool {
    let extension = path.rsplit_once('.').map_or("", |(_, extension)| extension);
    let is_markdown = ["md", "markdown", "mdx"]
        .iter()
        .any(|it| extension.eq_ignore_ascii_case(it));
    is_markdown && !path.split('/').any(|folder| FOREIGN.contains(&folder))
}

/// A number that changes when the file does. That of a missing file is zero.
fn stamp(path: &Path) -> i64 {
    let Ok(metadata) = std::fs::metadata(path) else {
        return 0;
    };
    let mut hasher = DefaultHasher::new();
    (metadata.len(), metadata.modified().ok()).hash(&mut hasher);
    hasher.finish().cast_signed()
}

/// Whether a section is still where the index has it.
pub fn is_current(cx: &Context, place: &Place, section: &Section) -> Result<bool> {
    let stored = cx.history()?.stamp_of(
        place.project.uid,
        &place.root.to_string_lossy(),
        &section.path,
    )?;
    Ok(stored == Some(stamp(&place.root.join(&section.path))))
}

/// Reads the documents that are new or have changed.
pub fn shelve(cx: &Context, place: &Place, haste: Haste) -> Result<()> {
    let Some(checkout) = place.checkout() else {
        return Ok(());
    };
    let history = cx.history()?;
    let project = place.project.uid;
    let root = place.root.to_string_lossy();
    // What a hub holds is in the record.
    let hub_files = cx.read(|reader| Ok(reader.hub_paths(place.id())?))?;
    let list_stamp = format!(
        "{} {}",
        stamp(&checkout.git_dir.join("index")),
        hub_files.len()
    );
    let stamp_of = |path: &str| stamp(&place.root.join(path));
    let shelf = history.shelf(project, &root)?;
    if shelf.stamp == list_stamp && shelf.files.iter().all(|(path, old)| stamp_of(path) == *old) {
        return Ok(());
    }
    let Some(_lock) = lock(cx, place, haste)? else {
        return Ok(());
    };
    history.sweep_shelves(project, |root| !Path::new(root).exists())?;
    let mut old = history.shelf(project, &root)?.files;
    let mut paths = Repository::open(&checkout)?.tracked(is_document)?;
    paths.retain(|path| {
        !hub_files
            .iter()
            .any(|it| Path::new(it) == place.root.join(path))
    });
    paths.sort_by_key(|path| path.matches('/').count());
    paths.truncate(MOST_FILES);

    // Indexing what is read takes longer than reading it.
    let deadline = haste
        .deadline()
        .map(|end| end - end.saturating_duration_since(Instant::now()) / 5 * 4);
    let mut is_whole = true;
    let mut files = Vec::new();
    for path in paths {
        let stamp = stamp_of(&path);
        if old.remove(&path) == Some(stamp) {
            continue;
        }
        if files.len() >= 50 && deadline.is_some_and(|deadline| Instant::now() >= deadline) {
            is_whole = false;
            continue;
        }
        files.push(ShelvedFile {
            sections: sections_of(place, &path),
            path,
            stamp: Some(stamp),
        });
    }
    files.extend(old.into_keys().map(|path| ShelvedFile {
        path,
        stamp: None,
        sections: Vec::new(),
    }));
    let cleaning = cx.read(|reader| Ok(reader.cleaning(place.id())?))?;
    if !is_whole {
        cx.notice("the repository's documents are still being read; `rigger sync` finishes that");
    }
    let list_stamp = if is_whole { &list_stamp } else { "" };
    Ok(history.shelve(project, &root, list_stamp, files, &cleaning)?)
}

/// A file that cannot be read has none, and nor has one that rigger wrote from the record.
fn sections_of(place: &Place, path: &str) -> Vec<Section> {
    match place
        .own_file(path)
        .and_then(|file| file::read_loosely(&file, MOST_BYTES))
    {
        Some(text) if !rigger_hub::is_generated(&text) => {
            rigger_formats::sections::read(path, &text)
        }
        _ => Vec::new(),
    }
}
