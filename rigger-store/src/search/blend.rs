//! Adding what entries mean to what their words say. Either alone finds less.

use std::collections::BTreeMap;

use rigger_core::{Author, Event, EventId};

use super::entry::{Class, Key};
use super::found::{Found, Hit};
use super::query::Query;
use super::rank::Scope;
use crate::vectors::{Meaning, Passage, parts_of};
use crate::{Reader, Result};

/// What all of the query's words are worth, beside a closeness of 1. A few of them are worth much less.
const WORDS: f64 = 2.5;
const STEEPNESS: f64 = 2.4;
/// Enough to put whatever holds every word before whatever does not.
const EXACT: f64 = 10.0;
/// With nothing this close, the record has nothing on the query.
const ON_TOPIC: f64 = 0.32;
/// No entry is a hit by its meaning below this, or below this part of the closest one.
const LEAST: f64 = 0.2;
const LEAST_OF_CLOSEST: f64 = 0.45;
/// What an event gains from the score of one that was recorded one and two places from it.
const LENT: [f64; 2] = [0.7, 0.55];
/// Only the part of a score above this is lent.
const NOT_LENT: f64 = 0.42;
const LENDERS: usize = 20;
const NEIGHBOURLY_SECONDS: i64 = 2 * 3600;

/// Among few entries, chance brings none as close as it does among many.
fn on_topic_among(entries: usize) -> f64 {
    const MANY: f64 = 400.0;
    LEAST + (ON_TOPIC - LEAST) * (entries as f64).log(MANY).clamp(0.0, 1.0)
}

struct Candidate {
    hit: Hit,
    closeness: Option<f64>,
    lent: f64,
}

impl Candidate {
    fn own_score(&self) -> f64 {
        let fit = self.hit.fit.min(1.2);
        // What has no vector is taken to be about as close as its words suggest.
        self.closeness.unwrap_or(0.7 * fit.min(1.0)) + WORDS * fit.powf(STEEPNESS)
    }

    fn score(&self) -> f64 {
        let weight = match &self.hit.found {
            Found::Event(event) if event.author == Author::Git => 0.55,
            Found::Event(event) if event.is_outdated() => 0.7,
            Found::Commit(..) => 0.55,
            Found::Section(..) | Found::Sitting(_) => 0.75,
            _ => 1.0,
        };
        let exact = if self.hit.share >= 1.0 { EXACT } else { 0.0 };
        (self.own_score() + self.lent) * weight + exact
    }
}

struct Blend<'a> {
    reader: &'a Reader<'a>,
    query: &'a Query,
    scope: &'a Scope,
    meaning: &'a Meaning<'a>,
    of_record: BTreeMap<Key, Candidate>,
}

impl Blend<'_> {
    /// Takes an entry that no word has found, if it is at least `least` close. Says whether it is among the candidates.
    fn consider(&mut self, key: Key, least: f64) -> Result<bool> {
        if self.of_record.contains_key(&key) {
            return Ok(true);
        }
        let is_in_scope = |found: &Found| {
            self.scope.admits(found) && self.scope.project.is_none_or(|id| id == found.project())
        };
        if let Some((found, text)) = self
            .reader
            .load(key)?
            .filter(|(found, _)| self.scope.wants(key) && is_in_scope(found))
            && let Some(passage) = Passage::of(key, &found, text)
            && let Some((closeness, part)) = self
                .meaning
                .closeness_of(&passage)?
                .filter(|(it, _)| *it >= least)
        {
            let part = parts_of(&passage.text)
                .get(part)
                .cloned()
                .unwrap_or_default();
            let snippet = self.query.snippet(&passage.text[part], &[]);
            let hit = Hit {
                found,
                snippet,
                score: 0.0,
                share: 0.0,
                fit: 0.0,
                closeness: None,
            };
            self.of_record.insert(
                key,
                Candidate {
                    hit,
                    closeness: Some(closeness),
                    lent: 0.0,
                },
            );
            return Ok(true);
        }
        Ok(false)
    }

    /// Notes that were written together are often about one thing, which only one of them names.
    fn lend(&mut self, least: f64) -> Result<()> {
        let lender = |candidate: &Candidate| match &candidate.hit.found {
            Found::Event(event) if candidate.closeness.is_some() => {
                Some((event.clone(), candidate.own_score()))
            }
            _ => None,
        };
        let mut lenders: Vec<(Event, f64)> = self.of_record.values().filter_map(lender).collect();
        lenders.retain(|(_, score)| *score > NOT_LENT);
        lenders.sort_by(|a, b| b.1.total_cmp(&a.1));
        for (event, score) in lenders.into_iter().take(LENDERS) {
            for step in [-2, -1, 1, 2_i64] {
                let is_near = |it: &Event| {
                    it.project == event.project
                        && (it.at.as_second() - event.at.as_second()).abs() <= NEIGHBOURLY_SECONDS
                };
                let Some(neighbour) = self
                    .reader
                    .get::<Event>(EventId(event.id.0 + step))?
                    .filter(is_near)
                else {
                    continue;
                };
                let key = Key::new(Class::of(&neighbour), neighbour.id.0);
                let lent = LENT[step.unsigned_abs() as usize - 1] * (score - NOT_LENT);
                if self.consider(key, least)?
                    && let Some(candidate) = self.of_record.get_mut(&key)
                {
                    candidate.lent = candidate.lent.max(lent);
                }
            }
        }
        Ok(())
    }
}

impl Reader<'_> {
    /// [`search`](Self::search), by meaning too where that is given.
    pub fn search_by(
        &self,
        query: &Query,
        scope: &Scope,
        meaning: Option<&Meaning>,
    ) -> Result<Vec<Hit>> {
        match meaning {
            Some(meaning) => {
                self.blend(self.search(query, &scope.widened())?, query, scope, meaning)
            }
            None => self.search(query, scope),
        }
    }

    /// Ranks the `hits` of a query's words anew, together with the entries that are close to its meaning.
    pub fn blend(
        &self,
        hits: Vec<Hit>,
        query: &Query,
        scope: &Scope,
        meaning: &Meaning,
    ) -> Result<Vec<Hit>> {
        let has_exact = hits.iter().any(|hit| hit.share >= 1.0);
        let mut blend = Blend {
            reader: self,
            query,
            scope,
            meaning,
            of_record: BTreeMap::new(),
        };
        let mut all = Vec::new();
        for hit in hits {
            let closeness = self.closeness(&hit.found, meaning)?;
            let key = hit.found.key();
            let candidate = Candidate {
                hit,
                closeness,
                lent: 0.0,
            };
            match key {
                Some(key) => drop(blend.of_record.insert(key, candidate)),
                None => all.push(candidate),
            }
        }
        let nearest = meaning.nearest(scope.project, |key| scope.wants(key))?;
        let mut least = on_topic_among(nearest.len());
        let mut is_on_topic = false;
        let mut room = scope.widened().limit;
        for (key, closeness) in nearest {
            if closeness < least || room == 0 {
                break;
            } else if blend.consider(key, least)? {
                room -= 1;
                if !std::mem::replace(&mut is_on_topic, true) {
                    least = (closeness * LEAST_OF_CLOSEST).max(if has_exact {
                        ON_TOPIC
                    } else {
                        LEAST
                    });
                }
            }
        }
        if is_on_topic {
            blend.lend(if has_exact { least } else { LEAST / 2.0 })?;
        }
        all.extend(blend.of_record.into_values());
        if !is_on_topic {
            // One word of several is chance, unless its entry has no vector yet to say so.
            let words = query.clauses.len() as f64;
            let is_waiting = |it: &Candidate| {
                it.closeness.is_none()
                    && it.hit.found.key().is_some_and(|key| !key.is(Class::Commit))
            };
            all.retain(|it| it.hit.share >= 1.0 || it.hit.share * words > 1.5 || is_waiting(it));
        }
        let mut hits: Vec<Hit> = all
            .into_iter()
            .map(|it| Hit {
                score: it.score(),
                closeness: it.closeness,
                ..it.hit
            })
            .collect();
        hits.sort_by(|a, b| {
            b.score
                .total_cmp(&a.score)
                .then(b.found.at().cmp(&a.found.at()))
        });
        hits.truncate(scope.limit);
        Ok(hits)
    }

    pub(super) fn closeness(&self, found: &Found, meaning: &Meaning) -> Result<Option<f64>> {
        let passage = match (found, found.key()) {
            (Found::Event(_), Some(key)) => Passage::of(key, found, String::new()),
            (_, Some(key)) => self.passage(key)?,
            _ => None,
        };
        let closest = passage
            .map(|passage| meaning.closeness_of(&passage))
            .transpose()?;
        Ok(closest.flatten().map(|(closeness, _)| closeness))
    }
}
