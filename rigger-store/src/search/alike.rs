//! Entries that say the same.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use super::analyser::Analyser;
use super::found::Found;
use super::rank::Scope;
use crate::vectors::{Meaning, Passage, Vectors};
use crate::{Reader, Result};

/// The closeness of two wordings of one statement.
pub const NEARLY_THE_SAME: f64 = 0.8;

impl Reader<'_> {
    /// The entries that are at least `least` close to a meaning, the closest first.
    pub fn alike(&self, meaning: &Meaning, scope: &Scope, least: f64) -> Result<Vec<(Found, f64)>> {
        let mut alike = Vec::new();
        for (key, _) in meaning
            .nearest(scope.project, |key| scope.wants(key))?
            .into_iter()
            .take_while(|(_, it)| *it >= least)
        {
            if alike.len() < scope.limit
                && let Some((found, _)) = self.load(key)?.filter(|(found, _)| scope.admits(found))
                && let Some(closeness) = self.closeness(&found, meaning)?
            {
                alike.push((found, closeness));
            }
        }
        Ok(alike)
    }

    /// For each of `all` that repeats an earlier one, the places of the two. They have the same words
    /// or, where there are vectors and their model's noise, nearly the same meaning.
    pub fn repeats(
        &self,
        all: &[Found],
        vectors: Option<(&Vectors, f32)>,
    ) -> Result<Vec<(usize, usize)>> {
        let mut places = Vec::new();
        let mut passages = Vec::<Passage>::new();
        for (place, key) in all
            .iter()
            .enumerate()
            .filter_map(|(place, found)| Some((place, found.key()?)))
        {
            if let Some(passage) = self.passage(key)? {
                places.push(place);
                passages.push(passage);
            }
        }
        let mut analyser = Analyser::default();
        let mut first_with = HashMap::new();
        let mut pairs = Vec::new();
        for (at, passage) in passages.iter().enumerate() {
            let terms: Vec<_> = analyser
                .sequence(&passage.text)
                .into_iter()
                .map(|token| token.term)
                .collect();
            match first_with.entry(terms) {
                Entry::Occupied(first) if !first.key().is_empty() => pairs.push((*first.get(), at)),
                entry => {
                    entry.or_insert(at);
                }
            }
        }
        if let Some((vectors, noise)) = vectors {
            pairs.extend(vectors.close_pairs(&passages, noise, NEARLY_THE_SAME)?);
        }
        pairs.sort_by_key(|(_, later)| *later);
        pairs.dedup_by_key(|(_, later)| *later);
        Ok(pairs
            .into_iter()
            .map(|(earlier, later)| (places[earlier], places[later]))
            .collect())
    }
}
