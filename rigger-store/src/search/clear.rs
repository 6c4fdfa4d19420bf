//! Telling the events that a passage is clearly about from those that share words with it by chance.
//!
//! A search may return its best guesses. Here nobody has asked, so a doubtful hit is worse than none.

use std::sync::Arc;

use foldhash::HashSet;
use rigger_core::Event;

use super::analyser::{Analyser, Token, pieces};
use super::entry::Key;
use super::found::Found;
use super::pool::rarity;
use super::query::{Clause, Query, STOP_WORDS};
use super::rank::Scope;
use crate::vectors::Meaning;
use crate::{Reader, Result};

/// The words of any request to an assistant, which a small record cannot know to be common.
const EVERYDAY_WORDS: &str = include_str!("everyday.txt");
const EVERYDAY_WEIGHT: f64 = 0.35;
/// The matches of one word that are taken from one class.
const CAP: usize = 100;
const MOST_READ: usize = 24;
/// A record is taken to be at least this large, since in a small one every word looks common.
const LEAST_SIZE: f64 = 300.0;
/// The worth of a name from the code or of an error's code, beside that of a word.
const IDENTIFIER: f64 = 2.0;
/// What two words gain, as a part of the lesser one's weight, for standing together in both texts.
const NEIGHBOURS: f64 = 0.5;
/// So many words in a row are no chance, however much else the passage says.
const QUOTED_WORDS: usize = 3;
/// The evidence that an event needs, in words that nothing else holds.
const ENOUGH: f64 = 1.4;
/// And the part of the best one's that the others need.
const NEAR_THE_BEST: f64 = 0.7;

struct Word<'a> {
    clause: &'a Clause,
    /// About 1 for a word that only one entry holds.
    weight: f64,
}

/// Texts on one subject are often this close, so only more is evidence. Much less shows that shared words are chance.
fn by_meaning(closeness: f64) -> f64 {
    8.0 * (closeness - 0.52).max(0.0) - 3.0 * (0.38 - closeness).clamp(0.0, 0.15)
}

/// The evidence in a run of words that the text repeats in their order, as a note quotes an error.
fn quoted(words: &[Word], places: &[Vec<usize>]) -> f64 {
    let mut best = 0.0_f64;
    for (first, starts) in places.iter().enumerate() {
        for start in starts {
            let run = (0..words.len() - first)
                .take_while(|step| places[first + step].contains(&(start + step)));
            let weights: Vec<f64> = run.map(|step| words[first + step].weight).collect();
            if weights.len() >= QUOTED_WORDS {
                best = best.max(weights.iter().sum());
            }
        }
    }
    best
}

/// How strongly a text with these tokens is about the passage that has these words.
fn evidence(words: &[Word], tokens: &[Token], stop_words: &HashSet<Arc<str>>) -> f64 {
    let places: Vec<Vec<usize>> = words
        .iter()
        .map(|word| word.clause.places(tokens).collect())
        .collect();
    let mut held = 0.0;
    let mut together = 0.0;
    for (at, word) in words
        .iter()
        .enumerate()
        .filter(|(at, _)| !places[*at].is_empty())
    {
        held += word.weight;
        let is_near = |place: &usize| places[at].iter().any(|it| it.abs_diff(*place) <= 2);
        if at > 0 && places[at - 1].iter().any(is_near) {
            together += NEIGHBOURS * word.weight.min(words[at - 1].weight);
        }
    }
    let own_words = tokens
        .iter()
        .filter(|it| !stop_words.contains(&it.term))
        .count()
        .max(1) as f64;
    let of_passage = held / words.iter().map(|word| word.weight).sum::<f64>();
    let of_text = (held / own_words).min(1.0);
    // A long text holds any few words by chance.
    let brevity = (40.0 / own_words).min(1.0).powf(0.25);
    let shared = (held + together) * of_passage.max(of_text).max(0.15).sqrt() * brevity;
    shared.max(quoted(words, &places))
}

impl Clause {
    fn is_among(&self, terms: &HashSet<Arc<str>>) -> bool {
        self.spellings[0].iter().all(|term| terms.contains(term))
    }
}

fn says_something(query: &Query, everyday: &HashSet<Arc<str>>) -> bool {
    let mut telling = query
        .clauses
        .iter()
        .filter(|clause| !clause.is_among(everyday));
    telling.any(|clause| clause.is_identifier || query.clauses.len() > 1)
}

/// Whether a passage is more than a "yes, go on", so that anything could be clearly about it.
pub fn is_telling(passage: &str) -> bool {
    let query = Query::of_passage(passage);
    says_something(&query, &terms_of(EVERYDAY_WORDS, &mut query.analyser()))
}

impl Reader<'_> {
    /// The events that `passage` is clearly about, each with its evidence, the clearest first.
    pub fn clearly_about(
        &self,
        passage: &str,
        scope: &Scope,
        meaning: Option<&Meaning>,
    ) -> Result<Vec<(Event, f64)>> {
        let mut query = Query::of_passage(passage);
        let mut analyser = Analyser::default();
        let everyday = terms_of(EVERYDAY_WORDS, &mut query.analyser());
        let is_everyday = |clause: &Clause| clause.is_among(&everyday);
        if !says_something(&query, &everyday) {
            return Ok(Vec::new());
        }
        let telling = query
            .clauses
            .iter()
            .filter(|it| !is_everyday(it))
            .cloned()
            .collect();
        let project = scope.project;
        let scope = &self.simplified(scope)?;
        let mut asked = Query {
            clauses: telling,
            is_name: false,
        };
        let leads = self.leads(&mut asked, scope, CAP)?;
        let size = leads.size.max(LEAST_SIZE);
        let mut found = asked.clauses.into_iter().zip(leads.totals);
        let mut weights = Vec::new();
        for clause in &mut query.clauses {
            let mut weight = EVERYDAY_WEIGHT;
            if !is_everyday(clause)
                && let Some((looked_up, total)) = found.next()
            {
                *clause = looked_up;
                weight = rarity(total.max(1.0), size) / rarity(1.0, size);
            }
            weights.push(if clause.is_identifier {
                weight * IDENTIFIER
            } else {
                weight
            });
        }
        let words = query.clauses.iter().zip(weights);
        let words: Vec<Word> = words
            .map(|(clause, weight)| Word { clause, weight })
            .collect();

        let mut keys = Vec::from_iter(leads.promise);
        keys.sort_unstable_by(|a, b| b.1.total_cmp(&a.1).then(b.0.id().cmp(&a.0.id())));
        let stop_words = terms_of(STOP_WORDS, &mut analyser);
        let mut clear = Vec::new();
        let mut keys: Vec<Key> = keys
            .into_iter()
            .take(MOST_READ)
            .map(|(key, _)| key)
            .collect();
        if let Some(meaning) = meaning {
            let nearest = meaning
                .nearest(project, |key| scope.wants(key))?
                .into_iter()
                .take(MOST_READ / 2);
            keys.extend(nearest.map(|(key, _)| key));
            keys.sort();
            keys.dedup();
        }
        for key in keys {
            let Some((found, text)) = self.load(key)?.filter(|(found, _)| scope.admits(found))
            else {
                continue;
            };
            let tokens = analyser.tokens(pieces(&text).next().unwrap_or_default());
            let closeness = meaning
                .map(|it| self.closeness(&found, it))
                .transpose()?
                .flatten();
            let by_meaning = closeness.map_or(0.0, by_meaning);
            if let Found::Event(event) = found {
                clear.push((event, evidence(&words, &tokens, &stop_words) + by_meaning));
            }
        }
        clear.sort_by(|a, b| b.1.total_cmp(&a.1));
        let least = clear
            .first()
            .map_or(0.0, |best| best.1 * NEAR_THE_BEST)
            .max(ENOUGH);
        clear.retain(|(_, evidence)| *evidence >= least);
        clear.truncate(scope.limit);
        Ok(clear)
    }
}

fn terms_of(words: &str, analyser: &mut Analyser) -> HashSet<Arc<str>> {
    words
        .split_whitespace()
        .map(|word| analyser.term(word))
        .collect()
}
