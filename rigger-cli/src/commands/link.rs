//! `link`.

use clap::{Args, Subcommand};
use rigger_core::LinkKind;
use rigger_ops::oversee::link;
use rigger_ops::{Context, Result};

use crate::terminal::Terminal;

#[derive(Args)]
pub struct Link {
    #[command(subcommand)]
    action: Action,
}

#[derive(Subcommand)]
enum Action {
    /// Tie two projects, or two of their versions
    Add {
        /// PROJECT or PROJECT@VERSION
        from: String,
        /// PROJECT or PROJECT@VERSION
        to: String,
        /// pair (they ship together), consumer (FROM depends on TO) or donor (the reverse)
        #[arg(long, default_value = "pair")]
        kind: LinkKind,
        /// What the tie is
        #[arg(long, value_name = "TEXT")]
        note: Option<String>,
    },
    /// List the links
    List {
        /// Only this project's, seen from its end
        project: Option<String>,
    },
    /// Remove a link
    Remove {
        /// Its id
        id: i64,
    },
    /// List the pairs that have parted
    Drift,
}

impl Link {
    pub fn run(self, cx: &Context, terminal: &Terminal) -> Result<bool> {
        match self.action {
            Action::Add {
                from,
                to,
                kind,
                note,
            } => terminal.print(cx, link::add(cx, &from, &to, kind, note.as_deref())),
            Action::List { project } => terminal.print(cx, link::list(cx, project.as_deref())),
            Action::Remove { id } => terminal.print(cx, link::remove(cx, id)),
            Action::Drift => terminal.print(cx, link::drift(cx)),
        }
    }
}
