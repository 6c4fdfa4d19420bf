//! The loop of a run: the assistant works, its work is made a commit, and that commit is judged.

use std::path::Path;
use std::time::{Duration, Instant};

use rigger_core::text::{cut, joined};
use rigger_git::{Snapshot, Stage};
use rigger_ops::{Error, Result, packet};
use rigger_os::file;
use rigger_os::process::{self, End, Watcher};

use crate::brief::{about, brief};
use crate::journal::{Status, Step};
use crate::output::{self, Capture, Log};
use crate::sandbox::Room;
use crate::supervisor::{Ending, Supervisor};
use crate::validate::{self, Check, Judgement};

/// The folder in a run's directory that holds the clean checkout and its home while they are
/// judged.
pub(crate) const SCRATCH: &str = "clean";
const NAMED_FILES: usize = 10;

impl Supervisor<'_> {
    /// Has the assistant work until the checks pass, and says whether that made a new commit.
    pub fn work(&self, mut feedback: Option<String>) -> Result<Result<bool, Ending>> {
        let branch = &self.run.git;
        let confine = |writable: &[&Path]| self.sandbox.walls.git(writable);
        let stage = Stage::open(branch, &confine)?;
        if let Some(ending) = self.prepare_worktree(&stage)? {
            return Ok(Err(ending));
        }
        let mut failures = 0;
        loop {
            let end = self.attempt(feedback.as_deref())?;
            let snapshot = stage.snapshot()?;
            if let Some(ending) = self.interruption() {
                return self.keep_unvalidated(&snapshot, ending);
            } else if end != End::Exit(0) {
                let why = format!(
                    "the assistant did not end well; `rigger run attach {}` shows its output",
                    self.run.id
                );
                return self.keep_unvalidated(&snapshot, Ending::new(Status::Failed, why));
            } else if self.has_directions() {
                continue;
            }
            let changed = branch.changed_in(&snapshot.tree)?;
            if changed.is_empty() {
                let ignored = named(&stage.left_out()?)
                    .map(|files| format!(" but what git ignores: {files}"));
                let why = format!(
                    "the assistant changed nothing{}",
                    ignored.unwrap_or_default()
                );
                return Ok(Err(Ending::new(Status::NeedsAttention, why)));
            }
            let commit = branch.propose(&snapshot.tree, &self.task.title)?;
            let failed = self.validate(&stage, &snapshot, &commit, &changed)?;
            let Some(worst) = failed
                .iter()
                .find(|judgement| judgement.is_broken)
                .or(failed.first())
            else {
                return self.advance(commit).map(Ok);
            };
            failures += 1;
            if let Some(ending) = self
                .interruption()
                .or_else(|| self.gives_up(worst, failures))
            {
                return self.keep_unvalidated(&snapshot, ending);
            }
            feedback = Some(joined(
                failed.iter().map(Judgement::for_the_assistant),
                "\n\n",
            ));
        }
    }

    fn gives_up(&self, failed: &Judgement, failures: u32) -> Option<Ending> {
        let Judgement {
            id,
            summary,
            only_when_clean,
            ..
        } = failed;
        let ending = if failed.is_broken {
            Ending::new(
                Status::NeedsAttention,
                format!("the validator {id} did not work"),
            )
        } else if failures >= self.config.attempts() {
            let caveat = only_when_clean
                .as_ref()
                .map(|caveat| format!(", {caveat}"))
                .unwrap_or_default();
            Ending::new(
                Status::Failed,
                format!("after {failures} attempts {id} still fails{caveat}"),
            )
        } else {
            return None;
        };
        Some(ending.because(summary))
    }

    /// Work that did not pass is committed too, and says so, so that nothing is lost with the
    /// worktree.
    fn keep_unvalidated(
        &self,
        snapshot: &Snapshot,
        ending: Ending,
    ) -> Result<Result<bool, Ending>> {
        self.advance(self.run.git.propose(
            &snapshot.tree,
            &format!("Not validated: {}", self.task.title),
        )?)?;
        Ok(Err(ending))
    }

    fn advance(&self, commit: String) -> Result<bool> {
        let is_new = self.run.git.advance(&commit)?;
        if is_new {
            self.note(Step::Committed { commit })?;
        }
        Ok(is_new)
    }

    fn prepare_worktree(&self, stage: &Stage) -> Result<Option<Ending>> {
        let Some(command) = self
            .config
            .prepare
            .as_ref()
            .filter(|_| self.attempts.get() == 0)
        else {
            return Ok(None);
        };
        let end = self.logged("prepare", command, "")?;
        stage.mark_prepared()?;
        if end == End::Exit(0) {
            return Ok(None);
        }
        let why = format!(
            "the command that prepares its worktree {}",
            validate::ending(end)
        );
        Ok(Some(
            self.interruption()
                .unwrap_or(Ending::new(Status::NeedsAttention, why)),
        ))
    }

    fn attempt(&self, feedback: Option<&str>) -> Result<End> {
        let number = self.attempts.get() + 1;
        let directions = self.journal.run(self.cx).directions;
        self.attempts.set(number);
        self.note(Step::Attempt {
            number,
            directions: directions.len(),
        })?;
        let packet = packet::as_recorded(self.cx, &self.place, &about(&self.task))?;
        let brief = brief(&self.task, &self.place, &packet, &directions, feedback);
        let agent = self
            .config
            .agent_command(self.sandbox.walls.is_on)
            .unwrap_or_default();
        self.logged(&format!("attempt {number}"), agent, &brief)
    }

    /// Runs `line` in the worktree, with its output in the log under `heading`.
    fn logged(&self, heading: &str, line: &str, input: &str) -> Result<End> {
        let dir = &self.journal.dir;
        output::append(dir, &format!("--- {heading}\n")).map_err(Error::at(dir))?;
        let mut log = Log::new(dir, &self.sandbox.mask);
        let end = self.execute(&self.sandbox.work, line, input, &mut log, Duration::MAX)?;
        log.finish().map_err(Error::at(dir))?;
        Ok(end)
    }

    fn execute(
        &self,
        room: &Room,
        line: &str,
        input: &str,
        watcher: &mut dyn Watcher,
        limit: Duration,
    ) -> Result<End> {
        let limit = limit.min(self.deadline.saturating_duration_since(Instant::now()));
        let mut last_look = Instant::now();
        let should_stop = || {
            if last_look.elapsed() < Duration::from_millis(200) {
                return false;
            }
            last_look = Instant::now();
            self.journal.run(self.cx).is_asked_to_stop
        };
        let end = process::watch(
            self.sandbox.shell(room, line),
            input.as_bytes(),
            watcher,
            limit,
            should_stop,
        );
        end.map_err(|error| {
            Error::program(
                if self.sandbox.walls.is_on {
                    "bubblewrap"
                } else {
                    "the shell"
                },
                error,
            )
        })
    }

    /// The judgements of `commit` that failed.
    fn validate(
        &self,
        stage: &Stage,
        snapshot: &Snapshot,
        commit: &str,
        changed: &[String],
    ) -> Result<Vec<Judgement>> {
        let mut judgements = Vec::from_iter(validate::scope(&self.task, changed));
        judgements.extend(self.credentials_in(snapshot)?);
        let gate = self.place.project.gate.iter().map(|command| Check {
            id: "gate",
            command,
            speaks: false,
        });
        let validators = validate::chosen(&self.config, &self.task)?.into_iter();
        let checks: Vec<Check> = gate
            .chain(validators.map(|(id, command)| Check {
                id,
                command,
                speaks: true,
            }))
            .collect();
        if !checks.is_empty() {
            let mut judged = self.judge_clean_checkout(stage, commit, &checks)?;
            self.compare_with_worktree(stage, snapshot, &checks, &mut judged)?;
            judgements.extend(judged);
        }
        for Judgement {
            id,
            passed,
            summary,
            only_when_clean,
            ..
        } in &judgements
        {
            let summary = joined(
                [&cut(summary, 1000).into_owned()]
                    .into_iter()
                    .chain(only_when_clean),
                ", ",
            );
            self.note(Step::Validated {
                id: id.clone(),
                passed: *passed,
                summary,
            })?;
        }
        Ok(judgements
            .into_iter()
            .filter(|judgement| !judgement.passed)
            .collect())
    }

    /// A branch that is pushed must not carry the login that the run was given.
    fn credentials_in(&self, snapshot: &Snapshot) -> Result<Option<Judgement>> {
        if !self.config.opens_pr() || !self.sandbox.mask.has_credentials() {
            return Ok(None);
        }
        let added = self.run.git.added_in(&snapshot.tree)?;
        let summary = "a changed file holds a credential that was given to this run".to_owned();
        let failed = Judgement {
            id: "credentials".into(),
            summary,
            ..Judgement::default()
        };
        Ok((self.sandbox.mask.without_credentials(&added) != added).then_some(failed))
    }

    /// Runs `checks` as CI would: on the files of the commit alone, with a home that the assistant
    /// never had.
    fn judge_clean_checkout(
        &self,
        stage: &Stage,
        commit: &str,
        checks: &[Check],
    ) -> Result<Vec<Judgement>> {
        let scratch = self.journal.path(SCRATCH);
        let room = Room {
            dir: scratch.join("checkout"),
            home: scratch.join("home"),
        };
        file::remove_tree(&scratch)?;
        self.sandbox
            .furnish(&room.home)
            .map_err(Error::at(&room.home))?;
        stage.check_out(commit, &room.dir)?;
        let prepare = self.config.prepare.as_deref().map(|command| Check {
            id: "prepare",
            command,
            speaks: false,
        });
        let prepared = prepare
            .map(|prepare| self.judge(&room, &prepare))
            .transpose()?;
        let judgements = match prepared.filter(|prepared| !prepared.passed) {
            Some(failed) => vec![failed],
            None => checks
                .iter()
                .map(|check| self.judge(&room, check))
                .collect::<Result<_>>()?,
        };
        file::remove_tree(&scratch)?;
        Ok(judgements)
    }

    /// Tries what failed where the assistant saw it, since otherwise nobody could tell why it
    /// fails.
    fn compare_with_worktree(
        &self,
        stage: &Stage,
        snapshot: &Snapshot,
        checks: &[Check],
        judgements: &mut [Judgement],
    ) -> Result<()> {
        for failed in judgements
            .iter_mut()
            .filter(|judgement| !judgement.passed && !judgement.is_broken)
        {
            let Some(check) = checks.iter().find(|check| check.id == failed.id) else {
                continue;
            };
            let lacking = named(&stage.left_out()?)
                .map(|files| format!(", which lacks what git ignores ({files})"));
            if self.judge(&self.sandbox.work, check)?.passed {
                failed.only_when_clean = Some(format!(
                    "only in a clean checkout of the commit{}; what it needs must be committed, \
                     or made by `rigger project set --prepare CMD`",
                    lacking.unwrap_or_default()
                ));
            }
            // What a check leaves behind is not the assistant's work.
            stage.restore(snapshot)?;
        }
        Ok(())
    }

    fn judge(&self, room: &Room, check: &Check) -> Result<Judgement> {
        let limit = Duration::from_secs(self.place.project.time_limit.into());
        let mut capture = Capture::new(&self.sandbox.mask);
        let end = self.execute(room, check.command, "", &mut capture, limit)?;
        let captured = capture.finish();
        let mut judgement = check.judge(end, &captured);
        judgement.summary = self.sandbox.mask.clean(&judgement.summary);
        if !judgement.passed {
            let place = if room.dir == self.sandbox.work.dir {
                "the worktree"
            } else {
                "a clean checkout"
            };
            let text = format!("--- {} failed in {place}\n{}", check.id, captured.shown);
            let dir = &self.journal.dir;
            output::append(dir, &format!("{}\n", text.trim_end())).map_err(Error::at(dir))?;
        }
        Ok(judgement)
    }
}

/// The first few of `files`, unless there are none.
fn named(files: &[String]) -> Option<String> {
    let more = files
        .len()
        .checked_sub(NAMED_FILES)
        .filter(|more| *more > 0)
        .map(|more| format!("{more} more"));
    let named = files
        .iter()
        .take(NAMED_FILES)
        .map(|file| cut(file, 100).into_owned())
        .chain(more);
    (!files.is_empty()).then(|| joined(named, ", "))
}
