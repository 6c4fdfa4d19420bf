//! A project's own shell commands.

use std::time::Duration;

use rigger_core::text::count;
use rigger_core::{Author, Event, Kind};
use rigger_domain::events;
use rigger_os::process::{self, End, Output};
use serde_json::json;

use crate::{Context, Error, OnDisk, Place, Report, Result};

/// How a command ended.
#[derive(Debug, Clone)]
pub(crate) struct Ran {
    pub command: String,
    pub passed: bool,
    pub exit_code: Option<i32>,
    pub seconds: u64,
    pub verdict: String,
}

impl Ran {
    pub fn account(&self) -> String {
        format!("{}: {}", self.verdict, rigger_core::text::cut(&self.command, 2000))
    }
}

pub(crate) fn run(place: &Place, line: &str, output: Output) -> Result<Ran> {
    let limit = Duration::from_secs(place.project.time_limit.into());
    let outcome = process::run(process::shell(line).current_dir(place.directory()?), &[], output, limit);
    let outcome = outcome.map_err(|error| Error::program("the shell", error))?;
    let seconds = outcome.elapsed.as_secs();
    let time = if seconds == 0 { "under a second".to_owned() } else { count(seconds as usize, "second") };
    let verdict = match outcome.end {
        End::Exit(0) => format!("green in {time}"),
        End::Exit(code) => format!("red (exit {code}) in {time}"),
        End::TimedOut => format!("red (timed out) after {time}"),
        End::Signal | End::Stopped => format!("red (killed) after {time}"),
    };
    let exit_code = if let End::Exit(code) = outcome.end { Some(code) } else { None };
    Ok(Ran { command: line.to_owned(), passed: outcome.succeeded(), exit_code, seconds, verdict })
}

/// Runs the project's gate and records how it ended. With `keep_stdout`, the gate's output goes to standard error.
pub fn gate(cx: &Context, project: Option<&str>, only_check: bool, keep_stdout: bool) -> Result<Report> {
    let place = cx.place(project)?;
    let line = place.project.gate.as_deref().ok_or_else(|| {
        Error::missing(
            format!("{} has no gate", place.name()),
            format!("`rigger project set {} --gate CMD` states one", place.word()),
        )
    })?;
    if only_check {
        let dir = place.directory()?.to_string_lossy();
        return Ok(Report::new(
            json!({"project": place.name(), "command": line, "dir": dir}),
            format!("Would run in {dir}: {line}"),
        ));
    }
    cx.check_not_retired(&place)?;
    let ran = run(&place, line, if keep_stdout { Output::ToStderr } else { Output::Inherit })?;
    let event = Event { kind: Kind::Gate, author: Author::Rigger, body: ran.account(), ..Event::default() };
    let event = cx.write(|writer| Ok(events::record(cx, writer, &place, event)?))?;
    let data = json!({
        "project": place.name(), "command": line, "passed": ran.passed, "exit_code": ran.exit_code,
        "seconds": ran.seconds, "verdict": ran.verdict, "event": event.id,
    });
    Ok(Report::new(data, format!("{} [{}]", ran.account(), event.id)).failing(!ran.passed))
}
