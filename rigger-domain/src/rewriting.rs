//! Whether a file has mostly been rewritten since a note was tied to it.
//!
//! A note keeps a sample of the file: a word for its length and time, then a word for each of some
//! lines. That needs no commit, and holds on every machine.

use std::collections::HashSet;
use std::time::UNIX_EPOCH;

use rigger_core::Event;
use rigger_core::text::joined;
use rigger_store::secrets;
use xxhash_rust::xxh3::xxh3_64;

use crate::{Caller, Place, ties};

const SAMPLED_LINES: usize = 24;
const MOST_FILES: usize = 8;
const MOST_BYTES: u64 = 1 << 20;
/// With less than this part of its lines left, a file is rewritten.
const LEAST_KEPT: f64 = 0.4;

/// Twenty bits, which are too few to give a line away. Spacing does not count.
fn digest(line: &str) -> u64 {
    let bytes: Vec<u8> = line
        .bytes()
        .filter(|byte| !byte.is_ascii_whitespace())
        .collect();
    xxh3_64(&bytes) >> 44
}

/// `None` for anything but a file that is small enough to compare.
fn state(caller: &dyn Caller, place: &Place, path: &str) -> Option<String> {
    let (length, time) = caller
        .state_of_file(place, path)
        .filter(|(length, _)| *length <= MOST_BYTES)?;
    Some(format!(
        "{length}@{:x}",
        time.duration_since(UNIX_EPOCH).ok()?.as_micros()
    ))
}

fn sampled_lines(text: &str) -> Vec<u64> {
    let mut seen = HashSet::new();
    let worded = text
        .lines()
        .filter(|line| line.contains(char::is_alphanumeric));
    let lines: Vec<&str> = worded.filter(|line| seen.insert(line.trim())).collect();
    let spread = lines
        .iter()
        .step_by(lines.len().div_ceil(SAMPLED_LINES).max(1));
    spread
        .filter(|line| secrets::redacted(line) == **line)
        .map(|line| digest(line))
        .collect()
}

fn is_mostly_gone(sampled: &[u64], text: &str) -> bool {
    let lines: HashSet<u64> = text.lines().map(digest).collect();
    let kept = sampled.iter().filter(|line| lines.contains(line)).count();
    (kept as f64) < LEAST_KEPT * sampled.len() as f64
}

/// One for each of `files`, which is empty for a folder or a glob.
pub(crate) fn samples(caller: &dyn Caller, place: &Place, files: &[String]) -> Vec<String> {
    let sample = |path: &String| {
        let state = state(caller, place, path)?;
        let text = caller.read_file(place, path, MOST_BYTES as usize)?;
        let lines = sampled_lines(&text)
            .into_iter()
            .map(|line| format!(" {line:x}"));
        Some(state + &joined(lines, ""))
    };
    let samples: Vec<Option<String>> = files.iter().take(MOST_FILES).map(sample).collect();
    if samples.iter().all(Option::is_none) {
        return Vec::new();
    }
    samples.into_iter().map(Option::unwrap_or_default).collect()
}

pub fn any_rewritten(caller: &dyn Caller, place: &Place, event: &Event) -> bool {
    let is_rewritten = |(path, sample): (&String, &String)| {
        let (then, lines) = sample.split_once(' ')?;
        let path = match state(caller, place, path) {
            Some(now) if now == then => return None,
            Some(_) => path.clone(),
            None => ties::present_name(caller, place, path)
                .filter(|it| state(caller, place, it).is_some())?,
        };
        let lines: Vec<u64> = lines
            .split(' ')
            .filter_map(|line| u64::from_str_radix(line, 16).ok())
            .collect();
        is_mostly_gone(
            &lines,
            &caller.read_file(place, &path, MOST_BYTES as usize)?,
        )
        .then_some(())
    };
    event
        .files
        .iter()
        .zip(&event.samples)
        .find_map(is_rewritten)
        .is_some()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn text(rewritten: usize) -> String {
        let line = |at: usize| {
            format!(
                "let {}{at} = 1;\n}}\n",
                if at % 100 < rewritten { "new" } else { "old" }
            )
        };
        (0..300).map(line).collect()
    }

    #[test]
    fn it_takes_most_of_the_lines() {
        let sampled = sampled_lines(&text(0));
        for (rewritten, is_gone) in [(0, false), (40, false), (75, true), (100, true)] {
            assert_eq!(
                is_mostly_gone(&sampled, &text(rewritten)),
                is_gone,
                "{rewritten}%"
            );
        }
    }

    #[test]
    fn spacing_and_additions_are_no_rewrite() {
        let spaced = text(0).replace(' ', "\t ").replace('\n', "\r\n");
        assert!(!is_mostly_gone(
            &sampled_lines(&text(0)),
            &(text(100).repeat(3) + &spaced)
        ));
    }

    #[test]
    fn a_line_with_a_secret_is_not_sampled() {
        assert_eq!(
            sampled_lines("DB_PASSWORD=pear71bough\nPORT=80"),
            [digest("PORT=80")]
        );
    }
}
