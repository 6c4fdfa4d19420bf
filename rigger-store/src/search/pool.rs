//! Scoring the candidates of a search from their text.

use rigger_core::Author;

use super::analyser::{Analyser, Token, pieces};
use super::found::{Found, Hit};
use super::query::Query;

/// BM25, with mild length normalisation: a longer note is seldom a worse answer.
const K1: f64 = 0.9;
const B: f64 = 0.3;
/// What two query words gain, as a part of the commoner one's weight, for standing side by side.
const NEIGHBOURS: f64 = 0.3;
pub(super) const COMMIT_WEIGHT: f64 = 0.3;
const SECTION_WEIGHT: f64 = 0.5;
const SITTING_WEIGHT: f64 = 0.5;
const OUTDATED_WEIGHT: f64 = 0.5;
/// At least this many candidates are scored.
const LEAST: usize = 100;
/// Only a match of a required clause can be a hit, so those are promised this much more.
pub(crate) const REQUIRED: f64 = 1000.0;

/// The weight of a word that `matches` of `size` texts hold.
pub fn rarity(matches: f64, size: f64) -> f64 {
    let matches = matches.min(size);
    (1.0 + (size - matches + 0.5) / (matches + 0.5)).ln()
}

struct Candidate {
    found: Found,
    text: String,
    tokens: Vec<Token>,
}

/// The hits so far, unscored.
pub(crate) struct Pool<'a> {
    pub query: &'a Query,
    limit: usize,
    analyser: Analyser,
    candidates: Vec<Candidate>,
}

impl<'a> Pool<'a> {
    pub fn new(query: &'a Query, limit: usize) -> Self {
        Self {
            query,
            limit,
            analyser: query.analyser(),
            candidates: Vec::new(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.candidates.is_empty()
    }

    /// Whether it has as many hits as were asked for.
    pub fn has_enough(&self) -> bool {
        self.candidates.len() >= self.limit
    }

    /// Whether it has enough to choose the best from.
    pub fn is_full(&self) -> bool {
        self.candidates.len() >= LEAST.max(self.limit.saturating_mul(3))
    }

    /// Takes it if it is a hit. An index knows that the words of a phrase are there, and only the
    /// text knows that they are in order.
    pub fn offer(&mut self, found: Found, text: &str) {
        let mut analysed = pieces(text).map(|piece| (piece, self.analyser.tokens(piece)));
        if let Some((piece, tokens)) = analysed.find(|(_, tokens)| self.query.is_held_by(tokens)) {
            self.candidates.push(Candidate {
                found,
                text: piece.to_owned(),
                tokens,
            });
        }
    }

    /// The best hits, best first. `weights` are those of the query's clauses, and one that nothing holds
    /// would have weighed `rarest`.
    pub fn ranked(self, weights: &[f64], rarest: f64) -> Vec<Hit> {
        let lengths = self.candidates.iter().map(|it| it.tokens.len());
        let mean_length = lengths.sum::<usize>() as f64 / self.candidates.len() as f64;
        let mut scored: Vec<_> = self
            .candidates
            .into_iter()
            .map(|it| (score(self.query, weights, &it, mean_length), it))
            .collect();
        scored.sort_by(|(a, first), (b, second)| {
            b.score
                .total_cmp(&a.score)
                .then(second.found.at().cmp(&first.found.at()))
        });
        let whole: f64 = weights
            .iter()
            .map(|weight| if *weight > 0.0 { *weight } else { rarest })
            .sum();
        let hit = |(
            Fit {
                score,
                plain,
                share,
            },
            mut it,
        ): (Fit, Candidate)| {
            // An event is also found by the names of its files, which are no part of what it says.
            if let Found::Event(event) = &it.found {
                it.text
                    .truncate(it.text.floor_char_boundary(event.body.len()));
                it.tokens.retain(|token| token.span.end <= it.text.len());
            }
            Hit {
                snippet: self.query.snippet(&it.text, &it.tokens),
                found: it.found,
                score,
                share,
                closeness: None,
                fit: plain / whole.max(f64::MIN_POSITIVE),
            }
        };
        scored.into_iter().take(self.limit).map(hit).collect()
    }
}

struct Fit {
    score: f64,
    /// The score before the sort of entry is weighed.
    plain: f64,
    share: f64,
}

fn score(query: &Query, weights: &[f64], candidate: &Candidate, mean_length: f64) -> Fit {
    let places: Vec<Vec<usize>> = query
        .clauses
        .iter()
        .map(|clause| clause.places(&candidate.tokens).collect())
        .collect();
    let damping = K1 * (1.0 - B + B * (candidate.tokens.len() as f64 / mean_length).min(4.0));
    let mut score = 0.0;
    for (at, here) in places.iter().enumerate() {
        let count = here.len() as f64;
        score += weights[at] * count * (K1 + 1.0) / (count + damping);
        let is_followed = |place: &usize| here.binary_search(&(place + 1)).is_ok();
        if at > 0 && places[at - 1].iter().any(is_followed) {
            score += NEIGHBOURS * weights[at].min(weights[at - 1]);
        }
    }
    // Holding more of the words counts for more than repeating one of them.
    let held = places.iter().filter(|places| !places.is_empty()).count() as f64;
    let share = held / places.len() as f64;
    let weight = match &candidate.found {
        Found::Event(event) if event.author == Author::Git => COMMIT_WEIGHT,
        Found::Event(event) if event.is_outdated() => OUTDATED_WEIGHT,
        Found::Commit(..) => COMMIT_WEIGHT,
        Found::Section(..) => SECTION_WEIGHT,
        Found::Sitting(_) => SITTING_WEIGHT,
        _ => 1.0,
    };
    let plain = score * share.powf(0.3);
    Fit {
        score: plain * weight,
        plain,
        share,
    }
}
