//! Where each assistant keeps its settings, and what rigger's entries in them look like.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::{Assistant, Moment};
use crate::{Context, Error, Result};

pub(super) const NAME: &str = "rigger";

/// Where one assistant keeps its settings.
pub(super) struct Home {
    pub dir: PathBuf,
    pub server: PathBuf,
    pub hooks: Option<PathBuf>,
    pub skill: PathBuf,
}

impl Assistant {
    pub(super) fn home(self, cx: &Context) -> Result<Home> {
        let user = dirs::home_dir().ok_or_else(|| Error::missing("there is no home directory", "set HOME"))?;
        let moved = |variable| cx.settings.variable(variable).map(|dir| cx.path(dir));
        let (dir, server, hooks) = match self {
            Self::Claude => {
                (moved("CLAUDE_CONFIG_DIR").unwrap_or(user.join(".claude")), ".claude.json", Some("settings.json"))
            }
            Self::Codex => (moved("CODEX_HOME").unwrap_or(user.join(".codex")), "config.toml", Some("hooks.json")),
            Self::Gemini => (
                moved("GEMINI_CLI_HOME").unwrap_or(user.clone()).join(".gemini"),
                "settings.json",
                Some("settings.json"),
            ),
            Self::Cursor => (user.join(".cursor"), "mcp.json", Some("hooks.json")),
            Self::VsCode => (dirs::config_dir().unwrap_or(user.clone()).join("Code").join("User"), "mcp.json", None),
        };
        let is_beside = self == Self::Claude && moved("CLAUDE_CONFIG_DIR").is_none();
        let skills =
            if self == Self::VsCode { moved("COPILOT_HOME").unwrap_or(user.join(".copilot")) } else { dir.clone() };
        Ok(Home {
            server: if is_beside { &user } else { &dir }.join(server),
            hooks: hooks.map(|name| dir.join(name)),
            skill: skills.join("skills").join(NAME).join("SKILL.md"),
            dir,
        })
    }

    pub(super) fn is_installed(self, cx: &Context) -> bool {
        let program = if self == Self::VsCode { "code" } else { self.as_str() };
        self.home(cx).is_ok_and(|home| home.dir.is_dir() || home.server.exists()) || which::which(program).is_ok()
    }

    pub(super) fn servers_key(self) -> &'static str {
        if self == Self::VsCode { "servers" } else { "mcpServers" }
    }

    /// The entry of one hook, and the command in it.
    pub(super) fn hook(self, moment: Moment, program: &str) -> (Value, String) {
        // Every assistant gives the command to a shell, and on Windows too that may be a POSIX one.
        let program =
            rigger_core::text::shell_word(&if cfg!(windows) { program.replace('\\', "/") } else { program.to_owned() });
        let command = format!("{program} hook {moment} --assistant {self}");
        let seconds = if moment == Moment::SessionEnd { 3 } else { 30 };
        let handler = json!({"type": "command", "command": command, "timeout": if self == Self::Gemini { seconds * 1000 } else { seconds }});
        let entry = match (self, moment) {
            (Self::Cursor, _) => json!({"command": command, "timeout": seconds}),
            (Self::Gemini, Moment::File) => json!({"matcher": "read_file|write_file|replace", "hooks": [handler]}),
            (Self::Codex, Moment::File) => json!({"matcher": "apply_patch|Edit|Write", "hooks": [handler]}),
            (_, Moment::File) => json!({"matcher": "Read|Edit|MultiEdit|Write|NotebookEdit", "hooks": [handler]}),
            _ => json!({"hooks": [handler]}),
        };
        (entry, command)
    }
}

/// The arguments that a handler gives to rigger, if rigger is the program that it runs.
pub(super) fn rigger_arguments(handler: &Value) -> Option<Vec<String>> {
    let mut words = shlex::split(&handler["command"].as_str()?.replace('\\', "/"))?;
    words.extend(handler["args"].as_array().into_iter().flatten().filter_map(|word| Some(word.as_str()?.to_owned())));
    let is_alone = !words.iter().any(|word| ["&&", "||", "|"].contains(&word.as_str()) || word.ends_with(';'));
    (is_alone && Path::new(words.first()?).file_stem()? == NAME).then(|| words.split_off(1))
}
