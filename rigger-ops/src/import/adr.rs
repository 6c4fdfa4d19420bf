//! Decision records become decisions.

use std::collections::HashMap;
use std::path::Path;

use rigger_core::{Event, EventId, Fate, Kind, limits};
use rigger_hub::adr::{self, Record};
use rigger_os::file;
use rigger_store::{Writer, derived_uid, secrets};
use unicode_normalization::UnicodeNormalization;

use super::{Taken, target};
use crate::{Clock, Context, Error, Report, Result};

enum Step<'a> {
    Store(usize, Box<Event>, &'a str),
    /// The index of a record that is superseded, and of its successor if that is known.
    Supersede(usize, Option<usize>),
}

pub fn adr(cx: &Context, project: Option<&str>, dir: &Path, check: bool) -> Result<Report<Taken>> {
    let dir = cx.path(dir);
    std::fs::read_dir(&dir).map_err(Error::at(&dir))?;
    let mut taken = Taken::default();
    let mut records: Vec<(String, Record, rigger_core::Timestamp)> = Vec::new();
    let entries = walkdir::WalkDir::new(&dir).sort_by_file_name().into_iter();
    for entry in
        entries.filter_entry(|it| it.depth() == 0 || !it.file_name().to_string_lossy().starts_with('.')).flatten()
    {
        let name: String = entry
            .path()
            .strip_prefix(&dir)
            .unwrap_or(entry.path())
            .to_string_lossy()
            .replace('\\', "/")
            .nfc()
            .collect();
        let read = || {
            [".md", ".markdown", ".mdx"]
                .iter()
                .find(|end| name.to_lowercase().ends_with(*end))
                .ok_or("it is not Markdown")?;
            let text = file::read(entry.path(), limits::EVENT).map_err(|error| error.cause.to_string())?;
            Ok::<_, String>(adr::read(&entry.file_name().to_string_lossy(), &text.text)?)
        };
        match entry.path().is_file().then(read) {
            Some(Ok(record)) => {
                let at = record.day.map_or_else(|| modified(cx, entry.path()), |day| cx.start_of(day));
                records.push((name, record, at));
            }
            Some(Err(why)) => taken.pass_over(name, why),
            None => {}
        }
    }
    if records.is_empty() {
        let first = taken.passed_over.first().map(|it| format!(" ({}: {})", it.item, it.why)).unwrap_or_default();
        return Err(Error::missing(
            format!("{} holds no decision records{first}", dir.display()),
            "they are Markdown files such as 0001-title.md",
        ));
    }
    let place = target(cx, project, check)?;

    // Numbers are counted within a folder.
    let folder = |at: usize| records[at].0.rsplit_once('/').unwrap_or(("", &records[at].0));
    let numbered: HashMap<_, _> =
        (0..records.len()).filter_map(|at| Some(((folder(at).0, adr::number_in(folder(at).1)?), at))).collect();
    let beside =
        |at: usize, number: Option<u64>| numbered.get(&(folder(at).0, number?)).copied().filter(|other| *other != at);
    let mut holders = HashMap::<_, usize>::new();
    (0..records.len()).for_each(|at| *holders.entry((folder(at).0, adr::number_in(folder(at).1))).or_default() += 1);
    let shelf = dir
        .strip_prefix(&place.root)
        .unwrap_or(Path::new(dir.file_name().unwrap_or_default()))
        .to_string_lossy()
        .replace('\\', "/");
    let (mut steps, mut links) = (Vec::new(), Vec::new());
    for (index, (name, record, at)) in records.iter().enumerate() {
        let body = if cx.settings.keep_secrets { record.body.clone() } else { secrets::redacted(&record.body) };
        // A record that has a number of its own stays itself when its file is renamed.
        let (parent, number) = (folder(index).0, adr::number_in(folder(index).1));
        let is_unique = holders.get(&(parent, number)) == Some(&1);
        let source = number
            .filter(|_| is_unique)
            .map_or_else(|| format!("adr:{name}"), |number| format!("adr:{shelf}/{parent}/{number}"));
        let (uid, source) = (derived_uid(&[&source, &body]), Some(source));
        let event = Event {
            uid,
            project: place.id(),
            kind: Kind::Decision,
            at: *at,
            source,
            body: record.body.clone(),
            ..Event::default()
        };
        steps.push(Step::Store(index, Box::new(event), name));
        links.extend(record.is_superseded.then(|| Step::Supersede(index, beside(index, record.superseded_by))));
        links.extend(beside(index, record.supersedes).map(|old| Step::Supersede(old, Some(index))));
    }
    steps.extend(links);
    let mut ids = HashMap::<usize, EventId>::new();
    cx.apply("importing", check, steps, |writer, step| match step {
        Step::Store(_, event, name) if writer.was_erased(&event)? => {
            taken.pass_over(name, "it was forgotten");
            Ok(())
        }
        Step::Store(index, event, _) => store(writer, *event, &mut taken).map(|id| ids.extend([(index, id)])),
        Step::Supersede(old, new) => {
            supersede(writer, ids.get(&old).copied(), new.and_then(|new| ids.get(&new)).copied())
        }
    })?;
    Ok(taken.report(&place, "decision", check))
}

/// When a file was last written, for a record that gives no date of its own.
fn modified(cx: &Context, path: &Path) -> rigger_core::Timestamp {
    let modified = std::fs::metadata(path).and_then(|it| it.modified()).ok().and_then(|at| at.try_into().ok());
    modified.map_or(cx.now(), |at| cx.now().min(at))
}

/// A record that has been edited amends the decision that it was.
fn store(writer: &Writer, mut event: Event, taken: &mut Taken) -> Result<EventId> {
    if let Some(same) = writer.event_by_uid(event.project, event.uid)? {
        taken.count(false, false);
        return Ok(same.id);
    }
    let old = writer.events_by_source(event.project, event.source.as_deref().unwrap_or_default())?.pop();
    taken.count(old.is_none(), true);
    if let Some(mut old) = old {
        (event.target, event.pinned, event.fate) =
            (Some(old.id), old.pinned, old.fate.filter(|fate| *fate != Fate::Amended));
        (old.fate, old.pinned) = (Some(Fate::Amended), false);
        writer.save(&mut old)?;
    }
    Ok(writer.add(event)?.id)
}

fn supersede(writer: &Writer, old: Option<EventId>, new: Option<EventId>) -> Result<()> {
    let get = |id: Option<EventId>| id.map(|id| writer.get::<Event>(id)).transpose().map(Option::flatten);
    let Some(mut old) = get(old)? else { return Ok(()) };
    if let Some(mut new) = get(new)?.filter(|new| new.target.is_none()) {
        (new.target, new.pinned) = (Some(old.id), new.pinned || old.pinned);
        writer.save(&mut new)?;
    }
    (old.fate, old.pinned) = (old.fate.or(Some(Fate::Superseded)), false);
    Ok(writer.save(&mut old).map(drop)?)
}
