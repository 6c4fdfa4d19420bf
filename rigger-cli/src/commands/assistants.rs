//! `setup`, `skill`, `mcp`, `hook`, and the detached process that hooks leave work to.

use std::io::{self, IsTerminal, Read};
use std::path::PathBuf;
use std::time::Duration;

use clap::Args;
use rigger_core::{limits, surrogates};
use rigger_ops::assistant::{self, Assistant, Moment, hook, setup};
use rigger_ops::{Context, Error, Mode, Result, session};
use serde_json::value::RawValue;

use crate::terminal::{self, Terminal};

/// An assistant writes a hook's input as it starts it, so input that takes longer is not coming.
const INPUT_WAIT: Duration = Duration::from_millis(700);

#[derive(Args)]
pub struct Setup {
    /// claude, codex, gemini, cursor or vscode [default: those that are installed]
    #[arg(value_parser = assistant::named)]
    assistants: Vec<&'static Assistant>,
    /// Say what would change, and change nothing
    #[arg(long)]
    check: bool,
    /// Take rigger out again
    #[arg(long)]
    remove: bool,
}

impl Setup {
    pub fn run(self, cx: &Context, terminal: &Terminal) -> Result<bool> {
        let request = setup::Request {
            assistants: self.assistants,
            remove: self.remove,
            mode: Mode::dry_if(self.check),
        };
        terminal.print(cx, setup::setup(cx, request))
    }
}

#[derive(Args)]
pub struct Skill {}

impl Skill {
    pub fn run(self, cx: &Context, terminal: &Terminal) -> Result<bool> {
        terminal.print(cx, Ok(setup::skill()))
    }
}

#[derive(Args)]
pub struct Mcp {
    /// The directory to work in, if there is such a one
    #[arg(long)]
    workspace: Option<PathBuf>,
}

impl Mcp {
    pub fn run(self, cx: &Context, _: &Terminal) -> Result<bool> {
        let mut settings = cx.settings.clone();
        // With no folder open, an editor passes its variable as it is written.
        if let Some(dir) = self
            .workspace
            .map(|dir| cx.path(dir))
            .filter(|dir| dir.is_dir())
        {
            settings.dir = dir;
        }
        rigger_mcp::serve(settings).map(|()| true)
    }
}

#[derive(Args)]
pub struct Hook {
    /// session-start, prompt, file, failure, subagent, stop or session-end
    moment: Moment,
    /// Whose form of reply to give
    #[arg(long, default_value = "claude", value_parser = assistant::named)]
    assistant: &'static Assistant,
}

impl Hook {
    pub fn run(self, cx: &Context, terminal: &Terminal) -> Result<bool> {
        let input = read_input()?;
        let cx = Context::new(hook::settings_of(&input, cx.settings.clone()));
        let reply = hook::fire(&cx, self.moment, self.assistant, &input);
        terminal.tell(&cx);
        cx.abandon();
        reply?
            .map_or(Ok(()), |reply| terminal::write(&reply))
            .map(|()| true)
    }
}

/// The first JSON value of standard input, whether or not the stream is then closed.
fn read_input() -> Result<assistant::Input> {
    if io::stdin().is_terminal() {
        return Ok(assistant::Input::default());
    }
    let mut stdin = rigger_os::process::stdin_within(INPUT_WAIT).take(limits::MESSAGE.bytes as u64);
    let first = serde_json::Deserializer::from_reader(rigger_os::file::decoding(&mut stdin))
        .into_iter::<Box<RawValue>>()
        .next();
    let parse = |raw: Box<RawValue>| {
        let mut json = raw.get().as_bytes().to_vec();
        surrogates::mend(&mut json);
        serde_json::from_slice(&json)
    };
    match first.map(|raw| parse(raw?)).transpose() {
        Err(_) if stdin.limit() == 0 => Err(limits::MESSAGE.exceeded().into()),
        Err(error) => Err(Error::refused(
            format!("the hook's input is not the JSON that assistants send: {error}"),
            "",
        )),
        Ok(input) => Ok(input.unwrap_or_default()),
    }
}

#[derive(Args)]
pub struct FollowUp {
    work: Option<session::FollowUp>,
    project: Option<String>,
}

impl FollowUp {
    pub fn run(self, cx: &Context, _: &Terminal) -> Result<bool> {
        match self.work {
            Some(work) => work.run(cx, self.project.as_deref())?,
            None => rigger_ops::assistant::deed::catch_up(cx)?,
        }
        Ok(true)
    }
}
