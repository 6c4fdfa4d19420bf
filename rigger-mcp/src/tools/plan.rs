//! The tool for tasks and stages.

use rigger_core::TaskStatus;
use rigger_ops::{Context, Error, Result, TaskRef, task, version};
use schemars::JsonSchema;
use serde::Deserialize;

use super::arguments::{Arguments, Id, named, text};

/// A longer list would pass what clients accept from a tool.
const LISTED_TASKS: usize = 100;

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Action {
    Show,
    Ready,
    Add,
    Claim,
    Close,
    Edit,
    Stage,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Plan {
    project: Option<String>,
    action: Option<Action>,
    task: Option<Id>,
    title: Option<String>,
    version: Option<String>,
    status: Option<String>,
    after: Option<Id>,
}

impl Arguments for Plan {
    fn call(self, cx: &Context) -> Result<String> {
        let project = named(&self.project);
        let Self {
            title,
            version,
            status,
            ..
        } = self;
        let task: Option<TaskRef> = self.task.map(Id::name);
        let after: Option<TaskRef> = self.after.map(Id::name);
        let has_a_change =
            title.is_some() || version.is_some() || status.is_some() || after.is_some();
        let implied = if task.is_some() && has_a_change {
            Action::Edit
        } else {
            Action::Show
        };
        match self.action.unwrap_or(implied) {
            Action::Add | Action::Claim | Action::Stage if status.is_some() => Err(Error::refused(
                "this action takes no `status`",
                "set it with `edit`",
            )),
            Action::Show => match task {
                Some(task) => text(cx, task::show(cx, project, &task)),
                None => {
                    let filter = task::Filter {
                        status,
                        version,
                        only_snoozed: false,
                        limit: Some(LISTED_TASKS),
                    };
                    text(cx, task::list(cx, project, &filter))
                }
            },
            Action::Ready => text(cx, task::ready(cx, project, Some(LISTED_TASKS))),
            Action::Add => {
                let new = task::New {
                    title: needed(title, "title")?,
                    version,
                    after: Vec::from_iter(after),
                    ..Default::default()
                };
                text(cx, task::add(cx, project, new))
            }
            Action::Claim => text(cx, task::claim(cx, project, Some(&needed(task, "task")?))),
            Action::Stage => {
                let new = version::New {
                    name: needed(version, "version")?,
                    title,
                    ..Default::default()
                };
                text(cx, version::add(cx, project, new))
            }
            action @ (Action::Close | Action::Edit) => {
                let closed = matches!(action, Action::Close).then_some(TaskStatus::Done);
                let status = status.as_deref().map(str::parse).transpose()?.or(closed);
                let change = task::Change {
                    status,
                    title,
                    version,
                    after: after.map(|after| vec![after]),
                    ..Default::default()
                };
                text(
                    cx,
                    task::change(cx, project, &needed(task, "task")?, change),
                )
            }
        }
    }
}

fn needed<T>(value: Option<T>, name: &str) -> Result<T> {
    value.ok_or_else(|| {
        Error::refused(
            format!("this action needs `{name}`"),
            format!("add `{name}`"),
        )
    })
}
