//! Finding an event, and what a reader must know of it.

use rigger_core::{EVERYWHERE, Event, ProjectId, Uid};
use rigger_store::Reader;

use crate::references::bare;
use crate::{Caller, Error, EventRef, Place, Result, answers, branches, rewriting, ties};

/// The event that `name` means. An id of another project is found only if nothing `here` fits.
pub fn find(reader: &Reader, here: Option<ProjectId>, name: &EventRef) -> Result<Event> {
    let numbered: Option<Event> = name.id().map(|id| reader.get(id)).transpose()?.flatten();
    let is_here = |event: &&Event| here.is_none_or(|here| here == event.project);
    if let Some(event) = numbered.as_ref().filter(is_here) {
        return Ok(event.clone());
    }
    let typed = bare(name.as_str());
    // A short number is a mistyped id, however many uids start with it.
    let range = Uid::starting_with(typed).filter(|_| typed.len() >= 8 || name.id().is_none());
    let mut by_uid = range
        .map(|range| reader.events_by_uid_range(range, here))
        .transpose()?
        .unwrap_or_default();
    if by_uid.len() > 1 {
        return Err(Error::refused(
            format!("several uids start with {typed}"),
            "give more of it",
        ));
    }
    let missing = || {
        Error::missing(
            format!("there is no event {typed}"),
            "`rigger find WORDS` gives ids",
        )
    };
    by_uid.pop().or(numbered).ok_or_else(missing)
}

/// The event that amended, superseded or retracted `event`.
pub fn successor(reader: &Reader, event: &Event) -> Result<Option<Event>> {
    Ok(match event.replaced_by {
        _ if !event.is_outdated() => None,
        Some(uid) => reader.event_by_uid(event.project, uid)?,
        None => reader.successors(event.id)?.pop(),
    })
}

/// What a reader must know beside the text: `pinned`, `superseded by [9]`.
pub fn marks(
    caller: &dyn Caller,
    reader: &Reader,
    place: &Place,
    event: &Event,
) -> Result<Vec<String>> {
    let by = successor(reader, event)?
        .map(|successor| format!(" by [{}]", successor.id))
        .unwrap_or_default();
    let branch = branches::mark(caller, reader, place, event)?;
    let marks = [
        event
            .fate
            .filter(|_| event.is_outdated())
            .map(|fate| format!("{fate}{by}")),
        event.pinned.then(|| {
            if place.name() == EVERYWHERE {
                "everywhere"
            } else {
                "pinned"
            }
            .to_owned()
        }),
        answers::is_relayed(reader, event)?.then(|| "relayed".to_owned()),
        answers::task_of(reader, event)?.map(|task| format!("now task {}", task.id)),
        ties::any_gone(caller, place, event).then(|| "file gone".to_owned()),
        (branch.is_none() && rewriting::any_rewritten(caller, place, event))
            .then(|| "file rewritten since".to_owned()),
        branch.as_ref().map(ToString::to_string),
        event.writer.as_ref().map(|writer| format!("by {writer}")),
    ];
    Ok(marks.into_iter().flatten().collect())
}
