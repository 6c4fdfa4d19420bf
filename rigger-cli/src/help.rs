//! The front page of the help, with the commands grouped by job.

use std::ffi::OsString;

use clap::CommandFactory;
use rigger_ops::Error;

use crate::Cli;
use crate::commands::GROUPS;

const EXAMPLES: &str = "Examples:
  rigger context                                  Print this repository's packet
  rigger note --kind decision \"Prices are cents\"  Record a decision
  rigger version add v0.2.0 --task \"Export CSV\"   Plan a stage
  rigger find why are prices integers             Search everything
  rigger setup                                    Connect your assistants

PROJECT is optional inside a project, and text can be `-` for standard input.
`rigger COMMAND --help` describes one command.";

pub fn overview() -> String {
    let mut cli = Cli::command();
    let mut groups = String::new();
    for (job, names) in GROUPS {
        groups += &format!("{job}:\n");
        for command in cli.get_subcommands().filter(|it| {
            !it.is_hide_set()
                && names
                    .iter()
                    .any(|name| name.eq_ignore_ascii_case(&it.get_name().replace('-', "")))
        }) {
            groups += &format!(
                "  {:<13}{}\n",
                command.get_name(),
                command.get_about().unwrap_or_default()
            );
        }
        groups += "\n";
    }
    cli = cli.help_template(format!(
        "{{about}}\n\n{{usage-heading}} {{usage}}\n\n{groups}Options:\n{{options}}\n\n{EXAMPLES}"
    ));
    cli.render_help().to_string()
}

/// For a command of `task` that is typed without that word, as other trackers have it.
pub fn misplaced(arguments: &[OsString]) -> Option<Error> {
    const OF_TASK: [&str; 8] = [
        "add", "create", "list", "claim", "unclaim", "close", "done", "update",
    ];
    let word = arguments
        .get(1)?
        .to_str()
        .filter(|word| OF_TASK.contains(word))?;
    Some(Error::refused(
        format!("there is no command `{word}`"),
        format!("try `rigger task {word}`"),
    ))
}
