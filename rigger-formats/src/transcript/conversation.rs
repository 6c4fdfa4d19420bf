//! What is kept of a transcript.

use rigger_core::Timestamp;
use rigger_core::text::{joined, without_hook_context};
use serde_json::Value;

/// Takes in one line of some assistant's form.
pub type ReadLine = fn(&mut Conversation, &Value);

/// How the texts start that an assistant sends in the user's name.
const NOT_TYPED: [&str; 3] = [
    "# AGENTS.md instructions",
    "[Request interrupted",
    "Caveat: The messages below",
];

#[derive(Debug, Default)]
pub struct Conversation {
    pub id: Option<String>,
    /// Where it began.
    pub dir: Option<String>,
    pub branch: Option<String>,
    pub started_at: Option<Timestamp>,
    pub ended_at: Option<Timestamp>,
    /// The first that the user typed.
    pub prompt: Option<String>,
    /// The assistant's last.
    pub message: Option<String>,
    /// As the tools were given them, the last one last.
    pub edited: Vec<String>,
    /// Whether another assistant held it, and no person.
    pub is_subagent: bool,
}

pub(super) fn text(value: &Value) -> Option<String> {
    value
        .as_str()
        .filter(|text| !text.trim().is_empty())
        .map(str::to_owned)
}

pub(super) fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

/// A message is a text, or a list of parts of which some are texts.
fn texts(content: &Value) -> impl Iterator<Item = &str> {
    let parts = items(content)
        .filter(|part| part["thought"] != true)
        .filter_map(|part| part["text"].as_str());
    content
        .as_str()
        .into_iter()
        .chain(parts)
        .map(str::trim)
        .filter(|text| !text.is_empty())
}

/// Assistants wrap their own words in tags such as `<command-name>`, which no HTML has.
fn is_typed(text: &str) -> bool {
    let tag = text.strip_prefix('<').and_then(|rest| rest.split_once('>'));
    let is_wrapped = tag.is_some_and(|(name, _)| name.contains(['-', '_']) && text.ends_with('>'));
    !is_wrapped && !NOT_TYPED.iter().any(|start| text.starts_with(start))
}

impl Conversation {
    pub fn take(&mut self, form: ReadLine, line: &str) {
        if let Ok(line) = serde_json::from_str(line) {
            form(self, &line);
        }
    }

    pub(super) fn went_on_at(&mut self, moment: &Value) {
        if let Some(at) = moment.as_str().and_then(|text| text.parse().ok()) {
            self.started_at = Some(self.started_at.unwrap_or(at).min(at));
            self.ended_at = self.ended_at.max(Some(at));
        }
    }

    pub(super) fn was_asked(&mut self, content: &Value) {
        if self.prompt.is_none() {
            let typed = joined(
                texts(content)
                    .map(without_hook_context)
                    .filter(|text| !text.is_empty() && is_typed(text)),
                "\n",
            );
            self.prompt = Some(typed).filter(|text| !text.is_empty());
        }
    }

    pub(super) fn answered(&mut self, content: &Value) {
        let said = joined(texts(content), "\n");
        if !said.is_empty() {
            self.message = Some(said);
        }
    }

    pub(super) fn has_edited(&mut self, path: Option<&str>) {
        self.edited.retain(|known| Some(known.as_str()) != path);
        self.edited.extend(path.map(str::to_owned));
    }
}
