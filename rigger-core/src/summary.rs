//! The one line by which a long text is known.

use crate::text::{cut, one_line};

const HEAD_CHARS: usize = 120;
const REASON_CHARS: usize = 180;
/// A single paragraph of up to this many characters is not a long event.
const SHORT_CHARS: usize = 240;
/// No line is made from more of a text than this, so a summary's cost does not grow with the text.
const OPENING_BYTES: usize = 4096;

/// Abbreviations that something always follows.
const TITLES: &str = "Capt Dr Fr Gen Hon Lt Messrs Mr Mrs Ms Mt Mx Prof Rev Sgt St approx ca cf \
                      esp excl incl resp viz vs акад доц им напр проф см См ср тов ул";
const NUMBERED: &str = "apr art aug ch dec eq feb fig jan jul jun mar max min no nov oct p pp ref \
                        sec sep sept ver vol гл п рис стр табл";
const MAY_END_A_SENTENCE: &str = "Co Corp Inc Jr Ltd Sr al dept etc max min misc г гг др руб тыс";

/// A text's bold heading, else its first sentence, in at most 120 characters.
pub fn head(text: &str) -> String {
    let (paragraph, _) = first_paragraph(text);
    let head = bold_heading(&paragraph)
        .map_or_else(|| first_sentence(&paragraph).0, |(heading, _)| heading);
    cut(head, HEAD_CHARS).into_owned()
}

/// A short text whole; of a long one, the heading, the first sentence of the reasoning and a count
/// of the rest.
pub fn summary(text: &str) -> String {
    let (first, rest) = first_paragraph(text);
    let is_short = first.chars().nth(SHORT_CHARS).is_none();
    let (second, after) = first_paragraph(rest);
    if is_short && second.is_empty() && after.is_empty() {
        return first;
    }
    let (heading, joint, reasoning, after) = if is_short {
        (first.as_str().into(), " — ", second.as_str(), after)
    } else {
        let (heading, reasoning) = match bold_heading(&first) {
            Some((_, end)) => first.split_at(end),
            None => first_sentence(&first),
        };
        let room = if reasoning.is_empty() {
            SHORT_CHARS
        } else {
            HEAD_CHARS
        };
        (cut(heading, room), " ", reasoning.trim_start(), rest)
    };
    let (reason, unsaid) = first_sentence(reasoning);
    let said = cut(reason, REASON_CHARS);
    // A sentence after a broken-off one would read as its continuation.
    let is_cut = matches!(heading, std::borrow::Cow::Owned(_));
    let line = if is_cut || said.is_empty() {
        heading.into_owned()
    } else {
        format!("{heading}{joint}{said}")
    };
    if !is_cut && said == reason && unsaid.is_empty() && after.is_empty() {
        return line;
    }
    format!("{line} (+{} chars)", more(text, &line).max(1))
}

/// How many characters longer `whole` is than `part`.
pub fn more(whole: &str, part: &str) -> usize {
    whole
        .trim()
        .chars()
        .count()
        .saturating_sub(part.chars().count())
}

/// The first paragraph on one line, and the text after it. A Markdown heading is a paragraph of its
/// own.
fn first_paragraph(text: &str) -> (String, &str) {
    let text = text.trim();
    let opening = &text[..text.floor_char_boundary(OPENING_BYTES)];
    let title = |line: &str| line.starts_with('#') && line.trim_start_matches('#').starts_with(' ');
    let mut end = 0;
    for line in opening.split_inclusive('\n') {
        if end > 0 && (line.trim().is_empty() || title(line) || title(text)) {
            break;
        }
        end += line.len();
    }
    let paragraph = if title(text) {
        text[..end].trim_start_matches('#')
    } else {
        &text[..end]
    };
    (one_line(paragraph), text[end..].trim_start())
}

/// The words inside an opening `**…**`, and where that ends.
fn bold_heading(paragraph: &str) -> Option<(&str, usize)> {
    let (heading, _) = paragraph.strip_prefix("**")?.split_once("**")?;
    (!heading.trim().is_empty()).then(|| (heading.trim(), heading.len() + 4))
}

/// The sentences of a paragraph that is on one line.
pub fn sentences(mut paragraph: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let (sentence, rest) = first_sentence(paragraph);
        paragraph = rest;
        (!sentence.is_empty()).then_some(sentence)
    })
}

fn first_sentence(paragraph: &str) -> (&str, &str) {
    const CLOSERS: [char; 11] = ['"', '\'', ')', '*', '”', '’', '»', '」', '』', '）', '`'];
    let is_mark = |c| matches!(c, '.' | '!' | '?' | '。' | '！' | '？' | '।' | '؟');
    for (at, mark) in paragraph.match_indices(is_mark) {
        let rest = paragraph[at + mark.len()..].trim_start_matches(CLOSERS);
        let ends = if mark.is_ascii() {
            rest.starts_with(' ')
        } else {
            !rest.starts_with(['！', '？'])
        };
        if ends && !(mark == "." && is_abbreviation(&paragraph[..at], rest.trim_start())) {
            return (
                &paragraph[..paragraph.len() - rest.len()],
                rest.trim_start(),
            );
        }
    }
    (paragraph, "")
}

/// Whether a full stop after `before` belongs to its last word, or to a list's number.
fn is_abbreviation(before: &str, after: &str) -> bool {
    let word = before.rsplit([' ', '(']).next().unwrap_or(before);
    let is_initials = word.contains('.')
        && word
            .split('.')
            .all(|part| part.chars().count() == 1 && part.starts_with(char::is_alphabetic));
    let is_list_number = before.len() <= 2 && before.bytes().all(|byte| byte.is_ascii_digit());
    let is_listed = |list: &str, word: &str| list.split(' ').any(|listed| listed == word);
    let is_before_a_number =
        after.starts_with(char::is_numeric) && is_listed(NUMBERED, &word.to_lowercase());
    // No sentence starts in lower case after a word such as "etc.", and none is one letter long.
    let is_inside = after.starts_with(char::is_lowercase) && is_listed(MAY_END_A_SENTENCE, word);
    let is_lone_initial =
        word.chars().count() == 1 && word.starts_with(char::is_uppercase) && is_in_a_name(before);
    is_initials
        || is_list_number
        || is_listed(TITLES, word)
        || is_before_a_number
        || is_inside
        || is_lone_initial
}

/// Whether the capital that ends `before` is an initial, as in "J. Lee" and "Dr. J. Lee", and not
/// as in "option B".
fn is_in_a_name(before: &str) -> bool {
    before
        .rsplit(' ')
        .nth(1)
        .is_none_or(|previous| previous.ends_with('.'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_head_is_the_bold_opening_or_the_first_sentence() {
        for (text, expected) in [
            ("**Units.** Litres or cans?", "Units."),
            (
                "Use v1.2 of db.rs, e.g. the pool. Then rest.",
                "Use v1.2 of db.rs, e.g. the pool.",
            ),
            ("缓存放在内存里。磁盘太慢。", "缓存放在内存里。"),
            ("本当に？はい。", "本当に？"),
            ("Dr. Lee wants a report. Soon.", "Dr. Lee wants a report."),
            (
                "Ask Prof. J. Lee about fig. 3 first. Soon.",
                "Ask Prof. J. Lee about fig. 3 first.",
            ),
            (
                "Acme Inc. wants pears, plums etc. Soon.",
                "Acme Inc. wants pears, plums etc.",
            ),
            ("Take option B. It is cheaper.", "Take option B."),
            ("Say no. Then go.", "Say no."),
            ("См. отчёт проф. Ли. Скоро.", "См. отчёт проф. Ли."),
            ("# A title\nand its body", "A title"),
            ("wrapped over\ntwo lines\n\nMore", "wrapped over two lines"),
        ] {
            assert_eq!(head(text), expected);
        }
        assert_eq!(head(&"x".repeat(500)).chars().count(), 120);
    }

    #[test]
    fn a_summary_counts_what_it_does_not_say() {
        assert_eq!(summary("One. Two. Three."), "One. Two. Three.");
        assert_eq!(summary("Title\n\nBecause."), "Title — Because.");
        assert_eq!(
            summary("Title\n\nBecause. And more."),
            "Title — Because. (+9 chars)"
        );
        let long = format!(
            "**Keep cents.** Fractions drift. {}",
            "More of it. ".repeat(30)
        );
        assert_eq!(
            summary(&long),
            "**Keep cents.** Fractions drift. (+360 chars)"
        );
        assert!(summary(&"word ".repeat(2000)).ends_with("word… (+9759 chars)"));
    }
}
