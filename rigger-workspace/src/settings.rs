//! What the process and its environment say about a request.

use std::collections::HashMap;
use std::path::PathBuf;

use rigger_assistants::ASSISTANTS;
use rigger_core::{Author, Invalid, Timestamp};

use crate::{Error, Result};

/// The variable that leads from inside a supervised run to its supervisor.
pub const RUN_CHANNEL: &str = "RIGGER_RUN_CHANNEL";

/// Everything that comes from outside the record.
#[derive(Debug, Clone)]
pub struct Settings {
    pub data_dir: PathBuf,
    pub dir: PathBuf,
    /// A fixed clock.
    pub now: Option<Timestamp>,
    /// A zone in place of the machine's own.
    pub zone: Option<jiff::tz::TimeZone>,
    pub actor: Author,
    /// Tells apart the sittings of one worktree.
    pub key: Option<String>,
    /// Whether `key` may be left over from an earlier conversation, as a long-lived server's is.
    pub key_may_be_stale: bool,
    /// The branch that the caller works on, if that is not the one checked out, as for a run.
    pub branch: Option<String>,
    /// The columns of the terminal, if the text goes to one.
    pub width: Option<usize>,
    /// Lets text past the secret filter.
    pub keep_secrets: bool,
    variables: HashMap<String, String>,
}

impl Settings {
    /// The owner's, standing in `dir`, with no variables.
    pub fn new(data_dir: PathBuf, dir: PathBuf) -> Self {
        Self {
            data_dir,
            dir,
            now: None,
            zone: None,
            actor: Author::Owner,
            key: None,
            key_may_be_stale: false,
            branch: None,
            width: None,
            keep_secrets: false,
            variables: HashMap::new(),
        }
    }

    /// These settings as `variables` change them. One that is empty counts as unset.
    pub fn with_variables(
        mut self,
        variables: impl IntoIterator<Item = (String, String)>,
    ) -> Result<Self> {
        self.variables = variables
            .into_iter()
            .filter(|(_, value)| !value.is_empty())
            .collect();
        if let Some(now) = self.variable("RIGGER_NOW") {
            let unfit = |_| {
                Invalid::form(
                    now,
                    "a moment for RIGGER_NOW",
                    "RFC 3339, such as 2027-01-05T09:00:00Z",
                )
            };
            self.now = Some(now.parse().map_err(unfit)?);
        }
        if ASSISTANTS.iter().any(|it| {
            it.shell_variable
                .is_some_and(|name| self.variable(name).is_some())
        }) {
            self.actor = Author::Assistant;
        }
        let conversation = ASSISTANTS
            .iter()
            .find_map(|it| self.variable(it.id_variable?));
        let key = self.variable("RIGGER_SESSION").or(conversation);
        self.key = key.map(str::to_owned);
        Ok(self)
    }

    /// The settings that this process's environment gives.
    pub fn from_environment() -> Result<Self> {
        let dir = std::env::current_dir().unwrap_or_default();
        let data_dir = match std::env::var_os("RIGGER_DATA_DIR").filter(|given| !given.is_empty()) {
            Some(given) => Some(dir.join(given)),
            None => dirs::data_local_dir().map(|data| data.join("rigger")),
        };
        let data_dir = data_dir
            .ok_or_else(|| Error::missing("there is no home directory", "set RIGGER_DATA_DIR"))?;
        let unicode = std::env::vars_os()
            .filter_map(|(name, value)| name.into_string().ok().zip(value.into_string().ok()));
        Self::new(data_dir, dir).with_variables(unicode)
    }

    /// Where rigger 0.33 keeps its database on this machine, if it has one.
    pub fn old_database(&self) -> Option<PathBuf> {
        let ours = &self.data_dir;
        let elsewhere =
            ["lacodda.rigger", "lacodda/rigger/data"].map(|dir| ours.with_file_name(dir));
        let dirs = [ours].into_iter().chain(
            elsewhere
                .iter()
                .filter(|_| self.variable("RIGGER_DATA_DIR").is_none()),
        );
        let in_dir = |dir: &PathBuf| {
            let config = std::fs::read_to_string(dir.join("config.toml"))
                .ok()
                .and_then(|text| text.parse::<toml_edit::DocumentMut>().ok());
            let current = config
                .as_ref()
                .and_then(|config| config.get("current")?.as_str());
            let profile = self
                .variable("RIGGER_PROFILE")
                .or(current)
                .unwrap_or("line");
            [
                dir.join("profiles").join(profile).join("rigger.db"),
                dir.join("rigger.db"),
            ]
        };
        dirs.flat_map(in_dir).find(|file| file.is_file())
    }

    /// The `rigger` binary: this one, or the one beside `rigger-mcp`.
    pub fn program(&self) -> PathBuf {
        let name = format!("rigger{}", std::env::consts::EXE_SUFFIX);
        let is_rigger = |path: &PathBuf| path.file_stem().is_some_and(|stem| stem != "rigger-mcp");
        let own = std::env::current_exe().ok().map(|own| {
            if is_rigger(&own) {
                own
            } else {
                own.with_file_name(&name)
            }
        });
        own.filter(|path| path.exists()).unwrap_or(name.into())
    }

    pub fn variable(&self, name: &str) -> Option<&str> {
        self.variables.get(name).map(String::as_str)
    }
}
