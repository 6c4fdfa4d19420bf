//! A line of Claude Code's.

use serde_json::Value;

use super::conversation::{Conversation, items, text};

const EDITING_TOOLS: [&str; 4] = ["Edit", "MultiEdit", "Write", "NotebookEdit"];

pub(super) fn read(conversation: &mut Conversation, line: &Value) {
    let is_user = line["type"] == "user";
    if !(is_user || line["type"] == "assistant") || line["isSidechain"] == true {
        return;
    }
    conversation.id = text(&line["sessionId"]).or(conversation.id.take());
    conversation.dir = conversation.dir.take().or(text(&line["cwd"]));
    conversation.branch = text(&line["gitBranch"]).or(conversation.branch.take());
    conversation.went_on_at(&line["timestamp"]);
    let message = &line["message"];
    if line["isMeta"] == true
        || line["isCompactSummary"] == true
        || message["model"] == "<synthetic>"
    {
        return;
    } else if is_user {
        return conversation.was_asked(&message["content"]);
    }
    conversation.answered(&message["content"]);
    for call in items(&message["content"]) {
        if EDITING_TOOLS.iter().any(|tool| call["name"] == *tool) {
            let input = &call["input"];
            conversation.has_edited(
                input["file_path"]
                    .as_str()
                    .or(input["notebook_path"].as_str()),
            );
        }
    }
}
