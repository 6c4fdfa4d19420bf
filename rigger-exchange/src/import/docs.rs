//! A folder of Markdown becomes documents.

use std::path::Path;

use rigger_domain::hub::Imported;
use rigger_domain::importing::Taken;
use rigger_workspace::{Context, Error, Mode, Result};

use super::outcome::{Import, target};
use crate::hub::Loose;

pub fn docs(cx: &Context, project: Option<&str>, dir: &Path, mode: Mode) -> Result<Import> {
    let dir = cx.path(dir);
    std::fs::read_dir(&dir).map_err(Error::at(&dir))?;
    let mut taken = Taken::default();
    let mut files = Vec::new();
    let is_shown = |it: &walkdir::DirEntry| {
        it.depth() == 0 || !it.file_name().to_string_lossy().starts_with('.')
    };
    for entry in walkdir::WalkDir::new(&dir)
        .sort_by_file_name()
        .into_iter()
        .filter_entry(is_shown)
    {
        match entry {
            Ok(entry) if entry.file_type().is_dir() => {}
            Ok(entry) if !entry.file_type().is_file() => {
                taken.pass_over(entry.path().display(), "it is no plain file")
            }
            Ok(entry) => files.push(entry.into_path()),
            Err(error) => taken.warnings.push(error.to_string()),
        }
    }
    // With the folder's own name, so that the readmes of two folders stay apart.
    let above = dir.parent().unwrap_or(&dir);
    let (files, others): (Vec<_>, Vec<_>) = files
        .into_iter()
        .map(|path| Loose::document_at(above, path))
        .partition(Loose::is_markdown);
    if files.is_empty() {
        return Err(Error::missing(
            format!("{} holds no Markdown", dir.display()),
            "",
        ));
    }
    for other in others {
        taken.pass_over(other.relative, "it is not Markdown");
    }
    let place = target(cx, project, mode)?;
    cx.apply("importing", mode, files, |writer, file| {
        let name = file.relative.clone();
        let mut imported = Imported::default();
        match file.take_as_document(cx, writer, &place, &mut imported)? {
            Err(why) => taken.pass_over(name, why),
            Ok(()) if imported.documents_added > 0 => taken.added += 1,
            Ok(()) => taken.count_known(imported.documents_updated > 0),
        }
        taken.warnings.append(&mut imported.conflicts);
        Ok(())
    })?;
    Ok(Import::new(&place, taken, "document", mode))
}
