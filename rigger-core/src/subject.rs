//! Which commits are worth a line in the record.

use crate::message::{self, has_any, words_of};
use crate::text::cut;

const KEPT: [&str; 4] = ["feat", "fix", "perf", "revert"];
/// Any other word before a colon names an area, as in `net: close idle sockets`, and is no
/// convention.
const PASSED_OVER: [&str; 9] = [
    "build", "chore", "ci", "doc", "docs", "refactor", "style", "test", "tests",
];

const FIXES: &[&str] = &[
    "fix",
    "fixes",
    "fixed",
    "fixing",
    "bugfix",
    "hotfix",
    "regression",
    "workaround",
    "cve",
    "исправлен",
    "исправлена",
    "исправлено",
    "исправить",
    "исправление",
];
const TYPOS: &[&str] = &[
    "typo",
    "typos",
    "spelling",
    "опечатка",
    "опечатки",
    "опечатку",
];
const LAYOUT: &[&str] = &[
    "grammar",
    "whitespace",
    "indentation",
    "formatting",
    "reformat",
    "formatter",
    "lint",
    "linter",
    "linting",
];
const BUMPED: &[&str] = &[
    "version",
    "versions",
    "deps",
    "dependencies",
    "dependency",
    "requirements",
    "lockfile",
    "changelog",
];
/// What may stand beside the number in a subject that only names a release.
const RELEASE_WORDS: &[&str] = &[
    "release",
    "releases",
    "released",
    "releasing",
    "version",
    "prepare",
    "preparing",
    "for",
    "start",
    "tag",
    "new",
    "to",
    "the",
    "of",
    "set",
    "cut",
    "publish",
    "update",
    "next",
    "development",
    "begin",
    "post",
    "pre",
    "chore",
    "v",
    "rc",
    "beta",
    "alpha",
    "dev",
];

struct Conventional<'a> {
    kind: String,
    /// With its brackets.
    scope: &'a str,
    is_breaking: bool,
    summary: &'a str,
}

/// A subject without what an emoji convention or a host has put before it.
fn undecorated(subject: &str) -> &str {
    let is_plain = |word: &str| !word.is_empty() && !word.contains(' ');
    let after_host = subject
        .strip_prefix("Merged PR ")
        .and_then(|rest| rest.split_once(": "))
        .filter(|(number, _)| is_plain(number));
    let subject = after_host.map_or(subject, |(_, rest)| rest);
    let after_code = subject
        .strip_prefix(':')
        .and_then(|rest| rest.split_once(':'))
        .filter(|(code, _)| is_plain(code));
    after_code
        .map_or(subject, |(_, rest)| rest)
        .trim_start_matches(|c: char| c == ' ' || !(c.is_ascii() || c.is_alphanumeric()))
}

fn conventional(subject: &str) -> Option<Conventional<'_>> {
    let (label, summary) = undecorated(subject).split_once(": ")?;
    let (label, is_breaking) = label
        .strip_suffix('!')
        .map_or((label, false), |label| (label, true));
    let (kind, scope) = label.split_at(
        label
            .find('(')
            .filter(|_| label.ends_with(')'))
            .unwrap_or(label.len()),
    );
    let kind = kind.to_ascii_lowercase();
    let is_known = KEPT.contains(&kind.as_str()) || PASSED_OVER.contains(&kind.as_str());
    let is_word = !kind.is_empty() && kind.bytes().all(|byte| byte.is_ascii_alphabetic());
    (is_known || (is_breaking && is_word)).then_some(Conventional {
        kind,
        scope,
        is_breaking,
        summary,
    })
}

/// A message's subject. A fixup has none of its own.
pub fn of(message: &str) -> Option<String> {
    let subject = message::subject(message);
    let is_fixup = ["fixup! ", "squash! ", "amend! "]
        .iter()
        .any(|mark| subject.starts_with(mark));
    (!subject.is_empty() && !is_fixup).then_some(subject)
}

/// The line that a commit with this message leaves in the record, if any.
pub fn change(message: &str) -> Option<String> {
    let subject = of(message)?;
    let mut lines = message.lines();
    let line = match conventional(&subject) {
        None => subject,
        Some(Conventional {
            kind,
            scope,
            is_breaking,
            summary,
        }) => {
            if is_breaking
                || lines.any(|line| {
                    line.starts_with("BREAKING CHANGE:") || line.starts_with("BREAKING-CHANGE:")
                })
            {
                format!("breaking: {kind}{scope}: {summary}")
            } else {
                KEPT.contains(&kind.as_str())
                    .then(|| format!("{kind}{scope}: {summary}"))?
            }
        }
    };
    Some(cut(&line, 1000).into_owned())
}

/// A recorded change without its conventional label.
pub fn summary_of(change: &str) -> &str {
    let change = change.strip_prefix("breaking: ").unwrap_or(change);
    conventional(change).map_or(change, |it| it.summary)
}

/// Whether it is only about spelling, layout or a linter.
pub fn is_tidying(subject: &str) -> bool {
    has_any(subject, TYPOS) || has_any(subject, LAYOUT)
}

/// Whether it leaves the code's behaviour alone.
fn is_cosmetic(subject: &str) -> bool {
    let is_passed_over = |it: Conventional| PASSED_OVER.contains(&it.kind.as_str());
    is_tidying(subject) || conventional(subject).is_some_and(is_passed_over)
}

/// Whether it mends how the code behaves, as opposed to its spelling or its layout.
pub fn is_fix(message: &str) -> bool {
    let subject = message::split(message).0;
    let has_trailer = || {
        message::split(message)
            .1
            .lines()
            .any(|line| line.starts_with("Fixes"))
    };
    (has_any(subject, FIXES) || has_trailer()) && !is_cosmetic(subject)
}

/// Whether a change is a bump, a typo or a release, which tell a reader nothing of the work.
pub fn is_routine(change: &str) -> bool {
    let summary = undecorated(summary_of(change)).to_lowercase();
    let words: Vec<&str> = words_of(&summary).collect();
    let has = |list: &[&str]| words.iter().any(|word| list.contains(word));
    let has_version = summary
        .as_bytes()
        .windows(3)
        .any(|it| matches!(it, [b'0'..=b'9', b'.', b'0'..=b'9']));
    let after_area = summary
        .split_once(": ")
        .map_or(summary.as_str(), |(_, rest)| rest);

    let is_bump = after_area.starts_with("bump") && (has_version || has(BUMPED));
    let is_update =
        has(&["update", "updates", "updated", "upgrade"]) && has(BUMPED) && words.len() <= 5;
    // One other word may be the product's name.
    let others = words
        .iter()
        .filter(|it| !it.contains(char::is_numeric) && !RELEASE_WORDS.contains(it));
    let is_release = has_version
        && others.count() <= 1
        && !has(&["fix", "support", "add", "drop", "remove", "require", "use"]);
    is_bump || is_update || is_release || has(TYPOS) || has(&["autoupdate"])
}

/// Whether a commit's author is a program that commits by itself.
pub fn is_bot(author: &str) -> bool {
    has_any(author, &["bot", "dependabot", "renovate"])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fix_is_of_behaviour() {
        for message in [
            "fix(db): close the pool",
            "Fixed a leak",
            "Close it\n\nFixes: abc1234",
        ] {
            assert!(is_fix(message), "{message}");
        }
        for message in [
            "Fix typo",
            "fix formatting",
            "Add a prefix",
            "docs: fix a link",
        ] {
            assert!(!is_fix(message), "{message}");
        }
    }

    #[test]
    fn bumps_typos_and_releases_are_routine() {
        for change in [
            "Bump serde from 1.0 to 1.1",
            "bump version",
            "fix: typo in the guide",
            "release version 3.1.2",
            "Orchard 2.4-rc1",
            "v1.2.0",
            "update dev dependencies",
            "[pre-commit.ci] pre-commit autoupdate",
        ] {
            assert!(is_routine(change), "{change}");
        }
        for change in [
            "Support Python 3.13",
            "Release the lock before a retry",
            "Bump the timeout, as pumps are slow",
            "fix: parse 1.5 as a number",
            "Update the pump's table",
        ] {
            assert!(!is_routine(change), "{change}");
        }
    }

    #[test]
    fn what_is_kept_of_a_message() {
        for (message, kept) in [
            ("Feat(ui): dark mode\n\nbody", Some("feat(ui): dark mode")),
            ("perf: one\npass", Some("perf: one pass")),
            ("chore: bump", None),
            ("refactor!: rename", Some("breaking: refactor: rename")),
            ("docs: x\n\nBREAKING CHANGE: y", Some("breaking: docs: x")),
            ("net: close idle sockets", Some("net: close idle sockets")),
            ("Add a thing", Some("Add a thing")),
            ("fixup! feat: x", None),
            ("🔧 chore: bump", None),
            (":memo: docs: typo", None),
            ("Merged PR 12: chore: tidy", None),
            ("✨ feat: rows", Some("feat: rows")),
            ("Насос: чинить", Some("Насос: чинить")),
            ("", None),
        ] {
            assert_eq!(change(message).as_deref(), kept);
        }
    }
}
