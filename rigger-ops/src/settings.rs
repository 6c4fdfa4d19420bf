//! What the process and its environment say about a request.

use std::collections::HashMap;
use std::path::PathBuf;

use rigger_core::{Author, Invalid, Timestamp};

use crate::{Error, Result};

const ASSISTANT_SHELLS: [&str; 4] = ["CLAUDECODE", "CODEX_THREAD_ID", "GEMINI_CLI", "CURSOR_AGENT"];

const ASSISTANT_IDS: [&str; 3] = ["CLAUDE_CODE_SESSION_ID", "CODEX_THREAD_ID", "GEMINI_SESSION_ID"];

/// The variable that leads from inside a supervised run to its supervisor.
pub const RUN_CHANNEL: &str = "RIGGER_RUN_CHANNEL";

/// Everything that comes from outside the record.
#[derive(Debug, Clone)]
pub struct Settings {
    pub data_dir: PathBuf,
    pub dir: PathBuf,
    /// A fixed clock.
    pub now: Option<Timestamp>,
    pub actor: Author,
    /// Tells apart the sittings of one worktree.
    pub key: Option<String>,
    /// Whether `key` may be left over from an earlier conversation, as a long-lived server's is.
    pub key_may_be_stale: bool,
    /// The columns of the terminal, if the text goes to one.
    pub width: Option<usize>,
    /// Lets text past the secret filter.
    pub keep_secrets: bool,
    variables: HashMap<String, String>,
}

impl Settings {
    /// The settings that this process's environment gives. A variable that is empty counts as unset.
    pub fn from_environment() -> Result<Self> {
        let unicode =
            std::env::vars_os().filter_map(|(name, value)| name.into_string().ok().zip(value.into_string().ok()));
        let variables: HashMap<_, _> = unicode.filter(|(_, value)| !value.is_empty()).collect();
        let dir = std::env::current_dir().unwrap_or_default();
        let data_dir = match std::env::var_os("RIGGER_DATA_DIR").filter(|given| !given.is_empty()) {
            Some(given) => Some(dir.join(given)),
            None => dirs::data_local_dir().map(|data| data.join("rigger")),
        };
        let now = variables.get("RIGGER_NOW").map(|now| {
            now.parse()
                .map_err(|_| Invalid::form(now, "a moment for RIGGER_NOW", "RFC 3339, such as 2027-01-05T09:00:00Z"))
        });
        let is_assistant = ASSISTANT_SHELLS.iter().any(|name| variables.contains_key(*name));
        Ok(Self {
            data_dir: data_dir.ok_or_else(|| Error::missing("there is no home directory", "set RIGGER_DATA_DIR"))?,
            dir,
            now: now.transpose()?,
            actor: if is_assistant { Author::Assistant } else { Author::Owner },
            key: ["RIGGER_SESSION"].iter().chain(&ASSISTANT_IDS).find_map(|name| variables.get(*name)).cloned(),
            key_may_be_stale: false,
            width: None,
            keep_secrets: false,
            variables,
        })
    }

    /// The `rigger` binary: this one, or the one beside `rigger-mcp`.
    pub fn program(&self) -> PathBuf {
        let name = format!("rigger{}", std::env::consts::EXE_SUFFIX);
        let is_rigger = |path: &PathBuf| path.file_stem().is_some_and(|stem| stem != "rigger-mcp");
        let own = std::env::current_exe().ok().map(|own| if is_rigger(&own) { own } else { own.with_file_name(&name) });
        own.filter(|path| path.exists()).unwrap_or(name.into())
    }

    pub fn variable(&self, name: &str) -> Option<&str> {
        self.variables.get(name).map(String::as_str)
    }
}
