//! `session` and `gate`.

use std::path::PathBuf;

use clap::{Args, Subcommand};
use rigger_core::{SittingId, limits};
use rigger_ops::{Context, Mode, Result, command, session};
use rigger_os::file;
use rigger_os::process::Output;

use crate::input::{self, Project};
use crate::terminal::Terminal;

#[derive(Args)]
pub struct Session {
    #[command(subcommand)]
    action: Action,
}

#[derive(Subcommand)]
#[command(defer = true)]
enum Action {
    /// Open a sitting, or join the one that is open
    Start(Project),
    /// Print the diary entry that the sitting would leave
    Draft {
        #[command(flatten)]
        project: Project,
        /// What to call the entry, after its day
        #[arg(long, value_name = "TEXT")]
        heading: Option<String>,
    },
    /// Close the sitting and write its diary entry
    End {
        #[command(flatten)]
        project: Project,
        /// What to call the entry, after its day
        #[arg(long, value_name = "TEXT")]
        heading: Option<String>,
        /// Use this file, or - for standard input, in place of the composed entry
        #[arg(long, value_name = "FILE")]
        entry: Option<String>,
        /// Also put the entry at the top of this diary
        #[arg(long, value_name = "FILE")]
        diary: Option<PathBuf>,
        /// Say nothing unless the ritual is missing something
        #[arg(long)]
        remind: bool,
    },
    /// Print the last entries of the diary
    Diary {
        #[command(flatten)]
        project: Project,
        /// How many entries to print
        #[arg(long, value_name = "N", default_value_t = 5)]
        limit: usize,
    },
    /// Print what one sitting has kept: its prompt, files, commits and last message
    Show {
        /// Its number
        id: i64,
    },
    /// List the open sittings and the last ended ones
    List {
        #[command(flatten)]
        project: Project,
        /// How many ended sittings to show
        #[arg(long, value_name = "N", default_value_t = 10)]
        limit: usize,
    },
}

impl Session {
    pub fn run(self, cx: &Context, terminal: &Terminal) -> Result<bool> {
        match self.action {
            Action::Start(project) => terminal.print(cx, session::start(cx, project.name())),
            Action::Draft { project, heading } => {
                terminal.print(cx, session::draft(cx, project.name(), heading.as_deref()))
            }
            Action::End {
                project,
                heading,
                entry,
                diary,
                remind,
            } => {
                let entry = match entry.as_deref() {
                    None | Some("-") => input::optional_text(entry, limits::DOCUMENT)?,
                    Some(path) => Some(file::read(path.as_ref(), limits::DOCUMENT)?.text),
                };
                terminal.print(
                    cx,
                    session::end(
                        cx,
                        project.name(),
                        &session::Closing {
                            heading,
                            entry,
                            diary,
                            remind,
                        },
                    ),
                )
            }
            Action::Diary { project, limit } => {
                terminal.print(cx, session::diary(cx, project.name(), 0, limit))
            }
            Action::Show { id } => terminal.print(cx, session::show(cx, SittingId(id))),
            Action::List { project, limit } => {
                terminal.print(cx, session::list(cx, project.name(), limit))
            }
        }
    }
}

#[derive(Args)]
pub struct Gate {
    #[command(flatten)]
    project: Project,
    /// Say what would run, and run nothing
    #[arg(long)]
    check: bool,
}

impl Gate {
    pub fn run(self, cx: &Context, terminal: &Terminal) -> Result<bool> {
        // Standard output is for the JSON alone.
        let output = if terminal.json {
            Output::ToStderr
        } else {
            Output::Inherit
        };
        terminal.print(
            cx,
            command::gate(cx, self.project.name(), Mode::dry_if(self.check), output),
        )
    }
}
