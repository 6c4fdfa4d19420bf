//! Handing the terminal to an assistant or an editor.

use schemars::JsonSchema;
use serde::Serialize;

use crate::{Context, Error, Result, packet};

/// An assistant, and the first message to start it with.
#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Launch {
    pub project: String,
    pub dir: String,
    pub program: String,
    pub message: String,
}

pub fn launch(cx: &Context, project: Option<&str>, budget: Option<usize>) -> Result<Launch> {
    let place = cx.place_or_record(project)?;
    let project = place.name().to_owned();
    let dir = place.root.to_string_lossy().into_owned();
    let packet = packet::of(
        cx,
        place,
        &packet::Request {
            budget,
            ..packet::Request::default()
        },
    )?;
    let message = format!(
        "This is where {project} stands, from its record. Start from the next step, and record \
         decisions, findings and pitfalls with rigger as you go.\n\n{}",
        packet.text()
    );
    let program = cx
        .settings
        .variable("RIGGER_ASSISTANT")
        .unwrap_or("claude")
        .to_owned();
    Ok(Launch {
        project,
        dir,
        program,
        message,
    })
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
    let words = if is_path {
        vec![line.to_owned()]
    } else {
        shlex::split(line).unwrap_or_default()
    };
    let (program, arguments) = words
        .split_first()
        .ok_or_else(|| Error::program(line, "it is not a command"))?;
    let mut command = std::process::Command::new(program);
    command
        .args(arguments)
        .arg(argument)
        .current_dir(dir.unwrap_or("."));
    Ok(command
        .status()
        .map_err(|error| Error::program(program, error))?
        .success())
}

/// Lets the user edit `text`, and hands the result to `store`. If that fails, the edited file is
/// kept and named.
pub fn with_editor<T>(
    cx: &Context,
    text: &str,
    store: impl FnOnce(String) -> Result<T>,
) -> Result<T> {
    let editor = ["RIGGER_EDITOR", "VISUAL", "EDITOR"]
        .iter()
        .find_map(|name| cx.settings.variable(name));
    let editor = editor.unwrap_or(if cfg!(windows) { "notepad" } else { "vi" });
    let draft = tempfile::Builder::new()
        .prefix("rigger-")
        .suffix(".md")
        .tempfile()
        .map_err(Error::at(std::env::temp_dir()))?;
    let mut draft = draft.into_temp_path();
    std::fs::write(&draft, text).map_err(Error::at(&*draft))?;
    let stored = match interactive(editor, draft.as_os_str(), None)? {
        true => rigger_os::file::read(&draft, rigger_core::limits::DOCUMENT)
            .map_err(Error::from)
            .and_then(|it| store(it.text)),
        false => Err(Error::program(
            editor,
            "it did not end well, so nothing was stored",
        )),
    };
    if stored.is_err() && std::fs::read(&draft).is_ok_and(|edited| edited != text.as_bytes()) {
        draft.disable_cleanup(true);
        cx.notice(format!("your text is kept in {}", draft.display()));
    }
    stored
}
