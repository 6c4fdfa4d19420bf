//! What `doctor` finds of the assistants.

use std::process::Command;
use std::time::Duration;

use rigger_core::limits;
use rigger_os::file;
use rigger_os::process::{self, Output};
use serde_json::json;
use toml_edit::{DocumentMut, Item};

use super::Assistant;
use super::home::{Home, NAME, rigger_arguments};
use super::json::Settings;
use crate::Context;
use crate::doctor::Findings;

/// The command and arguments of the registered server.
fn registered_server(assistant: Assistant, home: &Home) -> Option<Vec<String>> {
    let text = file::read(&home.server, limits::DOCUMENT).ok()?.text;
    let words: Vec<Option<String>> = if assistant == Assistant::Codex {
        let config: DocumentMut = text.parse().ok()?;
        let entry = config.get("mcp_servers")?.get(NAME)?;
        let arguments = entry.get("args").and_then(Item::as_array).into_iter().flatten().map(toml_edit::Value::as_str);
        [entry.get("command")?.as_str()].into_iter().chain(arguments).map(|word| word.map(str::to_owned)).collect()
    } else {
        let entry = Settings::parse(&text).ok()?.get(assistant.servers_key()).get(NAME)?.clone();
        [&entry["command"]]
            .into_iter()
            .chain(entry["args"].as_array().into_iter().flatten())
            .map(|word| word.as_str().map(str::to_owned))
            .collect()
    };
    words.into_iter().collect()
}

fn starts(words: &[String]) -> bool {
    let hello = json!({
        "jsonrpc": "2.0", "id": 1, "method": "initialize",
        "params": {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "doctor", "version": "1"}},
    });
    let outcome = process::run(
        Command::new(&words[0]).args(&words[1..]),
        format!("{hello}\n").as_bytes(),
        Output::Capture,
        Duration::from_secs(5),
    );
    outcome.is_ok_and(|outcome| outcome.text().contains("serverInfo"))
}

pub(crate) fn check(cx: &Context, findings: &mut Findings) {
    let mut data = Vec::new();
    for (assistant, home) in Assistant::ALL.iter().filter_map(|it| Some((*it, it.home(cx).ok()?))) {
        let Some(server) = registered_server(assistant, &home) else { continue };
        let mut hooks = Vec::new();
        if let Some(settings) =
            home.hooks.and_then(|path| Settings::parse(&file::read(&path, limits::DOCUMENT).ok()?.text).ok())
        {
            settings.remove_hooks(|event, handler| {
                hooks.extend(rigger_arguments(handler).map(|_| event.to_owned()));
                false
            });
        }
        let starts = starts(&server);
        let listed = if hooks.is_empty() { "no hooks".to_owned() } else { format!("hooks on {}", hooks.join(", ")) };
        findings.fact(format!(
            "{assistant}: the server {}, with {listed}.",
            if starts { "starts" } else { "is registered" }
        ));
        if !starts {
            findings.fault(
                format!("{assistant} cannot start {}", server[0]),
                format!("`rigger setup {assistant}` registers this binary"),
            );
        }
        data.push(json!({"assistant": assistant, "command": server[0], "starts": starts, "hooks": hooks}));
    }
    findings.set("assistants", data.into());
}
