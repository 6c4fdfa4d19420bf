//! A changelog's releases, and what it has not released yet.

use rigger_core::text::one_line;
use rigger_core::{Date, Number, ReleaseTag};

use super::heading::{
    Heading, calendar_day, date_in, headings, plain_headings, version_word, version_words,
    without_tilde_underlines,
};
use crate::markdown::{item_length, lines, prose};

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

pub fn is_unfinished(heading: &str) -> bool {
    let heading = heading.to_lowercase();
    ["unreleased", "in development", "in progress", "upcoming"]
        .iter()
        .any(|words| heading.contains(words))
        || heading
            .split(|c: char| !c.is_alphabetic())
            .any(|word| word == "tbd" || word == "tba")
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
    let mut headings = headings(&without_tilde_underlines(text));
    let plain = plain_headings(text);
    let is_plain = plain.len()
        > 2 * headings
            .iter()
            .filter(|it| version_word(&it.words).is_some())
            .count();
    if is_plain {
        headings = plain;
    }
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
        let end = marked
            .get(at + 1)
            .map_or(text.len(), |(next, _)| next.span.start);
        if *opens {
            changelog.add(&words, &text[heading.span.end..end]);
        } else if is_plain
            || words
                .as_bytes()
                .windows(3)
                .any(|it| it[0].is_ascii_digit() && it[1] == b'.' && it[2].is_ascii_digit())
            || date_in(&words).is_some()
        {
            changelog
                .passed_over
                .push((words, "no version was read in it"));
        }
    }
    changelog
}

/// Whether a release's notes open by saying that it was withdrawn.
fn says_yanked(notes: &str) -> bool {
    let first = notes.lines().next().unwrap_or_default().to_lowercase();
    let words = first.trim_matches(|c: char| !c.is_alphabetic());
    words == "yanked"
        || (words.contains("yanked")
            && ["this release", "this version"]
                .iter()
                .any(|it| words.contains(it))
            && !words.contains("replace"))
}

/// The text under a release's heading, without the rules and link definitions at its end.
fn notes_in(body: &str) -> String {
    let body = lines(body);
    let is_link = |line: &str| {
        line.starts_with('[')
            && line
                .split_once("]: ")
                .is_some_and(|(_, target)| target.contains('/'))
    };
    let last = body
        .iter()
        .rposition(|line| !line.is_blank() && !line.is_rule() && !is_link(line.text));
    prose(&body[..last.map_or(0, |last| last + 1)])
}

impl Changelog {
    /// Adds each release that `heading` names.
    fn add(&mut self, heading: &str, body: &str) {
        let notes = notes_in(body);
        let words = version_words(heading);
        let rest = words
            .iter()
            .fold(heading.to_owned(), |rest, word| rest.replacen(word, "", 1));
        let opening = notes
            .lines()
            .next()
            .filter(|line| line.len() < 60 && !line.starts_with("- ") && !line.starts_with("* "));
        let signature = notes.lines().rfind(|line| line.starts_with(" -- "));
        let day = date_in(&rest)
            .or_else(|| heading.split([' ', '(', '[']).find_map(calendar_day))
            .or_else(|| date_in(signature?.rsplit('>').next()?))
            .or_else(|| date_in(opening?));
        if heading
            .split(|c: char| c.is_whitespace() || "[]".contains(c))
            .any(|word| word.split('/').filter_map(Number::of_release).count() > 1)
        {
            self.passed_over.push((
                format!("all but the first version in {heading}"),
                "they are other packages'",
            ));
        }
        for word in words {
            match ReleaseTag::of_word(word) {
                None => self
                    .passed_over
                    .push((heading.to_owned(), "it is a prerelease")),
                Some(tag)
                    if self
                        .releases
                        .iter()
                        .rev()
                        .take(1000)
                        .any(|it| it.number == tag.number) =>
                {
                    self.passed_over
                        .push((heading.to_owned(), "a heading above it has that version"));
                }
                Some(tag) => self.releases.push(Release {
                    name: tag.name,
                    number: tag.number,
                    day,
                    is_yanked: heading.to_lowercase().contains("yanked") || says_yanked(&notes),
                    notes: notes.clone(),
                }),
            }
        }
    }
}
#[cfg(test)]
mod tests {
    use rigger_core::day;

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

    #[test]
    fn other_forms_of_a_release_are_read() {
        let debian = "orchard (1:1.4-2) unstable; urgency=low\n\n  * Taps.\n\n -- Keeper <k@example.com>  Fri, 01 Mar 2024 12:00:00 +0000";
        for (heading, wanted) in [
            ("## [1.4.0/0.6.0] - 2024-03-01", "1.4.0"),
            ("1.4.0. / 2024-03-01\n=======", "1.4.0"),
            ("### 2024.03.01", "2024.03.01"),
            ("## 1.4.0.2 (2024.03.01)", "1.4.0.2"),
            ("## [1.1.6, 1.2.8] 2024-03-01", "1.1.6 1.2.8"),
            (
                "* Noteworthy changes in release 1.4 (2024-03-01) [stable]",
                "1.4",
            ),
            (debian, "1.4"),
        ] {
            let releases = read(&format!("{heading}\n\n- Pipes.\n")).releases;
            assert_eq!(
                rigger_core::text::joined(releases.iter().map(|it| &it.name), " "),
                wanted
            );
            assert!(
                releases
                    .iter()
                    .all(|it| it.day == day::written("2024-03-01")),
                "{heading}"
            );
        }
    }

    #[test]
    fn no_release_goes_unsaid() {
        assert_eq!(
            read("* Major changes in release 5.97\n* Major changes in release 5.96\n")
                .releases
                .len(),
            2
        );
        assert_eq!(
            read("tzdata (2025b-1) unstable; urgency=low\n")
                .passed_over
                .len(),
            1
        );
        assert!(read("## 1.9.0\n**This release was yanked.**\n").releases[0].is_yanked);
    }
}
