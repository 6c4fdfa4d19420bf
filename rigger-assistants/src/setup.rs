//! Registering the server, the hooks and the skill with an assistant. Only entries that are ours
//! are changed.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use rigger_core::limits;
use rigger_os::file::{self, Text};
use serde_json::Value;
use toml_edit::{DocumentMut, Item, Table};

use crate::assistant::{Assistant, HookForm, Moment, NAME, ServerForm};
use crate::error::Error;
use crate::home::Home;
use crate::json::{Settings, Unfit};
use crate::protocol::{group_of, handler_of, rigger_arguments, server_entry};
use crate::skill::skill;

const SKILL_MARK: &str = "<!-- written by rigger setup -->";

/// For a handler that runs `rigger session end`, what is left of it without that, if anything is.
fn without_session_end(handler: &Value) -> Option<Option<Value>> {
    let ends = |handler: &Value| {
        rigger_arguments(handler)
            .is_some_and(|words| words.starts_with(&["session".into(), "end".into()]))
    };
    if ends(handler) {
        return Some(None);
    }
    let command = handler["command"].as_str()?;
    let kept = |joint: &str| {
        let parts: Vec<&str> = command.split(joint).collect();
        let kept: Vec<&str> = parts
            .iter()
            .copied()
            .filter(|part| !ends(&handler_of(part.split("||").next().unwrap_or_default())))
            .collect();
        (kept.len() < parts.len()).then(|| kept.join(joint).trim().to_owned())
    };
    let rest = Some(kept("&&").or_else(|| kept(";"))?).filter(|rest| !rest.is_empty());
    Some(rest.map(|rest| {
        let mut handler = handler.clone();
        handler["command"] = rest.into();
        handler
    }))
}

/// The files of one assistant, as they were and as they will be.
struct Plan<'a> {
    assistant: &'a Assistant,
    /// `None` takes rigger out.
    program: Option<&'a str>,
    files: BTreeMap<PathBuf, (Option<Text>, String)>,
    notes: Vec<String>,
}

impl Plan<'_> {
    fn edit(
        &mut self,
        path: &Path,
        edit: impl FnOnce(&mut Self, &str) -> Result<String, Unfit>,
    ) -> Result<(), Error> {
        let (old, text) = match self.files.remove(path) {
            Some(planned) => planned,
            None => file::read_if_present(path, limits::DOCUMENT)
                .map(|old| (old.clone(), old.unwrap_or_default().text))?,
        };
        let unfit = |why| Error::Unfit {
            path: path.to_owned(),
            why,
        };
        let text = if self.program.is_none() && text.trim().is_empty() {
            text
        } else {
            edit(self, &text).map_err(unfit)?
        };
        self.files.insert(path.to_owned(), (old, text));
        Ok(())
    }

    fn server(&mut self, text: &str) -> Result<String, Unfit> {
        let ServerForm::Json {
            key,
            states_type,
            workspace,
        } = self.assistant.server.form
        else {
            return self.server_toml(text);
        };
        let settings = Settings::parse(text)?;
        match self.program {
            Some(program) => {
                settings.set_entry(key, NAME, &server_entry(program, states_type, workspace))?
            }
            None => settings.remove_entry(key, NAME),
        }
        Ok(settings.text())
    }

    fn server_toml(&mut self, text: &str) -> Result<String, Unfit> {
        let mut config: DocumentMut = text
            .parse()
            .map_err(|error: toml_edit::TomlError| error.message().to_owned())?;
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
            if entry.get("command").and_then(Item::as_str) != Some(program)
                || entry.get("args").is_none()
            {
                entry.insert("command", toml_edit::value(program));
                entry.insert(
                    "args",
                    toml_edit::value(toml_edit::Array::from_iter(["mcp"])),
                );
            }
            // Codex gives a server only the variables that it is told to.
            entry
                .entry("env_vars")
                .or_insert(toml_edit::value(toml_edit::Array::from_iter([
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
        let Some(hooks) = &self.assistant.hooks else {
            return Ok(text.to_owned());
        };
        let settings = Settings::parse(text)?;
        let mut wanted: Vec<_> = Moment::ALL
            .iter()
            .filter_map(|moment| self.assistant.hook(*moment, self.program?))
            .collect();
        let mut remainders = Vec::new();
        settings.remove_hooks(|event, handler| {
            if let Some(present) = wanted
                .iter()
                .position(|it| it.event == event && handler["command"] == *it.command)
            {
                wanted.remove(present);
                return false;
            }
            if rigger_arguments(handler)
                .is_some_and(|words| words.first().is_some_and(|it| it == "hook"))
            {
                return true;
            }
            let remainder =
                without_session_end(handler).filter(|_| event == "Stop" && self.program.is_some());
            remainders.extend(remainder.clone());
            remainder.is_some()
        });
        for remainder in remainders {
            let note = "this replaces the Stop hook that ran `rigger session end`, which closed \
                        the sitting after every reply";
            self.notes.push(note.into());
            if let Some(handler) = remainder {
                settings.add_hook("Stop", &group_of(handler))?;
            }
        }
        match self.program {
            _ if hooks.form != HookForm::Listed => {}
            Some(_) => settings.set_if_absent("version", &1.into()),
            None => settings.remove_if_alone("version"),
        }
        if !wanted.is_empty() {
            self.notes.extend(hooks.advice.map(str::to_owned));
        }
        for hook in &wanted {
            settings.add_hook(hook.event, &hook.entry)?;
        }
        Ok(settings.text())
    }

    fn skill(&mut self, text: &str) -> Result<String, Unfit> {
        if !text.is_empty() && !text.contains(SKILL_MARK) {
            self.notes
                .push("left the skill named rigger, which somebody else wrote".into());
            return Ok(text.to_owned());
        }
        Ok(self.program.map(|_| skill()).unwrap_or_default())
    }
}

/// What must change in one assistant's files. All are worked out before any is written.
pub struct Changes {
    files: Vec<(PathBuf, Text, String)>,
    skill: PathBuf,
    /// What else the user should know.
    pub notes: Vec<String>,
}

/// `program` is the rigger to register, and `None` takes rigger out.
pub fn plan(assistant: &Assistant, home: Home, program: Option<&str>) -> Result<Changes, Error> {
    let mut plan = Plan {
        assistant,
        program,
        files: BTreeMap::new(),
        notes: Vec::new(),
    };
    plan.edit(&home.server, Plan::server)?;
    if let Some(path) = &home.hooks {
        plan.edit(path, Plan::hooks)?;
    }
    plan.edit(&home.skill, Plan::skill)?;
    let files = plan
        .files
        .into_iter()
        .map(|(path, (old, new))| (path, old.unwrap_or_default(), new));
    Ok(Changes {
        files: files.filter(|(_, old, new)| old.text != *new).collect(),
        skill: home.skill,
        notes: plan.notes,
    })
}

impl Changes {
    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.files.iter().map(|(path, ..)| path.as_path())
    }

    pub fn write(&self) -> Result<(), Error> {
        for (path, old, text) in &self.files {
            if text.is_empty() && *path == self.skill {
                std::fs::remove_file(path).map_err(file::Error::at(path))?;
                // This fails, as it should, if the folder holds anything else.
                let _ = path.parent().map(std::fs::remove_dir);
            } else {
                file::replace(path, &old.encode(text))?;
            }
        }
        Ok(())
    }
}
