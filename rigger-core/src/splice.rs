//! Taking text out of a text, and the markers that stand in its place.

use crate::Uid;
use serde::{Deserialize, Serialize};
use std::ops::Range;

use crate::limits::Limit;

/// What stands where `forget` has erased something.
pub const FORGOTTEN: &str = "[forgotten]";
const REDACTED: &str = "[redacted ";
/// Stands for a marker that has no room. It is no longer than anything that it replaces.
const SHORT_MARKER: &str = "*";

/// What stands where the filter has found a secret of this kind.
pub fn redacted(kind: &str) -> String {
    format!("{REDACTED}{kind}]")
}

/// A span of a text, and what takes its place.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Replacement {
    pub span: Range<usize>,
    pub text: String,
}

/// `text` with `replacements`, which are in order and do not overlap.
pub fn apply(text: &str, replacements: &[Replacement]) -> String {
    let mut result = String::with_capacity(text.len());
    let mut copied = 0;
    for replacement in replacements {
        result += &text[copied..replacement.span.start];
        result += &replacement.text;
        copied = replacement.span.end;
    }
    result + &text[copied..]
}

/// A stored text, with what has to hold of it when something is taken out.
#[derive(Debug)]
pub struct Field<'a> {
    pub text: &'a mut String,
    pub limit: Limit,
    pub quotes: Option<&'a mut Vec<Quote>>,
}

impl<'a> Field<'a> {
    pub fn new(text: &'a mut String, limit: Limit) -> Self {
        Self {
            text,
            limit,
            quotes: None,
        }
    }

    pub fn quoting(text: &'a mut String, limit: Limit, quotes: &'a mut Vec<Quote>) -> Self {
        Self {
            text,
            limit,
            quotes: Some(quotes),
        }
    }

    /// Puts markers in. A text that was within its limit stays so, since every other machine would
    /// refuse it.
    pub fn replace(&mut self, markers: &[Replacement]) {
        self.splice(markers);
        if self.limit.is_exceeded_by(self.text) {
            self.splice(&shorter_markers(self.text));
        }
    }

    fn splice(&mut self, replacements: &[Replacement]) {
        if replacements.is_empty() {
            return;
        }
        *self.text = apply(self.text, replacements);
        for quote in self.quotes.iter_mut().flat_map(|quotes| quotes.iter_mut()) {
            quote.start = moved(quote.start, replacements).start;
            quote.end = moved(quote.end, replacements).end;
        }
    }
}

/// Where `position` comes to be. One inside a replaced span becomes all of what replaces that.
fn moved(position: usize, replacements: &[Replacement]) -> Range<usize> {
    let mut removed = 0;
    let mut added = 0;
    for Replacement { span, text } in replacements
        .iter()
        .take_while(|it| it.span.start < position)
    {
        if position < span.end {
            let start = span.start - removed + added;
            return start..start + text.len();
        }
        removed += span.len();
        added += text.len();
    }
    let position = (position - removed).saturating_add(added);
    position..position
}

/// The replacements that put [`FORGOTTEN`] over `spans`, which may overlap and come in any order.
pub fn forgetting(spans: impl IntoIterator<Item = Range<usize>>) -> Vec<Replacement> {
    let mut spans: Vec<_> = spans.into_iter().collect();
    spans.sort_by_key(|span| span.start);
    spans.dedup_by(|later, earlier| {
        let overlaps = later.start < earlier.end;
        if overlaps {
            earlier.end = earlier.end.max(later.end);
        }
        overlaps
    });
    spans
        .into_iter()
        .map(|span| Replacement {
            span,
            text: FORGOTTEN.to_owned(),
        })
        .collect()
}

/// The replacements that make each marker in `text` as short as it can be.
fn shorter_markers(text: &str) -> Vec<Replacement> {
    markers(text)
        .into_iter()
        .map(|span| Replacement {
            span,
            text: SHORT_MARKER.to_owned(),
        })
        .collect()
}

/// Where `text` says that something was redacted or forgotten.
pub fn markers(text: &str) -> Vec<Range<usize>> {
    let marker_at = |(start, _)| {
        let rest = &text[start..];
        let length = match rest.strip_prefix(REDACTED) {
            Some(kind) => {
                let after = kind.trim_start_matches(|c: char| c.is_ascii_alphabetic() || c == ' ');
                rest.len() - after.strip_prefix(']')?.len()
            }
            None => rest.starts_with(FORGOTTEN).then_some(FORGOTTEN.len())?,
        };
        Some(start..start + length)
    };
    text.match_indices('[').filter_map(marker_at).collect()
}

/// The bytes of a text that repeat one event.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Quote {
    pub start: usize,
    pub end: usize,
    pub of: Uid,
}

impl Quote {
    pub fn new(of: Uid, span: Range<usize>) -> Self {
        Self {
            start: span.start,
            end: span.end,
            of,
        }
    }

    pub fn span(&self) -> Range<usize> {
        self.start..self.end
    }

    pub(crate) fn holds(&self, other: &Self) -> bool {
        self.start <= other.start && other.end <= self.end
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_whole_markers_are_shortened() {
        let text = "[a] [redacted API key] [forgotten] [redacted [x]";
        assert_eq!(apply(text, &shorter_markers(text)), "[a] * * [redacted [x]");
    }

    #[test]
    fn a_quote_follows_its_text() {
        let mut text = "one two three".to_owned();
        let quote = |start, end| Quote {
            start,
            end,
            ..Quote::default()
        };
        let mut quotes = vec![quote(0, 3), quote(5, 13), quote(8, 13)];
        Field::quoting(&mut text, crate::limits::TITLE, &mut quotes)
            .replace(&forgetting(Some(4..7)));
        let quoted: Vec<&str> = quotes.iter().map(|quote| &text[quote.span()]).collect();
        assert_eq!(quoted, ["one", "[forgotten] three", "three"]);
    }

    #[test]
    fn a_marker_never_takes_a_text_over_its_limit() {
        let mut text = "x".repeat(100);
        Field::new(&mut text, crate::limits::NAME).replace(&forgetting(Some(0..2)));
        assert_eq!(text, format!("*{}", "x".repeat(98)));
    }
}
