//! Decision records in the Nygard and MADR forms.

use rigger_core::Date;
use rigger_core::text::{joined, one_line};

use crate::changelog::{date_in, headings};
use crate::markdown::{front_matter, lines, prose};

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Record {
    /// Its title, then what was decided, then the rest. Its status is left out, since that changes.
    pub body: String,
    pub day: Option<Date>,
    pub is_superseded: bool,
    /// The number of the record that replaced it.
    pub superseded_by: Option<u64>,
    /// The number of the record that it replaced.
    pub supersedes: Option<u64>,
}

/// The first number in a file name or a reference: 5 in `ADR-0005` and in `[5. Use
/// queues](0005-queues.md)`.
pub fn number_in(text: &str) -> Option<u64> {
    text.split(|c: char| !c.is_ascii_digit())
        .find(|digits| !digits.is_empty())?
        .parse()
        .ok()
}

/// The value of a line such as `Date: …`, `* Status: …` or `| **Date** | … |`.
fn field<'a>(line: &'a str, name: &str) -> Option<&'a str> {
    let is_decor = |marks: &'static str| move |c: char| c.is_whitespace() || marks.contains(c);
    let (label, value) = line
        .trim_start_matches(is_decor("-*+|_"))
        .split_once([':', '|'])?;
    label
        .trim_matches(is_decor("*_"))
        .eq_ignore_ascii_case(name)
        .then(|| value.trim_matches(is_decor("*_|\"'")))
}

/// The record in the file `name`, or why it is none.
pub fn read(name: &str, text: &str) -> Result<Record, &'static str> {
    let stem = name
        .rsplit_once('.')
        .map_or(name, |(stem, _)| stem)
        .to_lowercase();
    let mut words = stem
        .split(|c: char| !c.is_alphabetic())
        .filter(|word| !word.is_empty())
        .peekable();
    if ["readme", "index", "toc", "_index"].contains(&stem.as_str()) {
        return Err("it is an index");
    } else if stem.contains("template")
        && (number_in(&stem).is_none() || words.all(|word| ["adr", "template"].contains(&word)))
    {
        return Err("it is a template");
    }
    let (matter, rest) = text.split_at(front_matter(text).unwrap_or_default());
    let headings = headings(rest);
    let stated_title = matter.lines().find_map(|line| field(line, "title"));
    let own_title = headings
        .first()
        .filter(|first| first.level == 1 || stated_title.is_none());
    let title = own_title
        .map(|it| it.words.as_str())
        .or(stated_title)
        .ok_or("it has no title")?;
    let sections = &headings[usize::from(own_title.is_some())..];
    let part = |from: usize, next: usize| {
        prose(&lines(
            &rest[from..sections
                .get(next)
                .map_or(rest.len(), |next| next.span.start)],
        ))
    };
    let opening = part(own_title.map_or(0, |it| it.span.end), 0);
    let stated = |name| {
        matter
            .lines()
            .chain(opening.lines())
            .find_map(|line| field(line, name))
            .map(str::to_owned)
    };
    let mut status = stated("status");
    let mut date = stated("date");
    let mut decided = None;
    let mut others = Vec::new();
    for (at, section) in sections.iter().enumerate() {
        let text = part(section.span.end, at + 1);
        match section.words.trim_end_matches(':').to_lowercase().as_str() {
            "status" => status = Some(text),
            "date" => date = Some(text),
            "decision" | "decision outcome" if decided.is_none() => decided = Some(text),
            _ => others.push(
                format!("{} {}\n\n{text}", "#".repeat(section.level), section.words)
                    .trim_end()
                    .to_owned(),
            ),
        }
    }
    if decided.is_none() && status.is_none() && number_in(&stem).is_none() {
        return Err("it has neither a decision nor a status");
    }
    let status = status
        .unwrap_or_default()
        .to_lowercase()
        .replace("superced", "supersed");
    let after = |words: &str| {
        status.split_once(words).and_then(|(_, reference)| {
            let reference = reference.lines().find(|line| !line.trim().is_empty())?;
            let target = reference
                .split_once("](")
                .and_then(|(_, target)| number_in(target.rsplit('/').next()?));
            target.or_else(|| number_in(reference))
        })
    };
    let standing = ["proposed", "draft", "rejected", "deprecated"]
        .into_iter()
        .find(|word| status.trim_start_matches(['*', '_']).starts_with(word));
    let title = one_line(title)
        + &standing
            .map(|word| format!(" ({word})"))
            .unwrap_or_default();
    let title = title
        .split_once(". ")
        .filter(|(number, _)| number.parse::<u32>().is_ok())
        .map_or(&*title, |(_, title)| title);
    let opening = joined(
        opening
            .lines()
            .filter(|line| field(line, "status").or(field(line, "date")).is_none()),
        "\n",
    );
    let parts = [
        title.to_owned(),
        decided.unwrap_or_default(),
        opening.trim().to_owned(),
    ]
    .into_iter()
    .chain(others);
    Ok(Record {
        body: joined(parts.filter(|part| !part.is_empty()), "\n\n"),
        day: date
            .as_deref()
            .and_then(date_in)
            .or_else(|| date_in(&status))
            .or_else(|| date_in(&stem)),
        is_superseded: status.contains("superseded"),
        superseded_by: after("superseded"),
        supersedes: after("supersedes"),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_forms_lead_with_what_was_decided() {
        let nygard = "# 2. Poll the pump\n\nDate: 2024-03-01\n\n## Status\n\nSuperseded by [7. \
                      Push](0007-push.md)\n\n## Context\n\nIt is slow.\n\n## Decision\n\nWe \
                      poll.\n";
        let madr = "---\nstatus: \"superseded by ADR-0007\"\ndate: 2024-03-01\n---\n# Poll the \
                    pump\n\n## Context\n\nIt is slow.\n\n## Decision Outcome\n\nWe poll.\n";
        for text in [nygard, madr] {
            let record = read("0002-poll.md", text).unwrap();
            assert_eq!(
                record.body,
                "Poll the pump\n\nWe poll.\n\n## Context\n\nIt is slow."
            );
            assert_eq!(
                (record.day, record.superseded_by),
                (rigger_core::day::written("2024-03-01"), Some(7))
            );
        }
    }

    #[test]
    fn no_break_spaces_change_nothing() {
        let text = "# 2. Poll\n\n* Date: 2024-03-01\n* Status: Rejected\n\n## \
                    Context\n\nSlow.\n\n## Decision Outcome\n\nNo.\n";
        let record = read("0002-poll.md", &text.replace(' ', "\u{a0}")).unwrap();
        assert_eq!(record.body, "Poll (rejected)\n\nNo.\n\n## Context\n\nSlow.");
        assert_eq!(Ok(record), read("0002-poll.md", text));
    }

    #[test]
    fn templates_and_indexes_are_no_records() {
        for name in ["adr-template.md", "0000-template.md", "README.md"] {
            assert!(read(name, "# Title\n\n## Decision\n\nx").is_err(), "{name}");
        }
        assert!(
            read(
                "0003-use-a-template-engine.md",
                "# Title\n\n## Decision\n\nx"
            )
            .is_ok()
        );
    }
}
