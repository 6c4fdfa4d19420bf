//! `task`.

use clap::{Args, Subcommand};
use rigger_core::{Priority, TaskStatus, limits};
use rigger_ops::task::{self, Change};
use rigger_ops::{Context, Error, Mode, Result, TaskRef};

use crate::input::{self, Project, Words};
use crate::terminal::Terminal;

#[derive(Args)]
#[command(after_help = "TASK is an id, or a start of a title that only one task has.")]
pub struct Task {
    #[command(subcommand)]
    action: Action,
}

#[derive(Args)]
struct Details {
    /// A task that must be finished first (repeatable)
    #[arg(long, value_name = "TASK")]
    after: Vec<TaskRef>,
    /// What it involves
    #[arg(long, value_name = "TEXT")]
    description: Option<String>,
    /// A label, such as scope:src/** or validator:lint (repeatable)
    #[arg(long = "label", value_name = "LABEL")]
    labels: Vec<String>,
    /// From 0, the most urgent, to 4 [default: 2]
    #[arg(long, short, value_name = "N")]
    priority: Option<Priority>,
    /// The task that it is a part of
    #[arg(long, value_name = "TASK")]
    parent: Option<TaskRef>,
}

#[derive(Subcommand)]
#[command(defer = true)]
enum Action {
    /// Add a task
    #[command(aliases = ["create", "new"], override_usage = "rigger task add [PROJECT] TITLE [OPTIONS]")]
    Add {
        #[command(flatten)]
        words: Words,
        /// Its version, or none [default: its parent's, or the current stage]
        #[arg(long)]
        version: Option<String>,
        #[command(flatten)]
        details: Details,
    },
    /// List tasks in the order of the plan, with children under their parent
    List {
        #[command(flatten)]
        project: Project,
        /// open, all, or one status [default: open]
        #[arg(long)]
        status: Option<String>,
        /// Only those of this version
        #[arg(long)]
        version: Option<String>,
        /// Only those asleep
        #[arg(long)]
        snoozed: bool,
    },
    /// List the tasks that can be started now, the most urgent first
    Ready(Ready),
    /// Mirror the issues of the project's source as tasks
    Pull {
        #[command(flatten)]
        project: Project,
        /// Say what would be taken, and store nothing
        #[arg(long)]
        check: bool,
    },
    /// Print a task with its events
    #[command(override_usage = "rigger task show [PROJECT] TASK")]
    Show(Words),
    /// Take a task for this sitting, and make it active
    #[command(override_usage = "rigger task claim [PROJECT] (TASK | --next)")]
    Claim {
        #[command(flatten)]
        words: Words,
        /// Take the first ready one
        #[arg(long)]
        next: bool,
    },
    /// Put a claimed or active task back
    #[command(override_usage = "rigger task unclaim [PROJECT] TASK")]
    Unclaim(Words),
    /// Set a task to new, active, waiting-handoff, frozen, done or dropped
    #[command(override_usage = "rigger task status [PROJECT] TASK STATUS")]
    Status(Words),
    /// Mark a task done
    #[command(
        visible_alias = "done",
        override_usage = "rigger task close [PROJECT] TASK [OPTIONS]"
    )]
    Close {
        #[command(flatten)]
        words: Words,
        /// The status to close it with
        #[arg(long, default_value = "done")]
        status: TaskStatus,
        /// The reason, recorded as a decision
        #[arg(long, value_name = "TEXT", alias = "reason")]
        why: Option<String>,
    },
    /// Put a task to sleep until a day
    #[command(override_usage = "rigger task snooze [PROJECT] TASK --until DAY")]
    Snooze {
        #[command(flatten)]
        words: Words,
        /// The day it wakes, such as 2027-02-01, monday or 2w
        #[arg(long, value_name = "DAY")]
        until: String,
    },
    /// Wake a task
    #[command(override_usage = "rigger task unsnooze [PROJECT] TASK")]
    Unsnooze(Words),
    /// Set a task aside with no day to return
    #[command(override_usage = "rigger task freeze [PROJECT] TASK [OPTIONS]")]
    Freeze {
        #[command(flatten)]
        words: Words,
        /// The reason, recorded as a decision
        #[arg(long, value_name = "TEXT")]
        why: Option<String>,
    },
    /// Change a task's title, description, priority, labels, parent, or what it waits for
    #[command(
        alias = "update",
        override_usage = "rigger task edit [PROJECT] TASK [TITLE] [OPTIONS]"
    )]
    Edit {
        #[command(flatten)]
        words: Words,
        /// Its new title
        #[arg(long)]
        title: Option<String>,
        #[command(flatten)]
        details: Details,
        /// Let it wait for nothing
        #[arg(long, conflicts_with = "after")]
        no_after: bool,
        /// Take off its labels
        #[arg(long, conflicts_with = "labels")]
        no_labels: bool,
        /// Take it from its parent
        #[arg(long, conflicts_with = "parent")]
        no_parent: bool,
    },
    /// Move a task to another version, or in front of another task
    #[command(
        override_usage = "rigger task move [PROJECT] TASK (VERSION | --version VERSION | --before \
                          TASK)"
    )]
    Move {
        #[command(flatten)]
        words: Words,
        /// The version to move it to, or none
        #[arg(long, visible_alias = "to")]
        version: Option<String>,
        /// The task to put it in front of
        #[arg(long, value_name = "TASK")]
        before: Option<TaskRef>,
    },
}

impl Task {
    pub fn run(self, cx: &Context, terminal: &Terminal) -> Result<bool> {
        let change = |words: Words, change| {
            words
                .exactly(["TASK"])
                .and_then(|(project, [name])| task::change(cx, project, &name.into(), change))
        };
        let unchanged = Change::default();
        let changed = match self.action {
            Action::Add {
                words,
                version,
                details:
                    Details {
                        after,
                        description,
                        labels,
                        priority,
                        parent,
                    },
            } => {
                let (project, [title]) = words.exactly(["TITLE"])?;
                let title = input::text(title, limits::TITLE)?;
                let description = input::optional_text(description, limits::EVENT)?;
                let new = task::New {
                    title,
                    version,
                    after,
                    description,
                    labels,
                    priority: priority.unwrap_or_default(),
                    parent,
                    origin: None,
                };
                return terminal.print(cx, task::add(cx, project, new));
            }
            Action::List {
                project,
                status,
                version,
                snoozed,
            } => {
                let filter = task::Filter {
                    status,
                    version,
                    only_snoozed: snoozed,
                    limit: None,
                };
                return terminal.print(cx, task::list(cx, project.name(), &filter));
            }
            Action::Pull { project, check } => {
                return terminal.print(
                    cx,
                    rigger_run::source::pull(cx, project.name(), Mode::dry_if(check)),
                );
            }
            Action::Ready(ready) => return ready.run(cx, terminal),
            Action::Show(words) => {
                let (project, [name]) = words.exactly(["TASK"])?;
                return terminal.print(cx, task::show(cx, project, &name.into()));
            }
            Action::Claim { words, next: true } => {
                let (project, []) = words.exactly([])?;
                return terminal.print(cx, task::claim(cx, project, None));
            }
            Action::Claim { words, next: false } => {
                let (project, [name]) = words.exactly(["TASK"])?;
                return terminal.print(cx, task::claim(cx, project, Some(&name.into())));
            }
            Action::Unclaim(words) => {
                let (project, [name]) = words.exactly(["TASK"])?;
                task::unclaim(cx, project, &name.into())
            }
            Action::Status(words) => {
                let (project, [name, status]) = words.exactly(["TASK", "STATUS"])?;
                task::change(
                    cx,
                    project,
                    &name.into(),
                    Change {
                        status: Some(status.parse()?),
                        ..unchanged
                    },
                )
            }
            Action::Close { words, status, why } => change(
                words,
                Change {
                    status: Some(status),
                    why: input::optional_text(why, limits::EVENT)?,
                    ..unchanged
                },
            ),
            Action::Snooze { words, until } => change(
                words,
                Change {
                    until: Some(Some(until)),
                    ..unchanged
                },
            ),
            Action::Unsnooze(words) => change(
                words,
                Change {
                    until: Some(None),
                    ..unchanged
                },
            ),
            Action::Freeze { words, why } => {
                let why = input::optional_text(why, limits::EVENT)?;
                change(
                    words,
                    Change {
                        status: Some(TaskStatus::Frozen),
                        why,
                        ..unchanged
                    },
                )
            }
            Action::Edit {
                words,
                title,
                details:
                    Details {
                        after,
                        description,
                        labels,
                        priority,
                        parent,
                    },
                no_after,
                no_labels,
                no_parent,
            } => {
                let (project, [name], worded) = words.and_maybe(cx, "TASK [TITLE]")?;
                let edit = Change {
                    title: input::optional_text(title.as_deref().or(worded), limits::TITLE)?,
                    description: input::optional_text(description, limits::EVENT)?,
                    after: (no_after || !after.is_empty()).then_some(after),
                    labels: (no_labels || !labels.is_empty()).then_some(labels),
                    priority,
                    parent: (no_parent || parent.is_some()).then_some(parent),
                    ..unchanged
                };
                task::change(cx, project, &name.into(), edit)
            }
            Action::Move {
                words,
                version,
                before,
            } => {
                let (project, [name], worded) = words.and_maybe(cx, "TASK [VERSION]")?;
                let version = version.or(worded.map(str::to_owned));
                if version.is_none() && before.is_none() {
                    return Err(Error::refused(
                        "there is nowhere to move it",
                        "give a version, `none`, or `--before TASK`",
                    ));
                }
                task::change(
                    cx,
                    project,
                    &name.into(),
                    Change {
                        version,
                        before,
                        ..unchanged
                    },
                )
            }
        };
        terminal.print(cx, changed)
    }
}

/// How many ready tasks are listed as text.
const USUAL_READY: usize = 50;

#[derive(Args)]
pub struct Ready {
    #[command(flatten)]
    project: Project,
    /// The most that are listed [default: 50, and all in JSON]
    #[arg(long, short = 'n', value_name = "N")]
    limit: Option<usize>,
    /// List them all
    #[arg(long, conflicts_with = "limit")]
    all: bool,
}

impl Ready {
    pub fn run(self, cx: &Context, terminal: &Terminal) -> Result<bool> {
        let usual = (!self.all && !terminal.json).then_some(USUAL_READY);
        terminal.print(
            cx,
            task::ready(cx, self.project.name(), self.limit.or(usual)),
        )
    }
}
