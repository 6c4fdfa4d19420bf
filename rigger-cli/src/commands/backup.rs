//! `backup` and `restore`.

use std::path::PathBuf;

use clap::Args;
use rigger_ops::{Context, Result, backup};

use crate::terminal::Terminal;

#[derive(Args)]
pub struct Backup {
    /// How many copies to keep, the new one among them
    #[arg(long, value_name = "N", default_value_t = backup::KEEP)]
    keep: usize,
    /// List the copies, and take none
    #[arg(long)]
    list: bool,
}

impl Backup {
    pub fn run(self, cx: &Context, terminal: &Terminal) -> Result<bool> {
        if self.list {
            terminal.print(cx, backup::list(cx))
        } else {
            terminal.print(cx, backup::take(cx, self.keep))
        }
    }
}

#[derive(Args)]
pub struct Restore {
    /// The copy to restore [default: the newest good one]
    file: Option<PathBuf>,
}

impl Restore {
    pub fn run(self, cx: &Context, terminal: &Terminal) -> Result<bool> {
        terminal.print(cx, backup::restore(cx, self.file.as_deref()))
    }
}
