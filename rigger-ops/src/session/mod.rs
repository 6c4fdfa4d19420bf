//! Sittings: which one a command belongs to, and opening and listing them.

mod chores;
mod close;
mod entry;
mod follow_up;
mod kasl;
mod summary;
pub mod supervised;

use jiff::SignedDuration;
use rigger_core::text::joined;
use rigger_core::{Author, ProjectId, Sitting, SittingId, TaskId, Version, Worktree, WorktreeId, limits};
use rigger_store::{Reader, Writer};
use serde_json::{Value, json};

use crate::{Clock, Context, OnDisk, Place, Report, Result, sync, table};

pub use chores::finish_owed;
pub use close::{Closing, draft, end};
pub(crate) use close::{Ritual, close};
pub use follow_up::FollowUp;

const IDLE: SignedDuration = SignedDuration::from_hours(12);

/// The open sittings of a project, the most lately active first, as one caller sees them.
struct Open<'a> {
    sittings: Vec<Sitting>,
    key: Option<&'a String>,
    worktree: Option<WorktreeId>,
}

impl<'a> Open<'a> {
    fn read(cx: &'a Context, reader: &Reader, place: &Place) -> Result<Self> {
        let sittings = reader.open_sittings(place.id())?;
        let worktree = if sittings.is_empty() { None } else { place.known_worktree(reader)?.map(|it| it.id) };
        Ok(Self { sittings, key: cx.settings.key.as_ref(), worktree })
    }

    fn here(&self) -> impl Iterator<Item = &Sitting> {
        self.sittings.iter().filter(|sitting| sitting.worktree == self.worktree)
    }

    /// The one of this worktree and key, or of this worktree and no key if the caller has none.
    fn same_pair(&self) -> Option<&Sitting> {
        self.here().find(|sitting| sitting.key.as_ref() == self.key)
    }

    fn keyed(&self) -> Option<&Sitting> {
        self.key?;
        self.same_pair().or_else(|| self.sittings.iter().find(|sitting| sitting.key.as_ref() == self.key))
    }

    fn only(&self) -> Option<&Sitting> {
        // What the owner writes while a run is at work is no part of that run.
        self.sittings.first().filter(|only| self.sittings.len() == 1 && supervised::run_of(only).is_none())
    }

    /// The caller's own. Unlike a write, closing or claiming never falls to a sitting that is clearly another's.
    fn own(&self, cx: &Context, place: &Place) -> Option<&Sitting> {
        let is_anonymous = self.key.is_none() || cx.settings.key_may_be_stale;
        let only_here = self.here().next().filter(|_| self.here().count() == 1);
        let guess = only_here.or(self.only().filter(|_| !place.is_inside)).filter(|_| is_anonymous);
        self.keyed().or_else(|| self.here().find(|sitting| sitting.key.is_none())).or(guess)
    }
}

/// The sitting that a write goes to: the one with its key, else the liveliest of this worktree, else the only one.
pub(crate) fn for_writes(
    cx: &Context,
    reader: &Reader,
    place: &Place,
    worktree: Option<WorktreeId>,
) -> Result<Option<Sitting>> {
    let mut open = Open::read(cx, reader, place)?;
    open.worktree = worktree.or(open.worktree);
    Ok(open.keyed().or(open.here().next()).or(open.only()).cloned())
}

pub(crate) fn own(cx: &Context, reader: &Reader, place: &Place) -> Result<Option<Sitting>> {
    Ok(Open::read(cx, reader, place)?.own(cx, place).cloned())
}

pub(crate) fn others(cx: &Context, reader: &Reader, place: &Place) -> Result<Vec<Sitting>> {
    let mut open = Open::read(cx, reader, place)?;
    let own = open.own(cx, place).map(|sitting| sitting.id);
    open.sittings.retain(|sitting| Some(sitting.id) != own && !is_abandoned(cx, sitting));
    Ok(open.sittings)
}

/// Marks the sitting that this write goes to as active.
pub(crate) fn touch(cx: &Context, writer: &Writer, place: &Place) -> Result<Option<SittingId>> {
    let Some(mut sitting) = for_writes(cx, writer, place, None)? else { return Ok(None) };
    sitting.active_at = writer.now;
    writer.save_sitting(&mut sitting)?;
    Ok(Some(sitting.id))
}

pub(crate) fn note_shipped(cx: &Context, writer: &Writer, place: &Place, version: &Version) -> Result<()> {
    // A lightweight tag has only its commit's date, so one that appears after a first reading counts as made now.
    let was_read = place.known_worktree(writer)?.is_some_and(|worktree| worktree.fingerprint.is_some());
    if let Some(mut sitting) = for_writes(cx, writer, place, None)?
        && (was_read || version.shipped_at() >= Some(sitting.started_at))
    {
        sitting.shipped.push(version.name.clone());
        writer.save_sitting(&mut sitting)?;
    }
    Ok(())
}

fn is_abandoned(cx: &Context, sitting: &Sitting) -> bool {
    supervised::run_of(sitting)
        .map_or(cx.now().duration_since(sitting.active_at) >= IDLE, |run| !supervised::is_alive(cx, run))
}

/// Which sitting holds which task. An abandoned sitting holds none.
pub(crate) fn claims(cx: &Context, reader: &Reader, project: ProjectId) -> Result<Vec<(TaskId, SittingId)>> {
    let mut claims = reader.claims(project)?;
    if !claims.is_empty() {
        let open = reader.open_sittings(project)?;
        claims.retain(|(_, holder)| open.iter().any(|sitting| sitting.id == *holder && !is_abandoned(cx, sitting)));
    }
    Ok(claims)
}

/// "sitting 3 (key a1, on main, in /src/orchard)".
pub(crate) fn label(reader: &Reader, sitting: &Sitting) -> Result<String> {
    let parts = [("key", sitting.key.clone()), ("on", sitting.branch.clone()), ("in", path_of(reader, sitting)?)];
    let parts = parts.into_iter().filter_map(|(word, value)| Some(format!("{word} {}", value?)));
    Ok(format!("sitting {} ({})", sitting.id, joined(parts, ", ")))
}

fn path_of(reader: &Reader, sitting: &Sitting) -> Result<Option<String>> {
    Ok(sitting.worktree.map(|id| reader.get::<Worktree>(id)).transpose()?.flatten().map(|worktree| worktree.path))
}

/// Joins the sitting of this worktree and key, or opens it. Says whether it was open already.
pub(crate) fn join(cx: &Context, writer: &Writer, place: &Place) -> Result<(Sitting, bool)> {
    cx.settings.key.iter().try_for_each(|key| limits::TITLE.check(key))?;
    let worktree = Some(place.worktree(writer)?.id);
    for idle in writer.open_sittings(place.id())?.into_iter().rev().filter(|sitting| is_abandoned(cx, sitting)) {
        match supervised::run_of(&idle) {
            Some(run) => supervised::bury(cx, writer, place, idle, run)?,
            None => drop(close(cx, writer, place, idle, &Ritual::Unattended)?),
        }
    }
    let known = Open::read(cx, writer, place)?.same_pair().cloned();
    let (was_open, newest) = (known.is_some(), writer.newest_event()?);
    let (project, key, started_at) = (place.id(), cx.settings.key.clone(), writer.now);
    let new =
        Sitting { project, worktree, key, started_at, first_event: newest, last_event: newest, ..Sitting::default() };
    let branch = place.checkout().and_then(|checkout| checkout.branch());
    let mut sitting = Sitting { active_at: writer.now, branch, ..known.unwrap_or(new) };
    writer.save_sitting(&mut sitting)?;
    Ok((sitting, was_open))
}

/// Whether the caller is in some conversation, and cannot say for certain in which.
fn is_unnamed_assistant(cx: &Context) -> bool {
    cx.settings.key_may_be_stale || (cx.settings.key.is_none() && cx.settings.actor == Author::Assistant)
}

/// For such a caller among several conversations, the one that its writes go to. A new sitting would be ended by no hook.
pub(crate) fn likeliest(cx: &Context, reader: &Reader, place: &Place) -> Result<Option<Sitting>> {
    if !is_unnamed_assistant(cx) || claimant(cx, reader, place)?.is_some() {
        return Ok(None);
    }
    Ok(Open::read(cx, reader, place)?.here().find(|sitting| !is_abandoned(cx, sitting)).cloned())
}

/// The sitting in whose name the caller holds something. Two callers with different keys never share one.
pub(crate) fn claimant(cx: &Context, reader: &Reader, place: &Place) -> Result<Option<Sitting>> {
    let open = Open::read(cx, reader, place)?;
    let known = if is_unnamed_assistant(cx) { open.own(cx, place) } else { open.keyed().or(open.same_pair()) };
    Ok(known.filter(|sitting| !is_abandoned(cx, sitting)).cloned())
}

/// What the ritual is missing, once work has been done.
pub(crate) fn missing_after_work(
    cx: &Context,
    reader: &Reader,
    place: &Place,
    sitting: &Sitting,
) -> Result<Vec<String>> {
    let summary = summary::Summary::read(reader, place, sitting, cx.now())?;
    Ok(if summary.did_work() { summary.missing() } else { Vec::new() })
}

pub(crate) fn own_or_new(cx: &Context, writer: &Writer, place: &Place) -> Result<Sitting> {
    let Some(mut sitting) = claimant(cx, writer, place)? else {
        return Ok(join(cx, writer, place)?.0);
    };
    sitting.active_at = writer.now;
    writer.save_sitting(&mut sitting)?;
    Ok(sitting)
}

fn describe(reader: &Reader, sitting: &Sitting) -> Result<Value> {
    Ok(json!({
        "id": sitting.id, "project_id": sitting.project, "started_at": sitting.started_at, "ended_at": sitting.ended_at,
        "active_at": sitting.active_at, "key": sitting.key, "branch": sitting.branch, "worktree": path_of(reader, sitting)?,
    }))
}

/// The project that we stand in or under; only a repository with none around it is recorded.
fn nearest(cx: &Context, project: Option<&str>) -> Result<Place> {
    cx.place(project).or_else(|_| cx.place_or_record(project))
}

pub fn start(cx: &Context, project: Option<&str>) -> Result<Report> {
    let mut place = nearest(cx, project)?;
    cx.check_not_retired(&place)?;
    sync::catch_up(cx, &mut place);
    finish_owed(cx, &place)?;
    let (sitting, was_open) = cx.write(|writer| join(cx, writer, &place))?;
    let kasl = (!was_open).then(|| kasl::start(cx, &place)).transpose()?;
    if !was_open {
        FollowUp::Exchange.spawn(cx, &place);
    }
    let text = match was_open {
        true => format!("A session on {} is already open, since {}.", place.name(), sitting.started_at),
        false => format!("Session open on {}. Everything recorded now belongs to it.", place.name()),
    };
    let session = cx.read(|reader| describe(reader, &sitting))?;
    Ok(Report::new(json!({"session": session, "already_open": was_open, "kasl": kasl}), text))
}

/// The open sittings, then the last `limit` ended ones.
pub fn list(cx: &Context, project: Option<&str>, limit: usize) -> Result<Report> {
    let place = cx.place(project)?;
    cx.read(|reader| {
        let claims = claims(cx, reader, place.id())?;
        let (mut data, mut rows) = (Vec::new(), Vec::new());
        for sitting in reader.open_sittings(place.id())?.into_iter().chain(reader.ended_sittings(place.id(), limit)?) {
            let held: Vec<_> =
                claims.iter().filter(|(_, holder)| *holder == sitting.id).map(|(task, _)| task).collect();
            let until = sitting.ended_at.map_or("open".to_owned(), |at| format!("ended {at}"));
            let tasks = joined(held.iter().map(|task| format!("task {task}")), ", ");
            rows.push([sitting.started_at.to_string(), until, label(reader, &sitting)?, tasks]);
            data.push(crate::report::merged(describe(reader, &sitting)?, json!({"claims": held})));
        }
        Ok(Report::of_lines(
            data.into(),
            table(rows, cx.settings.width),
            "No sittings yet. `rigger session start` opens one.",
        ))
    })
}

/// The last `limit` entries of the diary, newest first.
pub fn diary(cx: &Context, project: Option<&str>, limit: usize) -> Result<Report> {
    let entries = crate::browse::diary(cx, &cx.place(project)?, 0, limit)?;
    let data = entries
        .iter()
        .map(|(it, body)| json!({"id": it.id, "day": it.day, "heading": it.title, "body": body}))
        .collect();
    let texts = entries.into_iter().map(|(it, body)| entry::Entry { heading: it.title, body }.markdown()).collect();
    Ok(Report::of_lines(data, texts, "The diary is empty. Each sitting leaves an entry."))
}
