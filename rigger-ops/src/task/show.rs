//! One task, whole.

use rigger_core::{Event, Task};
use rigger_domain::{packet, tasks};
use rigger_workspace::history::{self, Haste};
use schemars::JsonSchema;
use serde::Serialize;

use super::described::Described;
use super::lookup::find;
use crate::{Clock, Context, Place, Result, TaskRef, sync};

#[derive(Debug, Serialize, JsonSchema)]
pub struct Shown {
    pub task: Described,
    /// How many are in its history.
    pub events: usize,
    #[serde(skip)]
    pub history: Vec<Event>,
    #[serde(skip)]
    pub blockers: Vec<rigger_packet::Task>,
    #[serde(skip)]
    pub children: Vec<rigger_packet::Task>,
}

pub fn show(cx: &Context, project: Option<&str>, name: &TaskRef) -> Result<Shown> {
    let (mut place, task) = find(cx, project, name)?;
    sync::catch_up(cx, &mut place);
    let naming = history::or_without(cx, || commits_naming(cx, &place, &task));
    cx.read(|reader| {
        let mut history = reader.events_of_task(task.id)?;
        history.extend(naming);
        history.sort_by_key(|event| (event.at, event.id));
        history.dedup_by_key(|event| event.id);
        let briefs = |tasks: Vec<Task>| {
            tasks
                .iter()
                .map(|it| tasks::brief(it, cx.today()))
                .collect()
        };
        let blockers = briefs(tasks::blockers(reader, &task)?);
        let children = briefs(reader.children(&task)?);
        Ok(Shown {
            task: Described::read(cx, reader, &place, task)?,
            events: history.len(),
            history,
            blockers,
            children,
        })
    })
}

/// The commits that name one of its aliases.
fn commits_naming(cx: &Context, place: &Place, task: &Task) -> Result<Vec<Event>> {
    if task.aliases.is_empty() {
        return Ok(Vec::new());
    }
    let Some(lineage) = history::lineage(cx, place, Haste::Command)? else {
        return Ok(Vec::new());
    };
    let commits = cx.read(|reader| Ok(packet::commits_naming(reader, place, task, &lineage)?))?;
    Ok(commits.into_iter().map(|it| it.event).collect())
}
