//! Keep a Changelog, and its common cousins.

use pulldown_cmark::{Event, Tag, TagEnd};
use rigger_core::text::one_line;
use rigger_core::{Date, Number, ReleaseTag, day};

use crate::markdown::{item_length, lines, parser, prose};

#[derive(Debug, Clone, PartialEq)]
pub struct Release {
    pub name: String,
    pub number: Number,
    pub day: Option<Date>,
    pub is_yanked: bool,
    pub notes: String,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Changelog {
    pub releases: Vec<Release>,
    /// Headings that look like a release and are none, each with the reason.
    pub passed_over: Vec<(String, &'static str)>,
}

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

/// The word of a heading that names its version, which is among the first few.
fn version_word(heading: &str) -> Option<&str> {
    let words = heading
        .split(|c: char| c.is_whitespace() || "[](),:".contains(c))
        .filter(|word| word.contains(char::is_alphanumeric));
    let is_version = |word: &&str| {
        let last = word.rsplit(['@', '/']).next().unwrap_or(word);
        day::written(word).is_none()
            && (last.contains('.') && last.parse::<Number>().is_ok()
                || ReleaseTag::of_word(word).is_some())
    };
    let is_filler = |word: &str| {
        word.starts_with(char::is_numeric)
            || ["version", "release"].contains(&word.to_lowercase().as_str())
    };
    let mut others = 0;
    words
        .take(6)
        .take_while(|word| {
            others += usize::from(!is_filler(word) && !is_version(word));
            others <= 1
        })
        .find(is_version)
}

pub fn is_unfinished(heading: &str) -> bool {
    let heading = heading.to_lowercase();
    ["unreleased", "in development", "in progress", "upcoming"]
        .iter()
        .any(|words| heading.contains(words))
        || heading
            .split(|c: char| !c.is_alphabetic())
            .any(|word| word == "tbd" || word == "tba")
}

/// reStructuredText underlines a heading with tildes, which in Markdown open a fence. Every offset
/// is kept.
fn without_tilde_underlines(text: &str) -> String {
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

/// Whether the text under a version's heading opens by saying that it has not shipped.
fn says_unreleased(body: &str) -> bool {
    let first_line = body.trim_start().lines().next().unwrap_or_default();
    let words = first_line.trim_matches(['*', '_', ' ', '.']).to_lowercase();
    ["unreleased", "not released", "not yet released"].contains(&words.as_str())
}

/// The items that are listed as not released yet, each on one line.
pub fn unreleased(text: &str) -> Vec<String> {
    let headings = headings(&without_tilde_underlines(text));
    let is_version = |heading: &Heading| version_word(&heading.words).is_some();
    let is_open = |heading: &Heading| {
        is_unfinished(&heading.words) || says_unreleased(&text[heading.span.end..])
    };
    let mut from_first = headings
        .iter()
        .skip_while(|it| !is_open(it) && !is_version(it));
    let Some(first) = from_first.next().filter(|it| is_open(it)) else {
        return Vec::new();
    };
    let next = from_first.find(|it| it.level <= first.level || is_version(it));
    let body = lines(&text[first.span.end..next.map_or(text.len(), |it| it.span.start)]);
    let mut items = Vec::new();
    let mut group = String::new();
    let mut rest = &body[..];
    while let Some(line) = rest.first() {
        let mut length = 1;
        if let Some((_, words)) = line.heading() {
            group = format!("{}: ", words.trim_end_matches(':'));
        } else if let Some(bullet) = line.bullet() {
            length = item_length(rest);
            let item = one_line(&prose(&rest[..length]));
            items.push(group.clone() + item.trim_start_matches(bullet.marker).trim());
        }
        rest = &rest[length..];
    }
    items
}

pub fn read(text: &str) -> Changelog {
    let headings = headings(&without_tilde_underlines(text));
    let mut changelog = Changelog::default();
    // A deeper heading that merely mentions a version, such as "Upgrade 1.2", belongs to its
    // release's notes.
    let mut release_level = usize::MAX;
    let mut opens = |heading: &Heading| {
        let word = version_word(&heading.words);
        let leads =
            word.is_some_and(|word| heading.words.trim_start_matches('[').starts_with(word));
        let opens = word.is_some() && (leads || heading.level <= release_level);
        let ends = opens
            || (heading.level <= release_level
                && (heading.level <= 2 || release_level == usize::MAX));
        release_level = if opens { heading.level } else { release_level };
        (opens, ends)
    };
    let marked: Vec<(&Heading, bool)> = headings
        .iter()
        .map(|it| (it, opens(it)))
        .filter(|(_, (_, ends))| *ends)
        .map(|(it, (opens, _))| (it, opens))
        .collect();
    for (at, (heading, opens)) in marked.iter().enumerate() {
        let words = heading.words.clone();
        if is_unfinished(&words) || (*opens && says_unreleased(&text[heading.span.end..])) {
            changelog.passed_over.push((words, "it has not shipped"));
            continue;
        }
        let Some(word) = version_word(&words).filter(|_| *opens) else {
            continue;
        };
        let Some(tag) = ReleaseTag::of_word(word) else {
            changelog.passed_over.push((words, "it is a prerelease"));
            continue;
        };
        if changelog
            .releases
            .iter()
            .rev()
            .take(1000)
            .any(|release| release.number == tag.number)
        {
            changelog.passed_over.push((words, "it is listed twice"));
            continue;
        }
        let body = lines(
            &text[heading.span.end
                ..marked
                    .get(at + 1)
                    .map_or(text.len(), |(next, _)| next.span.start)],
        );
        let is_link = |line: &str| {
            line.starts_with('[')
                && line
                    .split_once("]: ")
                    .is_some_and(|(_, target)| target.contains('/'))
        };
        let length = body
            .iter()
            .rposition(|line| !line.is_blank() && !line.is_rule() && !is_link(line.text))
            .map_or(0, |last| last + 1);
        let notes = prose(&body[..length]);
        let opening = notes
            .lines()
            .next()
            .filter(|line| line.len() < 60 && !line.starts_with("- ") && !line.starts_with("* "));
        let day = date_in(&words.replacen(word, "", 1)).or_else(|| date_in(opening?));
        let is_yanked = words.to_lowercase().contains("yanked");
        changelog.releases.push(Release {
            name: tag.name.to_owned(),
            number: tag.number,
            day,
            is_yanked,
            notes,
        });
    }
    changelog
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn unreleased_items_are_those_above_the_first_release() {
        for text in [
            "# Log\n## [Unreleased]\n- Pumps, which\n  hum\n* Leaks\n## 1.0.0\n- Rows",
            "Version 1.1\n-----------\n\nUnreleased\n\n-   Pumps, which\n    hum\n-   Leaks\n\nVersion 1.0\n-----------\n\n- Rows",
        ] {
            assert_eq!(unreleased(text), ["Pumps, which hum", "Leaks"]);
        }
        assert_eq!(
            unreleased("## Unreleased\n### Removed\n- Pumps"),
            ["Removed: Pumps"]
        );
        assert!(unreleased("## 1.0.0\n- Rows\n## Upcoming\n- Pumps").is_empty());
    }

    #[test]
    fn the_usual_headings_give_version_and_day() {
        for heading in [
            "## [1.2.0] - 2024-05-01",
            "### [1.2.0](https://example.com/compare/v1.1.0...v1.2.0) (2024-05-01)",
            "1.2.0 / 2024-05-01\n==================",
            "# Version 1.2.0 (May 1st, 2024)",
            "## 2024-05-01, Version 1.2.0",
            "## orchard@1.2.0 - 1 May 2024",
            "##\u{a0}Version\u{a0}1.2.0\u{a0}-\u{a0}1\u{a0}May\u{a0}2024",
            "## 1.2.0\n\n_Released 2024/05/01_",
        ] {
            let releases = read(&format!("{heading}\n\n- Less water.\n")).releases;
            assert_eq!(releases.len(), 1, "{heading}");
            assert_eq!(
                (releases[0].name.as_str(), releases[0].day),
                ("1.2.0", day::written("2024-05-01")),
                "{heading}"
            );
        }
    }

    #[test]
    fn tildes_under_a_heading_open_no_fence() {
        let log = read(
            "History\n=======\n\n1.1.0\n~~~~~\n\nFixes\n~~~~~\n\n- \
             Dry.\n\n1.0.0\n-----\n\n~~~\n## 9.9.9\n~~~\n",
        );
        let read: Vec<_> = log
            .releases
            .iter()
            .map(|release| (release.name.as_str(), release.notes.as_str()))
            .collect();
        assert_eq!(
            read,
            [
                ("1.1.0", "Fixes\n~~~~~\n\n- Dry."),
                ("1.0.0", "~~~\n## 9.9.9\n~~~")
            ]
        );
    }

    #[test]
    fn notes_keep_their_subheadings_and_lose_the_link_list() {
        let log = read(
            "# Changelog\n## [Unreleased]\n- soon\n## 2.0.0-rc.1\n## [1.1.0] - 2024-02-02 [YANKED]\n### Upgrading 1.0\n\
             ```\n## 9.9.9\n```\n\n[1.1.0]: https://example.com/1.1.0\n",
        );
        assert_eq!(log.passed_over.len(), 2);
        let [release] = &log.releases[..] else {
            panic!("{log:?}")
        };
        assert!(release.is_yanked);
        assert_eq!(release.notes, "### Upgrading 1.0\n```\n## 9.9.9\n```");
    }
}
