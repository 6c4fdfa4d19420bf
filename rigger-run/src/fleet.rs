//! Looking at runs, steering them, and cleaning up after them.

use std::collections::HashMap;
use std::io::{Read, Write};
use std::time::{Duration, Instant};

use rigger_core::text::{printable, tidy};
use rigger_core::{RunId, limits};
use rigger_ops::erase::OUTPUT_LOG;
use rigger_ops::{Context, Error, Result};
use schemars::JsonSchema;
use serde::Serialize;

use crate::journal::{Journal, Line, Run, Status, Step};

const POLL: Duration = Duration::from_millis(100);
const TIMELINE: usize = 40;
/// The journals of cleaned runs stay, so the list looks only this far back.
const LISTED: usize = 500;

pub(crate) fn each(cx: &Context, ids: impl IntoIterator<Item = RunId>) -> Result<Vec<Run>> {
    let names: HashMap<_, _> = cx
        .projects()?
        .into_iter()
        .map(|project| (project.id, project.name))
        .collect();
    let named = |run: Run| {
        Some(Run {
            project: names.get(&run.project_id)?.clone(),
            ..run
        })
    };
    Ok(ids
        .into_iter()
        .filter_map(|id| named(Journal::of(cx, id).run(cx)))
        .collect())
}

pub(crate) fn find(cx: &Context, id: RunId) -> Result<Run> {
    each(cx, [id])?.pop().ok_or_else(|| {
        Error::missing(
            format!("there is no run {id}"),
            "`rigger run list` shows them",
        )
    })
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Fleet {
    pub runs: Vec<Run>,
}

/// The runs that have not been cleaned, newest first.
pub fn list(cx: &Context, project: Option<&str>) -> Result<Fleet> {
    if project.is_some() {
        cx.place(project)?;
    }
    let mut runs = each(cx, Journal::ids(cx).into_iter().take(LISTED))?;
    runs.retain(|run| !run.cleaned && project.is_none_or(|name| run.project == name));
    Ok(Fleet { runs })
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Shown {
    pub run: Run,
    pub timeline: Vec<Line>,
}

pub fn show(cx: &Context, id: RunId) -> Result<Shown> {
    let run = find(cx, id)?;
    let mut lines = Journal::of(cx, id).lines();
    Ok(Shown {
        run,
        timeline: lines.split_off(lines.len().saturating_sub(TIMELINE)),
    })
}

/// A run as it stands after a command.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Seen {
    pub run: Run,
    /// Whether the command waited for it to complete.
    #[serde(skip)]
    pub was_awaited: bool,
}

impl From<Run> for Seen {
    fn from(run: Run) -> Self {
        Self {
            run,
            was_awaited: false,
        }
    }
}

/// Copies the assistant's output to `out`, from its start until the run ends or the reader goes
/// away.
pub fn attach(cx: &Context, id: RunId, out: &mut dyn Write) -> Result<Seen> {
    let path = Journal::of(cx, id).path(OUTPUT_LOG);
    let mut log = None;
    let mut unread = Vec::new();
    loop {
        let run = find(cx, id)?;
        log = log.or_else(|| std::fs::File::open(&path).ok());
        while let Some(log) = &mut log
            && log
                .take(1 << 20)
                .read_to_end(&mut unread)
                .map_err(Error::at(&path))?
                > 0
        {
            let text = take_whole_characters(&mut unread);
            if out
                .write_all(printable(&text).as_bytes())
                .and_then(|()| out.flush())
                .is_err()
            {
                return Ok(run.into());
            }
        }
        if run.status != Status::Running {
            return Ok(run.into());
        }
        std::thread::sleep(POLL);
    }
}

/// The last character may not have arrived whole, and then stays.
fn take_whole_characters(bytes: &mut Vec<u8>) -> String {
    let torn = std::str::from_utf8(bytes)
        .err()
        .filter(|error| error.error_len().is_none());
    let whole = torn.map_or(bytes.len(), |error| error.valid_up_to());
    String::from_utf8_lossy(bytes.drain(..whole).as_slice()).into_owned()
}

fn tell(cx: &Context, id: RunId, step: Step) -> Result<()> {
    find(cx, id)?;
    match Journal::of(cx, id).append_if(cx, step, |run| run.status == Status::Running)? {
        true => Ok(()),
        false => Err(Error::refused(
            format!("run {id} has ended"),
            format!("`rigger run show {id}` says how"),
        )),
    }
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Directed {
    pub run: Run,
    pub journalled: bool,
}

/// The assistant gets a direction in its next brief, and the run does not complete before that.
pub fn direct(cx: &Context, id: RunId, text: &str) -> Result<Directed> {
    limits::EVENT.check(text)?;
    tell(cx, id, Step::Direction { text: tidy(text) })?;
    Ok(Directed {
        run: find(cx, id)?,
        journalled: true,
    })
}

pub fn stop(cx: &Context, id: RunId) -> Result<Seen> {
    tell(cx, id, Step::StopAsked)?;
    let started = Instant::now();
    while find(cx, id)?.status == Status::Running && started.elapsed() < Duration::from_secs(30) {
        std::thread::sleep(POLL / 10);
    }
    Ok(find(cx, id)?.into())
}
