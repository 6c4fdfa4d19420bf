//! Where a text names a task or an event, as in `task 2` and `[12]`. An id means that only on one
//! machine.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::{Kind, Uid};

crate::words! {
    /// What a mention names.
    Named, "what is named" {
        Task = "task",
        Event = "event",
    }
}

/// How it is named.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Name {
    Id(i64),
    Uid(Uid),
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Mention {
    /// The digits.
    pub span: Range<usize>,
    pub named: Named,
    pub name: Name,
    /// What the event must be, as for "decision 2". Otherwise the number means something else.
    pub kind: Option<Kind>,
}

/// What an id meant on the machine that wrote it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Meant {
    pub named: Named,
    pub id: i64,
    pub uid: Uid,
}

const TASK_WORDS: &str = "task tasks задача задачи задачу задаче задачей задач";
const TASK_COMMANDS: &str = "claim close edit freeze move show snooze status";
const EVENT_WORDS: &str = "event events событие события";
/// What stands between the ids of a list.
const JOINTS: [&str; 7] = [",", "and", ", and", "or", ", or", "и", "или"];

pub fn find(text: &str) -> Vec<Mention> {
    let mut mentions: Vec<Mention> = Vec::new();
    let mut code = Code::default();
    for (span, name) in names(text) {
        let before = &text[..span.start];
        let in_list = || {
            let previous = mentions.last()?;
            let joint = text[previous.span.end..span.start].trim_matches([' ', '#', '[', ']']);
            let is_followed_by_a_word = text[span.end..]
                .strip_prefix(' ')
                .is_some_and(|rest| rest.starts_with(char::is_lowercase));
            // "task 2, 3 days late" names one task.
            let is_surely_listed =
                !is_followed_by_a_word || joint != "," || text[span.end..].starts_with(" and ");
            let is_alike = before.ends_with('[') == text[..previous.span.start].ends_with('[');
            (JOINTS.contains(&joint)
                && is_surely_listed
                && is_alike
                && previous.named == Named::Task)
                .then_some(previous.named)
        };
        let is_bare_id = is_bracketed(text, &span)
            && (matches!(name, Name::Uid(_)) || !code.reaches(text, span.start));
        if let Some(named) = after_its_word(before)
            .or_else(in_list)
            .or(is_bare_id.then_some(Named::Event))
        {
            mentions.push(Mention {
                span,
                named,
                name,
                kind: None,
            });
        } else if let Some(kind) = after_its_kind(before) {
            mentions.push(Mention {
                span,
                named: Named::Event,
                name,
                kind: Some(kind),
            });
        }
    }
    // A text that lists its sources numbers them itself.
    let sources: Vec<Name> = mentions
        .iter()
        .filter(|it| opens_a_source(text, it))
        .map(|it| it.name)
        .collect();
    mentions.retain(|mention| mention.named == Named::Task || !sources.contains(&mention.name));
    mentions
}

/// The words of `text` that are an id or a uid. A version's or a date's numbers are none.
fn names(text: &str) -> impl Iterator<Item = (Range<usize>, Name)> {
    let name = move |(start, _): (usize, &str)| {
        let before = text[..start].chars().next_back()?;
        if !" #[".contains(before) {
            return None;
        }
        let rest = text[start..].trim_start_matches(char::is_alphanumeric);
        let word = &text[start..text.len() - rest.len()];
        let goes_on = rest
            .strip_prefix(['.', '-', ':', '/'])
            .is_some_and(|it| it.starts_with(char::is_alphanumeric));
        let id = || {
            word.parse()
                .ok()
                .filter(|_| !word.starts_with('0'))
                .map(Name::Id)
        };
        let name = if word.len() == 32 {
            word.parse().ok().map(Name::Uid)
        } else {
            id()
        }?;
        (!goes_on).then_some((start..start + word.len(), name))
    };
    text.match_indices(|c: char| c.is_ascii_hexdigit())
        .filter_map(name)
}

/// What the word in front of an id says that it names, as in "task #2" and "rigger task show 2".
fn after_its_word(before: &str) -> Option<Named> {
    let near = &before[before.floor_char_boundary(before.len().saturating_sub(40))..];
    let near = near
        .trim_end_matches(['#', '['])
        .trim_end_matches(' ')
        .to_lowercase();
    let mut words = near.rsplit(|c: char| !c.is_alphanumeric() && c != '_');
    let is_in = |list: &str, word: &str| list.split(' ').any(|listed| listed == word);
    match words.next()? {
        word if is_in(TASK_WORDS, word) => Some(Named::Task),
        word if is_in(TASK_COMMANDS, word) && words.next() == Some("task") => Some(Named::Task),
        word if is_in(EVENT_WORDS, word) => Some(Named::Event),
        _ => None,
    }
}

fn after_its_kind(before: &str) -> Option<Kind> {
    let before = before.trim_end_matches('#').strip_suffix(' ')?;
    let word = before.rsplit(|c: char| !c.is_alphanumeric()).next()?;
    let kinds = [
        Kind::Decision,
        Kind::Finding,
        Kind::Pitfall,
        Kind::Question,
        Kind::Wish,
    ];
    kinds
        .into_iter()
        .find(|kind| word.eq_ignore_ascii_case(kind.as_str()))
}

/// Whether it stands in brackets by itself, and is no index, link or value: `rows[2]`, `[2](url)`,
/// `x = [2]`.
fn is_bracketed(text: &str, span: &Range<usize>) -> bool {
    let Some((before, after)) = text[..span.start]
        .strip_suffix('[')
        .zip(text[span.end..].strip_prefix(']'))
    else {
        return false;
    };
    let is_attached = before.ends_with(|c: char| c.is_alphanumeric() || "_])[$".contains(c));
    !is_attached && !before.trim_end().ends_with('=') && !after.starts_with(['(', '[', ']'])
}

/// Whether it opens a line such as `[1] https://…` or `[1]: …`.
fn opens_a_source(text: &str, mention: &Mention) -> bool {
    let line = text[mention.span.end..].lines().next().unwrap_or_default();
    text[..mention.span.start].ends_with("\n[") && (line.starts_with("]: ") || line.contains("://"))
}

/// Counts backticks, so that a text is read once however many ids it has.
#[derive(Default)]
struct Code {
    read_to: usize,
    is_open: bool,
}

impl Code {
    /// Whether `at`, which is past any earlier one, is in a code span or a fence.
    fn reaches(&mut self, text: &str, at: usize) -> bool {
        self.is_open ^= text[self.read_to..at].matches('`').count() % 2 == 1;
        self.read_to = at;
        self.is_open
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::splice::{self, Replacement};

    #[test]
    fn only_references_are_found() {
        for marked in [
            "Finish task ⟦t2⟧, then see [⟦e12⟧].",
            "[⟦e3⟧] says that Task #⟦t4⟧ and task [⟦t5⟧] wait for tasks ⟦t6⟧, ⟦t7⟧ and ⟦t8⟧.",
            "Run `rigger task close ⟦t9⟧` or `rigger event ⟦e10⟧`. Задача ⟦t11⟧",
            "task ⟦t2⟧, 3 days late; subtask 4, task 1.2, task 2027-01-04, task 5a",
            "rows[2], x = [3], [4](url), `f([5])`, and\n```\n[6]\n```",
            "As shown in [1] and [⟦e2⟧].\n\n[1] https://example.com",
            "Revisit Decision ⟦e2⟧ and question #⟦e3⟧, not indecision 4",
            "task ⟦t0123456789abcdef0123456789abcdef⟧",
        ] {
            let text = marked.replace("⟦t", "").replace("⟦e", "").replace('⟧', "");
            let bracket = |it: Mention| Replacement {
                text: format!("⟦{:.1}{}⟧", it.named, &text[it.span.clone()]),
                span: it.span,
            };
            assert_eq!(
                splice::apply(
                    &text,
                    &find(&text).into_iter().map(bracket).collect::<Vec<_>>()
                ),
                marked
            );
        }
    }
}
