//! The `rigger` binary: arguments in, one call to the use cases, a report out.

mod commands;
mod help;
mod hyphens;
mod input;
mod terminal;

use std::ffi::OsString;
use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser};
use rigger_ops::{Context, Result, Settings};

use crate::commands::Command;
use crate::terminal::Terminal;

/// A project record for coding assistants, and a context packet that holds its token budget
#[derive(Parser)]
#[command(name = "rigger", bin_name = "rigger", version)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    /// Print the result as JSON
    #[arg(long, global = true, help_heading = "Common options")]
    json: bool,
    /// Use the sitting with this key [default: RIGGER_SESSION, or the assistant's own id]
    #[arg(
        long,
        global = true,
        value_name = "KEY",
        help_heading = "Common options"
    )]
    session: Option<String>,
    /// Store text that looks like a secret as it is
    #[arg(long, global = true, help_heading = "Common options")]
    no_redact: bool,
}

impl Cli {
    /// clap copies the common options into every command before it parses, which takes a tenth of a
    /// hook's time. So a line is first tried with only the command that it starts with. Help and
    /// errors come from the whole grammar.
    fn read(arguments: &[OsString]) -> Result<Self, clap::Error> {
        let whole = Self::command();
        let named = arguments
            .get(1)
            .and_then(|name| whole.find_subcommand(name));
        let narrow = named.map(|named| {
            clap::Command::new("rigger")
                .args(whole.get_arguments())
                .subcommand(named)
        });
        let matches = narrow.and_then(|narrow| narrow.try_get_matches_from(arguments).ok());
        Self::from_arg_matches_mut(
            &mut matches.map_or_else(|| whole.try_get_matches_from(arguments), Ok)?,
        )
    }
}

fn main() -> ExitCode {
    let arguments = hyphens::spelled_out(std::env::args_os().collect(), Cli::command);
    if let [_, only] = &arguments[..]
        && ["--help", "-h", "help"].iter().any(|word| only == word)
    {
        return terminal::exit(terminal::write(&help::overview()).map(|()| true));
    }
    if let Some(error) = help::misplaced(&arguments) {
        return terminal::exit(Err(error));
    }
    let cli = match Cli::read(&arguments) {
        Ok(cli) => cli,
        // clap's own exit code of 2 would make an assistant's hook block.
        Err(error) => {
            return if error.print().is_ok() && error.use_stderr() {
                ExitCode::FAILURE
            } else {
                ExitCode::SUCCESS
            };
        }
    };
    terminal::exit(Settings::from_environment().and_then(|mut settings| {
        settings.key = cli.session.filter(|key| !key.is_empty()).or(settings.key);
        settings.keep_secrets = cli.no_redact;
        let mut cx = Context::new(settings);
        let terminal = Terminal::attach(&mut cx, cli.json);
        let result = match cli.command {
            Some(command) => command.run(&cx, &terminal),
            None => commands::front(&cx, &terminal),
        };
        terminal.tell(&cx);
        cx.abandon();
        result
    }))
}
