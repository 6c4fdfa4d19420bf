//! Events: recording, finding and reading one.

pub(crate) mod answers;
pub mod files;
mod note;
mod resolve;
mod revise;

use rigger_core::text::{joined, shell_word};
use rigger_core::{Author, Event, EventId, Task, Uid};
use rigger_store::{Lane, Order, Reader, Writer};
use serde_json::{Value, json};

use self::answers::is_relayed;
use crate::{Clock, Context, Error, Place, Report, Result, session};

pub use note::{Note, Shipment, note, ship};
pub use resolve::{Resolution, resolve};
pub use revise::{amend, pin, retract};

/// Stores `event` as written here and now by the actor, in the sitting that it belongs to.
pub fn record(cx: &Context, writer: &Writer, place: &Place, event: Event) -> Result<Event> {
    let worktree = Some(place.worktree(writer)?.id);
    record_as_of(cx, writer, place, Event { at: writer.now, worktree, ..event })
}

/// The same for an event that has its own moment and worktree.
fn record_as_of(cx: &Context, writer: &Writer, place: &Place, event: Event) -> Result<Event> {
    let author = if event.author == Author::Rigger { Author::Rigger } else { cx.settings.actor };
    let sitting = session::for_writes(cx, writer, place, event.worktree)?;
    let mut event = Event { project: place.id(), author, ..event };
    event.sitting = sitting.as_ref().map(|sitting| sitting.id);
    let event = writer.add(event)?;
    if let Some(mut sitting) = sitting {
        (sitting.active_at, sitting.last_event) = (writer.now, event.id);
        writer.save_sitting(&mut sitting)?;
    }
    Ok(event)
}

/// A lone positional that is a project's name is most likely a command whose text was forgotten.
pub(crate) fn check_not_a_name(cx: &Context, project: Option<&str>, text: &str) -> Result<()> {
    if project.is_none() && cx.is_project(text.trim())? {
        let hint = format!("put the text after it: {} \"TEXT\"", shell_word(text));
        return Err(Error::refused(format!("'{}' is a project's name, and the text is missing", text.trim()), hint));
    }
    Ok(())
}

/// The event with this id or this start of a uid, with its project.
pub fn find(cx: &Context, project: Option<&str>, id: &str) -> Result<(Place, Event)> {
    let here = match project {
        Some(_) => Some(cx.place(project)?),
        None => cx.here()?,
    };
    let id = id.trim().trim_matches(['#', '[', ']']);
    let is_here = |event: &Event| here.as_ref().is_none_or(|here| here.id() == event.project);
    let mut found: Vec<Event> = cx.read(|reader| {
        let numbered: Option<Event> = id.parse().ok().map(|id| reader.get(EventId(id))).transpose()?.flatten();
        if numbered.as_ref().is_some_and(is_here) {
            return Ok(Vec::from_iter(numbered));
        }
        // A short number is a mistyped id, however many uids start with it.
        let range = Uid::starting_with(id).filter(|_| id.len() >= 8 || id.parse::<u64>().is_err());
        let by_uid = range.map(|range| reader.events_by_uid_range(range, here.as_ref().map(Place::id))).transpose()?;
        Ok(by_uid.filter(|events| !events.is_empty()).unwrap_or_else(|| Vec::from_iter(numbered)))
    })?;
    match (found.pop(), found.is_empty()) {
        (Some(event), true) => match here {
            Some(here) if here.id() == event.project => Ok((here, event)),
            _ => Ok((cx.place_of(event.project, here.as_ref().map(Place::name), &format!("event {id}"))?, event)),
        },
        (Some(_), false) => Err(Error::refused(format!("several uids start with {id}"), "give more of it")),
        (None, _) => Err(Error::missing(format!("there is no event {id}"), "`rigger find WORDS` gives ids")),
    }
}

/// The next step of this worktree, else the project's newest.
pub(crate) fn next_step(reader: &Reader, place: &Place) -> Result<Option<Event>> {
    let own = place.known_worktree(reader)?.map(|worktree| reader.next_step_in(worktree.id)).transpose()?.flatten();
    let newest = reader.lane(place.id(), Lane::Next, Order::Newest, 1)?.pop();
    // One that came from another machine or an import is in no worktree, so it is news to all of them.
    let is_news = |own: &Event| newest.as_ref().is_some_and(|it| it.worktree.is_none() && it.at > own.at);
    Ok(own.filter(|own| !is_news(own)).or(newest))
}

/// The event that amended, superseded or retracted `event`.
pub(crate) fn successor(reader: &Reader, event: &Event) -> Result<Option<Event>> {
    Ok(if event.is_outdated() { reader.successors(event.id)?.pop() } else { None })
}

/// What a reader must know beside the text: `pinned`, `superseded by [9]`.
pub fn marks(reader: &Reader, place: &Place, event: &Event) -> Result<Vec<String>> {
    let by = successor(reader, event)?.map(|successor| format!(" by [{}]", successor.id)).unwrap_or_default();
    let marks = [
        event.fate.filter(|_| event.is_outdated()).map(|fate| format!("{fate}{by}")),
        event.pinned.then(|| "pinned".to_owned()),
        is_relayed(reader, event)?.then(|| "relayed".to_owned()),
        answers::task_of(reader, event)?.map(|task| format!("now task {}", task.id)),
        files::any_gone(place, event).then(|| "file gone".to_owned()),
        event.writer.as_ref().map(|writer| format!("by {writer}")),
    ];
    Ok(marks.into_iter().flatten().collect())
}

pub(crate) fn row(cx: &Context, event: &Event) -> [String; 4] {
    [
        format!("[{}]", event.id),
        cx.day(event.at).to_string(),
        event.label().to_owned(),
        rigger_packet::summary(event.own_words()),
    ]
}

pub(crate) fn describe(reader: &Reader, place: &Place, event: &Event) -> Result<Value> {
    let task = event.task.map(|id| reader.get::<Task>(id)).transpose()?.flatten();
    Ok(json!({
        "id": event.id, "uid": event.uid, "project": place.name(), "card": task.and_then(|it| it.aliases.into_iter().next()),
        "kind": event.label(), "body": event.body, "created_at": event.at, "principle": event.principle,
        "asked_by": event.asked_by, "due": event.due, "author": event.author, "by": event.writer,
        "relayed": is_relayed(reader, event)?, "session": event.sitting, "task": event.task,
        "commit_hash": event.commit_hash, "files": event.files, "file_gone": files::any_gone(place, event),
        "pinned": event.pinned, "fate": event.fate, "replaces": event.target,
        "replaced_by": successor(reader, event)?.map(|it| it.id),
        "became": answers::task_of(reader, event)?.map(|it| it.id),
    }))
}

/// One event, whole.
pub fn show(cx: &Context, project: Option<&str>, id: &str) -> Result<Report> {
    let (place, event) = find(cx, project, id)?;
    cx.read(|reader| {
        let answers = if event.is_outdated() { Vec::new() } else { answers::answers_to(reader, &event)? };
        let facts = [
            Some(format!("[{}] {}", event.id, cx.day(event.at))),
            Some(if event.is_outdated() { event.kind.as_str() } else { event.label() }.to_owned()),
            Some(event.author.to_string()),
            event.asked_by.as_ref().map(|neighbour| format!("{neighbour} asks")),
            event.due.map(|due| format!("due {due}")),
            event.principle.as_ref().map(|principle| format!("principle: {principle}")),
            event.task.map(|task| format!("task {task}")),
            event.target.map(|target| format!("follows [{target}]")),
            (!answers.is_empty())
                .then(|| format!("see {}", joined(answers.iter().map(|it| format!("[{}]", it.id)), " and "))),
            event.commit_hash.clone(),
        ];
        let mut lines = vec![joined(facts.into_iter().flatten().chain(marks(reader, &place, &event)?), " · ")];
        lines.extend((!event.files.is_empty()).then(|| format!("files: {}", event.files.join(", "))));
        lines.push(format!("\n{}", event.body));
        Ok(Report::of_lines(json!({"event": describe(reader, &place, &event)?}), lines, ""))
    })
}
