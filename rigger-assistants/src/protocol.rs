//! What a hook is sent and what it answers, and how one is written into the settings.

use std::path::{Path, PathBuf};

use rigger_core::text::{patched_files, shell_word, without_hook_context};
use rigger_os::file;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::assistant::{Assistant, HookForm, Moment, NAME, Sign};
use crate::table::CURSOR;

/// What the assistants send. Each sends only some of it.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Input {
    cwd: Option<PathBuf>,
    workspace_roots: Option<Vec<PathBuf>>,
    session_id: Option<String>,
    conversation_id: Option<String>,
    cursor_version: Option<String>,
    stop_hook_active: Option<bool>,
    tool_input: Value,
    tool_response: Value,
    error: Value,
    is_interrupt: Option<bool>,
    prompt: Option<String>,
    last_assistant_message: Option<String>,
    prompt_response: Option<String>,
    agent_id: Option<String>,
    transcript_path: Option<PathBuf>,
}

impl Input {
    /// The conversation's working directory.
    pub fn dir(&self) -> Option<&Path> {
        let cwd = self.cwd.as_ref().filter(|cwd| !cwd.as_os_str().is_empty());
        cwd.or(self.workspace_roots.iter().flatten().next())
            .map(PathBuf::as_path)
    }

    pub fn conversation(&self) -> Option<&str> {
        self.conversation_id
            .as_deref()
            .or(self.session_id.as_deref())
            .filter(|id| !id.is_empty())
    }

    /// Who sent it to a hook that is registered for `assistant`. Cursor also runs those of Claude
    /// Code.
    pub fn sender(&self, assistant: &'static Assistant) -> &'static Assistant {
        if self.cursor_version.is_some() {
            &CURSOR
        } else {
            assistant
        }
    }

    /// Whether the assistant is only going on because a stop hook told it to.
    pub fn follows_a_stop(&self) -> bool {
        self.stop_hook_active == Some(true)
    }

    /// Whether it runs as `claude -p` does, where a further reply would take the place of the answer.
    pub fn is_unattended<'a>(
        &self,
        assistant: &Assistant,
        variable: impl Fn(&str) -> Option<&'a str>,
    ) -> bool {
        match assistant.unattended {
            Some(Sign::Variable(name, value)) => variable(name) == Some(value),
            Some(Sign::InTranscript(sign)) => {
                let start = self
                    .transcript_path
                    .as_ref()
                    .and_then(|path| file::read_loosely(path, 8 << 10));
                start
                    .is_some_and(|text| text.lines().next().is_some_and(|line| line.contains(sign)))
            }
            None => false,
        }
    }

    pub fn prompt(&self) -> Option<&str> {
        self.prompt.as_deref().map(without_hook_context)
    }

    /// What the assistant said last.
    pub fn last_message(&self) -> Option<&str> {
        self.last_assistant_message
            .as_deref()
            .or(self.prompt_response.as_deref())
    }

    /// The subagent in which the hook fires.
    pub fn agent(&self) -> Option<&str> {
        self.agent_id.as_deref().filter(|id| !id.is_empty())
    }

    /// What a tool printed as it failed. One that the user stopped has not failed.
    pub fn failure(&self) -> Option<&str> {
        let reported = &self.tool_response["error"];
        // Gemini CLI gives a command's exit code only as a line of its output.
        let output = self.tool_response["llmContent"].as_str();
        let has_failed = |output: &&str| {
            output.lines().any(|line| {
                line.strip_prefix("Exit Code: ")
                    .is_some_and(|code| code != "0")
            })
        };
        let errors = [&self.error, reported, &reported["message"]];
        let error = output
            .filter(has_failed)
            .or(errors.into_iter().find_map(Value::as_str));
        error.filter(|_| self.is_interrupt != Some(true))
    }

    /// The files that a tool has read or edited.
    pub fn files(&self) -> Vec<&str> {
        let named = ["file_path", "notebook_path", "absolute_path", "path"]
            .iter()
            .filter_map(|field| self.tool_input[field].as_str());
        // Codex edits through a patch, which names its files.
        let patched = ["command", "input", "patch"]
            .iter()
            .filter_map(|field| self.tool_input[field].as_str())
            .flat_map(patched_files);
        named.chain(patched).take(50).collect()
    }

    /// The texts that a tool has put into a file. It is empty where the tool does not say, or has only
    /// taken text out.
    pub fn written(&self) -> Vec<&str> {
        let several = self.tool_input["edits"].as_array().map(Vec::as_slice);
        let edits = several
            .unwrap_or(std::slice::from_ref(&self.tool_input))
            .iter();
        let texts = edits.map(|edit| {
            edit["new_string"]
                .as_str()
                .filter(|it| !it.trim().is_empty())
        });
        texts.collect::<Option<_>>().unwrap_or_default()
    }

    /// Whether the tool changed its files, as opposed to reading them.
    pub fn is_edit(&self) -> bool {
        let fields = [
            "old_string",
            "new_string",
            "edits",
            "content",
            "new_source",
            "command",
            "input",
            "patch",
        ];
        fields.iter().any(|field| !self.tool_input[field].is_null())
    }
}

impl Assistant {
    /// The reply that puts `text` before it.
    pub fn reply(&self, moment: Moment, text: &str) -> Option<String> {
        let event = self.event(moment)?;
        let reply = match self.hooks.as_ref()?.form {
            HookForm::Listed => json!({"additional_context": text}),
            HookForm::Grouped {
                stop_decision: Some(decision),
                ..
            } if moment == Moment::Stop => {
                json!({"decision": decision, "reason": text})
            }
            HookForm::Grouped { .. } => {
                json!({"hookSpecificOutput": {"hookEventName": event, "additionalContext": text}})
            }
        };
        Some(reply.to_string())
    }

    pub(crate) fn hook(&self, moment: Moment, program: &str) -> Option<Hook> {
        // Every assistant gives the command to a shell, and on Windows too that may be a POSIX one.
        let program = if cfg!(windows) {
            program.replace('\\', "/")
        } else {
            program.to_owned()
        };
        let command = format!(
            "{} hook {moment} --assistant {}",
            shell_word(&program),
            self.name
        );
        let seconds = if moment == Moment::SessionEnd { 3 } else { 30 };
        let entry = match self.hooks.as_ref()?.form {
            HookForm::Listed => json!({"command": command, "timeout": seconds}),
            HookForm::Grouped {
                file_tools,
                shell_tool,
                ticks_per_second,
                ..
            } => {
                let timeout = seconds * ticks_per_second;
                let handler = json!({"type": "command", "command": command, "timeout": timeout});
                match moment {
                    Moment::File => json!({"matcher": file_tools, "hooks": [handler]}),
                    Moment::Failure => json!({"matcher": shell_tool, "hooks": [handler]}),
                    _ => group_of(handler),
                }
            }
        };
        Some(Hook {
            event: self.event(moment)?,
            entry,
            command,
        })
    }
}

/// One of rigger's hooks, as the settings have it.
pub(crate) struct Hook {
    pub event: &'static str,
    pub entry: Value,
    pub command: String,
}

pub(crate) fn group_of(handler: Value) -> Value {
    json!({"hooks": [handler]})
}

pub(crate) fn handler_of(command: &str) -> Value {
    json!({"command": command})
}

pub(crate) fn server_entry(program: &str, states_type: bool, workspace: Option<&str>) -> Value {
    let arguments = workspace.map_or(vec!["mcp"], |folder| vec!["mcp", "--workspace", folder]);
    if states_type {
        json!({"type": "stdio", "command": program, "args": arguments})
    } else {
        json!({"command": program, "args": arguments})
    }
}

/// The first message of MCP.
pub(crate) fn greeting() -> Value {
    let client = json!({"name": "doctor", "version": "1"});
    let params = json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client});
    json!({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": params})
}

/// The arguments that a handler gives to rigger, if rigger is the program that it runs.
pub(crate) fn rigger_arguments(handler: &Value) -> Option<Vec<String>> {
    let mut words = shlex::split(&handler["command"].as_str()?.replace('\\', "/"))?;
    words.extend(
        handler["args"]
            .as_array()
            .into_iter()
            .flatten()
            .filter_map(|word| Some(word.as_str()?.to_owned())),
    );
    let is_alone = !words
        .iter()
        .any(|word| ["&&", "||", "|"].contains(&word.as_str()) || word.ends_with(';'));
    (is_alone && Path::new(words.first()?).file_stem()? == NAME).then(|| words.split_off(1))
}
