//! What a changelog's headings say.

use pulldown_cmark::{Event, Tag, TagEnd};
use rigger_core::text::one_line;
use rigger_core::{Date, Number, ReleaseTag, day};

use crate::markdown::{lines, parser};

pub struct Heading {
    pub level: usize,
    /// On one line, without emphasis and the targets of links.
    pub words: String,
    pub span: std::ops::Range<usize>,
}

pub fn headings(text: &str) -> Vec<Heading> {
    let mut headings = Vec::new();
    let mut open = None;
    // A no-break space after `#` is a common slip of the keyboard. Two spaces keep every offset.
    for (event, span) in parser(&text.replace("#\u{a0}", "#  ")).into_offset_iter() {
        match (event, &mut open) {
            (Event::Start(Tag::Heading { level, .. }), _) => {
                open = Some(Heading {
                    level: level as usize,
                    words: String::new(),
                    span,
                })
            }
            (Event::Text(words) | Event::Code(words), Some(heading)) => heading.words += &words,
            (Event::SoftBreak, Some(heading)) => heading.words += " ",
            (Event::End(TagEnd::Heading(_)), _) => {
                headings.extend(open.take().map(|heading| Heading {
                    words: one_line(&heading.words),
                    ..heading
                }))
            }
            _ => {}
        }
    }
    headings
}

/// The first date in `text`, as `2024-05-01`, `01.05.2024`, `2024/05/01`, `May 1st, 2024` or `1 May
/// 2024`.
pub fn date_in(text: &str) -> Option<Date> {
    let words: Vec<&str> = text
        .split(|c: char| !c.is_alphanumeric() && c != '/')
        .filter(|word| !word.is_empty())
        .collect();
    let spelled = |window: &[&str]| {
        let bare = window.iter().map(|word| {
            if word.starts_with(char::is_numeric) {
                word.trim_end_matches(char::is_alphabetic)
            } else {
                word
            }
        });
        let text = rigger_core::text::joined(bare, " ");
        ["%B %d %Y", "%b %d %Y", "%d %B %Y", "%d %b %Y", "%Y/%m/%d"]
            .iter()
            .find_map(|form| Date::strptime(form, &text).ok())
    };
    let spelled = || {
        words
            .windows(3)
            .chain(words.windows(1))
            .filter_map(spelled)
            .find(|day| day.year() > 1900)
    };
    day::first_in(text).map(|(day, _)| day).or_else(spelled)
}

/// Words that may stand before a version in its heading.
const FILLERS: [&str; 7] = [
    "version",
    "release",
    "changes",
    "noteworthy",
    "major",
    "new",
    "in",
];

/// The words of a heading that name its versions. The first is among the first few.
pub(super) fn version_words(heading: &str) -> Vec<&str> {
    let words = heading.split(|c: char| c.is_whitespace() || "[](),:".contains(c));
    let mut words = words
        .filter(|word| word.contains(char::is_alphanumeric))
        .map(own_version);
    let is_version = |word: &&str| {
        let last = word.rsplit(['@', '/']).next().unwrap_or(word);
        day::written(word).is_none()
            && (last.contains('.') && last.parse::<Number>().is_ok()
                || ReleaseTag::of_word(word).is_some())
    };
    let is_filler = |word: &str| {
        word.starts_with(char::is_numeric) || FILLERS.contains(&word.to_lowercase().as_str())
    };
    let mut others = 0;
    let first = words
        .by_ref()
        .take(6)
        .take_while(|word| {
            others += usize::from(!is_filler(word) && !is_version(word));
            others <= 1
        })
        .find(is_version);
    let further = words
        .filter(|word| *word != "and")
        .take_while(|word| first.is_some() && is_version(word));
    // After `1.4.0`, `2024.03.01` is its date.
    first
        .into_iter()
        .chain(further.filter(|word| calendar_day(word).is_none()))
        .collect()
}

pub(super) fn version_word(heading: &str) -> Option<&str> {
    version_words(heading).first().copied()
}

/// A word without the signs that end it. Of `1.4.0/0.6.0` the rest is other packages' versions.
fn own_version(word: &str) -> &str {
    let first = word
        .split('/')
        .next()
        .filter(|first| Number::of_release(first).is_some());
    first.unwrap_or(word).trim_end_matches(['.', '/'])
}

/// The day that a calendar version such as `2024.03.01` is.
pub(super) fn calendar_day(word: &str) -> Option<Date> {
    let digits = word.trim_start_matches(['v', 'V']).get(..10)?;
    Date::strptime("%Y.%m.%d", digits)
        .ok()
        .filter(|day| (1990..2200).contains(&day.year()))
}

/// The lines that open a release in GNU's `NEWS` and in a Debian changelog, which have no headings.
pub(super) fn plain_headings(text: &str) -> Vec<Heading> {
    let mut headings = Vec::new();
    let mut follows_blank = true;
    for line in lines(text) {
        let words = line.text.trim_start_matches('\u{c}');
        let words = words.strip_prefix("* ").unwrap_or(words);
        let debian = words
            .split_once(" (")
            .and_then(|(_, rest)| rest.split_once(") "))
            .filter(|(_, rest)| rest.contains("; urgency="));
        let is_gnu = || {
            let mut opening = words.split_whitespace().take(2);
            (follows_blank || line.text.starts_with("* "))
                && words.starts_with(char::is_alphanumeric)
                && opening.any(|word| {
                    ["version", "release", "changes"].contains(&word.to_lowercase().as_str())
                })
                && version_word(words).is_some()
        };
        let words = match debian {
            Some((version, suite)) => {
                // The epoch and the revision are the package's own.
                let upstream = version
                    .rsplit(':')
                    .next()
                    .and_then(|it| it.split(['-', '+']).next())
                    .unwrap_or(version);
                let state = if suite.starts_with("UNRELEASED") {
                    " unreleased"
                } else {
                    ""
                };
                Some(format!("{}{state}", upstream.replace('~', "-")))
            }
            None => is_gnu().then(|| one_line(words)),
        };
        headings.extend(words.map(|words| Heading {
            level: 1,
            words,
            span: line.start..line.next,
        }));
        follows_blank = line.text.trim().is_empty()
            || headings
                .last()
                .is_some_and(|last: &Heading| last.span.start == line.start);
    }
    headings
}

/// reStructuredText underlines a heading with tildes, which in Markdown open a fence. Every offset
/// is kept.
pub(super) fn without_tilde_underlines(text: &str) -> String {
    let mut masked = text.to_owned();
    for window in lines(text).windows(3) {
        let [above, title, under] = window else {
            continue;
        };
        let is_underline = under.text.len() >= title.text.chars().count().max(4)
            && under.text.bytes().all(|byte| byte == b'~');
        if is_underline && above.is_blank() && title.text.starts_with(char::is_alphanumeric) {
            let mark = if version_word(title.text).is_some() {
                "-"
            } else {
                "^"
            };
            masked.replace_range(
                under.text_start()..under.end(),
                &mark.repeat(under.text.len()),
            );
        }
    }
    masked
}
