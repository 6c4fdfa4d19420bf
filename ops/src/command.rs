//! A project's own shell commands, and the assistant that `open` starts.

use std::time::Duration;

use rigger_core::text::count;
use rigger_core::{Author, Event, Kind};
use rigger_os::process::{self, End, Output};
use serde::Serialize;
use serde_json::json;

use crate::{Context, Error, Place, Report, Result, event, packet};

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
    place.check_not_retired()?;
    let ran = run(&place, line, if keep_stdout { Output::ToStderr } else { Output::Inherit })?;
    let event = Event { kind: Kind::Gate, author: Author::Rigger, body: ran.account(), ..Event::default() };
    let event = cx.write(|writer| event::record(cx, writer, &place, event))?;
    let data = json!({
        "project": place.name(), "command": line, "passed": ran.passed, "exit_code": ran.exit_code,
        "seconds": ran.seconds, "verdict": ran.verdict, "event": event.id,
    });
    Ok(Report::new(data, format!("{} [{}]", ran.account(), event.id)).failing(!ran.passed))
}

/// An assistant, and the first message to start it with.
#[derive(Debug, Clone, Serialize)]
pub struct Launch {
    pub project: String,
    pub dir: String,
    pub program: String,
    pub message: String,
}

pub fn launch(cx: &Context, project: Option<&str>, budget: Option<usize>) -> Result<Report<Launch>> {
    let place = cx.place_or_record(project)?;
    let (project, dir) = (place.name().to_owned(), place.root.to_string_lossy().into_owned());
    let packet = packet::of(cx, place, &packet::Request { budget, ..packet::Request::default() })?;
    let message = format!(
        "This is where {project} stands, from its record. Start from the next step, and record decisions, findings \
         and pitfalls with rigger as you go.\n\n{}",
        packet.text()
    );
    let program = cx.settings.variable("RIGGER_ASSISTANT").unwrap_or("claude").to_owned();
    Ok(Report::new(Launch { project, dir, program, message: message.clone() }, message))
}

impl Launch {
    /// Hands the terminal to the assistant, and says whether it ended well.
    pub fn run(&self) -> Result<bool> {
        interactive(&self.program, self.message.as_ref(), Some(&self.dir))
    }
}

/// Runs a program that talks to the user, and so has no time limit.
fn interactive(line: &str, argument: &std::ffi::OsStr, dir: Option<&str>) -> Result<bool> {
    let is_path = std::path::Path::new(line).is_file();
    let words = if is_path { vec![line.to_owned()] } else { shlex::split(line).unwrap_or_default() };
    let (program, arguments) = words.split_first().ok_or_else(|| Error::program(line, "it is not a command"))?;
    let mut command = std::process::Command::new(program);
    command.args(arguments).arg(argument).current_dir(dir.unwrap_or("."));
    Ok(command.status().map_err(|error| Error::program(program, error))?.success())
}

/// Lets the user edit `text`, and hands the result to `store`. If that fails, the edited file is kept and named.
pub fn with_editor(cx: &Context, text: &str, store: impl FnOnce(String) -> Result<Report>) -> Result<Report> {
    let editor = ["RIGGER_EDITOR", "VISUAL", "EDITOR"].iter().find_map(|name| cx.settings.variable(name));
    let editor = editor.unwrap_or(if cfg!(windows) { "notepad" } else { "vi" });
    let draft =
        tempfile::Builder::new().prefix("rigger-").suffix(".md").tempfile().map_err(Error::at(std::env::temp_dir()))?;
    let mut draft = draft.into_temp_path();
    std::fs::write(&draft, text).map_err(Error::at(&*draft))?;
    let stored = match interactive(editor, draft.as_os_str(), None)? {
        true => rigger_os::file::read(&draft, rigger_core::limits::DOCUMENT)
            .map_err(Error::from)
            .and_then(|it| store(it.text)),
        false => Err(Error::program(editor, "it did not end well, so nothing was stored")),
    };
    if stored.is_err() && std::fs::read(&draft).is_ok_and(|edited| edited != text.as_bytes()) {
        draft.disable_cleanup(true);
        cx.notice(format!("your text is kept in {}", draft.display()));
    }
    stored
}
