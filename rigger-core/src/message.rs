//! What a commit's message says beyond its subject.

use crate::summary::sentences;
use crate::text::{cut, one_line};

const REASON_CHARS: usize = 180;
/// The reason is looked for only this far into a body.
const OPENING_PARAGRAPHS: usize = 4;
/// Git abbreviates a hash to no fewer digits than this, unless it is told to.
pub const SHORTEST_HASH: usize = 7;

/// Words with which a sentence gives a cause, and then those with which it names a trouble.
const CAUSES: &[&str] = &[
    "because",
    "otherwise",
    "since",
    "avoid",
    "avoids",
    "prevent",
    "prevents",
    "cause",
    "causes",
    "caused",
    "causing",
    "leads",
    "потому",
    "иначе",
    "чтобы",
];
const TROUBLES: &[&str] = &[
    "fail",
    "fails",
    "failed",
    "crash",
    "crashes",
    "crashed",
    "break",
    "breaks",
    "broke",
    "broken",
    "leak",
    "leaks",
    "leaked",
    "wrong",
    "incorrect",
    "incorrectly",
    "cannot",
    "can't",
    "doesn't",
    "race",
    "deadlock",
    "deadlocks",
    "hang",
    "hangs",
    "bug",
    "regression",
    "however",
    "but",
    "problem",
    "unsafe",
];
/// Trailers that have no hyphen to be known by.
const PLAIN_TRAILERS: &[&str] = &[
    "cc",
    "bcc",
    "fixes",
    "closes",
    "close",
    "resolves",
    "refs",
    "ref",
    "references",
    "link",
    "bug",
    "addresses",
    "see",
    "issue",
    "pr",
    "reviewers",
];

pub(crate) fn words_of(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '\'')
        .filter(|word| !word.is_empty())
}

pub(crate) fn has_any(text: &str, list: &[&str]) -> bool {
    words_of(&text.to_lowercase()).any(|word| list.contains(&word))
}

/// The first paragraph, and the rest.
pub fn split(message: &str) -> (&str, &str) {
    let message = message.trim_start();
    let lines = message.split_inclusive('\n');
    let length = lines
        .take_while(|line| !line.trim().is_empty())
        .map(str::len)
        .sum();
    message.split_at(length)
}

/// As for git, that is the whole first paragraph.
pub fn subject(message: &str) -> String {
    cut(&one_line(split(message).0), 1000).into_owned()
}

fn is_trailer(line: &str) -> bool {
    let is_name = |name: &str| {
        let is_token = name
            .bytes()
            .all(|byte| byte.is_ascii_alphabetic() || byte == b'-');
        let is_plain = || {
            PLAIN_TRAILERS
                .iter()
                .any(|it| it.eq_ignore_ascii_case(name))
        };
        let is_hyphenated = name.contains('-') && name.starts_with(char::is_uppercase);
        is_token && (is_hyphenated || name.ends_with("-by") || is_plain())
    };
    line.starts_with("(cherry picked from")
        || line.starts_with("git-svn-id:")
        || line.split_once(": ").is_some_and(|(name, _)| is_name(name))
}

/// The lines of the body, without `Signed-off-by:` and the like.
pub fn prose(message: &str) -> impl Iterator<Item = &str> {
    split(message).1.lines().filter(|line| !is_trailer(line))
}

/// The sentence of the body that best says why the change was made.
pub fn reason(message: &str) -> Option<String> {
    let lines: Vec<&str> = prose(message).collect();
    let is_pasted =
        |line: &str| line.starts_with(['\t', '#', '`', '<', '|']) || line.starts_with("    ");
    let paragraphs: Vec<String> = lines
        .split(|line| line.trim().is_empty() || is_pasted(line))
        .filter(|lines| !lines.is_empty())
        .take(OPENING_PARAGRAPHS)
        .map(|lines| one_line(&lines.join(" ")))
        .collect();
    let subject = subject(message).to_lowercase();
    let says_more = |sentence: &&str| {
        let is_formula = sentence.starts_with("This reverts commit ");
        let repeats = subject.contains(sentence.trim_end_matches('.').to_lowercase().as_str());
        let is_worded = sentence.split(' ').count() >= 3 || !sentence.is_ascii();
        is_worded && !is_formula && !repeats
    };
    let all: Vec<&str> = paragraphs
        .iter()
        .flat_map(|paragraph| sentences(paragraph))
        .map(|sentence| sentence.trim_start_matches(['*', '-', ' ']))
        .filter(says_more)
        .collect();
    let with = |list| all.iter().find(|sentence| has_any(sentence, list));
    let best = with(CAUSES).or(with(TROUBLES)).or(all.first())?;
    Some(cut(best, REASON_CHARS).into_owned())
}

/// What may be the hashes of other commits, whole or abbreviated.
pub fn cited(message: &str) -> impl Iterator<Item = &str> {
    message
        .split(|c: char| !c.is_ascii_alphanumeric())
        .filter(|word| is_hash(word))
}

pub fn is_hash(word: &str) -> bool {
    (SHORTEST_HASH..=64).contains(&word.len())
        && word
            .bytes()
            .all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'))
}

/// Which commits a message says that it takes back.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Reverted {
    Hashes(Vec<String>),
    /// A host's button leaves only this.
    Subject(String),
}

pub fn reverted(message: &str) -> Option<Reverted> {
    if !message.contains("evert") && !message.contains("eapply") {
        return None;
    }
    let text = one_line(message).to_lowercase();
    let mut hashes = Vec::new();
    for (at, opening) in text.match_indices("this reverts commit") {
        let words = words_of(&text[at + opening.len()..]).filter(|it| !["s", "and"].contains(it));
        hashes.extend(words.take_while(|word| is_hash(word)).map(str::to_owned));
    }
    if !hashes.is_empty() {
        return Some(Reverted::Hashes(hashes));
    }
    let subject = subject(message);
    let (label, rest) = subject.split_once(' ')?;
    if !label.trim_end_matches(':').eq_ignore_ascii_case("revert") {
        return None;
    }
    match rest
        .strip_prefix('"')
        .and_then(|rest| rest.rsplit_once('"'))
    {
        Some((quoted, _)) => Some(Reverted::Subject(quoted.to_owned())),
        None => Some(match cited(rest).next() {
            Some(hash) => Reverted::Hashes(vec![hash.to_owned()]),
            None => Reverted::Subject(rest.to_owned()),
        }),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_reason_is_the_sentence_with_the_cause() {
        for (body, expected) in [
            (
                "The pump has a valve. Close it, because\nit freezes.",
                Some("Close it, because it freezes."),
            ),
            (
                "The pump has a valve. It leaks at night.",
                Some("It leaks at night."),
            ),
            (
                "The pump has a valve. It is red.",
                Some("The pump has a valve."),
            ),
            (
                "    a pasted log that fails\n\n* The valve is red.",
                Some("The valve is red."),
            ),
            (
                "This reverts commit 1234567.\n\nThe rows dried out.",
                Some("The rows dried out."),
            ),
            (
                "Close the valve.\n\nSigned-off-by: A Tester <t@example.com>",
                None,
            ),
            ("", None),
        ] {
            assert_eq!(
                reason(&format!("pump: close the valve\n\n{body}")).as_deref(),
                expected
            );
        }
    }

    #[test]
    fn a_revert_names_hashes_or_a_subject() {
        let hashes = |all: &[&str]| {
            Some(Reverted::Hashes(
                all.iter().map(|it| (*it).into()).collect(),
            ))
        };
        for (message, expected) in [
            (
                "Undo it\n\nThis reverts commit\nabc1234, which was early.",
                hashes(&["abc1234"]),
            ),
            (
                "Undo\n\nThis reverts commits abc1234 and def5678.",
                hashes(&["abc1234", "def5678"]),
            ),
            ("Revert abc1234", hashes(&["abc1234"])),
            (
                "Revert \"Add a pump\" (#12)",
                Some(Reverted::Subject("Add a pump".into())),
            ),
            (
                "revert: feat: pumps",
                Some(Reverted::Subject("feat: pumps".into())),
            ),
            ("Teach revert about abc1234", None),
            ("Keep some\n\nThis partially reverts commit abc1234.", None),
        ] {
            assert_eq!(reverted(message), expected, "{message}");
        }
    }
}
