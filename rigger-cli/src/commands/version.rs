//! `version`.

use clap::{Args, Subcommand};
use rigger_core::Week;
use rigger_ops::{Context, Result, version};

use crate::input::{Project, Words};
use crate::terminal::Terminal;

#[derive(Args)]
pub struct Version {
    #[command(subcommand)]
    action: Action,
}

#[derive(Subcommand)]
#[command(defer = true)]
enum Action {
    /// Plan a version, or add to one
    #[command(override_usage = "rigger version add [PROJECT] VERSION [OPTIONS]")]
    Add {
        #[command(flatten)]
        words: Words,
        /// What the stage is called
        #[arg(long)]
        title: Option<String>,
        /// A task of it (repeatable)
        #[arg(long = "task", value_name = "TITLE")]
        tasks: Vec<String>,
        /// The week in which it is to ship, such as 2027-W05
        #[arg(long)]
        week: Option<Week>,
    },
    /// Set the week in which a version is to ship
    #[command(override_usage = "rigger version plan [PROJECT] VERSION (--week WEEK | --clear)")]
    Plan {
        #[command(flatten)]
        words: Words,
        /// An ISO week, such as 2027-W05
        #[arg(long, required_unless_present = "clear")]
        week: Option<Week>,
        /// Take it off the calendar
        #[arg(long, conflicts_with = "week")]
        clear: bool,
    },
    /// Print a version with its tasks, by default the current stage
    #[command(override_usage = "rigger version show [PROJECT] [VERSION]")]
    Show(Words),
    /// List the planned and shipped versions
    List(Project),
    /// Take a version out of the plan, and drop its open tasks
    #[command(override_usage = "rigger version remove [PROJECT] VERSION")]
    Remove(Words),
}

impl Version {
    pub fn run(self, cx: &Context, terminal: &Terminal) -> Result<bool> {
        match self.action {
            Action::Add {
                words,
                title,
                tasks,
                week,
            } => {
                let (project, [name]) = words.exactly(["VERSION"])?;
                let new = version::New {
                    name: name.to_owned(),
                    title,
                    tasks,
                    week,
                };
                terminal.print(cx, version::add(cx, project, new))
            }
            Action::Plan { words, week, .. } => {
                let (project, [name]) = words.exactly(["VERSION"])?;
                terminal.print(cx, version::plan(cx, project, name, week))
            }
            Action::Show(words) => {
                let (project, [], name) = words.and_maybe(cx, "[VERSION]")?;
                terminal.print(cx, version::show(cx, project, name))
            }
            Action::List(project) => terminal.print(cx, version::list(cx, project.name())),
            Action::Remove(words) => {
                let (project, [name]) = words.exactly(["VERSION"])?;
                terminal.print(cx, version::remove(cx, project, name))
            }
        }
    }
}
