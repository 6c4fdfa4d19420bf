//! What a decision record's status says.

use rigger_core::text::{cut, joined, one_line};

/// Words for a decision that stands, in the languages in which records are most often written.
const ACCEPTED: [&str; 19] = [
    "accept",
    "approved",
    "active",
    "adopt",
    "implemented",
    "decided",
    "done",
    "final",
    "agreed",
    "acepta",
    "aceit",
    "accett",
    "akzeptiert",
    "angenommen",
    "принят",
    "承認",
    "採用",
    "已接受",
    "已采纳",
];
const UNSETTLED: [&str; 7] = [
    "propos",
    "draft",
    "pending",
    "rejected",
    "deprecated",
    "withdrawn",
    "on hold",
];
const CONDITIONS: [&str; 5] = [
    "pending",
    "subject to",
    "conditional",
    "provisional",
    "until",
];
const IN_PART: [&str; 6] = [
    "partial", "partly", "in part", "part of", "parts of", "portion",
];

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Status {
    /// Its own word, if that is not one for accepted or superseded.
    pub mark: Option<String>,
    pub is_superseded: bool,
    pub is_partly_superseded: bool,
    /// The numbers of the records that replaced it, and of those that it replaced as a whole.
    pub superseded_by: Vec<u64>,
    pub supersedes: Vec<u64>,
}

/// The first number in a file name or a reference: 5 in `ADR-0005`.
pub fn number_in(text: &str) -> Option<u64> {
    text.split(|c: char| !c.is_ascii_digit())
        .find(|digits| !digits.is_empty())?
        .parse()
        .ok()
}

/// The records that `text` refers to: its links, or else the numbers in it that are no date.
fn references(text: &str) -> Vec<u64> {
    let targets = text
        .split("](")
        .skip(1)
        .filter_map(|rest| rest.split(')').next()?.rsplit('/').next());
    let linked: Vec<u64> = targets.filter_map(number_in).collect();
    if !linked.is_empty() {
        return linked;
    }
    let undated = |part: &str| {
        let mut words = part
            .split_whitespace()
            .filter(|word| rigger_core::day::first_in(word).is_none());
        words.find_map(number_in)
    };
    text.split([',', '&', '\n'])
        .flat_map(|part| part.split(" and "))
        .filter_map(undated)
        .collect()
}

/// The opening words of a line, without its list marker, emphasis or emoji.
fn opening(line: &str) -> &str {
    let words = match rigger_core::day::first_in(line) {
        Some((_, at)) if !line[..at.start].contains(char::is_alphabetic) => &line[at.end..],
        _ => line,
    };
    let words = words.trim_start_matches(|c: char| !c.is_alphabetic());
    words
        .split(|c: char| !c.is_alphabetic() && !" -'".contains(c))
        .next()
        .unwrap_or_default()
        .trim_end_matches([' ', '-'])
}

impl Status {
    pub(super) fn read(text: &str) -> Self {
        let text = text
            .to_lowercase()
            .replace("superced", "supersed")
            .replace("replaced by", "superseded by");
        // Of a list of boxes, only the ticked one counts.
        let text =
            joined(text.lines().filter(|line| !line.contains("[ ]")), "\n").replace("[x]", "");
        let mut status = Self::default();
        for paragraph in text.split("\n\n") {
            status.read_supersessions(paragraph);
        }
        let starts_with_any =
            |words: &str, starts: &[&str]| starts.iter().any(|start| words.starts_with(start));
        let is_known =
            |words: &&str| starts_with_any(words, &ACCEPTED) || starts_with_any(words, &UNSETTLED);
        let openings = || text.lines().map(opening).filter(|words| !words.is_empty());
        // A list of statuses is a history.
        let current = openings().rfind(is_known).or(openings().next());
        let is_plain =
            |words: &str| starts_with_any(words, &ACCEPTED) || words.contains("supersed");
        status.mark = current
            .filter(|words| !is_plain(words))
            .map(|words| cut(&one_line(words), 30).into_owned());
        if status.mark.is_none()
            && let Some(line) = text.lines().find(|line| {
                CONDITIONS.iter().any(|it| line.contains(it))
                    && starts_with_any(opening(line), &ACCEPTED)
            })
        {
            let words = one_line(&line.replace(['(', ')', '*'], ""));
            status.mark = Some(cut(words.trim_start_matches(['-', ' ']), 60).into_owned());
        }
        // What was never accepted has replaced nothing.
        if current.is_some_and(|words| !is_plain(words) && !words.starts_with("deprecated")) {
            status.supersedes.clear();
        }
        if status.is_partly_superseded && !status.is_superseded {
            status.mark = Some("partly superseded".to_owned());
        }
        status
    }

    fn read_supersessions(&mut self, paragraph: &str) {
        let parts: Vec<&str> = paragraph.split("supersede").collect();
        for pair in parts.windows(2) {
            let [before, after] = pair else { continue };
            let lead = before
                .rsplit(['\n', '.', ';', ')'])
                .next()
                .unwrap_or_default();
            // The titles of other records say nothing about this one.
            let remark: String = after
                .split('[')
                .map(|part| part.split_once(')').map_or(part, |(_, rest)| rest))
                .collect();
            let own_words = format!(
                "{lead} {} {remark}",
                after.split('[').next().unwrap_or_default()
            );
            let is_partial = IN_PART.iter().any(|words| own_words.contains(words));
            let is_denied = lead.split_whitespace().any(|word| word == "not");
            let others = references(after);
            // As templates have it: `Superseded by: none`.
            let is_blank_field = others.is_empty()
                && after
                    .trim_start_matches(['d', ' ', '_', '-'])
                    .starts_with("by")
                && after.contains(':');
            match after.chars().next() {
                _ if is_denied || is_blank_field => {}
                Some('d') if is_partial => self.is_partly_superseded = true,
                Some('d') => {
                    self.is_superseded = true;
                    self.superseded_by.extend(others);
                }
                Some('s') if !is_partial => self.supersedes.extend(others),
                _ => {}
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_accepted_record_goes_unmarked() {
        for (text, mark) in [
            ("✅ **Accepted** (2024-01-01)", None),
            ("Accepté — 2024-05-12", None),
            ("- 2024-01-01 proposed\n- 2024-02-01 accepted", None),
            ("- Draft: 作成中", Some("draft")),
            ("Pending review", Some("pending review")),
            (
                "- [ ] Accepted\n- [x] Proposed\n- [ ] Rejected",
                Some("proposed"),
            ),
            ("Accepted (pending review)", Some("accepted pending review")),
            ("Not accepted", Some("not accepted")),
            (
                "Accepted, partially superseded by [5. x](0005-x.md)",
                Some("partly superseded"),
            ),
        ] {
            assert_eq!(Status::read(text).mark.as_deref(), mark, "{text}");
        }
    }

    #[test]
    fn only_whole_supersessions_count() {
        let status = Status::read(
            "Accepted\n\nSupersedes ADR-1 and ADR-2\n\nPartially supersedes ADR-3\n\nSuperseded by: none",
        );
        assert_eq!(status.supersedes, [1, 2]);
        assert!(!status.is_superseded);
        assert!(
            Status::read("Rejected\n\nSupersedes ADR-1")
                .supersedes
                .is_empty()
        );
        let status =
            Status::read("Superseded on 2024-03-01 by\n[Partial indexes](0007-partial.md)");
        assert_eq!(status.superseded_by, [7]);
    }
}
