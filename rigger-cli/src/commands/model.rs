//! `model`.

use clap::{Args, Subcommand};
use rigger_ops::{Context, Result, model};

use crate::terminal::Terminal;

#[derive(Args)]
pub struct Model {
    #[command(subcommand)]
    action: Action,
}

#[derive(Subcommand)]
#[command(defer = true)]
enum Action {
    /// Fetch a sentence-transformers model from the Hugging Face hub, or copy one from a folder
    Install {
        /// [default: sentence-transformers/all-MiniLM-L6-v2]
        #[arg(value_name = "NAME|DIR")]
        model: Option<String>,
    },
    /// Say which model is installed, and how much of the record it has embedded
    Status,
    /// Embed all that is waiting, which otherwise happens in the background
    Index,
    /// Delete the model and its vectors
    Remove,
}

impl Model {
    pub fn run(self, cx: &Context, terminal: &Terminal) -> Result<bool> {
        match self.action {
            Action::Install { model } => terminal.print(cx, model::install(cx, model.as_deref())),
            Action::Status => terminal.print(cx, model::status(cx)),
            Action::Index => terminal.print(cx, model::index(cx)),
            Action::Remove => terminal.print(cx, model::remove(cx)),
        }
    }
}
