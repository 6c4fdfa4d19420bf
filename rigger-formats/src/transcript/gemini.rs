//! A line of Gemini CLI's: its header, a message, or a patch of the header.

use serde_json::Value;

use super::conversation::{Conversation, items, text};

pub(super) fn read(conversation: &mut Conversation, line: &Value) {
    conversation.id = conversation.id.take().or(text(&line["sessionId"]));
    conversation.is_subagent |= line["kind"] == "subagent";
    conversation.went_on_at(&line["startTime"]);
    for message in items(&line["$set"]["messages"]).chain([line]) {
        conversation.went_on_at(&message["timestamp"]);
        if message["type"] == "user" {
            conversation.was_asked(&message["content"]);
        } else if message["type"] == "gemini" {
            conversation.answered(&message["content"]);
        }
        for call in items(&message["toolCalls"]) {
            if call["name"] == "replace" || call["name"] == "write_file" {
                conversation.has_edited(call["args"]["file_path"].as_str());
            }
        }
    }
}
