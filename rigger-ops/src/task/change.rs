//! Adding, changing and claiming tasks.

use std::collections::HashSet;

use rigger_core::day::Reach;
use rigger_core::text::{one_line, tidy};
use rigger_core::{Event, Kind, Sitting, SittingId, Task, TaskStatus, Timestamp, Uid, VersionId, limits};
use rigger_domain::Outlook;
use rigger_store::{Reader, Writer};
use serde_json::json;

use super::{blockers, describe_one, find, named, row};
use crate::{Clock, Context, Error, Place, Report, Result, event, session, version};

/// The name that stands for no version.
const BACKLOG: &str = "none";

#[derive(Debug, Default)]
pub struct New {
    pub title: String,
    /// The current stage when this is absent.
    pub version: Option<String>,
    pub after: Vec<String>,
    pub description: Option<String>,
    pub labels: Vec<String>,
    /// The event whose words it takes.
    pub origin: Option<Uid>,
}

/// What to change in a task. What is absent stays.
#[derive(Debug, Default)]
pub struct Change {
    pub status: Option<TaskStatus>,
    /// The day it wakes, or `Some(None)` to wake it now.
    pub until: Option<Option<String>>,
    pub title: Option<String>,
    pub description: Option<String>,
    pub version: Option<String>,
    /// The task in front of which it goes.
    pub before: Option<String>,
    pub after: Option<Vec<String>>,
    pub labels: Option<Vec<String>>,
    /// The reason for the change, recorded as a decision.
    pub why: Option<String>,
}

/// Stores a new task at the end of its version.
pub(crate) fn append(writer: &Writer, task: Task) -> Result<Task> {
    let created_at = if task.created_at == Timestamp::default() { writer.now } else { task.created_at };
    Ok(writer.add(Task { position: writer.next_position(task.project, task.version)?, created_at, ..task })?)
}

/// Gives a task its status and what follows from it. The caller saves it.
pub(crate) fn set_status(
    writer: &Writer,
    task: &mut Task,
    status: TaskStatus,
    sitting: Option<SittingId>,
) -> Result<()> {
    if status.is_open() {
        (task.closed_at, task.closed_in) = (None, None);
    } else if status != task.status {
        (task.closed_at, task.closed_in, task.snoozed_until) = (Some(writer.now), sitting, None);
        writer.release(task.id)?;
    }
    task.status = status;
    Ok(())
}

fn open_version(writer: &Writer, place: &Place, name: &str) -> Result<Option<VersionId>> {
    if name.eq_ignore_ascii_case(BACKLOG) {
        return Ok(None);
    }
    let version = version::named(writer, place, name)?;
    version::check_unshipped(&version).map(|()| Some(version.id))
}

fn set_after(writer: &Writer, place: &Place, task: &mut Task, names: &[String]) -> Result<()> {
    task.after.clear();
    for name in names {
        let first = named(writer, place, name)?;
        let (mut unvisited, mut seen) = (vec![first.clone()], HashSet::new());
        while let Some(earlier) = unvisited.pop() {
            if earlier.id == task.id {
                let why = format!("[{}] cannot come after [{}]: that would make a cycle", task.id, first.id);
                return Err(Error::refused(why, format!("`rigger task show {}` names what it waits for", first.id)));
            } else if seen.insert(earlier.id) {
                unvisited.extend(blockers(writer, &earlier)?);
            }
        }
        task.after.extend(Some(first.uid).filter(|uid| !task.after.contains(uid)));
    }
    Ok(())
}

fn report(cx: &Context, writer: &Writer, place: &Place, task: &Task, verb: &str) -> Result<Report> {
    let described = describe_one(cx, writer, place, task)?;
    let [id, status, title] = row(task, cx.today());
    let version = described.version.as_ref().map(|version| format!("{version}, ")).unwrap_or_default();
    Ok(Report::new(json!({"task": described}), format!("{verb} {id} {title} ({version}{status})")))
}

impl New {
    pub(crate) fn store(self, cx: &Context, writer: &Writer, place: &Place) -> Result<Task> {
        let version = match &self.version {
            Some(name) => open_version(writer, place, name)?,
            None => Outlook::read(writer, place.id(), cx.today())?.usual().map(|version| version.id),
        };
        let description = self.description.as_deref().map(tidy).filter(|text| !text.is_empty());
        let (title, labels) = (one_line(&self.title), self.labels);
        let mut task =
            Task { project: place.id(), version, title, description, labels, origin: self.origin, ..Task::default() };
        set_after(writer, place, &mut task, &self.after)?;
        session::touch(cx, writer, place)?;
        append(writer, task)
    }
}

pub fn add(cx: &Context, project: Option<&str>, new: New) -> Result<Report> {
    limits::TITLE.check(&new.title)?;
    event::check_not_a_name(cx, project, &new.title)?;
    let place = cx.place_to_write(project)?;
    cx.write(|writer| report(cx, writer, &place, &new.store(cx, writer, &place)?, "Added task"))
}

pub fn change(cx: &Context, project: Option<&str>, name: &str, change: Change) -> Result<Report> {
    let (place, found) = find(cx, project, name)?;
    cx.check_not_retired(&place)?;
    cx.write(|writer| {
        let mut task = writer.get(found.id)?.unwrap_or(found);
        let sitting = session::touch(cx, writer, &place)?;
        if let Some(status) = change.status {
            set_status(writer, &mut task, status, sitting)?;
        }
        if let Some(until) = change.until {
            task.snoozed_until = until.map(|until| wake_day(cx, &task, &until)).transpose()?;
        }
        if let Some(title) = change.title {
            task.title = one_line(&title);
        }
        if let Some(description) = change.description {
            task.description = Some(tidy(&description)).filter(|text| !text.is_empty());
        }
        if let Some(name) = change.version {
            task.version = open_version(writer, &place, &name)?;
            task.position = writer.next_position(place.id(), task.version)?;
        }
        if let Some(name) = change.before {
            put_before(writer, &mut task, &named(writer, &place, &name)?)?;
        }
        if let Some(names) = change.after {
            set_after(writer, &place, &mut task, &names)?;
        }
        task.labels = change.labels.unwrap_or(task.labels);
        writer.save(&mut task)?;
        let mut report = report(cx, writer, &place, &task, "Task")?;
        if let Some(why) = change.why {
            limits::EVENT.check(&why)?;
            let body = format!("{}{}", if task.status == TaskStatus::Frozen { "Set aside: " } else { "" }, tidy(&why));
            let decision = Event { kind: Kind::Decision, task: Some(task.id), body, ..Event::default() };
            let decision = event::record(cx, writer, &place, decision)?.id;
            report.text += &format!("\nRecorded decision [{decision}].");
            report.data["decision"] = json!(decision);
        }
        Ok(report)
    })
}

fn wake_day(cx: &Context, task: &Task, until: &str) -> Result<rigger_core::Date> {
    let day = cx.parse_day(until, Reach::Ahead)?;
    if !task.status.is_open() {
        Err(Error::refused(format!("task {} is {}, and only an open task can sleep", task.id, task.status), ""))
    } else if day <= cx.today() {
        Err(Error::refused(format!("{day} is not in the future"), "try `--until tomorrow`"))
    } else {
        Ok(day)
    }
}

fn put_before(writer: &Writer, task: &mut Task, next: &Task) -> Result<()> {
    let others = writer.tasks_of(task.project, next.version)?.into_iter().filter(|other| other.id != task.id);
    let mut position = next.position;
    for mut later in others.skip_while(|other| other.id != next.id) {
        position = position.saturating_add(1).max(later.position);
        later.position = position;
        writer.save(&mut later)?;
    }
    (task.version, task.position) = (next.version, next.position);
    Ok(())
}

/// Refuses a task that is closed, or that a sitting other than `own` holds.
fn check_unheld(cx: &Context, reader: &Reader, task: &Task, own: Option<SittingId>) -> Result<()> {
    let holder = session::claims(cx, reader, task.project)?
        .into_iter()
        .find(|(held, holder)| *held == task.id && Some(*holder) != own);
    let is = match holder {
        _ if !task.status.is_open() => task.status.to_string(),
        Some((_, holder)) => {
            format!("claimed by {}", session::label(reader, &reader.get::<Sitting>(holder)?.unwrap_or_default())?)
        }
        None => return Ok(()),
    };
    Err(Error::refused(format!("task {} is {is}", task.id), "`rigger task ready` shows what is free"))
}

pub fn check_free(cx: &Context, task: &Task) -> Result<()> {
    cx.read(|reader| check_unheld(cx, reader, task, None))
}

/// Takes a task for this sitting, which is opened if there is none.
pub fn claim(cx: &Context, project: Option<&str>, name: &str) -> Result<Report> {
    let (place, found) = find(cx, project, name)?;
    cx.check_not_retired(&place)?;
    cx.write(|writer| {
        let (task, guess) = (writer.get(found.id)?.unwrap_or(found), session::likeliest(cx, writer, &place)?);
        let sitting = guess.clone().map_or_else(|| session::own_or_new(cx, writer, &place), Ok)?;
        // On a guess, the holder may be somebody else even if it is this sitting.
        check_unheld(cx, writer, &task, guess.is_none().then_some(sitting.id))?;
        writer.claim(task.id, &sitting)?;
        if guess.is_some() {
            cx.notice(format!("several are at work here, and the claim went to {}", session::label(writer, &sitting)?));
        }
        let mut report = report(cx, writer, &place, &task, "Claimed task")?;
        report.data["session"] = json!(sitting.id);
        Ok(report)
    })
}
