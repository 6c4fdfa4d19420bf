//! Erasing an event for good.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use rigger_core::text::{count, cut, joined, one_line};
use rigger_core::{Event, Fate, Kind, Number, ProjectId, Sitting, limits};
use rigger_os::file;
use rigger_store::search::{Class, Found, Query, Scope};
use rigger_store::{FILE_NAME, Quotes, Reader, Store, is_code};
use serde_json::json;

use crate::report::section;
use crate::{Context, Error, Place, Report, Result, event, hub, share};

/// Set while erased bytes may still lie in the record's free space.
const UNFINISHED: &str = "unfinished erasure";

pub fn forget(cx: &Context, project: Option<&str>, id: &str, is_confirmed: bool) -> Result<Report> {
    finish(cx)?;
    let (place, event) = event::find(cx, project, id)?;
    let mut events = vec![event];
    cx.read(|reader| {
        while let Some(earlier) =
            events.last().and_then(|it| it.target).map(|id| reader.get::<Event>(id)).transpose()?.flatten()
        {
            if earlier.fate != Some(Fate::Amended) || events.contains(&earlier) {
                break;
            }
            events.push(earlier);
        }
        Ok(())
    })?;
    let ids: Vec<_> = events.iter().map(|event| event.id).collect();
    let earlier = Some(ids.len() - 1)
        .filter(|earlier| *earlier > 0)
        .map(|earlier| format!(" and {}", count(earlier, "earlier wording")));
    let what = format!("[{}]{}", ids[0], earlier.unwrap_or_default());
    if !is_confirmed {
        let hint = "add `--yes`; `rigger retract` takes an event back and keeps it readable";
        let (event, head) = (&events[0], rigger_packet::head(&events[0].body));
        let which = format!("the {} of {}, '{}'", event.label(), cx.day(event.at), cut(&head, 30));
        return Err(Error::refused(format!("this would erase {what} for good, from the backups too: {which}"), hint));
    }
    let _turn = share::lock(cx, &place)?;
    rigger_git::Mirror::clear(&share::cache_dir(cx, &place));
    let left = erase(cx, &place, &events)?;
    let mut lines = vec![format!("Erased {what}. If it held a secret, that must still be rotated.")];
    let is_shared = share::is_shared(cx, &place)?;
    lines.extend(is_shared.then(|| {
        "`rigger share` restarts the remote's history without it, and each machine erases it at its next exchange. \
         The host may keep unreachable objects."
            .to_owned()
    }));
    section(&mut lines, "Not cleaned:", left.clone());
    Ok(Report::of_lines(
        json!({"project": place.name(), "forgotten": ids, "not_cleaned": left, "shared": is_shared}),
        lines,
        "",
    ))
}

/// Finishes an erasure that was cut short.
pub(crate) fn finish(cx: &Context) -> Result<()> {
    if cx.read(|reader| Ok(reader.setting(ProjectId(0), UNFINISHED)?))? {
        cx.store()?.compact()?;
        cx.write(|writer| Ok(writer.set_setting(ProjectId(0), UNFINISHED, &false)?))?;
    }
    Ok(())
}

fn files_under(dir: &Path) -> impl Iterator<Item = PathBuf> {
    walkdir::WalkDir::new(dir)
        .into_iter()
        .flatten()
        .filter(|entry| entry.file_type().is_file())
        .map(walkdir::DirEntry::into_path)
}

/// Erases `events` everywhere that rigger has put them, and names the places that still hold their text.
/// The record comes last, so that a run that is killed can be repeated.
pub(crate) fn erase(cx: &Context, place: &Place, events: &[Event]) -> Result<Vec<String>> {
    let heads =
        events.iter().filter(|event| event.fate == Some(Fate::Sorted)).map(|event| rigger_packet::head(&event.body));
    let ((codes, holders), diaries) = cx.read(|reader| {
        Ok((codes(reader, place, events)?, reader.setting::<Vec<PathBuf>>(place.id(), hub::DIARIES)?))
    })?;
    let (quotes, dir, mut left) =
        (Quotes::of(events, heads.chain(codes)), &cx.settings.data_dir, reworded(cx, place, events)?);
    left.extend(
        diaries
            .iter()
            .filter(|path| path.exists())
            .filter_map(|path| Some(scrub_file(path, &quotes).err()?.to_string())),
    );
    let files: Vec<PathBuf> = files_under(dir).collect();
    for (done, path) in files.iter().enumerate() {
        cx.progress("erasing", done, Some(files.len()));
        let name = path.strip_prefix(dir).unwrap_or(path).to_string_lossy();
        let is_copy =
            name.starts_with("record.") && name != FILE_NAME && (name.ends_with(".bak") || name.ends_with(".db"));
        let cleaned = if is_copy {
            Store::erase_from_copy(path, cx.now(), place.project.uid, events, &quotes).map_err(Error::from)
        } else if name.starts_with("displaced")
            || (name.starts_with("runs") && path.extension().is_some_and(|it| it == "log" || it == "jsonl"))
        {
            scrub_file(path, &quotes)
        } else if name.starts_with(".draft-") || name.starts_with("record.orphan") {
            std::fs::remove_file(path).map_err(Error::at(path))
        } else {
            Ok(())
        };
        left.extend(cleaned.err().map(|error| format!("{}: {error}", path.display())));
    }
    left.extend(hub::scrub(cx, place, &quotes).unwrap_or_else(|error| Some(error.to_string())));
    left.extend(
        (!holders.is_empty()).then(|| format!("a word of it that looks like a code, in {}", joined(holders, ", "))),
    );
    cx.write(|writer| Ok(writer.set_setting(ProjectId(0), UNFINISHED, &true)?))?;
    cx.store()?.erase(cx.now(), place.project.uid, events, &quotes)?;
    left.extend(
        finish(cx)
            .err()
            .map(|error| format!("the record's free space and log ({error}); `rigger doctor` finishes that")),
    );
    left.extend(still_held(cx, place, &quotes, events)?);
    Ok(left)
}

/// The words of `events` that look like codes and that no other event or task has, which are erased wherever a diary has
/// them; and the events, tasks and documents that hold any such word.
fn codes(reader: &Reader, place: &Place, events: &[Event]) -> Result<(Vec<String>, BTreeSet<String>)> {
    let words = events
        .iter()
        .flat_map(|event| event.body.split_whitespace())
        .map(|word| word.trim_matches(|c: char| !c.is_alphanumeric()));
    let classes =
        Kind::ALL.iter().map(|kind| Class::Event(*kind)).chain([Class::Commit, Class::Task, Class::Document]).collect();
    let scope = Scope { project: Some(place.id()), classes, limit: 50, ..Scope::default() };
    let is_erased = |event: &Event| {
        events.iter().any(|erased| erased.id == event.id || (Some(erased.id) == event.target && !erased.is_outdated()))
    };
    // The task that a wish became is scrubbed with it.
    let is_sorted = events.iter().any(|event| event.fate == Some(Fate::Sorted));
    let (mut codes, mut holders) = (Vec::new(), BTreeSet::new());
    for code in words.filter(|word| is_code(word) && word.parse::<Number>().is_err()).take(100) {
        let mut is_own = true;
        for hit in reader.search(&Query::parse(&format!("\"{code}\"")), &scope)? {
            is_own &= matches!(&hit.found, Found::Document(_))
                || matches!(&hit.found, Found::Event(event) if is_erased(event));
            holders.extend(match hit.found {
                Found::Event(event) => (!is_erased(&event)).then(|| format!("event {}", event.id)),
                Found::Task(task) => (!is_sorted).then(|| format!("task {}", task.id)),
                Found::Document(document) => Some(format!("document {}", document.slug)),
                Found::Version(_) => None,
            });
        }
        codes.extend(is_own.then(|| code.to_owned()));
    }
    Ok((codes, holders))
}

/// The diary entries that should quote `events` and do not, since somebody put them in other words.
fn reworded(cx: &Context, place: &Place, events: &[Event]) -> Result<Vec<String>> {
    let is_listed = |event: &&Event| {
        !event.is_outdated()
            && matches!(event.kind, Kind::Decision | Kind::Finding | Kind::Pitfall | Kind::Change | Kind::Question)
    };
    cx.read(|reader| {
        let mut named = Vec::new();
        for event in events.iter().filter(is_listed) {
            let Some(ended_at) =
                event.sitting.map(|id| reader.get::<Sitting>(id)).transpose()?.flatten().and_then(|it| it.ended_at)
            else {
                continue;
            };
            for entry in
                reader.diary(place.id(), 0, usize::MAX)?.into_iter().filter(|entry| entry.created_at == ended_at)
            {
                let is_quoted = reader.text_of(entry.id)?.contains(&one_line(&event.body));
                named.extend((!is_quoted).then(|| {
                    format!("the diary entry '{}', which was edited and may say it in other words", entry.title)
                }));
            }
        }
        Ok(named)
    })
}

fn scrub_file(path: &Path, quotes: &Quotes) -> Result<()> {
    let old = file::read(path, limits::DOCUMENT)?;
    let text = quotes.scrub(&old.text);
    Ok(if text == old.text { Ok(()) } else { file::replace(path, &old.encode(&text)) }?)
}

/// What people wrote themselves is not ours to change, so it is only named.
fn still_held(cx: &Context, place: &Place, quotes: &Quotes, events: &[Event]) -> Result<Vec<String>> {
    let holds = |text: &str| quotes.distinct().any(|quote| text.contains(quote));
    let hub = place.project.hub_path.iter().flat_map(|dir| hub::markdown_files(dir.as_ref()));
    let mut held: Vec<String> = hub
        .filter(|path| file::read(path, limits::DOCUMENT).is_ok_and(|it| holds(&it.text)))
        .map(|path| format!("{}, which is kept by hand", path.display()))
        .collect();
    held.extend(
        events.iter().filter_map(|event| Some(format!("the message of commit {}", event.commit_hash.as_ref()?))),
    );
    let rows = cx.read(|reader| Ok(reader.rows_holding(&quotes.distinct().collect::<Vec<_>>())?))?;
    held.extend(
        (!rows.is_empty()).then(|| format!("the same words in {}, here and in the backups", joined(rows, ", "))),
    );
    Ok(held)
}
