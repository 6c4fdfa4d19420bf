//! Cleaning up after runs. Deleting work and closing a task each need evidence, and an error from
//! git is none.

use std::path::Path;
use std::time::SystemTime;

use rigger_core::text::joined;
use rigger_core::{RunId, TaskStatus};
use rigger_git::Stage;
use rigger_ops::erase::JOURNAL;
use rigger_ops::{Context, Error, Result, TaskRef, task};
use schemars::JsonSchema;
use serde::Serialize;

use crate::fleet;
use crate::journal::{Journal, Run, Status, Step};
use crate::sandbox::Walls;
use crate::work::SCRATCH;

#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct Cleaned {
    pub cleaned: Vec<RunId>,
    pub kept: Vec<Kept>,
    /// The runs that were cleaned without their work having been merged, so that their tasks stay
    /// open.
    pub unmerged: Vec<RunId>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Kept {
    pub id: RunId,
    pub why: String,
    #[serde(skip)]
    pub has_ended: bool,
}

/// Removes the worktree, home and branch of each ended run that holds no unmerged work, and closes
/// the task of one that was merged. Journals stay.
pub fn clean(cx: &Context, only: Option<RunId>, discard: bool) -> Result<Cleaned> {
    let runs = only.map_or_else(
        || fleet::each(cx, Journal::ids(cx)),
        |id| Ok(vec![fleet::find(cx, id)?]),
    )?;
    let mut outcome = Cleaned::default();
    for run in runs.iter().filter(|run| !run.cleaned) {
        if let Err(why) = clean_one(cx, run, discard, &mut outcome) {
            outcome.kept.push(Kept {
                id: run.id,
                why: why.to_string(),
                has_ended: run.status != Status::Running,
            });
        }
    }
    Ok(outcome)
}

fn clean_one(cx: &Context, run: &Run, discard: bool, outcome: &mut Cleaned) -> Result<()> {
    let journal = Journal::of(cx, run.id);
    if run.status == Status::Running {
        return Err(Error::refused("it is running", ""));
    }
    let _turn = cx.lock(&format!("clean-{}", run.id))?;
    let walls = Walls::new(cx, &run.git, run.sandbox);
    let confine = |writable: &[&Path]| walls.git(writable);
    let evidence = Evidence::read(run, &journal, &Stage::open(&run.git, &confine)?, discard)?;
    if let Some(why) = evidence.reason_to_keep.filter(|_| !discard) {
        return Err(Error::refused(why, ""));
    }
    let task = TaskRef::from(run.task);
    let is_waiting = run.status == Status::Completed
        && task::find(cx, None, &task)?.1.status == TaskStatus::WaitingHandoff;
    if is_waiting && evidence.is_merged {
        task::change(
            cx,
            None,
            &task,
            task::Change {
                status: Some(TaskStatus::Done),
                ..Default::default()
            },
        )?;
    }
    // What the run wrote follows its branch, whose last commit must be seen before it goes.
    if let Ok(place) = cx.place(Some(&run.project)) {
        rigger_ops::sync::branches::look_again(cx, &place, None);
    }
    run.git.remove()?;
    // The home may hold a copy of the assistant's login.
    for name in ["home", "tools", SCRATCH] {
        rigger_os::file::remove_tree(&journal.path(name))?;
    }
    journal.append(cx, Step::Cleaned)?;
    outcome.cleaned.push(run.id);
    if is_waiting && !evidence.is_merged {
        outcome.unmerged.push(run.id);
    }
    Ok(())
}

struct Evidence {
    /// Whether what the run validated has landed.
    is_merged: bool,
    reason_to_keep: Option<String>,
}

impl Evidence {
    fn read(run: &Run, journal: &Journal, stage: &Stage, discard: bool) -> Result<Self> {
        let branch = &run.git;
        let tip = branch.tip()?;
        let commit = run
            .commit
            .as_deref()
            .map(|commit| branch.resolve(commit))
            .transpose()?
            .flatten();
        let has_landed = |commit: &String| {
            Ok::<_, Error>(run.merged.as_ref() == Some(commit) || stage.is_merged(commit)?)
        };
        let mut is_merged = run.merged.is_some();
        if let Some(commit) = &commit {
            // The owner may have added to it before a squash. A branch that was moved elsewhere
            // says nothing of it.
            let continued = tip
                .iter()
                .find(|tip| *tip != commit && branch.is_ancestor(commit, tip).unwrap_or(false));
            is_merged = is_merged
                || has_landed(commit)?
                || continued.map(has_landed).transpose()? == Some(true);
        }
        let has_worktree = branch
            .worktree
            .try_exists()
            .map_err(Error::at(&branch.worktree))?;
        let held = tip
            .clone()
            .or(commit)
            .unwrap_or_else(|| branch.base.clone());
        let is_safe = || {
            Ok::<_, Error>(
                held == branch.base || has_landed(&held)? || branch.is_held_elsewhere(&held)?,
            )
        };
        let reason_to_keep = if discard || (tip.is_none() && !has_worktree) {
            None
        } else if has_worktree && stage.snapshot()?.tree != branch.tree_of(&held)? {
            Some("its worktree holds work that is not committed".to_owned())
        } else if !is_safe()? {
            Some(
                if tip.is_some() {
                    "its branch is not merged"
                } else {
                    "its worktree is the only copy"
                }
                .to_owned(),
            )
        } else if has_worktree {
            ignored_work(run, journal, stage)?
        } else {
            None
        };
        Ok(Self {
            is_merged,
            reason_to_keep,
        })
    }
}

/// Why the files that git ignores must stay. A build's output need not, and nor need what
/// `--prepare` made.
fn ignored_work(run: &Run, journal: &Journal, stage: &Stage) -> Result<Option<String>> {
    let mut ignored = stage.left_out()?;
    let what = if run.commit.is_none() {
        "all that it made is ignored by git"
    } else {
        let ended = saved_at(&journal.path(JOURNAL));
        // A file's clock ticks in milliseconds, and one of the same tick may be the later.
        ignored.retain(|path| saved_at(&run.worktree.join(path)) >= ended);
        "its worktree holds files that git ignores, saved since it ended"
    };
    Ok((!ignored.is_empty()).then(|| format!("{what}: {}", joined(ignored.iter().take(5), ", "))))
}

/// `None` for anything but a file.
fn saved_at(path: &Path) -> Option<SystemTime> {
    path.symlink_metadata()
        .ok()
        .filter(|it| it.is_file())?
        .modified()
        .ok()
}
