//! The few notes that clearly bear on a prompt or on an error.

use rigger_core::text::{joined, uncoloured};
use rigger_core::{Event, Kind};
use rigger_store::Reader;
use rigger_store::search::{Class, Scope, is_telling};
use rigger_store::vectors::Meaning;

use crate::{Caller, Place, Result, branches};

const MOST_NOTES: usize = 3;
const KINDS: [Kind; 5] = [
    Kind::Pitfall,
    Kind::Decision,
    Kind::Finding,
    Kind::Change,
    Kind::Plan,
];
/// How much is read at each end of a text.
const MOST_BYTES: usize = 32 << 10;
const PASSAGE_WORDS: usize = 50;
const LONGEST_WORD: usize = 200;
/// How many passages are looked up from the start of a text, and how many from its end.
const FIRST_AND_LAST: (usize, usize) = (3, 2);
const SIGNS_OF_FAILURE: [&str; 17] = [
    "error",
    "fail",
    "panic",
    "exception",
    "fatal",
    "denied",
    "refused",
    "not found",
    "cannot",
    "can't",
    "could not",
    "unable",
    "no such",
    "timed out",
    "invalid",
    "err!",
    "ошибка",
];

/// The passages of a text that are looked up, each by itself.
#[derive(Debug, PartialEq)]
pub struct Cue {
    passages: Vec<String>,
    pub is_failure: bool,
}

fn ends(text: &str) -> String {
    if text.len() <= 2 * MOST_BYTES {
        return uncoloured(text).into_owned();
    }
    let start = &text[..text.floor_char_boundary(MOST_BYTES)];
    let end = &text[text.ceil_char_boundary(text.len() - MOST_BYTES)..];
    format!("{}\n{}", uncoloured(start), uncoloured(end))
}

fn passages(text: &str) -> Vec<String> {
    let words = text.split_whitespace();
    let words: Vec<&str> = words
        .map(|word| &word[..word.floor_char_boundary(LONGEST_WORD)])
        .collect();
    words
        .chunks(PASSAGE_WORDS)
        .map(|words| joined(words, " "))
        .collect()
}

fn first_and_last(mut all: Vec<String>) -> Vec<String> {
    let (first, last) = FIRST_AND_LAST;
    if all.len() > first + last {
        all.drain(first..all.len() - last);
    }
    all
}

impl Cue {
    /// The one passage that is also looked up by its meaning.
    pub fn gist(&self) -> Option<&String> {
        self.passages.iter().find(|passage| is_telling(passage))
    }

    pub fn prompt(text: &str) -> Self {
        Self {
            passages: first_and_last(passages(&ends(text))),
            is_failure: false,
        }
    }

    /// The lines that tell of a failure, or the ends of an output that has none.
    pub fn failure(output: &str) -> Self {
        let output = ends(output);
        let mut lines = Vec::new();
        for line in output
            .lines()
            .filter_map(|line| passages(line).into_iter().next())
        {
            if !line.to_lowercase().starts_with("exit code") && !lines.contains(&line) {
                lines.push(line);
            }
        }
        let tells = |line: &String| {
            let line = line.to_lowercase();
            SIGNS_OF_FAILURE.iter().any(|sign| line.contains(sign))
        };
        // A line that ends in a colon has its cause on the next.
        let is_cause = |at: usize| {
            at.checked_sub(1)
                .is_some_and(|before| lines[before].ends_with(':') && tells(&lines[before]))
        };
        let telling = (0..lines.len()).filter(|at| tells(&lines[*at]) || is_cause(*at));
        let telling: Vec<String> = telling.map(|at| lines[at].clone()).collect();
        let lines = if telling.is_empty() { lines } else { telling };
        Self {
            passages: first_and_last(lines),
            is_failure: true,
        }
    }
}

/// The clearest first.
pub fn bearing_on(
    caller: &dyn Caller,
    reader: &Reader,
    place: &Place,
    cue: &Cue,
    meaning: Option<&Meaning>,
) -> Result<Vec<Event>> {
    let scope = Scope {
        project: Some(place.id()),
        classes: KINDS.map(Class::Event).into(),
        only_live: true,
        limit: MOST_NOTES,
        ..Scope::default()
    };
    let mut clear = Vec::new();
    let gist = cue.gist();
    for passage in &cue.passages {
        clear.extend(reader.clearly_about(
            passage,
            &scope,
            meaning.filter(|_| gist == Some(passage)),
        )?);
    }
    clear.sort_by(|a, b| b.1.total_cmp(&a.1));
    let mut events = Vec::new();
    for (event, _) in clear {
        if events.len() < MOST_NOTES && !events.contains(&event) {
            events.push(event);
        }
    }
    branches::without_displaced(caller, reader, place, events)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_output_is_known_by_the_lines_that_tell_of_failure() {
        let noise = "   Compiling serde\n".repeat(10_000);
        let output =
            format!("Exit code 101\n{noise}\x1b[31merror\x1b[0m: linker `cc` not found\n\ndone");
        assert_eq!(
            Cue::failure(&output).passages,
            ["error: linker `cc` not found"]
        );
        assert_eq!(Cue::failure("Exit code 137\nKilled").passages, ["Killed"]);
    }

    #[test]
    fn a_long_prompt_is_looked_up_by_its_ends() {
        let cue = Cue::prompt(&format!("first {} last", "слово ".repeat(100_000)));
        assert_eq!(cue.passages.len(), 5);
        assert!(cue.passages[0].starts_with("first") && cue.passages[4].ends_with("last"));
    }
}
