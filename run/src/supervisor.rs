//! The detached process that carries one run from its brief to its verdict.

use std::cell::Cell;
use std::fs::File;
use std::io::Write;
use std::time::{Duration, Instant};

use rigger_core::text::{cut, joined};
use rigger_core::{Author, Kind, Task, TaskStatus};
use rigger_ops::session::supervised;
use rigger_ops::{Context, Error, Place, RUN_CHANNEL, Result, event, packet, task};
use rigger_os::process::{self, End, Outcome, Output};

use crate::config::Config;
use crate::journal::{Journal, Run, Status, Step};
use crate::sandbox::Sandbox;
use crate::source::{self, Phase};
use crate::validate::{self, Judgement};
use crate::{channel, fleet, landing};

/// How a run ends, and why.
pub(crate) type Ending = (Status, String);

pub(crate) struct Supervisor<'a> {
    pub cx: &'a Context,
    pub journal: &'a Journal,
    pub run: &'a Run,
    pub place: Place,
    pub task: Task,
    pub config: Config,
    sandbox: Sandbox<'a>,
    deadline: Instant,
    attempts: Cell<u32>,
}

pub(crate) fn about(task: &Task) -> packet::Request {
    let about = format!("{} {}", task.title, task.description.as_deref().unwrap_or_default()).replace('"', " ");
    packet::Request { about: Some(cut(&about, 900).into_owned()), ..Default::default() }
}

/// What the assistant is given. Each attempt is a new conversation, so it holds all that the attempt needs.
pub(crate) fn brief(
    task: &Task,
    place: &Place,
    packet: &packet::Packet,
    directions: &[String],
    feedback: Option<&str>,
) -> String {
    let scope = joined(validate::labelled(task, "scope:"), ", ");
    let parts = [
        Some(format!("# Task {}: {}", task.id, task.title)),
        task.description.clone(),
        Some(
            "Do this task in the working directory, and do not commit: your changes are validated and committed for you. \
             Record what you learn with `rigger note --kind decision|finding|pitfall TEXT`, ask the owner with \
             `rigger note --kind question TEXT`, and read the record with `rigger find WORDS` and `rigger event ID`."
                .to_owned(),
        ),
        (!scope.is_empty()).then(|| format!("Change only files in: {scope}")),
        place.project.gate.as_ref().map(|gate| format!("This must pass: {gate}")),
        (!directions.is_empty()).then(|| format!("## Directions from the owner\n\n{}", directions.join("\n\n"))),
        feedback.map(|feedback| format!("## Your earlier changes are in place, and were sent back\n\n{feedback}")),
        Some(packet.text().to_owned()),
    ];
    joined(parts.into_iter().flatten(), "\n\n")
}

/// Supervises a run that has been dispatched.
pub fn supervise(outer: &Context, id: u64) -> Result<()> {
    let (journal, _alive) = (Journal::of(outer, id), supervised::hold(outer, id)?);
    let run = fleet::find(outer, id)?;
    if run.has_started || run.detail.is_some() {
        return Err(Error::refused(format!("run {id} has been supervised already"), ""));
    }
    let mut settings = outer.settings.clone();
    (settings.dir, settings.key, settings.actor) = (run.worktree.clone(), Some(supervised::key(id)), Author::Assistant);
    let cx = Context::new(settings);
    let supervisor = match Supervisor::start(&cx, &journal, &run) {
        Ok(supervisor) => supervisor,
        Err(error) => return journal.append(&cx, Step::Finished { status: Status::Failed, detail: error.to_string() }),
    };
    let mut ending = supervisor.carry();
    // A direction that was acknowledged while the work ended must still be followed.
    while ending.0 == Status::Completed && supervisor.has_directions() && journal.run(&cx).merged.is_none() {
        ending = supervisor.carry();
    }
    supervisor.finish(ending)
}

impl<'a> Supervisor<'a> {
    fn start(cx: &'a Context, journal: &'a Journal, run: &'a Run) -> Result<Self> {
        let (place, task) = task::find(cx, Some(&run.project), &run.task.to_string())?;
        let config = Config::of(cx, &place)?;
        let mut sandbox = Sandbox::prepare(cx, journal, &run.git, &config, run.sandbox)?;
        let own = [
            (RUN_CHANNEL, channel::listen(cx.settings.clone(), place.clone())?),
            ("RIG_TASK_ID", task.id.to_string()),
            ("RIG_TASK_SCOPE", joined(validate::labelled(&task, "scope:"), "\n")),
        ];
        sandbox.variables.extend(own.map(|(name, value)| (name.to_owned(), value.into())));
        supervised::begin(cx, &place, task.id)?;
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

    fn carry(&self) -> Ending {
        let carried = || {
            self.write_back(Phase::Running, "The run has started.");
            match self.work(None)? {
                Err(ending) => Ok(ending),
                Ok(_) if self.config.opens_pr() => landing::land(self),
                Ok(_) => Ok((Status::Completed, format!("the validated work is on {}", self.run.branch))),
            }
        };
        carried().unwrap_or_else(|error: Error| (Status::Failed, error.to_string()))
    }

    pub fn has_directions(&self) -> bool {
        let run = self.journal.run(self.cx);
        run.directions.len() > run.delivered
    }

    /// Why the run cannot go on, if it cannot.
    pub fn interruption(&self) -> Option<Ending> {
        if self.journal.run(self.cx).is_asked_to_stop {
            return Some((Status::Stopped, "it was asked to stop".into()));
        }
        (Instant::now() >= self.deadline)
            .then(|| (Status::Failed, format!("it ran out of its {} seconds", self.config.time_limit().as_secs())))
    }

    fn execute(&self, line: &str, input: &str, output: Output, limit: Duration) -> Result<Outcome> {
        let (limit, mut last_look) =
            (limit.min(self.deadline.saturating_duration_since(Instant::now())), Instant::now());
        let mut should_stop = || {
            let is_time = last_look.elapsed() > Duration::from_millis(200);
            last_look = if is_time { Instant::now() } else { last_look };
            is_time && self.journal.run(self.cx).is_asked_to_stop
        };
        let outcome =
            process::supervise(&mut self.sandbox.shell(line), input.as_bytes(), output, limit, &mut should_stop);
        outcome.map_err(|error| Error::program(if self.sandbox.is_on { "bubblewrap" } else { "the shell" }, error))
    }

    /// Has the assistant work until the validators pass, and says whether that made a new commit.
    pub fn work(&self, mut feedback: Option<String>) -> Result<Result<bool, Ending>> {
        let path = self.journal.path("output.log");
        let mut log = File::options().append(true).create(true).open(&path).map_err(Error::at(&path))?;
        let (agent, mut failures) = (self.config.agent_command(self.sandbox.is_on).unwrap_or_default(), 0);
        loop {
            let (number, directions) = (self.attempts.get() + 1, self.journal.run(self.cx).directions);
            self.attempts.set(number);
            self.note(Step::Attempt { number, directions: directions.len() })?;
            writeln!(log, "--- attempt {number}").map_err(Error::at(&path))?;
            let packet = packet::as_recorded(self.cx, &self.place, &about(&self.task))?;
            let brief = brief(&self.task, &self.place, &packet, &directions, feedback.as_deref());
            let outcome = self.execute(agent, &brief, Output::To(&log), Duration::MAX)?;
            let snapshot = self.run.git.snapshot()?;
            let mut ending = self.interruption();
            if let (None, End::Exit(1..) | End::Signal) = (&ending, outcome.end) {
                ending = Some((
                    Status::Failed,
                    format!("the assistant did not end well; `rigger run attach {}` shows its output", self.run.id),
                ));
            } else if ending.is_none() && self.has_directions() {
                continue;
            } else if ending.is_none() && snapshot.changed.is_empty() {
                return Ok(Err((Status::NeedsAttention, "the assistant changed nothing".into())));
            }
            let failed = if ending.is_none() { self.validate(&snapshot.changed)? } else { Vec::new() };
            // What the validators leave behind is not the assistant's work.
            self.run.git.restore(&snapshot)?;
            failures += 1;
            ending = match failed.iter().find(|it| it.is_broken).or(failed.first()) {
                None => ending,
                _ if self.interruption().is_some() => self.interruption(),
                Some(it) if it.is_broken => {
                    Some((Status::NeedsAttention, format!("the validator {} did not work: {}", it.id, it.summary)))
                }
                Some(it) if failures >= self.config.attempts() => {
                    Some((Status::Failed, format!("after {failures} attempts {} still fails: {}", it.id, it.summary)))
                }
                Some(_) => {
                    feedback = Some(joined(failed.iter().map(Judgement::for_the_assistant), "\n\n"));
                    continue;
                }
            };
            // Work that did not pass is committed too, and says so, so that nothing is lost with the worktree.
            let subject =
                if ending.is_some() { format!("Not validated: {}", self.task.title) } else { self.task.title.clone() };
            let commit = self.run.git.commit(&snapshot, &subject)?;
            commit.clone().map(|commit| self.note(Step::Committed { commit })).transpose()?;
            return Ok(ending.map_or(Ok(commit.is_some()), Err));
        }
    }

    /// The judgements that failed.
    fn validate(&self, changed: &[String]) -> Result<Vec<Judgement>> {
        let run =
            |line| self.execute(line, "", Output::Capture, Duration::from_secs(self.place.project.time_limit.into()));
        let mut judgements = Vec::from_iter(validate::scope(&self.task, changed));
        if let Some(gate) = &self.place.project.gate {
            judgements.push(validate::gate(gate, &run(gate)?));
        }
        for (id, command) in validate::chosen(&self.config, &self.task)? {
            judgements.push(validate::executable(id, &run(command)?));
        }
        for Judgement { id, passed, summary, .. } in &judgements {
            self.note(Step::Validated { id: id.clone(), passed: *passed, summary: cut(summary, 1000).into_owned() })?;
        }
        Ok(judgements.into_iter().filter(|judgement| !judgement.passed).collect())
    }

    /// A tracker that cannot be told does not fail the run.
    pub fn write_back(&self, phase: Phase, text: &str) {
        let text = rigger_store::secrets::redacted(&format!("Run {} on `{}`: {text}", self.run.id, self.run.branch));
        if let Err(error) = source::write_back(self.cx, &self.place, &self.config, &self.task, phase, &text) {
            let _ = self.note(Step::Remark { text: format!("the tracker was not updated: {error}") });
        }
    }

    fn finish(&self, (status, detail): Ending) -> Result<()> {
        let (cx, name, Run { id, task, .. }) = (self.cx, Some(self.place.name()), self.run);
        let is_merged = self.journal.run(cx).merged.is_some();
        let record = || {
            let (kind, text) = match status {
                Status::Completed | Status::Stopped => {
                    (Kind::Change, format!("Run {id} of task {task} is {status}: {detail}."))
                }
                _ => (
                    Kind::Question,
                    format!("Run {id} of task {task} ended as {status}: {detail}. What should happen to it?"),
                ),
            };
            event::note(
                cx,
                name,
                event::Note { kind: Some(kind), text, task: Some(task.to_string()), ..Default::default() },
            )?;
            if status == Status::Completed {
                let status = Some(if is_merged { TaskStatus::Done } else { TaskStatus::WaitingHandoff });
                task::change(cx, name, &task.to_string(), task::Change { status, ..Default::default() })?;
            }
            Ok(())
        };
        let recorded: Result<()> =
            record().and(supervised::finish(cx, &self.place, &format!("run {id} {status} on {}", self.run.branch)));
        recorded
            .err()
            .map(|error| self.note(Step::Remark { text: format!("the record was not updated: {error}") }))
            .transpose()?;
        let phase = match status {
            Status::Completed if is_merged => Phase::Merged,
            Status::Completed => Phase::InReview,
            _ => Phase::NeedsAttention,
        };
        self.write_back(phase, &detail);
        let late = self.journal.run(cx);
        let unheard = late.directions[late.delivered.min(late.directions.len())..].iter();
        unheard
            .map(|text| Step::Remark { text: format!("this direction came too late: {text}") })
            .try_for_each(|step| self.note(step))?;
        self.note(Step::Finished { status, detail })
    }
}
