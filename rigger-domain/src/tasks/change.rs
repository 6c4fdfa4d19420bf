//! Adding and changing tasks.

use std::collections::VecDeque;

use rigger_core::day::Reach;
use rigger_core::text::{cut as cut_to, one_line, tidy};
use rigger_core::{
    Date, Event, Kind, Priority, SittingId, Task, TaskStatus, Timestamp, Uid, VersionId, limits,
};
use rigger_store::Writer;

use super::find::named;
use crate::{Caller, Error, Outlook, Place, Result, TaskRef, events, sittings, versions};

/// The name that stands for no version.
const BACKLOG: &str = "none";

#[derive(Debug, Default)]
pub struct New {
    pub title: String,
    /// Its parent's when this is absent, or else the current stage.
    pub version: Option<String>,
    pub after: Vec<TaskRef>,
    pub priority: Priority,
    pub parent: Option<TaskRef>,
    pub description: Option<String>,
    pub labels: Vec<String>,
    /// The event whose words it takes.
    pub origin: Option<Uid>,
}

/// What to change in a task. What is absent stays.
#[derive(Debug, Default, PartialEq)]
pub struct Change {
    pub status: Option<TaskStatus>,
    /// The day it wakes, or `Some(None)` to wake it now.
    pub until: Option<Option<String>>,
    pub title: Option<String>,
    pub description: Option<String>,
    pub version: Option<String>,
    /// The task in front of which it goes.
    pub before: Option<TaskRef>,
    pub after: Option<Vec<TaskRef>>,
    pub labels: Option<Vec<String>>,
    pub priority: Option<Priority>,
    /// `Some(None)` takes it from its parent.
    pub parent: Option<Option<TaskRef>>,
    /// The reason for the change, recorded as a decision.
    pub why: Option<String>,
}

/// Stores a new task at the end of its version.
pub fn append(writer: &Writer, task: Task) -> Result<Task> {
    let created_at = if task.created_at == Timestamp::default() {
        writer.now
    } else {
        task.created_at
    };
    Ok(writer.add(Task {
        position: writer.next_position(task.project, task.version)?,
        created_at,
        ..task
    })?)
}

/// Gives a task its status and what follows from it. The caller saves it.
pub fn set_status(
    writer: &Writer,
    task: &mut Task,
    status: TaskStatus,
    sitting: Option<SittingId>,
) -> Result<()> {
    if status.is_open() {
        task.closed_at = None;
        task.closed_in = None;
    } else if status != task.status {
        task.closed_at = Some(writer.now);
        task.closed_in = sitting;
        task.snoozed_until = None;
        writer.release(task.id)?;
    }
    task.status = status;
    Ok(())
}

fn open_version(writer: &Writer, place: &Place, name: &str) -> Result<Option<VersionId>> {
    if name.eq_ignore_ascii_case(BACKLOG) {
        return Ok(None);
    }
    let version = versions::named(writer, place, name)?;
    versions::check_unshipped(&version).map(|()| Some(version.id))
}

fn set_after(writer: &Writer, place: &Place, task: &mut Task, names: &[TaskRef]) -> Result<()> {
    task.after.clear();
    for name in names {
        let first = named(writer, place, name)?.uid;
        if !task.after.contains(&first) {
            task.after.push(first);
        }
    }
    Ok(())
}

/// `task` is stored, and a refusal undoes that with the rest of the transaction.
fn check_no_cycle(writer: &Writer, task: &Task) -> Result<()> {
    let cuts = writer.cycles(task.project)?;
    let Some(cut) = cuts.iter().find(|cut| cut.cycle.contains(&task.uid)) else {
        return Ok(());
    };
    let mut others = Vec::new();
    for uid in cut.cycle.iter().filter(|uid| **uid != task.uid).take(10) {
        others.extend(
            writer
                .task_by_uid(task.project, *uid)?
                .map(|it| format!(", by way of [{}]", it.id)),
        );
    }
    others.dedup();
    Err(Error::refused(
        format!(
            "that would make a cycle: '{}' would wait for itself{}",
            cut_to(&task.title, 40),
            others.concat()
        ),
        "a parent waits for its children, and a child for all that its parent comes after",
    ))
}

fn wake_day(caller: &dyn Caller, task: &Task, until: &str) -> Result<Date> {
    let day = caller.parse_day(until, Reach::Ahead)?;
    if !task.status.is_open() {
        Err(Error::refused(
            format!(
                "task {} is {}, and only an open task can sleep",
                task.id, task.status
            ),
            "",
        ))
    } else if day <= caller.today() {
        Err(Error::refused(
            format!("{day} is not in the future"),
            "try `--until tomorrow`",
        ))
    } else {
        Ok(day)
    }
}

fn put_before(writer: &Writer, task: &mut Task, next: &Task) -> Result<()> {
    let others = writer
        .tasks_of(task.project, next.version)?
        .into_iter()
        .filter(|other| other.id != task.id);
    let mut position = next.position;
    for mut later in others.skip_while(|other| other.id != next.id) {
        position = position.saturating_add(1).max(later.position);
        later.position = position;
        writer.save(&mut later)?;
    }
    task.version = next.version;
    task.position = next.position;
    Ok(())
}

/// The open tasks under `parent` that were in the version that it has left go with it.
fn bring_children(writer: &Writer, parent: &Task, left: Option<VersionId>) -> Result<()> {
    let mut unvisited = VecDeque::from(writer.children(parent)?);
    while let Some(mut child) = unvisited.pop_front() {
        if child.version == left && child.status.is_open() {
            child.version = parent.version;
            child.position = writer.next_position(child.project, child.version)?;
            writer.save(&mut child)?;
            unvisited.extend(writer.children(&child)?);
        }
    }
    Ok(())
}

pub fn add(caller: &dyn Caller, writer: &Writer, place: &Place, new: New) -> Result<Task> {
    let parent = new
        .parent
        .map(|name| named(writer, place, &name))
        .transpose()?;
    let version = match (&new.version, &parent) {
        (Some(name), _) => open_version(writer, place, name)?,
        (None, Some(parent)) => parent.version,
        (None, None) => Outlook::read(writer, place.id(), caller.today())?
            .usual()
            .map(|version| version.id),
    };
    let mut task = Task {
        project: place.id(),
        version,
        title: one_line(&new.title),
        description: new
            .description
            .as_deref()
            .map(tidy)
            .filter(|text| !text.is_empty()),
        labels: new.labels,
        priority: new.priority,
        parent: parent.map(|it| it.uid),
        origin: new.origin,
        ..Task::default()
    };
    set_after(writer, place, &mut task, &new.after)?;
    sittings::touch(caller, writer, place)?;
    let task = append(writer, task)?;
    // Nothing comes after a new task, so only its parent can wait for it.
    if task.parent.is_some() && !task.after.is_empty() {
        check_no_cycle(writer, &task)?;
    }
    Ok(task)
}

/// Gives the decision that holds the reason, if there is one.
pub fn change(
    caller: &dyn Caller,
    writer: &Writer,
    place: &Place,
    task: &mut Task,
    change: Change,
) -> Result<Option<Event>> {
    let sitting = sittings::touch(caller, writer, place)?;
    let old_version = task.version;
    let was_open = task.status.is_open();
    if let Some(status) = change.status {
        set_status(writer, task, status, sitting)?;
    }
    if let Some(until) = change.until {
        task.snoozed_until = until
            .map(|until| wake_day(caller, task, &until))
            .transpose()?;
    }
    if let Some(title) = change.title {
        task.title = one_line(&title);
    }
    if let Some(description) = change.description {
        task.description = Some(tidy(&description)).filter(|text| !text.is_empty());
    }
    if let Some(name) = change.version {
        task.version = open_version(writer, place, &name)?;
        task.position = writer.next_position(place.id(), task.version)?;
    }
    if let Some(name) = change.before {
        put_before(writer, task, &named(writer, place, &name)?)?;
    }
    let has_new_bonds = change.after.is_some() || change.parent.is_some();
    if let Some(name) = change.parent {
        let parent = name.map(|name| named(writer, place, &name)).transpose()?;
        task.parent = parent.map(|it| it.uid);
    }
    if let Some(priority) = change.priority {
        task.priority = priority;
    }
    if let Some(names) = change.after {
        set_after(writer, place, task, &names)?;
    }
    if let Some(labels) = change.labels {
        task.labels = labels;
    }
    writer.save(task)?;
    if has_new_bonds {
        check_no_cycle(writer, task)?;
    }
    if task.version != old_version {
        bring_children(writer, task, old_version)?;
    }
    let Some(why) = change.why else {
        return Ok(None);
    };
    limits::EVENT.check(&why)?;
    let opening = match task.status {
        TaskStatus::Frozen => "Set aside: ".to_owned(),
        status if was_open && !status.is_open() => format!("Closed task {} as {status}: ", task.id),
        _ => String::new(),
    };
    let decision = Event {
        kind: Kind::Decision,
        task: Some(task.id),
        body: format!("{opening}{}", tidy(&why)),
        ..Event::default()
    };
    events::record(caller, writer, place, decision).map(Some)
}
