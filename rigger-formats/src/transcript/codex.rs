//! A line of Codex's.

use rigger_core::text::patched_files;
use serde_json::Value;

use super::conversation::{Conversation, items, text};

pub(super) fn read(conversation: &mut Conversation, line: &Value) {
    let payload = &line["payload"];
    conversation.went_on_at(&line["timestamp"]);
    if line["type"] == "session_meta" && conversation.dir.is_none() {
        conversation.id = text(&payload["id"]);
        conversation.dir = text(&payload["cwd"]);
        conversation.branch = text(&payload["git"]["branch"]);
        conversation.is_subagent = !payload["source"]["subagent"].is_null();
    }
    match payload["type"].as_str().unwrap_or_default() {
        "message" if payload["role"] == "user" => conversation.was_asked(&payload["content"]),
        "message" if payload["role"] == "assistant" => conversation.answered(&payload["content"]),
        "user_message" => conversation.was_asked(&payload["message"]),
        "agent_message" => conversation.answered(&payload["message"]),
        "custom_tool_call" => read_patch(conversation, &payload["input"]),
        "function_call" => {
            let arguments = payload["arguments"].as_str().unwrap_or_default();
            let arguments: Value = serde_json::from_str(arguments).unwrap_or_default();
            for text in items(&arguments["command"]).chain([&arguments["input"], &arguments["cmd"]])
            {
                read_patch(conversation, text);
            }
        }
        _ => {}
    }
}

fn read_patch(conversation: &mut Conversation, patch: &Value) {
    for path in patched_files(patch.as_str().unwrap_or_default()) {
        conversation.has_edited(Some(path));
    }
}
