//! `share` and `dump`.

use std::io::{self, ErrorKind, Write};

use clap::Args;
use rigger_ops::{Context, Error, Mode, Result, share};
use rigger_os::file;

use crate::input::Project;
use crate::terminal::Terminal;

#[derive(Args)]
pub struct Share {
    #[command(flatten)]
    project: Project,
    /// Start sharing through this git remote, or join what is there
    #[arg(long, value_name = "URL")]
    remote: Option<String>,
    /// Keep it under refs/rigger/NAME [default: the project's name]
    #[arg(long = "as", value_name = "NAME", requires = "remote")]
    name: Option<String>,
    /// Exchange every shared project
    #[arg(long, conflicts_with_all = ["project", "remote"])]
    all: bool,
    /// Show what would be sent, and send nothing
    #[arg(long)]
    check: bool,
    /// Stop sharing
    #[arg(long, conflicts_with_all = ["remote", "all", "check"])]
    off: bool,
}

impl Share {
    pub fn run(self, cx: &Context, terminal: &Terminal) -> Result<bool> {
        let Self {
            project,
            remote,
            name,
            all,
            check,
            off,
        } = self;
        let mode = Mode::dry_if(check);
        match (off, all) {
            (true, _) => terminal.print(cx, share::stop(cx, project.name())),
            (_, true) => terminal.print(cx, share::share_all(cx, mode)),
            _ => terminal.print(
                cx,
                share::share(cx, project.name(), &share::Request { remote, name, mode }),
            ),
        }
    }
}

#[derive(Args)]
pub struct Dump {
    /// The project [default: the one that the working directory is in, else all]
    project: Option<String>,
    /// Write every project
    #[arg(long, conflicts_with = "project")]
    all: bool,
}

impl Dump {
    pub fn run(self, cx: &Context, _: &Terminal) -> Result<bool> {
        let mut out = io::BufWriter::new(io::stdout().lock());
        match share::dump(cx, self.project.as_deref(), self.all, &mut out)
            .and_then(|()| out.flush().map_err(Error::at("standard output")))
        {
            Err(Error::File(file::Error {
                cause: file::Cause::Io(error),
                ..
            })) if error.kind() == ErrorKind::BrokenPipe => Ok(true),
            result => result.map(|()| true),
        }
    }
}
