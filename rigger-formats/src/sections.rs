//! A Markdown file as its sections.

use rigger_core::Section;
use rigger_core::text::tidy;

use crate::changelog::headings;
use crate::markdown::front_matter;

/// A longer section is cut at its next empty line, so that a hit's line is near its words.
const LONG: usize = 2000;
/// And one with no empty line is cut at the next line after this.
const TOO_LONG: usize = 6000;

pub fn read(path: &str, text: &str) -> Vec<Section> {
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    let headings = headings(&text);
    let title = headings.first().map_or(path, |first| &first.words);
    let start = front_matter(&text).unwrap_or_default();
    // For each: its name, where that stands, and where its text starts.
    let mut starts = vec![(title.to_owned(), start, start)];
    for heading in &headings {
        let name = if heading.words == title {
            title.to_owned()
        } else {
            format!("{title} › {}", heading.words)
        };
        starts.push((name, heading.span.start, heading.span.end));
    }

    let mut sections = Vec::new();
    let mut line = 1;
    let mut counted = 0;
    for (at, (heading, place, start)) in starts.iter().enumerate() {
        let end = starts.get(at + 1).map_or(text.len(), |next| next.1);
        let mut place = *place;
        let mut start = *start;
        while start < end {
            let piece = first_piece(&text[start..end]);
            line += text[counted..place.max(counted)].matches('\n').count();
            counted = place.max(counted);
            if !piece.trim().is_empty() {
                sections.push(Section {
                    path: path.to_owned(),
                    line,
                    heading: heading.clone(),
                    text: tidy(piece),
                });
            }
            start += piece.len();
            place = start;
        }
    }
    sections
}

fn first_piece(text: &str) -> &str {
    let mut length = 0;
    for line in text.split_inclusive('\n') {
        length += line.len();
        if length > TOO_LONG || (length > LONG && line.trim().is_empty()) {
            break;
        }
    }
    &text[..length]
}

#[cfg(test)]
mod tests {
    use super::*;

    fn places(text: &str) -> Vec<(usize, String)> {
        read("pump.md", text)
            .into_iter()
            .map(|it| (it.line, it.heading))
            .collect()
    }

    #[test]
    fn a_section_has_the_line_of_its_heading() {
        let text =
            "# Pump\n\nIt pumps.\n\n```\n# no heading\n```\n\nValves\n------\n\nTwo.\n\n## Empty\n";
        let expected = [(1, "Pump".to_owned()), (9, "Pump › Valves".to_owned())];
        assert_eq!(places(text), expected);
        assert_eq!(places(&text.replace('\n', "\r\n")), expected);
    }

    #[test]
    fn a_long_section_goes_on_from_a_later_line() {
        let text = format!("# Pump\n{}\n\nThe end.\n", "word ".repeat(500));
        assert_eq!(
            places(&text),
            [(1, "Pump".to_owned()), (4, "Pump".to_owned())]
        );
    }
}
