//! The `rigger` binary: arguments in, one call to the use cases, a report out.

mod commands;
mod help;
mod input;
mod terminal;

use std::process::ExitCode;

use clap::Parser;
use rigger_ops::{Context, Settings};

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
    #[arg(long, global = true, value_name = "KEY", help_heading = "Common options")]
    session: Option<String>,
    /// Store text that looks like a secret as it is
    #[arg(long, global = true, help_heading = "Common options")]
    no_redact: bool,
}

fn main() -> ExitCode {
    let arguments: Vec<_> = std::env::args_os().map(input::shield).collect();
    if matches!(&arguments[..], [_, only] if ["--help", "-h", "help"].iter().any(|word| only == word)) {
        return terminal::exit(terminal::write(&help::overview()).map(|()| true));
    }
    let cli = match Cli::try_parse_from(arguments) {
        Ok(cli) => cli,
        // clap's own exit code of 2 would make an assistant's hook block.
        Err(error) => {
            return if error.print().is_ok() && error.use_stderr() { ExitCode::FAILURE } else { ExitCode::SUCCESS };
        }
    };
    terminal::exit(Settings::from_environment().and_then(|mut settings| {
        settings.key = cli.session.or(settings.key);
        settings.keep_secrets = cli.no_redact;
        let mut cx = Context::new(settings);
        let terminal = Terminal::attach(&mut cx, cli.json);
        let result = match cli.command {
            Some(command) => command.run(&cx, &terminal),
            None => terminal.print(&cx, rigger_ops::oversee::show::front(&cx)),
        };
        terminal.tell(&cx);
        cx.abandon();
        result
    }))
}
