//! Which commits are worth a line in the record.

use crate::text::{cut, joined, one_line};

const KEPT: [&str; 4] = ["feat", "fix", "perf", "revert"];
/// Any other word before a colon names an area, as in `net: close idle sockets`, and is no
/// convention.
const PASSED_OVER: [&str; 9] = [
    "build", "chore", "ci", "doc", "docs", "refactor", "style", "test", "tests",
];

struct Conventional<'a> {
    kind: String,
    /// With its brackets.
    scope: &'a str,
    is_breaking: bool,
    summary: &'a str,
}

fn conventional(subject: &str) -> Option<Conventional<'_>> {
    let (label, summary) = subject.split_once(": ")?;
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

/// A message's subject, which as for git is its whole first paragraph. A fixup has none of its own.
pub fn of(message: &str) -> Option<String> {
    let subject = one_line(&joined(
        message
            .trim_start()
            .lines()
            .take_while(|line| !line.trim().is_empty()),
        " ",
    ));
    let is_fixup = ["fixup! ", "squash! ", "amend! "]
        .iter()
        .any(|mark| subject.starts_with(mark));
    (!subject.is_empty() && !is_fixup).then(|| cut(&subject, 1000).into_owned())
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

#[cfg(test)]
mod tests {
    use super::*;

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
            ("", None),
        ] {
            assert_eq!(change(message).as_deref(), kept);
        }
    }
}
