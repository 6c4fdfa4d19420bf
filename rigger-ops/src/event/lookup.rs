//! Finding an event or a commit, and the project that holds it.

use rigger_core::{Event, Logged};
use rigger_domain::events;
use rigger_domain::history::making;
use rigger_workspace::history::{self, Haste};

use crate::{Context, Error, EventRef, Place, Result, sync};

/// What a name stands for.
pub(super) enum Named {
    Event(Box<Event>),
    /// One that is no event.
    Commit(Logged),
}

pub(super) fn look_up(
    cx: &Context,
    project: Option<&str>,
    name: &EventRef,
) -> Result<(Place, Named)> {
    let here = match project {
        Some(_) => Some(cx.place(project)?),
        None => cx.here()?,
    };
    let found = cx.read(|reader| Ok(events::find(reader, here.as_ref().map(Place::id), name)?));
    if matches!(found, Err(Error::Missing { .. }))
        && let Some((mut place, hash)) = here.clone().zip(name.hash())
    {
        sync::catch_up(cx, &mut place);
        let missing = || {
            Error::missing(
                format!("there is no event or commit {hash}"),
                "`rigger find WORDS` gives ids",
            )
        };
        let commit = commit(cx, &place, &hash)?.ok_or_else(missing)?;
        let event = cx.read(|reader| Ok(making::event_of(reader, &place, &commit)?))?;
        return Ok((
            place,
            event
                .map(Box::new)
                .map_or(Named::Commit(commit), Named::Event),
        ));
    }
    let event = found?;
    let place = match here {
        Some(here) if here.id() == event.project => here,
        _ => cx.place_of(
            event.project,
            here.as_ref().map(Place::name),
            &format!("event {}", event.id),
        )?,
    };
    Ok((place, Named::Event(event.into())))
}

pub(crate) fn find(cx: &Context, project: Option<&str>, name: &EventRef) -> Result<(Place, Event)> {
    match look_up(cx, project, name)? {
        (place, Named::Event(event)) => Ok((place, *event)),
        (_, Named::Commit(commit)) => Err(Error::refused(
            format!(
                "commit {} is in git's history, and is no event",
                rigger_core::short_hash(&commit.hash)
            ),
            "`rigger note` records something about it, and `rigger forget --text` erases a string from it",
        )),
    }
}

/// The commit whose hash starts with `prefix`.
pub(super) fn commit(cx: &Context, place: &Place, prefix: &str) -> Result<Option<Logged>> {
    let known = || Ok::<_, Error>(cx.history()?.commits_starting(place.project.uid, prefix)?);
    let mut commits = known()?;
    if commits.is_empty() {
        history::keep_up(cx, place, Haste::None)?;
        commits = known()?;
    }
    if commits.len() > 1 {
        return Err(Error::refused(
            format!("several hashes start with {prefix}"),
            "give more of it",
        ));
    }
    Ok(commits.pop())
}
