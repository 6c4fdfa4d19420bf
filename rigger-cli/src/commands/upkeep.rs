//! `init`, `sync`, `tidy`, `doctor` and `completions`.

use clap::Args;
use rigger_ops::{Context, Result, doctor, project, sync};

use crate::terminal::Terminal;

#[derive(Args)]
pub struct Init {}

impl Init {
    pub fn run(self, cx: &Context, terminal: &Terminal) -> Result<bool> {
        terminal.print(cx, project::init(cx))
    }
}

#[derive(Args)]
pub struct Sync {
    /// The project [default: the one that the working directory is in, else all]
    project: Option<String>,
    /// Read every repository
    #[arg(long, conflicts_with = "project")]
    all: bool,
}

impl Sync {
    pub fn run(self, cx: &Context, terminal: &Terminal) -> Result<bool> {
        terminal.print(cx, sync::sync(cx, self.project.as_deref(), self.all))
    }
}

#[derive(Args)]
pub struct Tidy {
    #[command(flatten)]
    project: crate::input::Project,
}

impl Tidy {
    pub fn run(self, cx: &Context, terminal: &Terminal) -> Result<bool> {
        terminal.print(cx, rigger_ops::tidy::tidy(cx, self.project.name()))
    }
}

#[derive(Args)]
pub struct Doctor {
    /// Also compare each hub with the record
    #[arg(long)]
    hubs: bool,
    /// Also compare the search index with all of the text
    #[arg(long)]
    deep: bool,
}

impl Doctor {
    pub fn run(self, cx: &Context, terminal: &Terminal) -> Result<bool> {
        let mut diagnosis = doctor::doctor(
            cx,
            doctor::Request {
                hubs: self.hubs,
                deep: self.deep,
            },
        )?;
        diagnosis.mcp = diagnosis.initialised.then(rigger_mcp::description);
        terminal.print(cx, Ok(diagnosis))
    }
}

#[derive(Args)]
pub struct Completions {
    /// The shell to print them for
    shell: clap_complete::Shell,
}

impl Completions {
    pub fn run(self, _: &Context, _: &Terminal) -> Result<bool> {
        let mut script = Vec::new();
        clap_complete::generate(
            self.shell,
            &mut <crate::Cli as clap::CommandFactory>::command(),
            "rigger",
            &mut script,
        );
        crate::terminal::write(&String::from_utf8_lossy(&script)).map(|()| true)
    }
}
