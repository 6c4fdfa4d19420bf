//! What this machine last read from a file, or wrote to it. That is the base of a file that does
//! not state its own.

use std::path::Path;

use rigger_core::ProjectId;
use rigger_hub::{Known, Part, long_digest};
use rigger_store::{HubFile, Reader, Writer};
use rigger_workspace::Result;

/// A checkout that changes the line endings has not edited the file.
pub(super) fn text_digest(text: &str) -> i64 {
    if text.contains('\r') {
        long_digest(text.replace("\r\n", "\n"))
    } else {
        long_digest(text)
    }
    .cast_signed()
}

pub(super) fn known(items: &str) -> Vec<Known> {
    serde_json::from_str(items).unwrap_or_default()
}

pub(super) fn base(reader: &Reader, project: ProjectId, path: &Path) -> Result<Option<HubFile>> {
    Ok(reader.hub_file(project, &path.to_string_lossy())?)
}

/// A file's text, and how far the record agrees with it.
#[derive(Clone, Copy)]
pub(crate) enum Agreed<'a> {
    Wholly(&'a str),
    /// It still holds edits to import.
    Partly(&'a str),
}

pub(crate) fn save_base(
    writer: &Writer,
    project: ProjectId,
    path: &Path,
    part: Part,
    agreed: Agreed,
    items: &[Known],
) -> Result<()> {
    let (text, digest) = match agreed {
        Agreed::Wholly(text) => (text, text_digest(text)),
        Agreed::Partly(text) => (text, !text_digest(text)),
    };
    let items: Vec<&Known> = items.iter().filter(|known| known.part == part).collect();
    let new = HubFile {
        digest,
        items: serde_json::to_string(&items).unwrap_or_default(),
    };
    if base(writer, project, path)?.as_ref() == Some(&new) {
        return Ok(());
    }
    // From this a file that has gone missing is written again, prose and all.
    let kept = if Part::GENERATED.contains(&part) {
        text
    } else {
        ""
    };
    Ok(writer.save_hub_file(project, &path.to_string_lossy(), new, kept)?)
}
