//! Settling a question or a wish, and opening it again.

use rigger_core::{EventId, Fate, Kind, TaskId};
use rigger_domain::questions::{self, Resolution};
use schemars::JsonSchema;
use serde::Serialize;

use super::lookup::find;
use crate::{Context, EventRef, Result};

#[derive(Debug, Serialize, JsonSchema)]
pub struct Resolved {
    pub resolved: Settlement,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Settlement {
    pub id: EventId,
    pub project: String,
    pub was: Kind,
    /// `None` once it is open again.
    pub fate: Option<Fate>,
    pub body: String,
    pub answer: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub decision: Option<EventId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub task: Option<TaskId>,
    /// The answers that a reopening took back.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub retracted: Vec<EventId>,
}

pub fn resolve(
    cx: &Context,
    project: Option<&str>,
    name: &EventRef,
    resolution: Resolution,
) -> Result<Resolved> {
    let (place, asked) = find(cx, project, name)?;
    cx.check_not_retired(&place)?;
    let done = cx.write(|writer| Ok(questions::resolve(cx, writer, &place, asked, resolution)?))?;
    if let Some(task) = done.task_left {
        cx.notice(format!(
            "task {task} was made from it, and stays in the plan"
        ));
    }
    let resolved = Settlement {
        id: done.asked.id,
        project: place.project.name,
        was: done.asked.kind,
        fate: done.asked.fate,
        body: done.asked.body,
        answer: done
            .answer
            .as_ref()
            .map(|answer| answer.own_words().to_owned()),
        decision: done.answer.map(|answer| answer.id),
        task: done.task,
        retracted: done.retracted,
    };
    Ok(Resolved { resolved })
}
