//! `project`.

use std::path::PathBuf;

use clap::{Args, Subcommand, value_parser};
use rigger_core::{Language, limits};
use rigger_ops::oversee::retro;
use rigger_ops::{Context, Mode, Result, project};
use rigger_run::config::{self, Switch};

use crate::input::{self, Words, set_or_clear};
use crate::terminal::Terminal;

#[derive(Args)]
pub struct Project {
    #[command(subcommand)]
    action: Action,
}

#[derive(Subcommand)]
#[command(defer = true)]
enum Action {
    /// Record a repository or a folder
    Add {
        /// Its directory
        #[arg(default_value = ".")]
        path: PathBuf,
        /// Its name [default: the directory's]
        #[arg(long)]
        name: Option<String>,
    },
    /// Record a project that has no directory
    Service {
        /// Its name
        name: String,
    },
    /// List the projects
    List,
    /// Print a project's settings
    Show(input::Project),
    /// Change a project's settings
    Set(Box<Set>),
    /// Say how often a project should ship: A, B, C or out
    #[command(
        override_usage = "rigger project tier [PROJECT] TIER [OPTIONS]\n       rigger project \
                          tier [PROJECT] --suggest"
    )]
    Tier {
        #[command(flatten)]
        words: Words,
        /// The weeks between releases [default: A 2, B 4, C 6]
        #[arg(long, value_name = "WEEKS", value_parser = value_parser!(u32).range(1..1000))]
        rhythm: Option<u32>,
        /// Say which tier the last seven weeks speak for, and change nothing
        #[arg(long, conflicts_with = "rhythm")]
        suggest: bool,
    },
    /// Take a project out of the work, and keep it readable
    Retire {
        #[command(flatten)]
        project: input::Project,
        /// The reason, recorded as a decision
        #[arg(long, value_name = "TEXT")]
        why: String,
    },
    /// Bring a retired project back
    Unretire {
        #[command(flatten)]
        project: input::Project,
        /// The reason, recorded as a decision
        #[arg(long, value_name = "TEXT")]
        why: Option<String>,
    },
    /// Give a project another name
    #[command(override_usage = "rigger project rename [PROJECT] NAME")]
    Rename(Words),
    /// Delete a project from the record
    Remove {
        /// The project
        project: String,
        /// Do it, instead of saying what would be deleted
        #[arg(long)]
        yes: bool,
    },
}

#[derive(Args)]
struct Set {
    #[command(flatten)]
    project: input::Project,
    /// Where its checkout or folder now is
    #[arg(long, value_name = "DIR")]
    path: Option<PathBuf>,
    /// One line on what it is
    #[arg(long, value_name = "TEXT")]
    about: Option<String>,
    /// Clear that line
    #[arg(long, conflicts_with = "about")]
    no_about: bool,
    /// The shell command that says it is fit to commit
    #[arg(long, value_name = "CMD")]
    gate: Option<String>,
    /// Clear the gate
    #[arg(long, conflicts_with = "gate")]
    no_gate: bool,
    /// A shell command to run when a sitting ends
    #[arg(long, value_name = "CMD")]
    on_session_end: Option<String>,
    /// Clear that command
    #[arg(long, conflicts_with = "on_session_end")]
    no_on_session_end: bool,
    /// How long those two commands may take [default: 600]
    #[arg(
        long,
        visible_alias = "timeout",
        value_name = "SECONDS",
        value_parser = value_parser!(u32).range(1..)
    )]
    time_limit: Option<u32>,
    /// What its release tags start with in a monorepo, such as cli/
    #[arg(long, value_name = "PREFIX")]
    tag_prefix: Option<String>,
    /// Clear the prefix
    #[arg(long, conflicts_with = "tag_prefix")]
    no_tag_prefix: bool,
    /// The language of its diary and hub: en or ru
    #[arg(long)]
    lang: Option<Language>,
    /// Whether a sitting keeps its first prompt and the last message; off also deletes those kept
    #[arg(long, value_name = "on|off")]
    capture: Option<Switch>,
    #[command(flatten)]
    runs: super::run::Settings,
}

impl Project {
    pub fn run(self, cx: &Context, terminal: &Terminal) -> Result<bool> {
        let text = |text| input::optional_text(text, limits::EVENT);
        let changed = match self.action {
            Action::List => return terminal.print(cx, project::list(cx)),
            Action::Remove { project, yes } => {
                return terminal.print(cx, project::remove(cx, &project, Mode::dry_if(!yes)));
            }
            Action::Add { path, name } => {
                return terminal.print(cx, project::add(cx, &path, name.as_deref()));
            }
            Action::Service { name } => return terminal.print(cx, project::service(cx, &name)),
            Action::Show(project) => return terminal.print(cx, config::show(cx, project.name())),
            Action::Set(set) => {
                let changes = project::Changes {
                    path: set.path,
                    gate: set_or_clear(text(set.gate)?, set.no_gate),
                    on_session_end: set_or_clear(text(set.on_session_end)?, set.no_on_session_end),
                    about: set_or_clear(text(set.about)?, set.no_about),
                    tag_prefix: set_or_clear(set.tag_prefix, set.no_tag_prefix),
                    lang: set.lang,
                    time_limit: set.time_limit,
                    capture: set.capture.map(|it| it == Switch::On),
                };
                return terminal.print(
                    cx,
                    config::set(cx, set.project.name(), changes, set.runs.into()),
                );
            }
            Action::Tier {
                words,
                suggest: true,
                ..
            } => {
                return terminal.print(cx, retro::suggest(cx, words.exactly([])?.0));
            }
            Action::Tier { words, rhythm, .. } => words
                .exactly(["TIER"])
                .and_then(|(name, [tier])| project::tier(cx, name, tier, rhythm)),
            Action::Retire { project, why } => {
                project::retire(cx, project.name(), &input::text(&why, limits::EVENT)?)
            }
            Action::Unretire { project, why } => {
                project::unretire(cx, project.name(), text(why)?.as_deref())
            }
            Action::Rename(words) => words
                .exactly(["NAME"])
                .and_then(|(name, [new_name])| project::rename(cx, name, new_name)),
        };
        terminal.print(cx, changed)
    }
}
