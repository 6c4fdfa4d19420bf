//! Registering the server, the hooks and the skill with each assistant. Only entries that are ours are changed.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use rigger_core::limits;
use rigger_os::file::{self, Text};
use serde_json::{Value, json};
use toml_edit::{DocumentMut, Item, Table};

use super::home::{NAME, rigger_arguments};
use super::json::{Settings, Unfit};
use super::{Assistant, Moment, skill};
use crate::{Context, Error, Report, Result};

const SKILL_MARK: &str = "<!-- written by rigger setup -->";

/// For a handler that runs `rigger session end`, what is left of it without that, if anything is.
fn without_session_end(handler: &Value) -> Option<Option<Value>> {
    let ends = |handler: &Value| {
        rigger_arguments(handler).is_some_and(|words| words.starts_with(&["session".into(), "end".into()]))
    };
    if ends(handler) {
        return Some(None);
    }
    let command = handler["command"].as_str()?;
    let kept = |joint: &str| {
        let parts: Vec<&str> = command.split(joint).collect();
        let kept: Vec<&str> =
            parts.iter().copied().filter(|part| !ends(&json!({"command": part.split("||").next()}))).collect();
        (kept.len() < parts.len()).then(|| kept.join(joint).trim().to_owned())
    };
    let rest = Some(kept("&&").or_else(|| kept(";"))?).filter(|rest| !rest.is_empty());
    Some(rest.map(|rest| crate::report::merged(handler.clone(), json!({"command": rest}))))
}

/// The files of one assistant, as they were and as they will be.
struct Plan<'a> {
    assistant: Assistant,
    /// `None` takes rigger out.
    program: Option<&'a str>,
    files: BTreeMap<PathBuf, (Option<Text>, String)>,
    notes: Vec<String>,
}

impl Plan<'_> {
    fn edit(&mut self, path: &Path, edit: impl FnOnce(&mut Self, &str) -> Result<String, Unfit>) -> Result<()> {
        let (old, text) = match self.files.remove(path) {
            Some(planned) => planned,
            None => {
                file::read_if_present(path, limits::DOCUMENT).map(|old| (old.clone(), old.unwrap_or_default().text))?
            }
        };
        let unfit = |why| {
            Error::refused(
                format!("{} cannot be edited: {why}", path.display()),
                "mend it, then run this again; nothing of that assistant was changed",
            )
        };
        let text =
            if self.program.is_none() && text.trim().is_empty() { text } else { edit(self, &text).map_err(unfit)? };
        self.files.insert(path.to_owned(), (old, text));
        Ok(())
    }

    fn server_json(&mut self, text: &str) -> Result<String, Unfit> {
        let (settings, key) = (Settings::parse(text)?, self.assistant.servers_key());
        match self.program {
            Some(program) if self.assistant == Assistant::Gemini => {
                settings.set_entry(key, NAME, &json!({"command": program, "args": ["mcp"]}))?
            }
            Some(program) => {
                settings.set_entry(key, NAME, &json!({"type": "stdio", "command": program, "args": ["mcp"]}))?
            }
            None => settings.remove_entry(key, NAME),
        }
        Ok(settings.text())
    }

    fn server_toml(&mut self, text: &str) -> Result<String, Unfit> {
        let mut config: DocumentMut = text.parse().map_err(|error: toml_edit::TomlError| error.message().to_owned())?;
        let before = config.to_string();
        let mut implicit = Table::new();
        implicit.set_implicit(true);
        let servers = config
            .entry("mcp_servers")
            .or_insert(Item::Table(implicit))
            .as_table_like_mut()
            .ok_or("`mcp_servers` is not a table")?;
        if let Some(program) = self.program {
            let entry = servers
                .entry(NAME)
                .or_insert(toml_edit::table())
                .as_table_like_mut()
                .ok_or("`mcp_servers.rigger` is not a table")?;
            if entry.get("command").and_then(Item::as_str) != Some(program) || entry.get("args").is_none() {
                entry.insert("command", toml_edit::value(program));
                entry.insert("args", toml_edit::value(toml_edit::Array::from_iter(["mcp"])));
            }
            // Codex gives a server only the variables that it is told to.
            entry.entry("env_vars").or_insert(toml_edit::value(toml_edit::Array::from_iter([
                "RIGGER_DATA_DIR",
                "RIGGER_SESSION",
                "XDG_DATA_HOME",
            ])));
        } else if servers.remove(NAME).is_some() && servers.is_empty() {
            config.remove("mcp_servers");
        }
        Ok(match config.to_string() {
            after if after == before => text.to_owned(),
            after if text.contains("\r\n") => after.replace("\r\n", "\n").replace('\n', "\r\n"),
            after => after,
        })
    }

    fn hooks(&mut self, text: &str) -> Result<String, Unfit> {
        let (settings, assistant) = (Settings::parse(text)?, self.assistant);
        let hook = |moment: &Moment| Some((assistant.event(*moment)?, assistant.hook(*moment, self.program?)));
        let mut wanted: Vec<_> = Moment::ALL.iter().filter_map(hook).collect();
        let mut remainders = Vec::new();
        settings.remove_hooks(|event, handler| {
            let present =
                wanted.iter().position(|(name, (_, command))| *name == event && handler["command"] == *command);
            match (present, rigger_arguments(handler).as_deref()) {
                (Some(present), _) => wanted.remove(present).0.is_empty(),
                (_, Some([first, ..])) if first == "hook" => true,
                _ if event == "Stop" && self.program.is_some() => {
                    without_session_end(handler).map(|rest| remainders.push(rest)).is_some()
                }
                _ => false,
            }
        });
        for remainder in remainders {
            self.notes.push(
                "this replaces the Stop hook that ran `rigger session end`, which closed the sitting after every reply"
                    .into(),
            );
            remainder.map(|handler| settings.add_hook("Stop", &json!({"hooks": [handler]}))).transpose()?;
        }
        if assistant == Assistant::Cursor && self.program.is_some() {
            settings.set_if_absent("version", &json!(1));
        } else if assistant == Assistant::Cursor {
            settings.remove_if_alone("version");
        }
        if assistant == Assistant::Codex && !wanted.is_empty() {
            self.notes.push("Codex runs these hooks once you have trusted them in /hooks".into());
        }
        wanted.iter().try_for_each(|(event, (entry, _))| settings.add_hook(event, entry))?;
        Ok(settings.text())
    }

    fn skill(&mut self, text: &str) -> Result<String, Unfit> {
        if !text.is_empty() && !text.contains(SKILL_MARK) {
            self.notes.push("left the skill named rigger, which somebody else wrote".into());
            return Ok(text.to_owned());
        }
        Ok(self.program.map(|_| skill()).unwrap_or_default())
    }
}

/// Says which files changed, and what else the user should know.
fn register(
    cx: &Context,
    assistant: Assistant,
    program: Option<&str>,
    check: bool,
) -> Result<(Vec<String>, Vec<String>)> {
    let home = assistant.home(cx)?;
    let mut plan = Plan { assistant, program, files: BTreeMap::new(), notes: Vec::new() };
    plan.edit(&home.server, if assistant == Assistant::Codex { Plan::server_toml } else { Plan::server_json })?;
    home.hooks.iter().try_for_each(|path| plan.edit(path, Plan::hooks))?;
    plan.edit(&home.skill, Plan::skill)?;
    let mut changed = Vec::new();
    for (path, (old, text)) in plan.files {
        let old = old.unwrap_or_default();
        if old.text == text {
            continue;
        } else if text.is_empty() && path == home.skill && !check {
            std::fs::remove_file(&path).map_err(Error::at(&path))?;
            // This fails, as it should, if the folder holds anything else.
            let _ = path.parent().map(std::fs::remove_dir);
        } else if !check {
            file::replace(&path, &old.encode(&text))?;
        }
        changed.push(path.display().to_string());
    }
    Ok((changed, plan.notes))
}

/// Connects `assistants`, or those that are installed. One whose settings cannot be read does not hold up the others.
pub fn setup(cx: &Context, assistants: &[Assistant], check: bool, remove: bool) -> Result<Report> {
    let is_wanted =
        |it: &&Assistant| if assistants.is_empty() { remove || it.is_installed(cx) } else { assistants.contains(it) };
    let program = cx.settings.program().to_string_lossy().into_owned();
    let (mut data, mut lines, mut failed) = (Vec::new(), Vec::new(), false);
    for &assistant in Assistant::ALL.iter().filter(is_wanted) {
        match register(cx, assistant, (!remove).then_some(&program), check) {
            Ok((changed, notes)) => {
                let verb = [["registered in", "removed from"], ["would register in", "would remove from"]]
                    [usize::from(check)][usize::from(remove)];
                lines.push(if changed.is_empty() {
                    format!("{assistant}: nothing to change")
                } else {
                    format!("{assistant}: {verb} {}", changed.join(", "))
                });
                lines.extend(notes.iter().map(|note| format!("  {note}")));
                data.push(json!({"assistant": assistant, "changed": changed, "notes": notes}));
            }
            Err(error) => {
                failed = true;
                cx.notice(format!("error: {}", error.explained()));
            }
        }
    }
    let project = (!check && !remove).then(|| cx.place_or_record(None).ok()).flatten().map(|place| place.project.name);
    let none = if failed {
        ""
    } else {
        "No assistant was found. Name one: `rigger setup claude`, codex, gemini, cursor or vscode."
    };
    Ok(Report::of_lines(json!({"assistants": data, "project": project}), lines, none).failing(failed))
}
