//! A project's own shell commands.

use std::time::Duration;

use rigger_core::text::count;
use rigger_core::{Author, Event, EventId, Kind};
use rigger_domain::events;
use rigger_os::process::{self, End, Output};
use schemars::JsonSchema;
use serde::Serialize;

use crate::{Context, Error, Mode, OnDisk, Place, Result};

/// How a command ended.
#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Ran {
    pub command: String,
    pub passed: bool,
    pub exit_code: Option<i32>,
    pub seconds: u64,
    pub verdict: String,
}

impl Ran {
    pub fn account(&self) -> String {
        format!(
            "{}: {}",
            self.verdict,
            rigger_core::text::cut(&self.command, 2000)
        )
    }
}

pub(crate) fn run(place: &Place, line: &str, output: Output) -> Result<Ran> {
    let limit = Duration::from_secs(place.project.time_limit.into());
    let outcome = process::run(
        process::shell(line).current_dir(place.directory()?),
        &[],
        output,
        limit,
    );
    let outcome = outcome.map_err(|error| Error::program("the shell", error))?;
    let seconds = outcome.elapsed.as_secs();
    let time = if seconds == 0 {
        "under a second".to_owned()
    } else {
        count(seconds as usize, "second")
    };
    let verdict = match outcome.end {
        End::Exit(0) => format!("green in {time}"),
        End::Exit(code) => format!("red (exit {code}) in {time}"),
        End::TimedOut => format!("red (timed out) after {time}"),
        End::Signal | End::Stopped => format!("red (killed) after {time}"),
    };
    let exit_code = if let End::Exit(code) = outcome.end {
        Some(code)
    } else {
        None
    };
    Ok(Ran {
        command: line.to_owned(),
        passed: outcome.succeeded(),
        exit_code,
        seconds,
        verdict,
    })
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(untagged)]
pub enum Gate {
    Ran {
        project: String,
        #[serde(flatten)]
        ran: Ran,
        event: EventId,
    },
    WouldRun {
        project: String,
        command: String,
        dir: String,
    },
}

/// Runs the project's gate, and records how it ended.
pub fn gate(cx: &Context, project: Option<&str>, mode: Mode, output: Output) -> Result<Gate> {
    let place = cx.place(project)?;
    let line = place.project.gate.as_deref().ok_or_else(|| {
        Error::missing(
            format!("{} has no gate", place.name()),
            format!(
                "`rigger project set {} --gate CMD` states one",
                place.word()
            ),
        )
    })?;
    let project = place.name().to_owned();
    if mode.is_dry() {
        let dir = place.directory()?.to_string_lossy().into_owned();
        return Ok(Gate::WouldRun {
            project,
            command: line.to_owned(),
            dir,
        });
    }
    cx.check_not_retired(&place)?;
    let ran = run(&place, line, output)?;
    let event = Event {
        kind: Kind::Gate,
        author: Author::Rigger,
        body: ran.account(),
        ..Event::default()
    };
    let event = cx.write(|writer| Ok(events::record(cx, writer, &place, event)?))?;
    Ok(Gate::Ran {
        project,
        ran,
        event: event.id,
    })
}
