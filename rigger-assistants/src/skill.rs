//! What an assistant is told about using rigger.

/// What is worth recording, for the MCP server's instructions and the skill.
pub const ADVICE: &str = "Record what the code and git history will not tell the next session: a decision with its \
     reason, a finding that took effort, a pitfall with its files. Lead with one sentence that \
     stands alone. Search before you decide, and supersede or retract what is no longer so. Ask \
     the owner instead of guessing. Set the next step before you stop. Never record secrets.";

pub fn skill() -> String {
    include_str!("SKILL.md").replace("{advice}", ADVICE)
}
