//! The tool for tasks and stages.

use rigger_core::{Priority, TaskStatus};
use rigger_ops::{Context, Error, Result, TaskRef, task, version};
use schemars::JsonSchema;
use serde::Deserialize;

use super::arguments::{Arguments, Id, text};

/// A longer list would pass what clients accept from a tool.
const LISTED_TASKS: usize = 100;
/// The value that clears a parent, a snooze or what a task comes after.
const NONE: &str = "none";

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Action {
    Show,
    Ready,
    Add,
    Claim,
    Unclaim,
    Close,
    Edit,
    Snooze,
    Stage,
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct Plan {
    project: Option<String>,
    action: Option<Action>,
    task: Option<String>,
    title: Option<String>,
    description: Option<String>,
    /// 0 (most urgent) to 4
    priority: Option<Id>,
    parent: Option<String>,
    after: Option<Vec<String>>,
    version: Option<String>,
    status: Option<String>,
    /// A day, 2w, or none
    until: Option<String>,
    why: Option<String>,
}

impl Plan {
    /// All that the arguments say about a task.
    fn change(self) -> Result<task::Change> {
        let unless_none = |text: String| Some(text).filter(|text| text != NONE);
        let task = |name| unless_none(name).map(TaskRef::from);
        Ok(task::Change {
            status: self.status.map(|it| it.parse()).transpose()?,
            priority: self
                .priority
                .map(|it| it.name::<String>().parse::<Priority>())
                .transpose()?,
            parent: self.parent.map(task),
            after: self
                .after
                .map(|names| names.into_iter().filter_map(task).collect()),
            until: self.until.map(unless_none),
            title: self.title,
            description: self.description,
            version: self.version,
            why: self.why,
            ..Default::default()
        })
    }
}

impl Arguments for Plan {
    fn call(mut self, cx: &Context) -> Result<String> {
        let project = self.project.take();
        let project = project.as_deref();
        let task: Option<TaskRef> = self.task.take().map(TaskRef::from);
        if task.is_none() && matches!(self.action, None | Some(Action::Show)) {
            let filter = task::Filter {
                status: self.status,
                version: self.version,
                only_snoozed: false,
                limit: Some(LISTED_TASKS),
            };
            return text(cx, task::list(cx, project, &filter));
        }
        let action = self.action;
        let mut change = self.change()?;
        let implied = if change == task::Change::default() {
            Action::Show
        } else {
            Action::Edit
        };
        match action.unwrap_or(implied) {
            Action::Add | Action::Claim | Action::Unclaim | Action::Stage
                if change.status.is_some() || change.until.is_some() || change.why.is_some() =>
            {
                Err(Error::refused(
                    "this action takes no `status`, `until` or `why`",
                    "set it with `edit`",
                ))
            }
            Action::Show => text(cx, task::show(cx, project, &needed(task, "task")?)),
            Action::Ready => text(cx, task::ready(cx, project, Some(LISTED_TASKS))),
            Action::Add => {
                let new = task::New {
                    title: needed(change.title, "title")?,
                    description: change.description,
                    priority: change.priority.unwrap_or_default(),
                    parent: change.parent.flatten(),
                    after: change.after.unwrap_or_default(),
                    version: change.version,
                    ..Default::default()
                };
                text(cx, task::add(cx, project, new))
            }
            Action::Claim => text(cx, task::claim(cx, project, task.as_ref())),
            Action::Unclaim => text(cx, task::unclaim(cx, project, &needed(task, "task")?)),
            Action::Stage => {
                let new = version::New {
                    name: needed(change.version, "version")?,
                    title: change.title,
                    ..Default::default()
                };
                text(cx, version::add(cx, project, new))
            }
            action @ (Action::Close | Action::Edit | Action::Snooze) => {
                match action {
                    Action::Close => change.status = change.status.or(Some(TaskStatus::Done)),
                    Action::Snooze => change.until = Some(needed(change.until, "until")?),
                    _ => {}
                }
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
