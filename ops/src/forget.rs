//! Erasing an event for good.

use std::path::{Path, PathBuf};

use rigger_core::text::{count, joined};
use rigger_core::{Event, Fate, ProjectId, limits};
use rigger_os::file;
use rigger_store::{FILE_NAME, Quotes, Store};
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
        return Err(Error::refused(format!("this would erase {what} for good, from the backups too"), hint));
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
    let (quotes, dir, mut left) = (Quotes::of(events, heads), &cx.settings.data_dir, Vec::new());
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
    left.extend(hub::scrub(cx, place, &quotes).err().map(|error| error.to_string()));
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
