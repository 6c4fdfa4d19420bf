//! Starting runs.

use std::collections::HashSet;
use std::io::ErrorKind;
use std::process::Command;
use std::time::{Duration, Instant};

use rigger_core::{ProjectKind, RunId, Task, TaskId, slug};
use rigger_domain::tasks;
use rigger_git::Branch;
use rigger_ops::{Context, Error, Mode, OnDisk, Place, Result, TaskRef, packet, task};
use schemars::JsonSchema;
use serde::Serialize;

use crate::config::{Config, Switch};
use crate::fleet::{self, Seen};
use crate::journal::{Journal, Run, Status, Step};
use crate::{brief, sandbox, validate};

const POLL: Duration = Duration::from_millis(25);
const START_LIMIT: Duration = Duration::from_secs(90);

#[derive(Debug, Clone, Copy, Default)]
pub struct Options {
    pub wait: bool,
    pub mode: Mode,
    /// For these runs, whatever the project says.
    pub sandbox: Option<Switch>,
}

/// Refuses what cannot run, and says whether it runs in a sandbox.
fn check(cx: &Context, place: &Place, config: &Config, options: Options) -> Result<bool> {
    cx.check_not_retired(place)?;
    place.directory()?;
    if place.project.kind != ProjectKind::Repo {
        return Err(Error::refused(
            format!(
                "{} is no git repository, and a run needs a branch",
                place.name()
            ),
            "",
        ));
    } else if config.agent.is_none() {
        return Err(Error::missing(
            format!("{} has no assistant to run", place.name()),
            format!(
                "`rigger project set {} --agent claude` names one",
                place.word()
            ),
        ));
    } else if let Some(absent) = config
        .agent_files
        .iter()
        .flatten()
        .find(|path| !path.exists())
    {
        return Err(Error::missing(
            format!(
                "{} is named for the run and does not exist",
                absent.display()
            ),
            "`project set --agent-file` names the files",
        ));
    } else if config.opens_pr() {
        crate::github::program(cx)?;
    }
    let is_sandboxed = options.sandbox.or(config.sandbox) != Some(Switch::Off);
    if is_sandboxed && !options.mode.is_dry() {
        sandbox::check_available()?;
    }
    Ok(is_sandboxed)
}

fn branch_name(id: RunId, task: &Task) -> String {
    format!(
        "rigger/{id}-{:.40}",
        slug(&task.title, char::is_ascii_alphanumeric)
    )
    .trim_end_matches('-')
    .to_owned()
}

fn next_id(cx: &Context) -> RunId {
    Journal::ids(cx)
        .first()
        .map_or(RunId(1), |last| RunId(last.0 + 1))
}

/// Returns once the supervisor holds the task.
fn start(cx: &Context, place: &Place, task: &Task, is_sandboxed: bool) -> Result<Run> {
    rigger_os::file::create_private_dir(&Journal::root(cx))?;
    let journal = loop {
        let journal = Journal::of(cx, next_id(cx));
        match std::fs::create_dir(&journal.dir) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
            made => {
                break made
                    .map(|()| journal.clone())
                    .map_err(Error::at(&journal.dir))?;
            }
        }
    };
    let branch = {
        // Git's own bookkeeping of worktrees is not safe against a second `worktree add`.
        let _turn = cx.lock(&format!("worktrees-{}", place.id()))?;
        Branch::create(
            &place.root,
            &branch_name(journal.id, task),
            &journal.path("worktree"),
        )?
    };
    let dispatched = Step::Dispatched {
        project: place.id(),
        task: task.id,
        title: task.title.clone(),
        branch: branch.clone(),
        sandbox: is_sandboxed,
    };
    journal.append(cx, dispatched)?;
    cx.detach(Command::new(cx.settings.program()).args([
        "run",
        "supervise",
        &journal.id.to_string(),
    ]))?;
    let started = Instant::now();
    loop {
        let run = Run {
            project: place.name().to_owned(),
            ..journal.run(cx)
        };
        if run.has_started {
            return Ok(run);
        } else if run.detail.is_some() || started.elapsed() > START_LIMIT {
            branch
                .remove()
                .map_err(Error::from)
                .and_then(|()| journal.append(cx, Step::Cleaned))?;
            return Err(Error::refused(
                run.detail
                    .unwrap_or("the run's supervisor did not start".into()),
                "",
            ));
        }
        std::thread::sleep(POLL / 5);
    }
}

/// A run that is not started.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Rehearsal {
    pub id: (),
    pub status: &'static str,
    pub verdict: (),
    pub branch: String,
    pub task: TaskId,
    pub agent: Option<String>,
    pub sandbox: bool,
    pub brief: String,
    #[serde(skip)]
    pub title: String,
}

fn rehearse(
    cx: &Context,
    place: &Place,
    config: &Config,
    task: &Task,
    id: RunId,
    is_sandboxed: bool,
) -> Result<Rehearsal> {
    let packet = packet::as_recorded(cx, place, &brief::about(task))?;
    Ok(Rehearsal {
        id: (),
        status: "dry-run",
        verdict: (),
        branch: branch_name(id, task),
        task: task.id,
        agent: config.agent_command(is_sandboxed).map(str::to_owned),
        sandbox: is_sandboxed,
        brief: brief::brief(task, place, &packet, &[], None),
        title: task.title.clone(),
    })
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(untagged)]
pub enum Dispatched {
    Started(Box<Seen>),
    Rehearsed { run: Rehearsal },
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(untagged)]
pub enum Queue {
    Worked {
        runs: Vec<Run>,
        #[serde(skip)]
        has_refused: bool,
    },
    Rehearsed {
        runs: Vec<Rehearsal>,
    },
}

pub fn one(
    cx: &Context,
    project: Option<&str>,
    name: &TaskRef,
    options: Options,
) -> Result<Dispatched> {
    let (mut place, task) = task::find(cx, project, name)?;
    let config = Config::of(cx, &place)?;
    let is_sandboxed = check(cx, &place, &config, options)?;
    validate::chosen(&config, &task)?;
    task::check_free(cx, &task)?;
    rigger_ops::sync::catch_up(cx, &mut place);
    if options.mode.is_dry() {
        let run = rehearse(cx, &place, &config, &task, next_id(cx), is_sandboxed)?;
        return Ok(Dispatched::Rehearsed { run });
    }
    let mut run = start(cx, &place, &task, is_sandboxed)?;
    while options.wait && run.status == Status::Running {
        std::thread::sleep(POLL);
        run = fleet::find(cx, run.id)?;
    }
    Ok(Dispatched::Started(Box::new(Seen {
        run,
        was_awaited: options.wait,
    })))
}

/// Runs each task that is or becomes ready, `jobs` at a time, and returns when the last has ended.
pub fn ready(cx: &Context, project: Option<&str>, jobs: usize, options: Options) -> Result<Queue> {
    let mut place = cx.place(project)?;
    let config = Config::of(cx, &place)?;
    let is_sandboxed = check(cx, &place, &config, options)?;
    rigger_ops::sync::catch_up(cx, &mut place);
    let mut tried = HashSet::new();
    let mut runs = Vec::<Run>::new();
    let mut has_refused = false;
    let untried = |tried: &HashSet<_>| -> Result<Vec<Task>> {
        let is_wanted = |task: &Task| tasks::is_for_anyone(task) && !tried.contains(&task.id);
        cx.read(|reader| Ok(tasks::ready(cx, reader, &place, usize::MAX, is_wanted)?))
    };
    if options.mode.is_dry() {
        let tasks = untried(&tried)?;
        let ids = (next_id(cx).0..).map(RunId);
        let runs = ids
            .zip(&tasks)
            .map(|(id, task)| rehearse(cx, &place, &config, task, id, is_sandboxed));
        return Ok(Queue::Rehearsed {
            runs: runs.collect::<Result<_>>()?,
        });
    }
    loop {
        runs.iter_mut()
            .filter(|run| run.status == Status::Running)
            .try_for_each(|run| fleet::find(cx, run.id).map(|now| *run = now))?;
        let running = runs
            .iter()
            .filter(|run| run.status == Status::Running)
            .count();
        cx.progress("runs ended", runs.len() - running, None);
        let waiting = if running < jobs {
            untried(&tried)?
        } else {
            Vec::new()
        };
        match waiting.first() {
            Some(task) => {
                tried.insert(task.id);
                match validate::chosen(&config, task)
                    .and_then(|_| start(cx, &place, task, is_sandboxed))
                {
                    Ok(run) => runs.push(run),
                    Err(error) => {
                        has_refused = true;
                        cx.notice(format!("task {} was not run: {error}", task.id));
                    }
                }
            }
            None if running == 0 => break,
            None => std::thread::sleep(4 * POLL),
        }
    }
    Ok(Queue::Worked { runs, has_refused })
}
