//! What a project says that it is, in its manifest or at the top of its README.

use pulldown_cmark::{Event, Tag, TagEnd};
use rigger_core::summary::sentences;
use rigger_core::text::one_line;

use crate::markdown::parser;

/// A warning counts only among this many headings and paragraphs.
const OPENING_BLOCKS: usize = 6;
/// A block that opens with one of these is a warning.
const WARNING_LABELS: &[&str] = &[
    "deprecat",
    "archived",
    "unmaintained",
    "obsolete",
    "discontinued",
    "abandoned",
    "устарел",
];
/// So is a sentence that holds one of these.
const WARNING_PHRASES: &[&str] = &[
    "is deprecated",
    "is now deprecated",
    "has been deprecated",
    "(deprecated)",
    "[deprecated]",
    ": deprecated",
    "- deprecated",
    "is archived",
    "has been archived",
    "no longer maintained",
    "no longer being maintained",
    "no longer actively",
    "no longer supported",
    "not maintained",
    "is unmaintained",
    "has moved to",
    "superseded by",
    "maintenance mode",
    "end of life",
    "не поддерживается",
];

/// The manifests that [`description`] reads, in the order in which they are believed.
pub const MANIFESTS: [&str; 4] = [
    "Cargo.toml",
    "pyproject.toml",
    "package.json",
    "composer.json",
];

pub fn description(name: &str, text: &str) -> Option<String> {
    let described = if name.ends_with(".json") {
        let manifest: serde_json::Value = serde_json::from_str(text).ok()?;
        one_line(manifest.get("description")?.as_str()?)
    } else {
        let manifest = toml_edit::Document::parse(text).ok()?;
        let in_table = |path: &str| {
            path.split('.')
                .try_fold(manifest.as_item(), |item, key| item.get(key))?
                .get("description")?
                .as_str()
        };
        one_line(
            ["package", "workspace.package", "project", "tool.poetry"]
                .into_iter()
                .find_map(in_table)?,
        )
    };
    (!described.is_empty()).then_some(described)
}

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Readme {
    pub description: Option<String>,
    /// That the project is deprecated, archived or the like, in its own words.
    pub warning: Option<String>,
}

#[derive(Default)]
struct Block {
    text: String,
    is_heading: bool,
    /// How much of it is not the text of a link.
    unlinked: usize,
}

fn without_tags(html: &str) -> String {
    let texts = html
        .split('<')
        .map(|piece| piece.split_once('>').map_or(piece, |(_, text)| text));
    texts.collect()
}

fn html_blocks(html: &str) -> Vec<Block> {
    let pieces = html
        .split_inclusive("</p>")
        .flat_map(|it| it.split_inclusive("</div>"));
    let pieces = pieces
        .flat_map(|it| it.split_inclusive("</h1>"))
        .flat_map(|it| it.split_inclusive("</h2>"));
    let block = |piece: &str| {
        let text = one_line(&without_tags(piece));
        Block {
            is_heading: piece.contains("<h1") || piece.contains("<h2"),
            unlinked: if piece.contains("<a ") { 0 } else { text.len() },
            text,
        }
    };
    pieces.map(block).collect()
}

/// The headings and paragraphs, without pictures, code and markup.
fn blocks(text: &str) -> Vec<Block> {
    let mut blocks = Vec::new();
    let mut block = Block::default();
    let mut hidden = 0;
    let mut is_link = false;
    for (event, span) in parser(text).into_offset_iter() {
        match event {
            Event::Start(Tag::Image { .. } | Tag::CodeBlock(_) | Tag::MetadataBlock(_)) => {
                hidden += 1
            }
            Event::End(TagEnd::Image | TagEnd::CodeBlock | TagEnd::MetadataBlock(_)) => hidden -= 1,
            Event::Start(Tag::Link { .. }) => is_link = true,
            Event::End(TagEnd::Link) => is_link = false,
            Event::Start(Tag::Heading { .. }) => block.is_heading = true,
            Event::Start(Tag::HtmlBlock)
                if !text[span.clone()].trim_start().starts_with("<!--") =>
            {
                blocks.extend(html_blocks(&text[span]));
            }
            Event::Text(words) | Event::Code(words) if hidden == 0 => {
                block.text += &words;
                block.unlinked += if is_link { 0 } else { words.len() };
            }
            Event::SoftBreak | Event::HardBreak => block.text += " ",
            Event::End(
                TagEnd::Heading(_) | TagEnd::Paragraph | TagEnd::HtmlBlock | TagEnd::Item,
            ) => {
                block.text = one_line(&block.text);
                blocks.push(std::mem::take(&mut block));
            }
            _ => {}
        }
    }
    // Directives of reStructuredText are markup too.
    blocks.retain(|it| it.text.contains(char::is_alphabetic) && !it.text.starts_with(".. "));
    blocks
}

impl Block {
    fn is_warning(&self) -> bool {
        let text = self.text.to_lowercase();
        let mut words = text.split(|c: char| !c.is_alphabetic()).filter(|word| {
            !["", "warning", "caution", "important", "note", "notice"].contains(word)
        });
        let is_labelled = words
            .next()
            .is_some_and(|first| WARNING_LABELS.iter().any(|it| first.starts_with(it)));
        is_labelled || WARNING_PHRASES.iter().any(|phrase| text.contains(phrase))
    }

    fn is_prose(&self) -> bool {
        let has_words = self.text.split(' ').count() >= 3 || !self.text.is_ascii();
        !self.is_heading
            && has_words
            && self.unlinked * 2 >= self.text.len()
            && !self.text.starts_with(['[', '|'])
    }
}

pub fn readme(text: &str) -> Readme {
    let mut blocks = blocks(text);
    blocks.truncate(OPENING_BLOCKS);
    let warned = blocks.iter().position(Block::is_warning);
    let warning = warned.map(|at| {
        let mut warning = blocks.remove(at);
        // A heading says that it is so, and the paragraph under it what to do.
        if warning.is_heading && blocks.get(at).is_some_and(Block::is_prose) {
            warning.text += &format!(": {}", blocks.remove(at).text);
        }
        warning.text
    });
    let first = blocks.iter().find(|block| block.is_prose());
    let sentence = first.and_then(|block| sentences(&block.text).next());
    Readme {
        description: sentence.map(str::to_owned),
        warning,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_manifest_gives_its_description() {
        for (name, text) in [
            ("Cargo.toml", "[package]\ndescription = 'Waters trees'"),
            (
                "pyproject.toml",
                "[tool.poetry]\ndescription = \"\"\"Waters\ntrees\"\"\"",
            ),
            ("package.json", r#"{"description": "Waters trees"}"#),
        ] {
            assert_eq!(description(name, text).unwrap(), "Waters trees");
        }
        assert_eq!(
            description("Cargo.toml", "[package]\ndescription.workspace = true"),
            None
        );
    }

    #[test]
    fn badges_and_links_are_passed_over() {
        let text = "<div><img src=a></div>\n\n# Orchard\n\n[![a build badge](b)](c)\n\n[The docs](d) | [The chat](e)\n\nOrchard *waters* trees. It is small.";
        assert_eq!(
            readme(text),
            Readme {
                description: Some("Orchard waters trees.".into()),
                warning: None
            }
        );
    }

    #[test]
    fn a_warning_is_found_in_each_of_its_forms() {
        for (opening, warning) in [
            (
                "# Deprecated\n\nUse the grove instead.",
                "Deprecated: Use the grove instead.",
            ),
            (
                "<h1>Orchard</h1>\n<p><b>Deprecated: use grove</b></p>",
                "Deprecated: use grove",
            ),
            ("> **⚠️ DEPRECATED** Use grove.", "⚠️ DEPRECATED Use grove."),
            (
                "# Orchard\n\nThis is no longer maintained.",
                "This is no longer maintained.",
            ),
        ] {
            let read = readme(&format!("{opening}\n\nOrchard waters trees."));
            assert_eq!(read.warning.unwrap(), warning);
            assert_eq!(read.description.unwrap(), "Orchard waters trees.");
        }
        assert_eq!(readme("Finds deprecated calls in your code.").warning, None);
    }
}
