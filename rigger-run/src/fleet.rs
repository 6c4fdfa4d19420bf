//! Looking at runs, steering them, and cleaning up after them.

use std::collections::HashMap;
use std::io::{Read, Write};
use std::time::{Duration, Instant};

use rigger_core::text::{printable, tidy};
use rigger_core::{RunId, limits};
use rigger_ops::erase::OUTPUT_LOG;
use rigger_ops::{Clock, Context, Error, Report, Result, table};
use serde_json::json;

use crate::journal::{Journal, Line, Run, Status, Step};

const POLL: Duration = Duration::from_millis(100);
const TIMELINE: usize = 40;
/// The journals of cleaned runs stay, so the list looks only this far back.
const LISTED: usize = 500;

pub(crate) fn each(cx: &Context, ids: impl IntoIterator<Item = RunId>) -> Result<Vec<Run>> {
    let names: HashMap<_, _> = cx.projects()?.into_iter().map(|project| (project.id, project.name)).collect();
    let named = |run: Run| Some(Run { project: names.get(&run.project_id)?.clone(), ..run });
    Ok(ids.into_iter().filter_map(|id| named(Journal::of(cx, id).run(cx))).collect())
}

pub(crate) fn find(cx: &Context, id: RunId) -> Result<Run> {
    each(cx, [id])?.pop().ok_or_else(|| Error::missing(format!("there is no run {id}"), "`rigger run list` shows them"))
}

/// The runs that have not been cleaned, newest first.
pub fn runs(cx: &Context, project: Option<&str>) -> Result<Vec<Run>> {
    project.map(|_| cx.place(project)).transpose()?;
    let mut runs = each(cx, Journal::ids(cx).into_iter().take(LISTED))?;
    runs.retain(|run| !run.cleaned && project.is_none_or(|name| run.project == name));
    Ok(runs)
}

pub fn with_timeline(cx: &Context, id: RunId) -> Result<(Run, Vec<Line>)> {
    let (run, mut lines) = (find(cx, id)?, Journal::of(cx, id).lines());
    Ok((run, lines.split_off(lines.len().saturating_sub(TIMELINE))))
}

pub(crate) fn summary(run: &Run) -> String {
    let detail = match (&run.detail, run.status) {
        (Some(detail), _) => detail.clone(),
        (None, Status::Died) => format!("its supervisor died; its work is in {}", run.worktree.display()),
        (None, _) => format!("on {}; `rigger run attach {}` follows it", run.branch, run.id),
    };
    format!("Run {} of task {} ({}): {detail}", run.id, run.task, run.status)
}

pub fn list(cx: &Context, project: Option<&str>) -> Result<Report> {
    let runs = runs(cx, project)?;
    let rows = runs.iter().map(|it| {
        [format!("[{}]", it.id), it.project.clone(), it.status.to_string(), it.branch.clone(), it.title.clone()]
    });
    Ok(Report::of_lines(
        json!({"runs": runs}),
        table(rows, cx.settings.width),
        "No runs. `rigger run dispatch TASK` starts one.",
    ))
}

pub fn show(cx: &Context, id: RunId) -> Result<Report> {
    let (run, timeline) = with_timeline(cx, id)?;
    let mut lines = vec![summary(&run), String::new()];
    lines.extend(table(timeline.iter().map(|line| [cx.minute(line.at), line.step.to_string()]), cx.settings.width));
    Ok(Report::of_lines(json!({"run": run, "timeline": timeline}), lines, ""))
}

/// Copies the assistant's output to `out`, from its start until the run ends.
pub fn attach(cx: &Context, id: RunId, out: &mut dyn Write) -> Result<Report> {
    let (path, mut log, mut unread) = (Journal::of(cx, id).path(OUTPUT_LOG), None, Vec::new());
    loop {
        let run = find(cx, id)?;
        log = log.or_else(|| std::fs::File::open(&path).ok());
        while log
            .as_mut()
            .map(|log| log.take(1 << 20).read_to_end(&mut unread))
            .transpose()
            .map_err(Error::at(&path))?
            .is_some_and(|read| read > 0)
        {
            // The last character may not have arrived whole.
            let whole = std::str::from_utf8(&unread)
                .err()
                .filter(|error| error.error_len().is_none())
                .map_or(unread.len(), |error| error.valid_up_to());
            let text = String::from_utf8_lossy(&unread.drain(..whole).collect::<Vec<_>>()).into_owned();
            if out.write_all(printable(&text).as_bytes()).and_then(|()| out.flush()).is_err() {
                return Ok(Report::default());
            }
        }
        if run.status != Status::Running {
            return Ok(Report::new(json!({"run": run}), summary(&run)));
        }
        std::thread::sleep(POLL);
    }
}

fn tell(cx: &Context, id: RunId, step: Step) -> Result<()> {
    find(cx, id)?;
    match Journal::of(cx, id).append_if(cx, step, |run| run.status == Status::Running)? {
        true => Ok(()),
        false => Err(Error::refused(format!("run {id} has ended"), format!("`rigger run show {id}` says how"))),
    }
}

/// The assistant gets a direction in its next brief, and the run does not complete before that.
pub fn direct(cx: &Context, id: RunId, text: &str) -> Result<Report> {
    limits::EVENT.check(text)?;
    tell(cx, id, Step::Direction { text: tidy(text) })?;
    Ok(Report::new(
        json!({"run": find(cx, id)?, "journalled": true}),
        format!("Run {id} has the direction in its journal, for its next attempt."),
    ))
}

pub fn stop(cx: &Context, id: RunId) -> Result<Report> {
    tell(cx, id, Step::StopAsked)?;
    let started = Instant::now();
    while find(cx, id)?.status == Status::Running && started.elapsed() < Duration::from_secs(30) {
        std::thread::sleep(POLL / 10);
    }
    let run = find(cx, id)?;
    Ok(Report::new(json!({"run": run}), summary(&run)))
}
