//! Adding, changing and claiming tasks.

use rigger_core::text::{count, joined};
use rigger_core::{EventId, SittingId, Task, TaskStatus, limits};
use rigger_domain::tasks::{self, Change, New};
use rigger_domain::{alike, sittings};
use rigger_workspace::{OnDisk, meaning, typed};
use schemars::JsonSchema;
use serde::Serialize;

use super::described::Described;
use super::lookup::find;
use crate::{Clock, Context, Place, Result, TaskRef, sync};

#[derive(Debug, Serialize, JsonSchema)]
pub struct Added {
    pub task: Described,
    /// The open tasks that ask for nearly the same.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub similar: Vec<rigger_packet::Task>,
}

pub fn add(cx: &Context, project: Option<&str>, new: New) -> Result<Added> {
    limits::TITLE.check(&new.title)?;
    typed::check_not_a_name(cx, project, &new.title)?;
    let place = cx.place_to_write(project)?;
    let (task, described) = cx.write(|writer| {
        let task = tasks::add(cx, writer, &place, new)?;
        Ok((task.clone(), Described::read(cx, writer, &place, task)?))
    })?;
    // It is added by now, so this must not fail it.
    let text = joined([&task.title].into_iter().chain(&task.description), "\n");
    let similar = meaning::of(cx, &text).and_then(|meaning| {
        cx.read(|reader| Ok(alike::tasks(reader, &place, &task, &meaning)?))
            .ok()
    });
    Ok(Added {
        task: described,
        similar: similar
            .iter()
            .flatten()
            .map(|it| tasks::brief(it, cx.today()))
            .collect(),
    })
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Changed {
    pub task: Described,
    /// The event that holds the reason.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub decision: Option<EventId>,
}

pub fn change(
    cx: &Context,
    project: Option<&str>,
    name: &TaskRef,
    change: Change,
) -> Result<Changed> {
    let (place, found) = find(cx, project, name)?;
    cx.check_not_retired(&place)?;
    if found.status == TaskStatus::Active && change.status.is_some() {
        read_commits(cx, &place);
    }
    cx.write(|writer| {
        let mut task = writer.get(found.id)?.unwrap_or(found);
        let decision = tasks::change(cx, writer, &place, &mut task, change)?;
        if !task.status.is_open()
            && let children @ 1.. = writer.count_open_children(&task)?
        {
            cx.notice(format!("it still has {}", count(children, "open subtask")));
        }
        Ok(Changed {
            task: Described::read(cx, writer, &place, task)?,
            decision: decision.map(|it| it.id),
        })
    })
}

/// Refuses a task that is closed or claimed.
pub fn check_free(cx: &Context, task: &Task) -> Result<()> {
    cx.read(|reader| Ok(tasks::check_unheld(cx, reader, task, None)?))
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Claimed {
    pub task: Described,
    pub session: SittingId,
}

/// Takes a task for this sitting, which is opened if there is none. With no name it is the first ready one.
pub fn claim(cx: &Context, project: Option<&str>, name: Option<&TaskRef>) -> Result<Claimed> {
    let (place, found) = match name {
        Some(name) => find(cx, project, name).map(|(place, task)| (place, Some(task)))?,
        None => (cx.place(project)?, None),
    };
    cx.check_not_retired(&place)?;
    read_commits(cx, &place);
    cx.write(|writer| {
        let mut task = match found {
            Some(found) => writer.get(found.id)?.unwrap_or(found),
            None => tasks::next(cx, writer, &place)?,
        };
        let claim = tasks::claim(cx, writer, &place, &mut task)?;
        let blockers = tasks::Holds::new(writer, cx.today()).of(&task)?.blockers;
        if !blockers.is_empty() {
            cx.notice(format!(
                "it still waits for task {}",
                joined(blockers, ", task ")
            ));
        }
        if claim.is_guess {
            let sitting = sittings::label(writer, &claim.sitting)?;
            cx.notice(format!(
                "several are at work here, and the claim went to {sitting}"
            ));
        }
        Ok(Claimed {
            task: Described::read(cx, writer, &place, task)?,
            session: claim.sitting.id,
        })
    })
}

pub fn unclaim(cx: &Context, project: Option<&str>, name: &TaskRef) -> Result<Changed> {
    let (place, found) = find(cx, project, name)?;
    cx.check_not_retired(&place)?;
    read_commits(cx, &place);
    cx.write(|writer| {
        let mut task = writer.get(found.id)?.unwrap_or(found);
        let own = sittings::claimant(cx, writer, &place)?.map(|it| it.id);
        if let Some(holder) = tasks::unclaim(cx, writer, &mut task)?.filter(|it| Some(it.id) != own)
        {
            cx.notice(format!(
                "it was claimed by {}",
                sittings::label(writer, &holder)?
            ));
        }
        Ok(Changed {
            task: Described::read(cx, writer, &place, task)?,
            decision: None,
        })
    })
}

/// Commits belong to the task that was in hand when they were made, so they are read before that changes.
fn read_commits(cx: &Context, place: &Place) {
    // A supervisor stands in its run's worktree, whose commits are not the project's yet.
    if place.is_inside && place.checkout().is_some() && !sittings::runs::is_supervisor(cx) {
        sync::catch_up(cx, &mut place.clone());
    }
}
