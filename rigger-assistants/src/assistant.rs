//! All that differs between assistants.

/// The name of rigger's entries in their settings.
pub(crate) const NAME: &str = "rigger";

rigger_core::words! {
    /// A moment in a conversation at which an assistant runs rigger.
    Moment, "a hook" {
        SessionStart = "session-start",
        Stop = "stop",
        SessionEnd = "session-end",
        /// A file has been read or edited.
        File = "file",
        /// The user has sent a prompt.
        Prompt = "prompt",
        /// A tool has failed.
        Failure = "failure",
        Subagent = "subagent",
    }
}

#[derive(Debug, PartialEq, Eq)]
pub struct Assistant {
    pub name: &'static str,
    /// What its user types to start it.
    pub(crate) program: &'static str,
    pub(crate) folder: Folder,
    /// Where its skills are, if not in that folder.
    pub(crate) skills_folder: Option<Folder>,
    pub(crate) server: Server,
    pub(crate) hooks: Option<Hooks>,
    /// What it sets in the shells that it starts.
    pub shell_variable: Option<&'static str>,
    /// The one that holds its id for the conversation.
    pub id_variable: Option<&'static str>,
    /// The one that holds its working directory.
    pub dir_variable: Option<&'static str>,
    /// The budget of the packet that a hook gives it, if the usual one is too large.
    pub packet_tokens: Option<usize>,
    pub packet_chars: usize,
    pub headless: Option<Headless>,
    /// How a hook can tell that only the last reply is printed.
    pub(crate) unattended: Option<Sign>,
    /// How it keeps past conversations and memories, if that is known.
    pub archive: Option<Archive>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Archive {
    Claude,
    Codex,
    Gemini,
}

/// Where it keeps its settings.
#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Folder {
    /// In the user's home.
    Home(&'static str),
    /// The same, unless the variable names another folder.
    HomeOr(&'static str, &'static str),
    /// The same, unless the variable names another home.
    InHomeOf(&'static str, &'static str),
    /// In the platform's folder for settings.
    Config(&'static [&'static str]),
}

/// The file that lists its MCP servers.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Server {
    pub file: &'static str,
    /// Whether that lies beside its folder, as long as no variable has moved the folder.
    pub is_beside: bool,
    pub form: ServerForm,
}

#[derive(Debug, PartialEq, Eq)]
pub(crate) enum ServerForm {
    Json {
        key: &'static str,
        states_type: bool,
        /// How it names the open folder, if it starts servers elsewhere.
        workspace: Option<&'static str>,
    },
    Toml,
}

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Hooks {
    pub file: &'static str,
    /// Its own names for the moments at which it runs hooks.
    pub events: &'static [(Moment, &'static str)],
    pub form: HookForm,
    /// What the user must still do.
    pub advice: Option<&'static str>,
}

#[derive(Debug, PartialEq, Eq)]
pub(crate) enum HookForm {
    /// Handlers in groups, as Claude Code has them.
    Grouped {
        /// The tools that read or edit a file.
        file_tools: &'static str,
        /// The tool that runs commands.
        shell_tool: &'static str,
        ticks_per_second: u32,
        /// The decision that keeps it from stopping, if added context does not.
        stop_decision: Option<&'static str>,
    },
    /// A plain list in a file with a version, as Cursor has them.
    Listed,
}

/// Its commands that read a brief on standard input.
#[derive(Debug, PartialEq, Eq)]
pub struct Headless {
    pub in_sandbox: &'static str,
    /// Its own permission checks stay on, and must let rigger reach the supervisor.
    pub outside: &'static str,
}

#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Sign {
    /// A variable, with its value.
    Variable(&'static str, &'static str),
    /// Some text in the first line of the transcript.
    InTranscript(&'static str),
}

impl Assistant {
    /// Its own name for a moment, if it has a hook there that rigger can use.
    pub fn event(&self, moment: Moment) -> Option<&'static str> {
        let events = self.hooks.as_ref()?.events;
        events
            .iter()
            .find(|(known, _)| *known == moment)
            .map(|(_, name)| *name)
    }
}
