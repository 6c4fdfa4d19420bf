//! The transcripts that assistants keep, as JSON lines. Their forms are private, so whatever is not
//! known is passed over.

mod claude;
mod codex;
mod conversation;
mod gemini;

pub use conversation::{Conversation, ReadLine};

pub const CLAUDE: ReadLine = claude::read;
pub const CODEX: ReadLine = codex::read;
pub const GEMINI: ReadLine = gemini::read;

#[cfg(test)]
mod tests {
    use super::*;

    fn gist(form: ReadLine, lines: &str) -> String {
        let mut read = Conversation::default();
        lines.lines().for_each(|line| read.take(form, line));
        let Conversation {
            id,
            dir,
            branch,
            prompt,
            message,
            edited,
            ..
        } = read;
        let parts = [id, dir, branch, prompt, message, Some(edited.join(","))];
        parts.map(Option::unwrap_or_default).join("|")
    }

    #[test]
    fn claude_code() {
        let lines = r#"{"type":"queue-operation"}
{"type":"user","isMeta":true,"sessionId":"s","cwd":"/o","gitBranch":"main","message":{"content":"Caveat"}}
{"type":"user","message":{"content":"<command-name>/clear</command-name>"}}
{"type":"user","message":{"content":[{"type":"text","text":"<ide_opened_file>x</ide_opened_file>"},{"type":"text","text":"<b> is bold"}]}}
{"type":"assistant","message":{"content":[{"type":"text","text":"Done."},{"type":"tool_use","name":"Edit","input":{"file_path":"/o/a"}},{"type":"tool_use","name":"Read","input":{"file_path":"/o/b"}}]}}
{"type":"assistant","isSidechain":true,"message":{"content":[{"type":"text","text":"A helper."}]}}
{"type":"user","message":{"content":"later"}}
{"type":"assistant","mess"#;
        assert_eq!(gist(CLAUDE, lines), "s|/o|main|<b> is bold|Done.|/o/a");
    }

    #[test]
    fn codex() {
        let lines = r##"{"type":"session_meta","payload":{"id":"s","cwd":"/o","git":{"branch":"main"}}}
{"type":"response_item","payload":{"type":"message","role":"user","content":[{"type":"input_text","text":"# AGENTS.md instructions for /o"},{"type":"input_text","text":"<environment_context>\n</environment_context>"}]}}
{"type":"response_item","payload":{"type":"message","role":"user","content":[{"type":"input_text","text":"Fix it"}]}}
{"type":"response_item","payload":{"type":"custom_tool_call","name":"apply_patch","input":"*** Begin Patch\n*** Add File: a\n+x"}}
{"type":"response_item","payload":{"type":"function_call","name":"shell","arguments":"{\"command\":[\"apply_patch\",\"*** Update File: b\\n\"]}"}}
{"type":"response_item","payload":{"type":"message","role":"assistant","content":[{"type":"output_text","text":"Done."}]}}"##;
        assert_eq!(gist(CODEX, lines), "s|/o|main|Fix it|Done.|a,b");
    }

    #[test]
    fn gemini_cli() {
        let lines = r#"{"sessionId":"s","startTime":"2027-01-01T09:00:00Z"}
{"$set":{"messages":[{"type":"user","content":[{"text":"<session_context>\nx</session_context>"}]}]}}
{"type":"user","content":[{"text":"<hook_context># y</hook_context>\n\nFix it"},{"text":"<hook_context>x</hook_context>"}]}
{"type":"gemini","content":"Done.","toolCalls":[{"name":"replace","args":{"file_path":"a"}}]}
{"type":"gemini","content":""}"#;
        assert_eq!(gist(GEMINI, lines), "s|||Fix it|Done.|a");
    }
}
