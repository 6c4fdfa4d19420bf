//! The entries whose vectors are nearest to one.

use std::collections::BinaryHeap;

use rigger_core::ProjectId;

use super::file::Vectors;
use super::packed;
use super::passage::{Embedded, Passage};
use crate::Result;
use crate::search::Key;

/// How many parts are chosen by their signs, to be compared by their whole vectors.
const SHORTLIST: usize = 400;
/// The closeness that unrelated sentences seldom pass, whatever the model. For the usual one, closeness is the cosine.
const NOISE: f32 = 0.32;

/// What some text means, with all that it can be compared with.
pub struct Meaning<'a> {
    vectors: &'a Vectors,
    bytes: Vec<u8>,
    /// Entries too new to be in the file.
    fresh: Vec<Embedded>,
    /// The cosine that this model's unrelated sentences seldom pass.
    noise: f32,
}

impl<'a> Meaning<'a> {
    pub fn new(vectors: &'a Vectors, vector: &[f32], fresh: Vec<Embedded>, noise: f32) -> Self {
        Self {
            vectors,
            bytes: packed::bytes(vector),
            fresh,
            noise,
        }
    }

    fn embedded(&self, key: Key) -> Result<Option<Embedded>> {
        match self.fresh.iter().find(|entry| entry.key == key) {
            Some(entry) => Ok(Some(entry.clone())),
            None => self.vectors.stored(key),
        }
    }

    /// How close its closest part is, up to 1, and which part that is.
    fn closest_part(&self, entry: &Embedded) -> Option<(f64, usize)> {
        let cosines = entry
            .parts
            .chunks(self.bytes.len().max(1))
            .map(|part| packed::cosine(part, &self.bytes));
        let (cosine, part) = cosines.zip(0..).max_by(|a, b| a.0.total_cmp(&b.0))?;
        Some((closeness(cosine, self.noise), part))
    }

    /// `None` if the text, as it is now, has no vector yet.
    pub(crate) fn closeness_of(&self, passage: &Passage) -> Result<Option<(f64, usize)>> {
        let entry = self
            .embedded(passage.key)?
            .filter(|entry| entry.digest == passage.digest());
        Ok(entry.and_then(|entry| self.closest_part(&entry)))
    }

    /// The closest first.
    pub(crate) fn nearest(
        &self,
        project: Option<ProjectId>,
        is_wanted: impl Fn(Key) -> bool,
    ) -> Result<Vec<(Key, f64)>> {
        let _snapshot = self.vectors.connection.unchecked_transaction()?;
        let own = packed::signs(&self.bytes);
        let mut shortlist = BinaryHeap::new();
        let mut farthest = u32::MAX;
        self.vectors.each_part(project, |key, signs| {
            let distance = packed::distance(signs, &own);
            if distance < farthest && is_wanted(key) {
                shortlist.push((distance, key));
                if shortlist.len() > SHORTLIST {
                    farthest = shortlist.pop().map_or(farthest, |(distance, _)| distance);
                }
            }
        })?;
        let fresh = self
            .fresh
            .iter()
            .filter(|entry| project.is_none_or(|id| id == entry.project) && is_wanted(entry.key));
        let mut keys: Vec<Key> = shortlist
            .into_iter()
            .map(|(_, key)| key)
            .chain(fresh.map(|entry| entry.key))
            .collect();
        keys.sort();
        keys.dedup();
        let mut nearest = Vec::new();
        for key in keys {
            let closest = self
                .embedded(key)?
                .and_then(|entry| self.closest_part(&entry));
            nearest.extend(closest.map(|(closeness, _)| (key, closeness)));
        }
        nearest.sort_by(|a, b| b.1.total_cmp(&a.1));
        Ok(nearest)
    }
}

/// Puts a cosine on a scale that is about the same for every model.
fn closeness(cosine: f32, noise: f32) -> f64 {
    f64::from(NOISE + (cosine - noise) * (1.0 - NOISE) / (1.0 - noise))
}

impl Vectors {
    /// The newest blocks first.
    fn each_part(
        &self,
        project: Option<ProjectId>,
        mut visit: impl FnMut(Key, &[u8]),
    ) -> Result<()> {
        let sql = "SELECT signs FROM blocks WHERE project = coalesce(?, project) ORDER BY id DESC";
        let mut statement = self.connection.prepare_cached(sql)?;
        let mut rows = statement.query([project.map(|id| id.0)])?;
        while let Some(row) = rows.next()? {
            let block = row.get_ref(0)?.as_blob().unwrap_or_default();
            for (key, signs) in block
                .chunks_exact(self.stride())
                .filter_map(<[u8]>::split_first_chunk)
            {
                visit(Key(i64::from_le_bytes(*key)), signs);
            }
        }
        Ok(())
    }

    /// The pairs among `passages` that are at least `least` close, by their places in that list.
    pub(crate) fn close_pairs(
        &self,
        passages: &[Passage],
        noise: f32,
        least: f64,
    ) -> Result<Vec<(usize, usize)>> {
        let mut known = Vec::new();
        for (at, passage) in passages.iter().enumerate() {
            let entry = self
                .stored(passage.key)?
                .filter(|it| it.digest == passage.digest() && it.parts.len() == self.size);
            known.extend(entry.map(|entry| (at, packed::signs(&entry.parts), entry.parts)));
        }
        // Two vectors that close differ in about a fifth of their signs.
        let most_apart = (self.size * 3 / 10) as u32;
        let mut pairs = Vec::new();
        for (index, (at, signs, bytes)) in known.iter().enumerate() {
            let likely = known[..index]
                .iter()
                .filter(|other| packed::distance(&other.1, signs) <= most_apart);
            let close =
                likely.filter(|other| closeness(packed::cosine(&other.2, bytes), noise) >= least);
            pairs.extend(close.take(1).map(|other| (other.0, *at)));
        }
        Ok(pairs)
    }
}
