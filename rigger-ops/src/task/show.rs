//! One task, whole.

use rigger_core::{Event, Task};
use rigger_domain::tasks;
use schemars::JsonSchema;
use serde::Serialize;

use super::described::Described;
use super::lookup::find;
use crate::{Clock, Context, Result, TaskRef};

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
    let (place, task) = find(cx, project, name)?;
    cx.read(|reader| {
        let history = reader.events_of_task(task.id)?;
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
