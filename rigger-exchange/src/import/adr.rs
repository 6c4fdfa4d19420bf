//! Decision records become decisions.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::path::Path;

use rigger_core::{Event, EventId, Kind, Timestamp, limits};
use rigger_domain::importing::{self, Admitted, Earlier, Taken};
use rigger_formats::adr::{self, Record};
use rigger_os::file;
use rigger_store::{derived_uid, secrets};
use rigger_workspace::{Clock, Context, Error, Mode, Place, Result};
use unicode_normalization::UnicodeNormalization;

use super::outcome::{Import, target};

/// A record with its file.
struct Filed {
    /// From the folder that was named.
    name: String,
    folder: String,
    /// Numbers are counted within a folder.
    number: Option<u64>,
    at: Timestamp,
    record: Record,
}

enum Step {
    Store(usize, Box<Event>),
    /// The index of a record that is superseded, and of its successor if that is known.
    Supersede(usize, Option<usize>),
}

pub fn adr(cx: &Context, project: Option<&str>, dir: &Path, mode: Mode) -> Result<Import> {
    let dir = cx.path(dir);
    let mut taken = Taken::default();
    let records = read_folder(cx, &dir, &mut taken)?;
    let place = target(cx, project, mode)?;
    let mut ids = HashMap::<usize, EventId>::new();
    cx.apply(
        "importing",
        mode,
        steps(cx, &place, &dir, &records),
        |writer, step| {
            match step {
                Step::Store(index, event) => {
                    let admitted = importing::admit(writer, *event, Earlier::SameSource)?;
                    ids.extend(admitted.id().map(|id| (index, id)));
                    match admitted {
                        Admitted::Erased => {
                            taken.pass_over(&records[index].name, "it was forgotten")
                        }
                        Admitted::Known(_) => taken.unchanged += 1,
                        Admitted::Added(_) => taken.added += 1,
                        Admitted::Amended(_) => taken.updated += 1,
                    }
                }
                Step::Supersede(old, new) => {
                    if let Some(old) = ids.get(&old) {
                        importing::supersede(
                            writer,
                            *old,
                            new.and_then(|new| ids.get(&new)).copied(),
                        )?;
                    }
                }
            }
            Ok(())
        },
    )?;
    Ok(Import::new(&place, taken, "decision", mode))
}

fn read_folder(cx: &Context, dir: &Path, taken: &mut Taken) -> Result<Vec<Filed>> {
    std::fs::read_dir(dir).map_err(Error::at(dir))?;
    let is_shown = |it: &walkdir::DirEntry| {
        it.depth() == 0 || !it.file_name().to_string_lossy().starts_with('.')
    };
    let entries = walkdir::WalkDir::new(dir)
        .sort_by_file_name()
        .into_iter()
        .filter_entry(is_shown)
        .flatten();
    let added = OnceCell::new();
    let mut records = Vec::new();
    for path in entries
        .map(walkdir::DirEntry::into_path)
        .filter(|path| path.is_file())
    {
        let name: String = with_slashes(path.strip_prefix(dir).unwrap_or(&path))
            .nfc()
            .collect();
        match read_file(cx, &path, &name) {
            Ok(mut filed) => {
                if filed.record.day.is_none() {
                    let added = added.get_or_init(|| rigger_git::file::added_at(dir));
                    filed.at = added.get(&name).copied().unwrap_or(filed.at);
                }
                records.push(filed);
            }
            Err(why) => taken.pass_over(name, why),
        }
    }
    if records.is_empty() {
        let first = taken
            .passed_over
            .first()
            .map(|it| format!(" ({}: {})", it.item, it.why))
            .unwrap_or_default();
        let what = format!("{} holds no decision records{first}", dir.display());
        return Err(Error::missing(
            what,
            "they are Markdown files such as 0001-title.md",
        ));
    }
    Ok(records)
}

fn read_file(cx: &Context, path: &Path, name: &str) -> Result<Filed, String> {
    if ![".md", ".markdown", ".mdx"]
        .iter()
        .any(|end| name.to_lowercase().ends_with(end))
    {
        return Err("it is not Markdown".to_owned());
    }
    let text = file::read(path, limits::EVENT)
        .map_err(|error| error.cause.to_string())?
        .text;
    let (folder, file_name) = name.rsplit_once('/').unwrap_or(("", name));
    let record = adr::read(
        &path.file_name().unwrap_or_default().to_string_lossy(),
        &text,
    )?;
    Ok(Filed {
        name: name.to_owned(),
        folder: folder.to_owned(),
        number: adr::number_in(file_name),
        at: record
            .day
            .map_or_else(|| modified(cx, path), |day| cx.start_of(day)),
        record,
    })
}

fn with_slashes(path: &Path) -> String {
    path.to_string_lossy().replace('\\', "/")
}

/// When a file was last written, for a record that gives no date of its own and that git does not have.
fn modified(cx: &Context, path: &Path) -> Timestamp {
    let modified = std::fs::metadata(path)
        .and_then(|it| it.modified())
        .ok()
        .and_then(|at| at.try_into().ok());
    modified.map_or(cx.now(), |at| cx.now().min(at))
}

/// All records are stored before any is linked to another.
fn steps(cx: &Context, place: &Place, dir: &Path, records: &[Filed]) -> Vec<Step> {
    let mut numbered = HashMap::<(&str, u64), Vec<usize>>::new();
    for (index, filed) in records.iter().enumerate() {
        if let Some(number) = filed.number {
            numbered
                .entry((&filed.folder, number))
                .or_default()
                .push(index);
        }
    }
    let shelf = with_slashes(
        dir.strip_prefix(&place.root)
            .unwrap_or(Path::new(dir.file_name().unwrap_or_default())),
    );
    let mut steps = Vec::new();
    let mut links = Vec::new();
    for (
        index,
        Filed {
            name,
            folder,
            number,
            at,
            record,
        },
    ) in records.iter().enumerate()
    {
        let holders = |number: Option<u64>| numbered.get(&(folder.as_str(), number?));
        let beside = |number: &u64| {
            holders(Some(*number))?
                .last()
                .copied()
                .filter(|other| *other != index)
        };
        // A record that has a number of its own stays itself when its file is renamed.
        let source = match number.filter(|_| holders(*number).is_some_and(|all| all.len() == 1)) {
            Some(number) => format!("adr:{shelf}/{folder}/{number}"),
            None => format!("adr:{name}"),
        };
        let stored = if cx.settings.keep_secrets {
            record.body.clone()
        } else {
            secrets::redacted(&record.body)
        };
        let event = Event {
            uid: derived_uid(&[&source, &stored]),
            project: place.id(),
            kind: Kind::Decision,
            at: *at,
            source: Some(source),
            body: record.body.clone(),
            ..Event::default()
        };
        steps.push(Step::Store(index, Box::new(event)));
        if record.status.is_superseded {
            links.push(Step::Supersede(
                index,
                record.status.superseded_by.iter().find_map(beside),
            ));
        }
        let replaced = record.status.supersedes.iter().filter_map(beside);
        // The older record knows best how much of it still holds.
        let whole = replaced.filter(|old| !records[*old].record.status.is_partly_superseded);
        links.extend(whole.map(|old| Step::Supersede(old, Some(index))));
    }
    steps.extend(links);
    steps
}
