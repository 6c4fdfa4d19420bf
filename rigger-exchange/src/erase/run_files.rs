//! The journal and the output of a project's runs. Nothing else in a run's directory is rigger's to
//! change.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Write};
use std::path::{Path, PathBuf};

use rigger_core::erasure::Erasure;
use rigger_core::quote::{DISTINCT_BYTES, spellings};
use rigger_core::splice::FORGOTTEN;
use rigger_core::{ProjectId, summary};
use rigger_os::file;
use rigger_workspace::Context;
use serde::Deserialize;
use serde_json::Value;

use super::cleaner::Cleaner;

pub const JOURNAL: &str = "journal.jsonl";
pub const OUTPUT_LOG: &str = "output.log";
/// The fields of a journal's line that hold prose. The others name branches and commits.
const PROSE: [&str; 5] = ["title", "text", "summary", "detail", "reasons"];

/// Whoever writes a run's journal or output holds this meanwhile.
pub fn lock_run_files(run_dir: &Path) -> io::Result<File> {
    file::lock(&run_dir.join("files.lock")).map_err(io::Error::other)
}

/// The first line of a journal.
#[derive(Deserialize)]
struct Dispatch {
    project: ProjectId,
    branch: Branch,
}

#[derive(Deserialize)]
struct Branch {
    name: String,
}

fn dispatch(dir: &Path) -> Option<Dispatch> {
    let first = BufReader::new(File::open(dir.join(JOURNAL)).ok()?)
        .lines()
        .next()?
        .ok()?;
    serde_json::from_str(&first).ok()
}

/// The directories of a project's runs.
pub(super) fn directories(cx: &Context, project: ProjectId) -> Vec<PathBuf> {
    let mut dirs = file::in_folder(&cx.settings.data_dir.join("runs"));
    dirs.retain(|dir| dispatch(dir).is_some_and(|it| it.project == project));
    dirs
}

/// The runs' branches that have the string in their names, which are made from their tasks' titles.
pub(super) fn branches_named_after(cleaner: &Cleaner) -> Vec<String> {
    let dirs = directories(cleaner.cx, cleaner.place.id());
    let names = dirs
        .iter()
        .filter_map(|dir| Some(dispatch(dir)?.branch.name));
    names
        .filter(|name| cleaner.without_the_string(name) != *name)
        .collect()
}

pub(super) fn of_project(cx: &Context, project: ProjectId) -> Vec<PathBuf> {
    directories(cx, project)
        .iter()
        .flat_map(|dir| [dir.join(JOURNAL), dir.join(OUTPUT_LOG)])
        .collect()
}

pub(super) fn holds(cleaner: &Cleaner, path: &Path) -> bool {
    rewrite(cleaner, path, &mut io::sink()).unwrap_or(true)
}

pub(super) fn clean(cleaner: &Cleaner, path: &Path) -> io::Result<()> {
    let dir = path.parent().unwrap_or(path);
    let _lock = lock_run_files(dir)?;
    let mut draft = tempfile::NamedTempFile::new_in(dir)?;
    rewrite(cleaner, path, &mut draft)?;
    draft.as_file().sync_all()?;
    fs::rename(draft.path(), path)
}

/// Writes the file as the erasure leaves it, and says whether that is a change.
fn rewrite(cleaner: &Cleaner, path: &Path, out: &mut impl Write) -> io::Result<bool> {
    let bytes = fs::read(path)?;
    let old = String::from_utf8_lossy(&bytes);
    let new: String = match path.ends_with(JOURNAL) {
        true => old
            .split_inclusive('\n')
            .map(|line| cleaned_step(cleaner, line))
            .collect(),
        false => cleaned(cleaner, &old),
    };
    out.write_all(new.as_bytes())?;
    Ok(new != old)
}

fn cleaned_step(cleaner: &Cleaner, line: &str) -> String {
    let Ok(old) = serde_json::from_str::<Value>(line) else {
        return cleaned(cleaner, line);
    };
    let mut step = old.clone();
    for name in PROSE {
        let texts = match step.get_mut(name) {
            Some(Value::Array(items)) => items.iter_mut().collect(),
            other => Vec::from_iter(other),
        };
        for text in texts {
            if let Value::String(text) = text {
                *text = cleaned(cleaner, text);
            }
        }
    }
    if step == old {
        line.to_owned()
    } else {
        format!("{step}\n")
    }
}

/// An assistant may print its brief, which has an event's line under its id and the title of its
/// task.
fn cleaned(cleaner: &Cleaner, text: &str) -> String {
    if let Erasure::Text(needle) = cleaner.erasure {
        return needle.erased_from(text);
    }
    let mut text = text.to_owned();
    for event in &cleaner.traces.events {
        let tasks = cleaner
            .traces
            .tasks
            .iter()
            .filter(|task| task.origin == Some(event.uid));
        let mut labels: Vec<String> = tasks.map(|task| format!("Task {}:", task.id)).collect();
        let is_a_title = !labels.is_empty();
        labels.push(format!("[{}] ", event.id));
        labels.push(format!("[{}]: ", event.id));
        let head = summary::head(&event.body);
        if is_a_title && text == head {
            return FORGOTTEN.to_owned();
        }
        let whole = spellings(&event.body);
        for form in whole.iter().filter(|form| form.len() >= DISTINCT_BYTES) {
            text = text.replace(form, FORGOTTEN);
        }
        let forms = [
            whole,
            vec![
                summary::summary(&event.body),
                summary::summary(event.own_words()),
                head,
            ],
        ]
        .concat();
        text = text
            .split_inclusive('\n')
            .map(|line| after_label(line, &labels, &forms))
            .collect();
    }
    text
}

/// `line` without the first of `forms` that follows one of `labels` in it.
fn after_label(line: &str, labels: &[String], forms: &[String]) -> String {
    let Some(start) = labels
        .iter()
        .find_map(|label| Some(line.find(label)? + label.len()))
    else {
        return line.to_owned();
    };
    let (label, rest) = line.split_at(start);
    match forms
        .iter()
        .find_map(|form| rest.rsplit_once(form.as_str()))
    {
        Some((before, after)) => format!("{label}{before}{FORGOTTEN}{after}"),
        None => line.to_owned(),
    }
}
