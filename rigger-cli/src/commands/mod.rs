//! The commands. Each file holds the arguments of one, or of a few that belong together, and calls
//! the use case.

mod assistants;
mod backup;
mod context;
mod doc;
mod event;
mod find;
mod import;
mod link;
mod model;
mod note;
mod oversee;
mod project;
mod run;
mod session;
mod share;
mod task;
mod upkeep;
mod version;

use clap::Subcommand;
use rigger_ops::{Context, Result};

use crate::terminal::Terminal;

pub use self::oversee::front;

macro_rules! commands {
    ($($job:literal { $($(#[$about:meta])+ $name:ident($arguments:ty),)+ })+) => {
        #[derive(Subcommand)]
        #[command(defer = true)]
        pub enum Command {
            $($($(#[$about])+ $name($arguments),)+)+
        }

        /// Each job, with the variants that serve it.
        pub const GROUPS: &[(&str, &[&str])] = &[$(($job, &[$(stringify!($name)),+])),+];

        impl Command {
            /// Runs the command, and says whether its verdict is good.
            pub fn run(self, cx: &Context, terminal: &Terminal) -> Result<bool> {
                match self {
                    $($(Self::$name(arguments) => arguments.run(cx, terminal),)+)+
                }
            }
        }
    };
}

commands! {
    "Read" {
        /// Print the context packet
        Context(context::Packet),
        /// Read one event or commit whole
        Event(event::Show),
        /// Search the record, git's history and the repository's documents
        #[command(alias = "search")]
        Find(find::Find),
/// List a project's newest events
Log(find::Log),
        /// Tell the story behind some code, a version or a principle
        Why(find::Why),
        /// Print the rituals that the work follows
        Rules(doc::Rules),
    }
    "Record" {
        /// Record a decision, finding, pitfall, change, question or next step
        Note(note::Note),
        /// Record a wish for the plan
        Wish(note::Wish),
        /// Answer a question or sort a wish
        Resolve(note::Resolve),
        /// Keep an event in every packet
        Pin(event::Pin<true>),
        /// Let a pinned event age like any other
        Unpin(event::Pin<false>),
        /// Correct an event
        Amend(event::Amend),
        /// Take back an event that is no longer so
        Retract(event::Retract),
        /// Erase an event or a string for good
        Forget(event::Forget),
        /// Write and read documents
        Doc(doc::Doc),
    }
    "Plan and work" {
        /// Add and configure projects
        Project(project::Project),
        /// Plan stages
        Version(version::Version),
        /// Add, order, claim and close tasks
        Task(task::Task),
/// List the tasks that can be started now, as `task ready` does
Ready(task::Ready),
        /// Open and close sittings
        Session(session::Session),
        /// Run the command that says the project is fit to commit
        Gate(session::Gate),
        /// Have an assistant do a task under supervision
        Run(run::Run),
        /// Start an assistant with the packet in hand
        Open(context::Open),
    }
    "Oversee" {
        /// List the questions that wait for you
        Inbox(oversee::Inbox),
        /// Show one project at a glance
        #[command(alias = "status")]
        Show(oversee::Show),
        /// Say which project to take up next
        Pick(oversee::Pick),
        /// List what is planned for a week or overdue
        Next(oversee::Next),
        /// Show a whole week: the pick, the plan and what waits
        Week(oversee::WholeWeek),
        /// Show what ships when
        Calendar(oversee::Calendar),
        /// Check a week's releases against the Friday slot
        ReleaseDay(oversee::ReleaseDay),
        /// Compare what shipped with what was planned
        Retro(oversee::Retro),
        /// Tie projects together
        Link(link::Link),
        /// Serve the record as a page on this machine
        Serve(oversee::Serve),
        /// Sum up the last days
        Digest(oversee::Digest),
    }
    "Exchange" {
        /// Take in a hub, a tracker's tasks, decision records, a changelog or another record
        Import(import::Import),
        /// Write a project's hub
        Export(import::Export),
        /// Record every repository under a directory, with its hub
        Adopt(import::Adopt),
        /// Exchange a project with other machines through a git remote
        Share(share::Share),
        /// Write the record to standard output as JSON Lines
        Dump(share::Dump),
    }
    "Assistants" {
        /// Register the MCP server, the hooks and the skill
        Setup(assistants::Setup),
        /// Serve MCP on standard input and output
        Mcp(assistants::Mcp),
        /// Answer an assistant's hook
        Hook(assistants::Hook),
        /// Print the skill
        Skill(assistants::Skill),
        #[command(hide = true)]
        FollowUp(assistants::FollowUp),
    }
    "Keep" {
        /// Create the record, which any other command also does
        Init(upkeep::Init),
        /// Read releases and all of the history from git
        Sync(upkeep::Sync),
        /// Install and keep the model that search by meaning needs
        Model(model::Model),
        /// Copy the record
        Backup(backup::Backup),
        /// Put a backup in the record's place
        Restore(backup::Restore),
        /// List likely duplicates, and notes whose files are gone
        Tidy(upkeep::Tidy),
        /// Check the record, and say how to mend what is wrong
        Doctor(upkeep::Doctor),
        /// Print shell completions
        Completions(upkeep::Completions),
    }
}
