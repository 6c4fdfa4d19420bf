//! The text of an entry, in the parts that each get a vector.

use std::ops::Range;

use rigger_core::{Author, Fate, ProjectId};
use xxhash_rust::xxh3::xxh3_64;

use super::packed;
use crate::search::{Found, Key};
use crate::{Reader, Result};

/// A model reads about this many bytes, and a vector of more would be of no one thing.
const LONGEST_PART: usize = 900;
const MOST_PARTS: usize = 2000;

/// What an entry says. Commits have no vectors, since their words find them nearly as well.
#[derive(Debug, Clone)]
pub struct Passage {
    pub(crate) key: Key,
    pub(super) project: ProjectId,
    pub(crate) text: String,
}

/// A text of one part's length is one part. A longer one is cut before its headings, else between
/// paragraphs, lines or words.
pub(crate) fn parts_of(text: &str) -> Vec<Range<usize>> {
    let mut parts = Vec::new();
    let mut start = 0;
    while start < text.len() && parts.len() < MOST_PARTS {
        let reach = &text[start..text.floor_char_boundary(start + LONGEST_PART)];
        let has_words_before = |at: &usize| {
            reach[..*at]
                .lines()
                .any(|line| !line.starts_with('#') && !line.trim().is_empty())
        };
        let headings = reach.match_indices("\n#").map(|(at, _)| at);
        let heading = headings
            .filter(|at| text.len() > LONGEST_PART && *at > 40)
            .find(has_words_before);
        let gap = |gap: &str| reach.rfind(gap).filter(|at| *at > LONGEST_PART / 3);
        let is_last = start + reach.len() == text.len();
        let cut = heading.or(["\n\n", "\n", " "]
            .into_iter()
            .find_map(gap)
            .filter(|_| !is_last));
        let end = start + cut.map_or(reach.len(), |at| at + 1);
        parts.push(start..end);
        start = end;
    }
    parts
}

impl Passage {
    /// `text` is what the search index has for it.
    pub(crate) fn of(key: Key, found: &Found, text: String) -> Option<Self> {
        let text = match found {
            Found::Event(event)
                if event.author == Author::Git || event.fate == Some(Fate::Rewritten) =>
            {
                return None;
            }
            Found::Event(event) => event.body.clone(),
            _ => text,
        };
        Some(Self {
            key,
            project: found.project(),
            text,
        })
    }

    pub fn parts(&self) -> Vec<&str> {
        parts_of(&self.text)
            .into_iter()
            .map(|part| &self.text[part])
            .collect()
    }

    pub(crate) fn digest(&self) -> i64 {
        digest(&self.text)
    }

    /// With a vector for each of its [`parts`](Self::parts).
    pub fn embedded(&self, vectors: impl IntoIterator<Item = Vec<f32>>) -> Embedded {
        Embedded {
            key: self.key,
            project: self.project,
            digest: self.digest(),
            parts: vectors
                .into_iter()
                .flat_map(|vector| packed::bytes(&vector))
                .collect(),
        }
    }
}

pub(super) fn digest(text: &str) -> i64 {
    xxh3_64(text.as_bytes()).cast_signed()
}

#[derive(Debug, Clone)]
pub struct Embedded {
    pub(super) key: Key,
    pub(super) project: ProjectId,
    pub(super) digest: i64,
    pub(super) parts: Vec<u8>,
}

impl Reader<'_> {
    pub(crate) fn passage(&self, key: Key) -> Result<Option<Passage>> {
        Ok(self
            .load(key)?
            .and_then(|(found, text)| Passage::of(key, &found, text)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_text_goes_by_section() {
        let words = "слово ".repeat(50);
        let text = format!("Guide\n# One\n{words}\n## Two\n### Deep\n{words}\n\n{words}");
        let starts: Vec<_> = parts_of(&text)
            .into_iter()
            .map(|part| text[part].split_whitespace().next().unwrap())
            .collect();
        assert_eq!(starts, ["Guide", "##", "слово"]);
        assert_eq!(parts_of("Short.\n# Whole").len(), 1);
        assert_eq!(parts_of(&"水".repeat(700)).last().unwrap().end, 2100);
    }
}
