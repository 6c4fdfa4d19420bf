//! A run's append-only journal, which is the authority on it, and the status that is folded from
//! it.

use std::collections::BTreeMap;
use std::fmt;
use std::fs::{self, File};
use std::io::{Read, Write};
use std::path::{Path, PathBuf};

use rigger_core::text::one_line;
use rigger_core::{ProjectId, RunId, TaskId, Timestamp, words};
use rigger_git::Branch;
use rigger_ops::erase::{JOURNAL, lock_run_files};
use rigger_ops::{Caller, Clock, Context, Error, Result};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

words! {
    #[derive(Default)]
    Status, "a run's status" {
        #[default]
        Running = "running",
        Completed = "completed",
        NeedsAttention = "needs-attention",
        Failed = "failed",
        Stopped = "stopped",
        /// Its supervisor is gone, and wrote no end.
        Died = "died",
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "type", rename_all = "kebab-case")]
pub enum Step {
    Dispatched {
        project: ProjectId,
        task: TaskId,
        title: String,
        #[schemars(with = "BTreeMap<String, Option<String>>")]
        branch: Branch,
        sandbox: bool,
    },
    /// The supervisor is up and holds the task.
    Started,
    /// The assistant was started, with the directions so far in its brief.
    Attempt {
        number: u32,
        directions: usize,
    },
    Validated {
        id: String,
        passed: bool,
        summary: String,
    },
    Committed {
        commit: String,
    },
    Direction {
        text: String,
    },
    StopAsked,
    PrOpened {
        url: String,
    },
    Gated {
        head: Option<String>,
        reasons: Vec<String>,
    },
    Merged {
        head: String,
    },
    Remark {
        text: String,
    },
    Finished {
        status: Status,
        detail: String,
    },
    Cleaned,
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&one_line(&match self {
            Self::Dispatched {
                task,
                branch,
                sandbox,
                ..
            } => {
                format!(
                    "task {task} dispatched to {}{}",
                    branch.name,
                    if *sandbox { "" } else { ", with no sandbox" }
                )
            }
            Self::Started => "started".into(),
            Self::Attempt { number, .. } => format!("attempt {number}"),
            Self::Validated {
                id,
                passed,
                summary,
            } => {
                format!(
                    "{id} {}: {summary}",
                    if *passed { "passed" } else { "failed" }
                )
            }
            Self::Committed { commit } => format!("committed {commit:.10}"),
            Self::Direction { text } => format!("direction: {text}"),
            Self::StopAsked => "asked to stop".into(),
            Self::PrOpened { url } => format!("opened {url}"),
            Self::Gated { reasons, .. } if reasons.is_empty() => "the merge gate approves".into(),
            Self::Gated { reasons, .. } => format!("the merge gate holds: {}", reasons.join("; ")),
            Self::Merged { head } => format!("merged {head:.10}"),
            Self::Remark { text } => text.clone(),
            Self::Finished { status, detail } => format!("{status}: {detail}"),
            Self::Cleaned => "cleaned".into(),
        }))
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Line {
    #[schemars(with = "String")]
    pub at: Timestamp,
    #[serde(flatten)]
    pub step: Step,
}

/// A run, as its journal tells it.
#[derive(Debug, Clone, Default, Serialize, JsonSchema)]
pub struct Run {
    pub id: RunId,
    pub status: Status,
    /// `complete-with-evidence`, `needs-attention` or `failed`, once it has ended.
    pub verdict: Option<&'static str>,
    pub branch: String,
    pub project: String,
    pub task: TaskId,
    pub title: String,
    pub attempts: u32,
    pub commit: Option<String>,
    pub pr: Option<String>,
    /// The head that was merged.
    pub merged: Option<String>,
    pub detail: Option<String>,
    pub worktree: PathBuf,
    pub sandbox: bool,
    pub cleaned: bool,
    #[schemars(with = "String")]
    pub started_at: Timestamp,
    #[serde(skip)]
    pub(crate) project_id: ProjectId,
    #[serde(skip)]
    pub(crate) git: Branch,
    #[serde(skip)]
    pub(crate) directions: Vec<String>,
    /// How many of the directions the assistant has been given.
    #[serde(skip)]
    pub(crate) delivered: usize,
    #[serde(skip)]
    pub(crate) has_started: bool,
    #[serde(skip)]
    pub(crate) is_asked_to_stop: bool,
}

/// The lines of a journal. One that a crash tore is passed over.
pub fn parse(bytes: &[u8]) -> Vec<Line> {
    bytes
        .split(|byte| *byte == b'\n')
        .filter_map(|line| serde_json::from_slice(line).ok())
        .collect()
}

pub fn fold(id: RunId, lines: &[Line], is_alive: bool) -> Run {
    let mut run = Run {
        id,
        status: if is_alive {
            Status::Running
        } else {
            Status::Died
        },
        ..Run::default()
    };
    for Line { at, step } in lines.iter().cloned() {
        match step {
            Step::Dispatched {
                project,
                task,
                title,
                branch,
                sandbox,
            } => {
                let name = branch.name.clone();
                let worktree = branch.worktree.clone();
                run = Run {
                    project_id: project,
                    task,
                    title,
                    branch: name,
                    worktree,
                    git: branch,
                    sandbox,
                    started_at: at,
                    ..run
                };
            }
            Step::Started => run.has_started = true,
            Step::Attempt { number, directions } => {
                run.attempts = number;
                run.delivered = directions;
            }
            Step::Committed { commit } => run.commit = Some(commit),
            Step::Direction { text } => run.directions.push(text),
            Step::StopAsked => run.is_asked_to_stop = true,
            Step::PrOpened { url } => run.pr = Some(url),
            Step::Merged { head } => run.merged = Some(head),
            Step::Finished { status, detail } => {
                run.status = status;
                run.detail = Some(detail);
            }
            Step::Cleaned => run.cleaned = true,
            Step::Validated { .. } | Step::Gated { .. } | Step::Remark { .. } => {}
        }
    }
    run.verdict = match run.status {
        Status::Running => None,
        Status::Completed => Some("complete-with-evidence"),
        Status::NeedsAttention | Status::Stopped => Some("needs-attention"),
        Status::Failed | Status::Died => Some("failed"),
    };
    run
}

/// A run's directory: its journal, output, home and worktree.
#[derive(Debug, Clone)]
pub(crate) struct Journal {
    pub id: RunId,
    pub dir: PathBuf,
}

impl Journal {
    pub fn root(cx: &Context) -> PathBuf {
        cx.path(cx.settings.data_dir.join("runs"))
    }

    pub fn of(cx: &Context, id: RunId) -> Self {
        Self {
            id,
            dir: Self::root(cx).join(id.to_string()),
        }
    }

    /// The ids of all runs, newest first.
    pub fn ids(cx: &Context) -> Vec<RunId> {
        let entries = fs::read_dir(Self::root(cx)).into_iter().flatten().flatten();
        let mut ids: Vec<RunId> = entries
            .filter_map(|entry| entry.file_name().to_str()?.parse().ok())
            .collect();
        ids.sort_unstable_by_key(|id| std::cmp::Reverse(*id));
        ids
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.dir.join(name)
    }

    pub fn lines(&self) -> Vec<Line> {
        parse(&fs::read(self.path(JOURNAL)).unwrap_or_default())
    }

    pub fn run(&self, cx: &Context) -> Run {
        // In this order, a run that ends in between is seen as ended and not as dead.
        let is_alive = cx.is_run_alive(self.id);
        fold(self.id, &self.lines(), is_alive)
    }

    pub fn append(&self, cx: &Context, step: Step) -> Result<()> {
        self.append_if(cx, step, |_| true).map(drop)
    }

    /// Appends `step`, durably, if the run as it stands under the journal's lock passes `test`.
    pub fn append_if(
        &self,
        cx: &Context,
        step: Step,
        test: impl FnOnce(&Run) -> bool,
    ) -> Result<bool> {
        let path = self.path(JOURNAL);
        let append = || {
            let _lock = lock_run_files(&self.dir)?;
            let mut file = File::options()
                .read(true)
                .append(true)
                .create(true)
                .open(&path)?;
            let mut bytes = Vec::new();
            file.read_to_end(&mut bytes)?;
            if !test(&fold(self.id, &parse(&bytes), cx.is_run_alive(self.id))) {
                return Ok(false);
            }
            let mended = if bytes.last().is_some_and(|last| *last != b'\n') {
                "\n"
            } else {
                ""
            };
            let mut line = serde_json::to_value(Line { at: cx.now(), step })?;
            rigger_store::secrets::redact_json(&mut line);
            file.write_all(format!("{mended}{line}\n").as_bytes())?;
            file.sync_all().map(|()| true)
        };
        append().map_err(Error::at(&path))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_torn_line_is_passed_over_and_no_end_means_death() {
        let journal = br#"{"at":"2027-01-04T09:00:00Z","type":"attempt","number":2,"directions":0}
{"at":"2027-01-04T09:00:01Z","type":"finished","sta"#;
        let fold = |is_alive| fold(RunId(1), &parse(journal), is_alive);
        assert_eq!(
            (fold(true).status, fold(false).status, fold(false).attempts),
            (Status::Running, Status::Died, 2)
        );
    }
}
