//! What an assistant's settings hold of rigger.

use std::process::Command;
use std::time::Duration;

use rigger_core::limits;
use rigger_os::file;
use rigger_os::process::{self, Output};
use toml_edit::{DocumentMut, Item};

use crate::assistant::{Assistant, NAME, ServerForm};
use crate::home::Home;
use crate::json::Settings;
use crate::protocol::{greeting, rigger_arguments};

#[derive(Debug)]
pub struct Registered {
    pub command: String,
    arguments: Vec<String>,
    /// The events that run rigger.
    pub hooks: Vec<String>,
}

impl Registered {
    /// `None` unless the server is registered.
    pub fn read(assistant: &Assistant, home: &Home) -> Option<Self> {
        let text = file::read(&home.server, limits::DOCUMENT).ok()?.text;
        let (command, arguments) = match assistant.server.form {
            ServerForm::Toml => server_in_toml(&text)?,
            ServerForm::Json { key, .. } => server_in_json(&text, key)?,
        };
        Some(Self {
            command,
            arguments,
            hooks: hooks(home).unwrap_or_default(),
        })
    }

    /// Whether the server answers.
    pub fn starts(&self) -> bool {
        let mut command = Command::new(&self.command);
        let input = format!("{}\n", greeting());
        let outcome = process::run(
            command.args(&self.arguments),
            input.as_bytes(),
            Output::Capture,
            Duration::from_secs(5),
        );
        outcome.is_ok_and(|outcome| outcome.text().contains("serverInfo"))
    }
}

fn server_in_toml(text: &str) -> Option<(String, Vec<String>)> {
    let config: DocumentMut = text.parse().ok()?;
    let entry = config.get("mcp_servers")?.get(NAME)?;
    let arguments = entry
        .get("args")
        .and_then(Item::as_array)
        .into_iter()
        .flatten();
    let arguments = arguments.map(|word| word.as_str().map(str::to_owned));
    Some((
        entry.get("command")?.as_str()?.to_owned(),
        arguments.collect::<Option<_>>()?,
    ))
}

fn server_in_json(text: &str, key: &str) -> Option<(String, Vec<String>)> {
    let entry = Settings::parse(text).ok()?.get(key).get(NAME)?.clone();
    let arguments = entry["args"].as_array().into_iter().flatten();
    let arguments = arguments.map(|word| word.as_str().map(str::to_owned));
    Some((
        entry["command"].as_str()?.to_owned(),
        arguments.collect::<Option<_>>()?,
    ))
}

fn hooks(home: &Home) -> Option<Vec<String>> {
    let text = file::read(home.hooks.as_ref()?, limits::DOCUMENT)
        .ok()?
        .text;
    let mut events = Vec::new();
    Settings::parse(&text).ok()?.remove_hooks(|event, handler| {
        events.extend(rigger_arguments(handler).map(|_| event.to_owned()));
        false
    });
    Some(events)
}
