//! The Markdown files in which assistants keep what they remember.

use rigger_core::text::{joined, tidy};

use crate::markdown::{self, Line, front_matter, front_value};

#[derive(Debug, Default, PartialEq)]
pub struct Memory {
    pub text: String,
    /// Claude Code's word for it: `user`, `feedback`, `project` or `reference`.
    pub sort: Option<String>,
    /// Whether it is all of its file, and so stays the same memory when it is edited.
    pub is_whole_file: bool,
    /// The headings that it stands under, the outermost first.
    pub headings: Vec<String>,
    /// The line that says which directory its part of the file is for, as Codex writes it.
    pub applies_to: Option<String>,
}

/// Whether an item of an index only points at another memory file.
fn is_pointer(text: &str) -> bool {
    let target = text
        .split_once("](")
        .and_then(|(_, rest)| rest.split_once(')'));
    !text.contains('\n')
        && target.is_some_and(|(target, _)| target.ends_with(".md") && !target.contains("://"))
}

/// The length of the list item or the paragraph that `lines` open with.
fn block_length(lines: &[Line]) -> usize {
    if lines[0].bullet().is_some() {
        return markdown::item_length(lines);
    }
    let goes_on = |line: &&Line| {
        line.is_quoted
            || !(line.is_blank()
                || line.is_rule()
                || line.heading().is_some()
                || line.bullet().is_some())
    };
    1 + lines[1..].iter().take_while(goes_on).count()
}

/// A file with front matter is one memory. In any other, each list item and each paragraph is one.
pub fn read(text: &str) -> Vec<Memory> {
    let text = tidy(text);
    if let Some(end) = front_matter(&text) {
        let body = text[end..].trim();
        let description = front_value(&text, "description").filter(|it| !body.starts_with(it));
        let memory = Memory {
            text: tidy(&joined(description.into_iter().chain([body]), "\n\n")),
            sort: front_value(&text, "type").map(str::to_lowercase),
            is_whole_file: true,
            ..Memory::default()
        };
        return Vec::from_iter(Some(memory).filter(|it| !it.text.is_empty()));
    }
    let lines = markdown::lines(&text);
    let mut memories = Vec::new();
    let mut headings = Vec::<(usize, String)>::new();
    let mut applies_to = None;
    let mut rest = &lines[..];
    while let Some(first) = rest.first() {
        let mut length = 1;
        if let Some((level, words)) = first.heading() {
            headings.retain(|(outer, _)| *outer < level);
            headings.push((level, words.to_owned()));
            applies_to = applies_to.filter(|_| level > 1);
        } else if let Some(scope) = first.text.strip_prefix("applies_to:") {
            applies_to = Some(scope.trim().to_owned());
        } else if !(first.is_blank() || first.is_rule() || first.text.starts_with("scope:")) {
            length = block_length(rest);
            let start = first
                .bullet()
                .map_or(first.text_start(), |bullet| bullet.rest.start);
            let words = text[start..rest[length - 1].end()].trim();
            if words.contains(char::is_alphanumeric)
                && !is_pointer(words)
                && !words.starts_with("<!--")
            {
                memories.push(Memory {
                    text: words.to_owned(),
                    headings: headings.iter().map(|(_, words)| words.clone()).collect(),
                    applies_to: applies_to.clone(),
                    ..Memory::default()
                });
            }
        }
        rest = &rest[length..];
    }
    memories
}

#[cfg(test)]
mod tests {
    use super::*;

    fn texts(file: &str) -> Vec<String> {
        read(file).into_iter().map(|memory| memory.text).collect()
    }

    #[test]
    fn a_file_with_front_matter_is_one_memory() {
        let file = "\u{feff}---\r\nname: x\r\ndescription: \"No mocks: ever\"\r\nmetadata:\r\n  type: Feedback\r\n---\r\n\r\n- They lied.\r\n- Twice.";
        assert_eq!(texts(file), ["No mocks: ever\n\n- They lied.\n- Twice."]);
        assert_eq!(read(file)[0].sort.as_deref(), Some("feedback"));
    }

    #[test]
    fn free_text_goes_by_items_and_an_index_is_no_memory() {
        let file = "# Memory\n- [Mocks](mocks.md) - none\n- Use pnpm\n  - not npm\n\nBuild so:\n```\nmake\n\nmake test\n```\n---\n";
        assert_eq!(
            texts(file),
            [
                "Use pnpm\n  - not npm",
                "Build so:\n```\nmake\n\nmake test\n```"
            ]
        );
    }
}
