//! A Backlog.md folder: its tasks, its decisions and its documents.

use std::path::{Path, PathBuf};

use rigger_core::limits;
use rigger_formats::backlog::{self, Shelf, TaskFile};
use rigger_os::file;
use rigger_workspace::{Clock, Context, Error, Mode, Result};

use super::outcome::{Import, Reader, target};
use super::{adr, docs, tracker};
use crate::hub::files_below;

const SHELVES: [(&str, Shelf); 5] = [
    ("tasks", Shelf::Tasks),
    ("completed", Shelf::Completed),
    ("drafts", Shelf::Drafts),
    ("archive/tasks", Shelf::Archive),
    ("archive/drafts", Shelf::Archive),
];

/// The Markdown files in a folder, in order. Backlog.md puts a readme of its own in each.
fn markdown_in(dir: &Path) -> Vec<PathBuf> {
    let is_wanted = |path: &Path| {
        path.extension()
            .is_some_and(|it| it.eq_ignore_ascii_case("md"))
            && path
                .file_stem()
                .is_some_and(|it| !it.eq_ignore_ascii_case("readme"))
    };
    let mut paths: Vec<_> = files_below(dir).filter(|path| is_wanted(path)).collect();
    paths.sort();
    paths
}

pub fn backlog(cx: &Context, project: Option<&str>, given: &Path, mode: Mode) -> Result<Import> {
    let given = cx.path(given);
    let is_backlog = |dir: &PathBuf| SHELVES.iter().any(|(name, _)| dir.join(name).is_dir());
    let Some(dir) = [given.join("backlog"), given.clone()]
        .into_iter()
        .find(is_backlog)
    else {
        return Err(Error::missing(
            format!("{} is no folder of Backlog.md", given.display()),
            "that has a folder `tasks` in it",
        ));
    };
    let mut files = Vec::new();
    let mut passed_over = Vec::new();
    let name_of = |path: &Path| {
        path.strip_prefix(&dir)
            .unwrap_or(path)
            .display()
            .to_string()
    };
    for (folder, shelf) in SHELVES {
        for path in markdown_in(&dir.join(folder)) {
            match file::read(&path, limits::DOCUMENT) {
                Ok(read) => files.push(TaskFile {
                    name: name_of(&path),
                    shelf,
                    text: read.text,
                }),
                Err(error) => passed_over.push((name_of(&path), error.cause.to_string())),
            }
        }
    }
    for path in markdown_in(&dir.join("milestones")) {
        passed_over.push((
            name_of(&path),
            "a milestone is only a label on its tasks".to_owned(),
        ));
    }
    let mut export = backlog::read(&files, &|day| cx.start_of(day));
    export.passed_over.extend(passed_over);
    let mut import = tracker::take(cx, &target(cx, project, mode)?, "backlog", export, mode)?;
    for (folder, read) in [("decisions", adr::adr as Reader), ("docs", docs::docs)] {
        if !markdown_in(&dir.join(folder)).is_empty() {
            match read(cx, project, &dir.join(folder), mode) {
                Ok(other) => import.beside.push(other),
                Err(error @ Error::Store(_)) => return Err(error),
                Err(error) => import.taken.pass_over(folder, error),
            }
        }
    }
    Ok(import)
}
