//! `context` and `open`.

use clap::Args;
use rigger_core::limits;
use rigger_ops::guess::{self, Subject};
use rigger_ops::{Context, Result, TaskRef, interactive, packet};
use rigger_run::channel::Call;

use crate::input::{self, Project};
use crate::terminal::Terminal;

#[derive(Args)]
pub struct Packet {
    #[command(flatten)]
    project: Project,
    /// The most tokens that the text may take [default: 3000]
    #[arg(long, value_name = "TOKENS")]
    budget: Option<usize>,
    /// Also show what each section costs and what was left out
    #[arg(long)]
    explain: bool,
    /// Add what the whole history holds on this work
    #[arg(long, value_name = "TEXT")]
    about: Option<String>,
    /// Add the notes and commits of this file, folder or glob, or of these lines (repeatable)
    #[arg(long = "file", value_name = "PATH[:START[-END]]")]
    files: Vec<String>,
    /// Make it the packet for this task: its description, blockers, events and next step, then what bears on it
    #[arg(long)]
    task: Option<TaskRef>,
}

impl Packet {
    pub fn run(mut self, cx: &Context, terminal: &Terminal) -> Result<bool> {
        let mut project = self.project.name();
        if let Some(word) = project.take() {
            match guess::subject(cx, word)? {
                Subject::File => self.files.push(word.to_owned()),
                Subject::Words if self.about.is_none() => self.about = Some(word.to_owned()),
                Subject::Task if self.task.is_none() => self.task = Some(word.into()),
                _ => project = Some(word),
            }
        }
        let about = input::optional_text(self.about, limits::QUERY)?;
        let request = packet::Request {
            budget: self.budget,
            task: self.task,
            explain: self.explain,
            about,
            files: self.files,
            ..Default::default()
        };
        terminal.print(cx, Call::Context(request).make(cx, project))
    }
}

#[derive(Args)]
pub struct Open {
    #[command(flatten)]
    project: Project,
    /// Print the first message, and start nothing
    #[arg(long)]
    print: bool,
    /// The most tokens that the packet may take [default: 3000]
    #[arg(long, value_name = "TOKENS")]
    budget: Option<usize>,
}

impl Open {
    pub fn run(self, cx: &Context, terminal: &Terminal) -> Result<bool> {
        let launch = interactive::launch(cx, self.project.name(), self.budget);
        if self.print || terminal.json {
            return terminal.print(cx, launch);
        }
        terminal.tell(cx);
        launch?.run()
    }
}
