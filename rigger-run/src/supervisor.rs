//! What a run's supervisor holds, and how it begins and ends the run.

use std::cell::Cell;
use std::time::Instant;

use rigger_core::text::joined;
use rigger_core::{Kind, Task, TaskStatus};
use rigger_ops::session::supervised;
use rigger_ops::{Context, Error, Place, RUN_CHANNEL, Result, event, task};

use crate::config::Config;
use crate::journal::{Journal, Run, Status, Step};
use crate::network::proxy;
use crate::sandbox::Sandbox;
use crate::source::{self, Phase};
use crate::{channel, validate};

/// How a run ends.
#[derive(Debug, Clone)]
pub(crate) struct Ending {
    pub status: Status,
    /// This goes into the record and to the tracker, so it has no command and no path of this
    /// machine.
    pub why: String,
    /// What a command or an error said, which stays in the journal.
    pub local: Option<String>,
}

impl Ending {
    pub fn new(status: Status, why: impl Into<String>) -> Self {
        Self {
            status,
            why: why.into(),
            local: None,
        }
    }

    pub fn because(self, local: impl ToString) -> Self {
        Self {
            local: Some(local.to_string()),
            ..self
        }
    }
}

pub(crate) struct Supervisor<'a> {
    pub cx: &'a Context,
    pub journal: &'a Journal,
    pub run: &'a Run,
    pub place: Place,
    pub task: Task,
    pub config: Config,
    pub sandbox: Sandbox<'a>,
    pub deadline: Instant,
    pub attempts: Cell<u32>,
}

impl<'a> Supervisor<'a> {
    pub fn start(cx: &'a Context, journal: &'a Journal, run: &'a Run) -> Result<Self> {
        let (place, task) = task::find(cx, Some(&run.project), &run.task.into())?;
        let config = Config::of(cx, &place)?;
        let mut sandbox = Sandbox::prepare(cx, journal, &run.git, &config, run.sandbox)?;
        let mut settings = cx.settings.clone();
        settings.branch = Some(run.git.name.clone());
        let (port, channel) = channel::listen(settings, place.clone(), sandbox.mask.clone())?;
        let way_out = sandbox.way_out();
        if let Some(ports) = &mut sandbox.ports {
            ports.push(port);
            proxy::listen(&way_out, ports.clone()).map_err(Error::at(way_out))?;
        }
        let own = [
            (RUN_CHANNEL, channel),
            ("RIG_TASK_ID", task.id.to_string()),
            ("RIG_TASK_BASE", run.git.base.clone()),
            (
                "RIG_TASK_SCOPE",
                joined(validate::labelled(&task, "scope:"), "\n"),
            ),
        ];
        sandbox
            .variables
            .extend(own.map(|(name, value)| (name.to_owned(), value.into())));
        task::claim(cx, Some(place.name()), Some(&task.id.into()))?;
        journal.append(cx, Step::Started)?;
        Ok(Self {
            cx,
            journal,
            run,
            place,
            task,
            deadline: Instant::now() + config.time_limit(),
            config,
            sandbox,
            attempts: Cell::new(0),
        })
    }

    pub fn note(&self, step: Step) -> Result<()> {
        self.journal.append(self.cx, step)
    }

    pub fn has_directions(&self) -> bool {
        let run = self.journal.run(self.cx);
        run.directions.len() > run.delivered
    }

    /// Why the run cannot go on, if it cannot.
    pub fn interruption(&self) -> Option<Ending> {
        if self.journal.run(self.cx).is_asked_to_stop {
            return Some(Ending::new(Status::Stopped, "it was asked to stop"));
        }
        (Instant::now() >= self.deadline).then(|| {
            Ending::new(
                Status::Failed,
                format!(
                    "it ran out of its {} seconds",
                    self.config.time_limit().as_secs()
                ),
            )
        })
    }

    /// A tracker that cannot be told does not fail the run.
    pub fn write_back(&self, phase: Phase, text: &str) {
        let text = rigger_store::secrets::redacted(&format!(
            "Run {} on `{}`: {text}",
            self.run.id, self.run.branch
        ));
        if let Err(error) =
            source::write_back(self.cx, &self.place, &self.config, &self.task, phase, &text)
        {
            let _ = self.note(Step::Remark {
                text: format!("the tracker was not updated: {error}"),
            });
        }
    }

    pub fn finish(&self, Ending { status, why, local }: Ending) -> Result<()> {
        let cx = self.cx;
        let name = Some(self.place.name());
        let Run { id, task, .. } = self.run;
        let is_merged = self.journal.run(cx).merged.is_some();
        let record = || {
            let (kind, text) = match status {
                Status::Completed | Status::Stopped => (
                    Kind::Change,
                    format!("Run {id} of task {task} is {status}: {why}."),
                ),
                _ => (
                    Kind::Question,
                    format!(
                        "Run {id} of task {task} ended as {status}: {why}. What should happen to \
                         it? `rigger run show {id}` has more."
                    ),
                ),
            };
            event::note(
                cx,
                name,
                event::Note {
                    kind: Some(kind),
                    text,
                    task: Some((*task).into()),
                    outlasts_branch: true,
                    ..Default::default()
                },
            )?;
            if status == Status::Completed {
                let status = Some(if is_merged {
                    TaskStatus::Done
                } else {
                    TaskStatus::WaitingHandoff
                });
                task::change(
                    cx,
                    name,
                    &(*task).into(),
                    task::Change {
                        status,
                        ..Default::default()
                    },
                )?;
            }
            Ok(())
        };
        let recorded: Result<()> = record().and(supervised::finish(
            cx,
            &self.place,
            &format!("run {id} {status} on {}", self.run.branch),
        ));
        recorded
            .err()
            .map(|error| {
                self.note(Step::Remark {
                    text: format!("the record was not updated: {error}"),
                })
            })
            .transpose()?;
        let phase = match status {
            Status::Completed if is_merged => Phase::Merged,
            Status::Completed => Phase::InReview,
            _ => Phase::NeedsAttention,
        };
        self.write_back(phase, &why);
        let late = self.journal.run(cx);
        let unheard = late.directions[late.delivered.min(late.directions.len())..].iter();
        unheard
            .map(|text| Step::Remark {
                text: format!("this direction came too late: {text}"),
            })
            .try_for_each(|step| self.note(step))?;
        let detail = joined([why].into_iter().chain(local), ": ");
        self.note(Step::Finished { status, detail })
    }
}
