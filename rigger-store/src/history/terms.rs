//! The terms that a commit or a section is found by.

use super::corpus::Serial;
use std::sync::{Arc, LazyLock};

use foldhash::HashSet;

use super::postings::{Field, Kind, Segment};
use crate::search::{Analyser, STOP_WORDS};

/// They are in most texts, and are not indexed.
pub(super) static STOP_TERMS: LazyLock<HashSet<Arc<str>>> = LazyLock::new(|| {
    let tokens = Analyser::default().sequence(STOP_WORDS);
    tokens.into_iter().map(|token| token.term).collect()
});

/// Fills a segment from texts.
pub(super) struct Terms<'a> {
    pub analyser: &'a mut Analyser,
    pub segment: Segment,
}

impl Terms<'_> {
    /// Says how many words there were.
    pub fn add_words(&mut self, serial: Serial, field: Field, text: &str) -> usize {
        let tokens = self.analyser.tokens(text);
        for token in &tokens {
            self.segment.add(Kind::Word, &token.term, serial, field);
        }
        tokens.len()
    }

    pub fn finish(mut self) -> Segment {
        for term in STOP_TERMS.iter() {
            self.segment.remove(Kind::Word, term);
        }
        self.segment
    }
}
