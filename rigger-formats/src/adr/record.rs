//! One record's title, date and text.

use rigger_core::Date;
use rigger_core::text::{joined, one_line};

use super::status::{Status, number_in};
use super::verdict::verdict;
use crate::changelog::{Heading, date_in, headings};
use crate::markdown::{front_matter, lines, prose};

const STATUS: &[&str] = &[
    "status",
    "statut",
    "état",
    "estado",
    "stato",
    "статус",
    "ステータス",
    "状態",
    "状态",
];
const DATE: &[&str] = &["date", "datum", "fecha", "data", "дата", "日付", "日期"];
const DECISION: &[&str] = &[
    "decision",
    "decisions",
    "decision outcome",
    "décision",
    "decisión",
    "decisão",
    "entscheidung",
    "решение",
    "決定",
    "决策",
];
const OTHER_SECTIONS: &[&str] = &[
    "context",
    "contexte",
    "contexto",
    "контекст",
    "context and problem statement",
    "background",
    "summary",
    "problem",
];
const LINKS: &[&str] = &[
    "supersedes",
    "superseded by",
    "superseded_by",
    "superseded-by",
];

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Record {
    /// Its title, then what was decided, then the rest. Of its status there is only a mark, since that changes.
    pub body: String,
    pub day: Option<Date>,
    pub status: Status,
}

fn is_one_of(label: &str, names: &[&str]) -> bool {
    names.contains(
        &label
            .trim_matches(|c: char| !c.is_alphabetic())
            .to_lowercase()
            .as_str(),
    )
}

/// The value of a line such as `Date: …`, `* Status: …` or `| **Date** | … |`.
fn field<'a>(line: &'a str, names: &[&str]) -> Option<&'a str> {
    let (label, value) = line
        .trim_start_matches([' ', '|'])
        .split_once([':', '|', '：'])?;
    is_one_of(label, names)
        .then(|| value.trim_matches(|c: char| c.is_whitespace() || "*_|\"'".contains(c)))
}

fn cells(row: &str) -> impl Iterator<Item = &str> {
    row.trim().trim_matches('|').split('|').map(str::trim)
}

/// `text` with a line `Name: value` for each column of a table that has the status in its header.
fn with_table_as_fields(text: &str) -> String {
    let mut lines: Vec<String> = text.lines().map(str::to_owned).collect();
    let is_table = |rows: &[&str]| {
        cells(rows[0]).any(|cell| is_one_of(cell, STATUS))
            && rows[1].contains('|')
            && rows[1].chars().all(|c| "|:- ".contains(c))
            // In a table of names and values, the header may be the first pair.
            && !cells(rows[2]).next().is_some_and(|cell| is_one_of(cell, DATE))
    };
    let rows: Vec<&str> = text.lines().collect();
    if let Some(at) = rows.windows(3).position(is_table) {
        let fields = cells(rows[at]).zip(cells(rows[at + 2]));
        lines.splice(
            at..at + 3,
            fields.map(|(name, value)| format!("{name}: {value}")),
        );
    }
    lines.join("\n")
}

/// Without comments and fences, in which a template lists the choices.
fn unquoted(text: &str) -> String {
    prose(lines(text).iter().filter(|line| !line.is_quoted))
}

/// "Use pipes", from `002-use-pipes`.
fn title_in(stem: &str) -> Option<String> {
    let words = stem
        .split(['-', '_', ' '])
        .skip_while(|word| word.eq_ignore_ascii_case("adr") || !word.contains(char::is_alphabetic));
    let title = joined(words, " ");
    let mut letters = title.chars();
    Some(letters.next()?.to_uppercase().chain(letters).collect())
}

fn check_name(stem: &str) -> Result<(), &'static str> {
    let stem = stem.to_lowercase();
    let mut words = stem
        .split(|c: char| !c.is_alphabetic())
        .filter(|word| !word.is_empty());
    if ["readme", "index", "toc", "_index"].contains(&stem.as_str()) {
        Err("it is an index")
    } else if stem.contains("template")
        && (number_in(&stem).is_none() || words.all(|word| ["adr", "template"].contains(&word)))
    {
        Err("it is a template")
    } else {
        Ok(())
    }
}

/// What a record has under its headings.
#[derive(Default)]
struct Sections {
    status: Option<String>,
    date: Option<String>,
    decision: Option<String>,
    others: Vec<String>,
}

impl Sections {
    fn read(text: &str, mut headings: &[Heading]) -> Self {
        let mut sections = Self::default();
        while let Some((heading, mut rest)) = headings.split_first() {
            let is_decision = sections.decision.is_none() && is_one_of(&heading.words, DECISION);
            // A decision has its subheadings with it.
            while is_decision
                && rest.first().is_some_and(|next| {
                    next.level > heading.level && !is_one_of(&next.words, STATUS)
                })
            {
                rest = &rest[1..];
            }
            let body = prose(&lines(
                &text[heading.span.end..rest.first().map_or(text.len(), |next| next.span.start)],
            ));
            if is_decision {
                sections.decision = Some(body);
            } else if is_one_of(&heading.words, STATUS) {
                sections.status = Some(unquoted(&body));
            } else if is_one_of(&heading.words, DATE) {
                sections.date = Some(body);
            } else if let Some(status) = field(&heading.words, STATUS) {
                sections.status = Some(format!("{status}\n\n{body}"));
            } else {
                let section = format!("{} {}\n\n{body}", "#".repeat(heading.level), heading.words);
                sections.others.push(section.trim_end().to_owned());
            }
            headings = rest;
        }
        sections
    }
}

/// The record in the file `name`, or why it is none.
pub fn read(name: &str, text: &str) -> Result<Record, &'static str> {
    let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
    check_name(stem)?;
    let (matter, rest) = text.split_at(front_matter(text).unwrap_or_default());
    let headings = headings(rest);
    let stated_title = matter.lines().find_map(|line| field(line, &["title"]));
    let is_section = |heading: &Heading| {
        [STATUS, DATE, DECISION, OTHER_SECTIONS]
            .iter()
            .any(|names| is_one_of(&heading.words, names))
    };
    let own_title = headings
        .first()
        .filter(|first| !is_section(first) && (first.level == 1 || stated_title.is_none()));
    let title = own_title
        .map(|it| it.words.as_str())
        .or(stated_title)
        .map(one_line);
    let title = title
        .or_else(|| title_in(stem).filter(|_| !headings.is_empty()))
        .ok_or("it has no title")?;
    let headings = &headings[usize::from(own_title.is_some())..];
    let sections = Sections::read(rest, headings);
    let opening = &rest[own_title.map_or(0, |it| it.span.end)
        ..headings.first().map_or(rest.len(), |it| it.span.start)];
    let opening = with_table_as_fields(&prose(&lines(opening)));
    let stating = format!("{matter}\n{}", unquoted(&opening));
    let fields = || stating.lines();
    let stated = |names| {
        fields()
            .find_map(|line| field(line, names))
            .map(str::to_owned)
    };
    let stated_status = sections.status.or_else(|| stated_with_its_wrap(&stating));
    if sections.decision.is_none() && stated_status.is_none() && number_in(stem).is_none() {
        return Err("it has neither a decision nor a status");
    }
    let stated_status = stated_status.unwrap_or_default();
    let links = fields().filter(|line| field(line, LINKS).is_some());
    let status = Status::read(&joined(
        [stated_status.as_str()].into_iter().chain(links),
        "\n\n",
    ));
    let title = title
        .split_once(". ")
        .filter(|(number, _)| number.parse::<u32>().is_ok())
        .map_or(&*title, |(_, title)| title);
    let mark = status
        .mark
        .as_ref()
        .map(|mark| format!(" ({mark})"))
        .unwrap_or_default();
    let decision = sections.decision.unwrap_or_default();
    let is_wrap =
        |line: &str| !line.is_empty() && stated_status.lines().skip(1).any(|it| it == line);
    let others = opening
        .lines()
        .filter(|line| field(line, STATUS).or(field(line, DATE)).is_none() && !is_wrap(line));
    let parts = [
        format!("{title}{mark}"),
        verdict(&decision).unwrap_or_default(),
        decision,
        joined(others, "\n").trim().to_owned(),
    ];
    let dates = [
        sections.date.or_else(|| stated(DATE)).unwrap_or_default(),
        stated_status.clone(),
        stem.to_owned(),
    ];
    Ok(Record {
        body: joined(
            parts
                .into_iter()
                .chain(sections.others)
                .filter(|part| !part.is_empty()),
            "\n\n",
        ),
        day: dates.iter().find_map(|text| date_in(text)),
        status,
    })
}

/// The value of the status field, with the indented lines and the list that go on from it.
fn stated_with_its_wrap(text: &str) -> Option<String> {
    let mut lines = text
        .lines()
        .skip_while(|line| field(line, STATUS).is_none());
    let first = field(lines.next()?, STATUS)?;
    let is_cut_short = first.is_empty() || first.ends_with(" by");
    let goes_on = |(at, line): &(usize, &str)| {
        line.starts_with(' ') || (*at == 0 && is_cut_short && !line.contains(':'))
    };
    let others = lines.enumerate().take_while(goes_on).map(|(_, line)| line);
    Some(joined([first].into_iter().chain(others), "\n"))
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
                (record.day, record.status.superseded_by),
                (rigger_core::day::written("2024-03-01"), vec![7])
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

    #[test]
    fn a_templates_comment_is_no_status() {
        let record = read(
            "1.md",
            "# Poll\n\n<!-- Status: accepted | rejected -->\nStatus: Rejected\n",
        )
        .unwrap();
        assert_eq!(record.status.mark.as_deref(), Some("rejected"));
    }
}
