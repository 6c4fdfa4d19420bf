//! Text that starts with a hyphen. "- item" and "--force is unsafe" are text, since no option has a
//! space in its name.

use std::ffi::{OsStr, OsString};

use clap::Command;

fn is_text(argument: &OsStr) -> bool {
    let argument = argument.to_string_lossy();
    let name = argument.split('=').next().unwrap_or_default();
    name.starts_with('-') && name.contains(char::is_whitespace)
}

fn is_option(argument: &OsStr) -> bool {
    argument.as_encoded_bytes().starts_with(b"-") && argument.len() > 1 && !is_text(argument)
}

fn takes_a_value(command: &Command, option: &OsStr) -> bool {
    let name = option.to_str().and_then(|option| option.strip_prefix("--"));
    let is_named = |arg: &&clap::Arg| {
        let aliases = arg.get_all_aliases().unwrap_or_default();
        name.is_some_and(|name| arg.get_long() == Some(name) || aliases.contains(&name))
    };
    command
        .get_arguments()
        .find(is_named)
        .is_some_and(|arg| arg.get_action().takes_values())
}

/// The same line in a form that clap cannot mistake: such a value is joined to its option with `=`,
/// and the positionals come last, after `--`.
pub fn spelled_out(arguments: Vec<OsString>, grammar: impl FnOnce() -> Command) -> Vec<OsString> {
    if !arguments.iter().any(|argument| is_text(argument)) {
        return arguments;
    }
    let mut grammar = grammar();
    grammar.build();
    let mut command = &grammar;
    let mut rest = arguments.into_iter().peekable();
    let mut line = Vec::from_iter(rest.next());
    let mut positionals = Vec::new();
    while let Some(mut argument) = rest.next() {
        if argument == "--" {
            positionals.extend(rest.by_ref());
        } else if is_option(&argument) {
            let value = rest.next_if(|next| takes_a_value(command, &argument) && !is_option(next));
            if let Some(value) = value {
                argument.extend([OsStr::new("="), &value]);
            }
            line.push(argument);
        } else if let Some(subcommand) = command
            .find_subcommand(&argument)
            .filter(|_| positionals.is_empty())
        {
            command = subcommand;
            line.push(argument);
        } else {
            positionals.push(argument);
        }
    }
    line.push("--".into());
    line.extend(positionals);
    line
}
