//! A Markdown text as lines that know what they are.

use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag};

#[derive(Debug, Clone)]
pub struct Line<'a> {
    pub start: usize,
    /// The length of the colour codes that stand before its text.
    colour: usize,
    /// Where the next line starts.
    pub next: usize,
    /// Without its ending and its trailing spaces.
    pub text: &'a str,
    /// In a fence, a comment or front matter, where nothing has a meaning.
    pub is_quoted: bool,
}

pub struct Bullet<'a> {
    pub indent: usize,
    /// `-`, `*`, `+` or `3.`.
    pub marker: &'a str,
    /// Where the character between `[` and `]` is.
    pub checkbox: Option<usize>,
    /// What follows the marker and the checkbox.
    pub rest: Range<usize>,
}

pub fn parser(text: &str) -> Parser<'_> {
    // pulldown-cmark would also take a block between two rules further down for front matter.
    let options = if front_matter(text).is_some() {
        Options::ENABLE_YAML_STYLE_METADATA_BLOCKS
    } else {
        Options::empty()
    };
    Parser::new_ext(text, options)
}

/// Where the YAML at the top of `text` ends.
pub fn front_matter(text: &str) -> Option<usize> {
    let (first, range) = text.starts_with("---").then(|| {
        Parser::new_ext(text, Options::ENABLE_YAML_STYLE_METADATA_BLOCKS)
            .into_offset_iter()
            .next()
    })??;
    matches!(first, Event::Start(Tag::MetadataBlock(_))).then_some(range.end)
}

/// The value of a key in the YAML at the top of `text`, at any depth, if it stands on the key's line.
pub fn front_value<'a>(text: &'a str, key: &str) -> Option<&'a str> {
    let lines = text[..front_matter(text)?].lines();
    let mut pairs = lines.filter_map(|line| line.split_once(':'));
    let (_, value) = pairs.find(|(name, _)| name.trim().eq_ignore_ascii_case(key))?;
    let value = value.trim();
    let unquoted = ['"', '\'']
        .into_iter()
        .find_map(|quote| value.strip_prefix(quote)?.strip_suffix(quote));
    Some(unquoted.unwrap_or(value)).filter(|value| !["", "|", ">", ">-", "|-"].contains(value))
}

fn quoted(text: &str) -> Vec<Range<usize>> {
    let has = |opening: &[u8]| memchr::memmem::find(text.as_bytes(), opening).is_some();
    if !(has(b"```") || has(b"~~~") || has(b"<!--") || text.starts_with("---")) {
        return Vec::new();
    }
    let quotes = |(event, range): (Event, Range<usize>)| match event {
        Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(_))) => Some(range),
        Event::Start(Tag::HtmlBlock) if text[range.clone()].trim_start().starts_with("<!--") => {
            Some(range)
        }
        _ => None,
    };
    let start = front_matter(text).unwrap_or_default();
    let events = Parser::new(&text[start..])
        .into_offset_iter()
        .map(|(event, range)| (event, start + range.start..start + range.end));
    std::iter::once(0..start)
        .chain(events.filter_map(quotes))
        .collect()
}

/// How long the colour codes in front of `line` are, and the line without those and the ones that
/// end it.
fn within_colours(line: &str) -> (usize, &str) {
    let is_in_code = |c: char| c.is_ascii_digit() || c == ';';
    let mut text = line;
    while let Some(rest) = text
        .strip_prefix("\x1b[")
        .and_then(|code| code.trim_start_matches(is_in_code).strip_prefix('m'))
    {
        text = rest;
    }
    let colour = line.len() - text.len();
    text = text.trim_end();
    while let Some(rest) = text
        .strip_suffix('m')
        .and_then(|code| code.trim_end_matches(is_in_code).strip_suffix("\x1b["))
    {
        text = rest.trim_end();
    }
    (colour, text)
}

pub fn lines(text: &str) -> Vec<Line<'_>> {
    let mut quoted = quoted(text).into_iter().peekable();
    let mut lines = Vec::new();
    let mut start = 0;
    while start < text.len() {
        let end = memchr::memchr2(b'\n', b'\r', &text.as_bytes()[start..])
            .map_or(text.len(), |length| start + length);
        let next = (end
            + if text[end..].starts_with("\r\n") {
                2
            } else {
                1
            })
        .min(text.len());
        let (colour, line) = within_colours(&text[start..end]);
        let first = start + colour + line.len() - line.trim_start().len();
        while quoted.next_if(|range| range.end <= first).is_some() {}
        lines.push(Line {
            start,
            colour,
            next,
            text: line,
            is_quoted: quoted.peek().is_some_and(|range| range.contains(&first)),
        });
        start = next;
    }
    lines
}

/// Where a fence or a comment that is never closed starts, and the line that would close it.
pub fn unclosed(text: &str) -> Option<(usize, String)> {
    let start = quoted(&format!("{text}\n\nprose"))
        .pop()
        .filter(|last| last.end > text.len() + 2)?
        .start;
    let opening = text.get(start..)?.trim_start();
    let fence = &opening[..opening.len() - opening.trim_start_matches(['`', '~']).len()];
    Some((
        start,
        if fence.is_empty() { "-->" } else { fence }.to_owned(),
    ))
}

/// The lines as stored text: LF endings, no colour codes, and no blank lines around them.
pub fn prose<'a>(lines: impl IntoIterator<Item = &'a Line<'a>>) -> String {
    let text: String = lines
        .into_iter()
        .flat_map(|line| [line.text, "\n"])
        .collect();
    rigger_core::text::uncoloured(text.trim_matches('\n')).into_owned()
}

impl<'a> Line<'a> {
    pub fn text_start(&self) -> usize {
        self.start + self.colour
    }

    pub fn end(&self) -> usize {
        self.text_start() + self.text.len()
    }

    pub fn is_blank(&self) -> bool {
        self.text.is_empty()
    }

    pub fn is_rule(&self) -> bool {
        !self.is_quoted && self.text.len() >= 3 && self.text.bytes().all(|byte| byte == b'-')
    }

    pub fn indent(&self) -> usize {
        self.text
            .chars()
            .map_while(|c| {
                [(' ', 1), ('\t', 4)]
                    .iter()
                    .find(|it| it.0 == c)
                    .map(|it| it.1)
            })
            .sum()
    }

    /// The level and the text of a `#` heading.
    pub fn heading(&self) -> Option<(usize, &'a str)> {
        let marked = self.text.trim_start_matches(' ');
        let rest = marked.trim_start_matches('#');
        let level = marked.len() - rest.len();
        let is_heading = !self.is_quoted
            && self.indent() < 4
            && (1..=6).contains(&level)
            && rest.starts_with(char::is_whitespace);
        let open = Some(rest.trim_end_matches('#'))
            .filter(|open| open.ends_with(' '))
            .unwrap_or(rest);
        is_heading.then(|| (level, open.trim()))
    }

    /// A checkbox behind doubled dashes, as in `- - [x]`, is one level deeper for each.
    pub fn bullet(&self) -> Option<Bullet<'a>> {
        let outer = self.bullet_in(self.text.trim_start())?;
        let mut text = self.text.trim_start();
        let mut indent = outer.indent;
        while let Some(inner) = text
            .strip_prefix("- ")
            .filter(|inner| inner.starts_with("- "))
        {
            text = inner;
            indent += 2;
        }
        let nested = (indent > outer.indent)
            .then(|| self.bullet_in(text))
            .flatten();
        Some(
            nested
                .filter(|it| it.checkbox.is_some())
                .map_or(outer, |it| Bullet { indent, ..it }),
        )
    }

    /// The bullet that opens `text`, which is the end of this line.
    fn bullet_in(&self, text: &'a str) -> Option<Bullet<'a>> {
        let (marker, rest) = text
            .split_once(char::is_whitespace)
            .filter(|_| !self.is_quoted)?;
        let is_number = marker
            .strip_suffix(['.', ')'])
            .is_some_and(|number| number.len() < 10 && number.parse::<u32>().is_ok());
        (is_number || ["-", "*", "+"].contains(&marker)).then_some(())?;
        let rest = rest.trim_start();
        let boxed = ["[ ]", "[\u{a0}]", "[x]", "[X]"]
            .iter()
            .find_map(|checkbox| rest.strip_prefix(checkbox));
        let boxed =
            boxed.filter(|title| title.is_empty() || title.starts_with(char::is_whitespace));
        let checkbox = boxed.map(|_| self.end() - rest.len() + 1);
        Some(Bullet {
            indent: self.indent(),
            marker,
            checkbox,
            rest: self.end() - boxed.map_or(rest, str::trim_start).len()..self.end(),
        })
    }
}

/// How many of `lines` belong to the list item that the first one opens.
pub fn item_length(lines: &[Line]) -> usize {
    let mut length = 1;
    for (at, line) in lines
        .iter()
        .enumerate()
        .skip(1)
        .filter(|(_, line)| !line.is_blank())
    {
        let is_wrapped =
            at == length && !line.is_quoted && line.bullet().is_none() && !line.is_rule();
        if line.heading().is_some() || !(line.indent() > lines[0].indent() || is_wrapped) {
            break;
        }
        length = at + 1;
    }
    length
}
