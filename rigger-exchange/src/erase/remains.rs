//! What an erasure leaves, because people wrote it themselves or because it lies in git. It is only
//! named.

use std::collections::BTreeSet;
use std::path::Path;

use rigger_core::erasure::Erasure;
use rigger_core::quote::DISTINCT_BYTES;
use rigger_core::text::{joined, one_line};
use rigger_core::{Document, Event, Number, limits};
use rigger_os::file;
use rigger_store::search::{Found, Query, Scope};
use rigger_store::{Holder, Reach, Reader};
use rigger_workspace::{Result, sharing};

use super::cleaner::Cleaner;
use super::run_files;
use crate::hub;

/// How many of an event's lines and words are looked for elsewhere.
const MOST_CLUES: usize = 20;

pub(super) fn named(cleaner: &Cleaner, reach: &Reach) -> Result<Vec<String>> {
    let Cleaner {
        cx,
        place,
        erasure,
        traces,
    } = *cleaner;
    let clues: Vec<String> = match erasure {
        Erasure::Text(needle) => needle.forms().to_vec(),
        Erasure::Events(_) => traces
            .events
            .iter()
            .flat_map(clues)
            .take(MOST_CLUES)
            .collect(),
    };
    let has_clue = |text: &str| clues.iter().any(|clue| text.contains(clue));
    let holds =
        |path: &Path| file::read(path, limits::DOCUMENT).is_ok_and(|file| has_clue(&file.text));
    let mut left = Vec::new();
    let generated = hub::generated_files(cx, place)?;
    for path in hub::all_dirs(place)
        .iter()
        .flat_map(|dir| hub::files_below(dir))
        .filter(|it| holds(it))
    {
        if !generated.contains(&path) {
            left.push(format!("{}, which is kept by hand", path.display()));
        } else if rigger_git::file::was_committed(&path) {
            left.push(format!(
                "the commits that may have it in {}",
                path.display()
            ));
        }
    }
    for home in run_files::directories(cx, place.id())
        .iter()
        .map(|dir| dir.join("home"))
    {
        let mut files = walkdir::WalkDir::new(&home)
            .into_iter()
            .flatten()
            .filter(|it| it.file_type().is_file());
        let is_transcript = |path: &Path| {
            path.extension()
                .is_some_and(|it| it == "jsonl" || it == "json")
        };
        if files.any(|file| is_transcript(file.path()) && holds(file.path())) {
            left.push(format!(
                "what a run's assistant kept in {}, until `rigger run clean`",
                home.display()
            ));
        }
    }
    for branch in run_files::branches_named_after(cleaner) {
        left.push(format!("the name and the commit of the branch {branch}"));
    }
    let commands = [&place.project.gate, &place.project.on_session_end];
    if commands
        .into_iter()
        .flatten()
        .any(|command| has_clue(command))
    {
        left.push("the project's shell commands, which `rigger project set` changes".to_owned());
    }
    for address in sharing::former_addresses(cx, place)? {
        left.push(format!(
            "{address}, until the project is shared there again"
        ));
    }
    cx.read(|reader| {
        left.extend(commits(reader, reach)?);
        if matches!(erasure, Erasure::Events(_)) {
            let others = other_rows(reader, cleaner, reach, &clues)?;
            if !others.is_empty() {
                left.push(format!(
                    "the same words in {}; `rigger forget --text` erases a string",
                    joined(others, ", ")
                ));
            }
        }
        Ok(())
    })?;
    Ok(left
        .iter()
        .map(|place| cleaner.without_the_string(place))
        .collect())
}

/// An event's longer lines, and its words of letters and digits together, as passwords and keys
/// are.
fn clues(event: &Event) -> Vec<String> {
    let words = event
        .body
        .split_whitespace()
        .map(|word| word.trim_matches(|c: char| !c.is_alphanumeric()));
    let is_code = |word: &&str| {
        let is_mixed = word.contains(char::is_alphabetic) && word.contains(char::is_numeric);
        is_mixed && word.len() >= 8 && word.parse::<Number>().is_err()
    };
    let lines = event
        .body
        .lines()
        .map(one_line)
        .filter(|line| line.len() >= DISTINCT_BYTES);
    words
        .filter(is_code)
        .map(str::to_owned)
        .chain(lines)
        .collect()
}

fn commits(reader: &Reader, reach: &Reach) -> Result<Vec<String>> {
    let mut commits = Vec::new();
    for holder in &reach.holders {
        if let Holder::Event(id) = holder
            && let Some(hash) = reader
                .get::<Event>(*id)?
                .and_then(|event| event.commit_hash)
        {
            commits.push(format!("the message of commit {hash}"));
        }
    }
    Ok(commits)
}

/// The rows that do not quote the events, and have some of their words.
fn other_rows(
    reader: &Reader,
    cleaner: &Cleaner,
    reach: &Reach,
    clues: &[String],
) -> Result<BTreeSet<String>> {
    let scope = Scope {
        project: Some(cleaner.place.id()),
        limit: 20,
        ..Scope::default()
    };
    let mut names = BTreeSet::new();
    for clue in clues {
        let phrase = format!(
            "\"{}\"",
            rigger_core::text::cut(clue, 200).replace('"', " ")
        );
        for hit in reader.search(&Query::parse(&phrase), &scope)? {
            let holder = match hit.found {
                Found::Event(event) => Holder::Event(event.id),
                Found::Task(task) => Holder::Task(task.id),
                Found::Version(version) => Holder::Version(version.name),
                Found::Document(entry) if entry.day.is_some() => Holder::DiaryEntry(entry.id),
                Found::Document(document) => Holder::Document(document.id),
                Found::Sitting(_) => Holder::Local("sittings"),
                Found::Commit(..) | Found::Section(..) => continue,
            };
            if !reach.holders.contains(&holder) {
                names.insert(name(reader, &holder)?);
            }
        }
    }
    Ok(names)
}

pub(super) fn name(reader: &Reader, holder: &Holder) -> Result<String> {
    let document =
        |id| Ok::<_, rigger_workspace::Error>(reader.get::<Document>(id)?.unwrap_or_default());
    Ok(match holder {
        Holder::Event(id) => format!("event {id}"),
        Holder::Task(id) => format!("task {id}"),
        Holder::Version(name) => format!("version {name}"),
        Holder::Document(id) => format!("document {}", document(*id)?.slug),
        Holder::DiaryEntry(id) => format!(
            "the diary entry of {}",
            document(*id)?.day.unwrap_or_default()
        ),
        Holder::Settings => "the project's settings".to_owned(),
        Holder::Local("hub_files") => "the record's copy of the hub".to_owned(),
        Holder::Local(table) => format!("the project's {table}"),
    })
}
