//! The coding assistants that rigger knows, their hooks, and connecting them.

mod check;
pub mod deed;
mod home;
pub mod hook;
mod json;
pub mod setup;

pub(crate) use check::check;

rigger_core::words! {
    #[derive(Default)]
    Assistant, "an assistant" {
        #[default]
        Claude = "claude",
        Codex = "codex",
        Gemini = "gemini",
        Cursor = "cursor",
        VsCode = "vscode",
    }
}

rigger_core::words! {
    /// A moment in a conversation at which an assistant runs rigger.
    Moment, "a hook" {
        SessionStart = "session-start",
        Stop = "stop",
        SessionEnd = "session-end",
        /// A file has been read or edited.
        File = "file",
    }
}

/// What is worth recording, for the MCP server's instructions and the skill.
pub const ADVICE: &str = "Record what the code and git history will not tell the next session: a decision with its reason, \
    a finding that took effort, a pitfall with its files. Lead with one sentence that stands alone. Search before you \
    decide, and supersede or retract what is no longer so. Ask the owner instead of guessing. Set the next step before \
    you stop. Never record secrets.";

pub fn skill() -> String {
    include_str!("SKILL.md").replace("{advice}", ADVICE)
}

impl Assistant {
    /// The assistant's own name for a moment, if it has a hook there that rigger can use.
    fn event(self, moment: Moment) -> Option<&'static str> {
        Some(match (self, moment) {
            (Self::VsCode, _) | (Self::Cursor, Moment::Stop | Moment::File) => return None,
            (Self::Cursor, Moment::SessionStart) => "sessionStart",
            (Self::Cursor, Moment::SessionEnd) => "sessionEnd",
            (Self::Gemini, Moment::Stop) => "AfterAgent",
            (Self::Gemini, Moment::File) => "AfterTool",
            (_, Moment::SessionStart) => "SessionStart",
            (_, Moment::Stop) => "Stop",
            (_, Moment::SessionEnd) => "SessionEnd",
            (_, Moment::File) => "PostToolUse",
        })
    }
}
