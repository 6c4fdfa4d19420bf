//! An installed model, ready for use.

use std::path::Path;

use memmap2::Mmap;
use rayon::prelude::*;
use xxhash_rust::xxh3::xxh3_64;

use crate::error::{Error, Result};
use crate::manifest::{Manifest, VOCABULARY, WEIGHTS};
use crate::network::Network;
use crate::tokeniser::Tokeniser;
use crate::weights::{Weights, map};

/// About how many tokens go through the layers together.
const GROUP_TOKENS: usize = 512;

pub struct Encoder {
    pub manifest: Manifest,
    weights: Mmap,
    vocabulary: Mmap,
}

impl Encoder {
    pub fn open(dir: &Path) -> Result<Self> {
        let path = dir.join(WEIGHTS);
        let encoder = Self {
            manifest: Manifest::read(dir)?,
            weights: map(&path)?,
            vocabulary: map(&dir.join(VOCABULARY))?,
        };
        if xxh3_64(&encoder.vocabulary) != encoder.manifest.vocabulary_digest {
            return Err(Error::Damaged(format!(
                "{VOCABULARY} has changed since it was installed"
            )));
        }
        let written_at = path.metadata().and_then(|it| it.modified()).ok();
        if written_at != Some(encoder.manifest.written_at)
            || encoder.weights.len() as u64 != encoder.manifest.bytes
        {
            encoder.check()?;
        }
        Ok(encoder)
    }

    /// Reads all of the weights.
    pub fn check(&self) -> Result<()> {
        if xxh3_64(&self.weights) != self.manifest.id {
            return Err(Error::Damaged(format!(
                "{WEIGHTS} has changed since it was installed"
            )));
        }
        Ok(())
    }

    /// For each text a vector of length 1. Many texts are shared out among the cores.
    pub fn embed(&self, texts: &[&str]) -> Result<Vec<Vec<f32>>> {
        let tokeniser = Tokeniser::new(&self.manifest.rules, &self.vocabulary)?;
        let network = Network::new(&self.manifest.shape, &Weights::read(&self.weights)?)?;
        let tokens: Vec<Vec<u32>> = texts.iter().map(|text| tokeniser.tokens(text)).collect();
        let mut groups = Vec::<Vec<&[u32]>>::new();
        let mut room = 0;
        for text in &tokens {
            match groups.last_mut() {
                Some(group) if text.len() <= room => group.push(text),
                _ => {
                    groups.push(vec![text]);
                    room = GROUP_TOKENS;
                }
            }
            room = room.saturating_sub(text.len());
        }
        let done = groups
            .par_iter()
            .map(|group| network.run(group))
            .collect::<Result<Vec<_>>>()?;
        done.into_iter().flatten().map(of_unit_length).collect()
    }
}

fn of_unit_length(vector: Vec<f32>) -> Result<Vec<f32>> {
    let length = vector.iter().map(|value| value * value).sum::<f32>().sqrt();
    if !length.is_finite() {
        return Err(Error::damaged("its weights give no numbers"));
    }
    Ok(vector
        .into_iter()
        .map(|value| value / length.max(f32::MIN_POSITIVE))
        .collect())
}
