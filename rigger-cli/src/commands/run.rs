//! `run`, and the options of `project set` that are about runs.

use std::path::PathBuf;

use clap::{Args, Subcommand, value_parser};
use rigger_core::{RunId, limits};
use rigger_ops::{Context, Mode, Result};
use rigger_run::config::{Config, MergeMethod, Switch};
use rigger_run::network::relay;
use rigger_run::{clean, dispatch, fleet, verdict};

use crate::input::{self, Words};
use crate::terminal::Terminal;

#[derive(Args)]
pub struct Run {
    #[command(subcommand)]
    action: Action,
}

#[derive(Args)]
struct Id {
    /// The run's id
    run: RunId,
}

#[derive(Subcommand)]
#[command(defer = true)]
enum Action {
    /// Send a task to the project's assistant, on a branch of its own
    #[command(
        override_usage = "rigger run dispatch [PROJECT] TASK [OPTIONS]\n       rigger run \
                          dispatch [PROJECT] --ready [OPTIONS]"
    )]
    Dispatch {
        #[command(flatten)]
        words: Words,
        /// Work through the ready tasks, and return when the last has ended
        #[arg(long)]
        ready: bool,
        /// How many of them to run at once
        #[arg(
            long,
            value_name = "N",
            default_value_t = 1,
            value_parser = value_parser!(u16).range(1..=64)
        )]
        jobs: u16,
        /// Return when the run has ended, with exit 1 unless it completed
        #[arg(long)]
        wait: bool,
        /// Print the brief, and start nothing
        #[arg(long)]
        dry_run: bool,
        /// off gives the assistant all of your rights
        #[arg(long, value_name = "on|off")]
        sandbox: Option<Switch>,
    },
    /// List the runs
    List {
        /// Only this project's
        project: Option<String>,
    },
    /// Print a run with its recent timeline
    Show(Id),
    /// Follow the assistant's output until the run ends
    Attach(Id),
    /// Give a run a direction for its next attempt
    Direct {
        #[command(flatten)]
        id: Id,
        /// The direction
        text: String,
    },
    /// Stop a run, and keep its work
    Stop(Id),
    /// Remove the worktrees and branches of ended runs that hold no unmerged work
    Clean {
        /// Only this run
        run: Option<RunId>,
        /// Throw its work away, merged or not
        #[arg(long, requires = "run")]
        discard: bool,
    },
    /// Give the merge gate's verdict on a pull request
    #[command(override_usage = "rigger run gate [PROJECT] PR")]
    Gate(Words),
    #[command(hide = true)]
    Supervise(Id),
    #[command(hide = true)]
    Relay {
        way_out: PathBuf,
        #[arg(long = "port")]
        ports: Vec<u16>,
        line: String,
    },
}

impl Run {
    pub fn run(self, cx: &Context, terminal: &Terminal) -> Result<bool> {
        match self.action {
            Action::Dispatch {
                words,
                ready,
                jobs,
                wait,
                dry_run,
                sandbox,
            } => {
                let options = dispatch::Options {
                    wait,
                    mode: Mode::dry_if(dry_run),
                    sandbox,
                };
                match ready {
                    true => terminal.print(
                        cx,
                        dispatch::ready(cx, words.exactly([])?.0, jobs.into(), options),
                    ),
                    false => words.exactly(["TASK"]).and_then(|(project, [task])| {
                        terminal.print(cx, dispatch::one(cx, project, &task.into(), options))
                    }),
                }
            }
            Action::List { project } => terminal.print(cx, fleet::list(cx, project.as_deref())),
            Action::Show(id) => terminal.print(cx, fleet::show(cx, id.run)),
            Action::Attach(id) if terminal.json => {
                terminal.print(cx, fleet::attach(cx, id.run, &mut std::io::stderr()))
            }
            Action::Attach(id) => {
                terminal.print(cx, fleet::attach(cx, id.run, &mut std::io::stdout()))
            }
            Action::Direct { id, text } => terminal.print(
                cx,
                fleet::direct(cx, id.run, &input::text(&text, limits::EVENT)?),
            ),
            Action::Stop(id) => terminal.print(cx, fleet::stop(cx, id.run)),
            Action::Clean { run, discard } => terminal.print(cx, clean::clean(cx, run, discard)),
            Action::Gate(words) => {
                let (project, [pr]) = words.exactly(["PR"])?;
                terminal.print(cx, verdict::judge(cx, project, pr))
            }
            // A validator's exit code is its verdict, so it is passed on as it is.
            Action::Relay {
                way_out,
                ports,
                line,
            } => std::process::exit(relay::run(&way_out, &ports, &line)?),
            Action::Supervise(id) => rigger_run::supervise(cx, id.run).map(|()| true),
        }
    }
}

#[derive(Args)]
#[command(next_help_heading = "Options for runs, each cleared by an empty value")]
pub struct Settings {
    /// claude, codex, gemini, or a command that reads its brief on standard input
    #[arg(long, value_name = "CMD")]
    agent: Option<String>,
    /// A variable to pass to the run, such as its login (repeatable)
    #[arg(long, value_name = "NAME")]
    agent_env: Option<Vec<String>>,
    /// A file or folder that the run may read (repeatable)
    #[arg(long = "agent-file", value_name = "PATH")]
    agent_files: Option<Vec<String>>,
    /// Whether runs are sandboxed [default: on]
    #[arg(long, value_name = "on|off")]
    sandbox: Option<Switch>,
    /// A port of this machine to open to the run (repeatable)
    #[arg(long = "allow-port", value_name = "N", value_parser = port)]
    allowed_ports: Option<Vec<Port>>,
    /// Put the run on this machine's own network, with every local service open to it [default:
    /// off]
    #[arg(long, value_name = "on|off")]
    host_network: Option<Switch>,
    /// A command to run before the work and before each check, such as one that installs
    /// dependencies
    #[arg(long, value_name = "CMD")]
    prepare: Option<String>,
    /// Register an executable that judges a run's worktree; `ID=` removes it (repeatable)
    #[arg(long = "validator", value_name = "ID=CMD", value_parser = registration)]
    validators: Vec<(String, String)>,
    /// How often the assistant may try [default: 5]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    max_attempts: Option<u32>,
    /// How long a whole run may take [default: 7200]
    #[arg(long, value_name = "SECONDS", value_parser = value_parser!(u32).range(1..))]
    run_time_limit: Option<u32>,
    /// Push the branch and open a pull request [default: off]
    #[arg(long, value_name = "on|off")]
    pr: Option<Switch>,
    /// Also merge it once the gate approves [default: off]
    #[arg(long, value_name = "on|off")]
    merge: Option<Switch>,
    /// squash, merge or rebase [default: squash]
    #[arg(long, value_name = "METHOD")]
    merge_method: Option<MergeMethod>,
    /// A check that may fail, with * as a wildcard (repeatable)
    #[arg(long = "allowed-failure", value_name = "NAME")]
    allowed_failures: Option<Vec<String>>,
    /// Where `task pull` reads: github[:OWNER/NAME], linear[:TEAM] or exec:CMD
    #[arg(long)]
    source: Option<String>,
    /// Write a run's progress back to its issue [default: off]
    #[arg(long, value_name = "on|off")]
    write_back: Option<Switch>,
}

/// `None` for the empty value that clears the list.
#[derive(Clone)]
struct Port(Option<u16>);

fn port(text: &str) -> std::result::Result<Port, &'static str> {
    match text.parse() {
        _ if text.is_empty() => Ok(Port(None)),
        Ok(port @ 1024..) => Ok(Port(Some(port))),
        _ => Err("give a port from 1024 to 65535; a lower one needs `--host-network on`"),
    }
}

fn registration(text: &str) -> std::result::Result<(String, String), &'static str> {
    text.split_once('=')
        .filter(|(id, _)| !id.is_empty() && !id.contains(' '))
        .map(|(id, command)| (id.into(), command.into()))
        .ok_or("write it as ID=CMD")
}

impl From<Settings> for Config {
    fn from(it: Settings) -> Self {
        Self {
            agent: it.agent,
            agent_env: it.agent_env,
            agent_files: it
                .agent_files
                .map(|files| files.into_iter().map(PathBuf::from).collect()),
            sandbox: it.sandbox,
            allowed_ports: it
                .allowed_ports
                .map(|ports| ports.into_iter().filter_map(|port| port.0).collect()),
            host_network: it.host_network,
            prepare: it.prepare,
            validators: it.validators.into_iter().collect(),
            max_attempts: it.max_attempts,
            run_time_limit: it.run_time_limit,
            pr: it.pr,
            merge: it.merge,
            merge_method: it.merge_method,
            allowed_failures: it.allowed_failures,
            source: it.source,
            write_back: it.write_back,
        }
    }
}
