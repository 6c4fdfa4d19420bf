//! Changes to spans of a text, made all at once.

use std::ops::Range;

use rigger_core::text::{inert, joined};

use crate::Part;
use crate::read::items;

pub(crate) struct Edits<'a> {
    pub text: &'a str,
    changes: Vec<Change>,
}

struct Change {
    span: Range<usize>,
    text: String,
    /// How many line endings must come before it.
    breaks: usize,
}

impl<'a> Edits<'a> {
    pub fn new(text: &'a str) -> Self {
        Self {
            text,
            changes: Vec::new(),
        }
    }

    pub fn replace(&mut self, span: Range<usize>, text: &str) {
        self.changes.push(Change {
            span,
            text: text.to_owned(),
            breaks: 0,
        });
    }

    /// Puts whole lines in at `at`.
    pub fn insert(&mut self, at: usize, lines: &str) {
        self.changes.push(Change {
            span: at..at,
            text: lines.to_owned(),
            breaks: 1,
        });
    }

    /// Puts a block in at `at`, with a blank line on each side.
    pub fn insert_block(&mut self, at: usize, block: &str) {
        let gap = if self.text[at..].is_empty() || self.text[at..].starts_with(['\n', '\r']) {
            ""
        } else {
            "\n"
        };
        self.changes.push(Change {
            span: at..at,
            text: format!("{}\n{gap}", block.trim_end()),
            breaks: 2,
        });
    }

    /// Takes a block out, with the blank lines after it.
    pub fn remove_block(&mut self, span: Range<usize>) {
        let end = self.text.len() - self.text[span.end..].trim_start_matches(['\n', '\r']).len();
        self.replace(span.start..end, "");
    }

    /// The text with every change, in the line endings that it had.
    pub fn apply(mut self) -> String {
        let newline = if self
            .text
            .split('\n')
            .next()
            .is_some_and(|first| first.ends_with('\r'))
        {
            "\r\n"
        } else {
            "\n"
        };
        self.changes
            .sort_by_key(|change| (change.span.start, change.span.end));
        let mut result = String::with_capacity(self.text.len() + 1024);
        let mut copied = 0;
        let mut unclosed = self
            .changes
            .iter()
            .any(|change| change.breaks > 0)
            .then(|| rigger_formats::markdown::unclosed(self.text))
            .flatten();
        for Change {
            span,
            mut text,
            breaks,
        } in self.changes
        {
            // What is put into a fence that never ends would be no item, and would be put there
            // again every time.
            if let Some((_, closing)) =
                unclosed.take_if(|(start, _)| breaks > 0 && span.start > *start)
            {
                text = format!("{closing}\n\n{text}");
            }
            result += &self.text[copied..span.start.max(copied)];
            let present = result
                .bytes()
                .rev()
                .filter(|byte| *byte != b'\r')
                .take(breaks)
                .take_while(|byte| *byte == b'\n')
                .count();
            result += &newline.repeat(if result.is_empty() {
                0
            } else {
                breaks - present
            });
            result += &text.replace("\r\n", "\n").replace('\n', newline);
            copied = copied.max(span.end);
        }
        result + &self.text[copied..]
    }
}

/// `prose` as it is if it stays within one item of `part`; else with whatever could end or open one
/// escaped.
pub(super) fn contained(prose: &str, part: Part, level: usize) -> String {
    if !prose.contains(['#', '`', '~', '<', '[']) {
        return prose.to_owned();
    }
    let heading = format!("{} v0.0.0 2000-01-01", "#".repeat(level));
    let between = format!("{heading}\n\n{prose}\n\nEnd.\n\n{heading}\n");
    let is_one_item = match &items(part, &between)[..] {
        [first, _] => first.at.whole.end + heading.len() + 2 == between.len(),
        _ => false,
    };
    if is_one_item && !prose.contains(crate::state::OPENING) {
        return prose.to_owned();
    }
    joined(
        prose
            .split(['\n', '\r'])
            .map(|line| inert(line.trim_start())),
        "\n",
    )
}
