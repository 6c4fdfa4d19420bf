//! How well each commit fits some words.

use super::corpus::Serial;
use foldhash::{HashMap, HashSet};

use super::Lineage;
use super::postings::{Field, Kind};
use super::terms::STOP_TERMS;
use crate::Result;
use crate::search::rarity;

/// BM25's saturation and length normalisation.
const K1: f32 = 1.2;
const B: f32 = 0.6;
/// More terms than this add cost and no precision.
const MOST_TERMS: usize = 60;

/// Each part is a share of the weight that all the words have together.
#[derive(Debug, Clone, Copy, Default)]
pub struct Fit {
    /// BM25 of the subject.
    pub subject: f32,
    /// BM25 of the body without its trailers.
    pub body: f32,
    /// The words that are in the names of its files.
    pub paths: f32,
    /// The words that it has anywhere.
    pub held: f32,
}

fn saturated(count: u32, length: usize, mean_length: f32) -> f32 {
    let count = count as f32;
    count * (K1 + 1.0) / (count + K1 * (1.0 - B + B * length as f32 / mean_length))
}

impl Lineage<'_> {
    /// The commits that hold any word of `text`.
    pub fn fits(&self, text: &str) -> Result<HashMap<Serial, Fit>> {
        let tokens = self.history.analyser.borrow_mut().tokens(text);
        let mut seen = HashSet::default();
        let words = tokens
            .iter()
            .map(|token| &token.term)
            .filter(|term| !STOP_TERMS.contains(*term));
        let words = words.filter(|term| seen.insert(*term)).take(MOST_TERMS);
        let mut lists = Vec::new();
        for word in words {
            lists.push(self.postings(Kind::Word, word)?);
        }
        let weight_of = |matches: usize| rarity(matches as f64, self.size as f64) as f32;
        // A word that no commit has counts as a rare one that is missed.
        let total: f32 = lists.iter().map(|list| weight_of(list.len().max(1))).sum();
        let mean = |words: usize| (words as f32 / self.size.max(1) as f32).max(1.0);
        let subject_words = mean(self.subject_words);
        let body_words = mean(self.body_words);

        let mut fits = HashMap::<Serial, Fit>::default();
        for list in lists {
            let weight = weight_of(list.len()) / total;
            for posting in list {
                let node = self.node(posting.serial());
                let fit = fits.entry(posting.serial()).or_default();
                fit.subject += weight
                    * saturated(
                        posting.count(Field::Title),
                        node.subject_words(),
                        subject_words,
                    );
                fit.body +=
                    weight * saturated(posting.count(Field::Body), node.body_words(), body_words);
                fit.paths += weight * posting.count(Field::Path) as f32;
                fit.held += weight;
            }
        }
        Ok(fits)
    }
}
