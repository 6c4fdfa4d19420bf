//! `event`, and the commands that change what stands: `pin`, `unpin`, `amend` and `retract`.

use clap::Args;
use rigger_core::limits;
use rigger_ops::event::{self, Revision};
use rigger_ops::forget::{self, Target};
use rigger_ops::{Context, Mode, Result};
use rigger_run::channel::Call;

use crate::input::{self, Words};
use crate::terminal::Terminal;

#[derive(Args)]
#[command(override_usage = "rigger event [PROJECT] ID\n       rigger event [PROJECT] HASH")]
pub struct Show {
    #[command(flatten)]
    words: Words,
}

impl Show {
    pub fn run(self, cx: &Context, terminal: &Terminal) -> Result<bool> {
        let (project, [id]) = self.words.exactly(["ID"])?;
        terminal.print(cx, Call::Event(id.into()).make(cx, project))
    }
}

#[derive(Args)]
#[command(override_usage = if PINNED {
    "rigger pin [PROJECT] ID"
} else {
    "rigger unpin [PROJECT] ID"
})]
pub struct Pin<const PINNED: bool> {
    #[command(flatten)]
    words: Words,
}

impl<const PINNED: bool> Pin<PINNED> {
    pub fn run(self, cx: &Context, terminal: &Terminal) -> Result<bool> {
        let (project, [id]) = self.words.exactly(["ID"])?;
        let revision = if PINNED {
            Revision::Pin
        } else {
            Revision::Unpin
        };
        terminal.print(cx, event::revise(cx, project, &id.into(), revision))
    }
}

#[derive(Args)]
#[command(override_usage = "rigger amend [PROJECT] ID [TEXT] [OPTIONS]")]
pub struct Amend {
    #[command(flatten)]
    words: Words,
    /// Tie it to this file, folder or glob in place of its own (repeatable)
    #[arg(long = "file", value_name = "PATH")]
    files: Vec<String>,
}

impl Amend {
    pub fn run(self, cx: &Context, terminal: &Terminal) -> Result<bool> {
        let (project, id, text) = if self.files.is_empty() {
            let (project, [id, text]) = self.words.exactly(["ID", "TEXT"])?;
            (project, id, Some(text))
        } else {
            let (project, [id], text) = self.words.and_maybe(cx, "ID [TEXT]")?;
            (project, id, text)
        };
        let revision = Revision::Amend {
            text: input::optional_text(text.map(str::to_owned), limits::EVENT)?,
            files: self.files,
        };
        terminal.print(cx, event::revise(cx, project, &id.into(), revision))
    }
}

#[derive(Args)]
#[command(override_usage = "rigger retract [PROJECT] ID [OPTIONS]")]
pub struct Retract {
    #[command(flatten)]
    words: Words,
    /// Why it is no longer so
    #[arg(long, value_name = "TEXT")]
    why: Option<String>,
}

impl Retract {
    pub fn run(self, cx: &Context, terminal: &Terminal) -> Result<bool> {
        let (project, [id]) = self.words.exactly(["ID"])?;
        let why = input::optional_text(self.why, limits::EVENT)?;
        terminal.print(
            cx,
            event::revise(cx, project, &id.into(), Revision::Retract { why }),
        )
    }
}

#[derive(Args)]
#[command(
    override_usage = "rigger forget [PROJECT] ID [--yes]\n       rigger forget [PROJECT] --text \
                      STRING [--yes]"
)]
pub struct Forget {
    #[command(flatten)]
    words: Words,
    /// Erase this exact string wherever the project has it; - reads it from standard input
    #[arg(long, value_name = "STRING", allow_hyphen_values = true)]
    text: Option<String>,
    /// Do it, instead of listing what would change
    #[arg(long)]
    yes: bool,
}

impl Forget {
    pub fn run(self, cx: &Context, terminal: &Terminal) -> Result<bool> {
        let text = input::optional_text(self.text, limits::EVENT)?;
        let (project, target) = match text {
            Some(text) => (self.words.exactly([])?.0, Target::Text(text)),
            None => {
                let (project, [id]) = self.words.exactly(["ID"])?;
                (project, Target::Event(id.into()))
            }
        };
        terminal.print(
            cx,
            forget::forget(cx, project, target, Mode::dry_if(!self.yes)),
        )
    }
}
