//! Making a model ready, from the hub or from a folder.

use std::fs;
use std::path::Path;

use xxhash_rust::xxh3::xxh3_64;

use crate::encoder::Encoder;
use crate::error::{Error, Result};
use crate::folder::{self, SETTINGS};
use crate::hub::Hub;
use crate::manifest::{Manifest, VOCABULARY, WEIGHTS};
use crate::tokeniser::vocabulary;
use crate::weights::map;

const DRAFT: &str = ".model-";

pub enum Source<'a> {
    Folder(&'a Path),
    /// With the model's name there, as `owner/name`.
    Hub(Hub, &'a str),
}

/// Puts a model in `dir`. What was there stays until the new one has been seen to work.
/// `progress` hears the bytes that have come, and how many there are. Two must not run at once.
pub fn install(
    source: Source,
    dir: &Path,
    progress: &dyn Fn(u64, Option<u64>),
) -> Result<Manifest> {
    let parent = dir.parent().unwrap_or(dir);
    remove_drafts(parent);
    let draft = tempfile::TempDir::with_prefix_in(DRAFT, parent).map_err(Error::at(parent))?;
    let new = draft.path().join("new");
    fs::create_dir(&new).map_err(Error::at(&new))?;
    let weights = new.join(WEIGHTS);
    let (name, description) = match source {
        Source::Folder(folder) => {
            let description = folder::describe(folder)?;
            folder::check_has_weights(folder)?;
            let mut original = fs::File::open(folder.join(WEIGHTS)).map_err(Error::at(folder))?;
            let mut copy = fs::File::create(&weights).map_err(Error::at(&weights))?;
            std::io::copy(&mut original, &mut copy)
                .and_then(|_| copy.sync_all())
                .map_err(Error::at(&weights))?;
            (folder.display().to_string(), description)
        }
        Source::Hub(mut hub, name) => {
            for (file, is_needed) in SETTINGS {
                hub.fetch(name, file, is_needed, draft.path(), &|_, _| ())?;
            }
            let description = folder::describe(draft.path())?;
            hub.fetch(name, WEIGHTS, true, &new, progress)?;
            (name.to_owned(), description)
        }
    };
    let vocabulary = vocabulary(description.pieces)?;
    fs::write(new.join(VOCABULARY), &vocabulary).map_err(Error::at(&new))?;
    let file = weights.metadata().map_err(Error::at(&weights))?;
    let mut manifest = Manifest {
        name,
        id: xxh3_64(&map(&weights)?),
        bytes: file.len(),
        noise: 0.0,
        written_at: file.modified().map_err(Error::at(&weights))?,
        vocabulary_digest: xxh3_64(&vocabulary),
        shape: description.shape,
        rules: description.rules,
    };
    manifest.write(&new)?;
    manifest.noise = noise(&Encoder::open(&new)?)?;
    manifest.write(&new)?;
    if dir.exists() {
        fs::rename(dir, draft.path().join("old")).map_err(Error::at(dir))?;
    }
    fs::rename(&new, dir).map_err(Error::at(dir))?;
    Ok(manifest)
}

/// Those that a killed process left.
fn remove_drafts(parent: &Path) {
    for entry in fs::read_dir(parent).into_iter().flatten().flatten() {
        if entry.file_name().to_string_lossy().starts_with(DRAFT) {
            // One that stays only takes up space.
            let _ = fs::remove_dir_all(entry.path());
        }
    }
}

/// Three standard deviations above the mean cosine of unrelated sentences. It differs much between models.
fn noise(encoder: &Encoder) -> Result<f32> {
    let vectors = encoder.embed(&Vec::from_iter(include_str!("unrelated.txt").lines()))?;
    let mut cosines = Vec::<f32>::new();
    for (at, one) in vectors.iter().enumerate() {
        let cosine = |other: &Vec<f32>| one.iter().zip(other).map(|(a, b)| a * b).sum::<f32>();
        cosines.extend(vectors[..at].iter().map(cosine));
    }
    let count = cosines.len() as f32;
    let mean = cosines.iter().sum::<f32>() / count;
    let variance = cosines
        .iter()
        .map(|cosine| (cosine - mean).powi(2))
        .sum::<f32>()
        / count;
    Ok((mean + 3.0 * variance.sqrt()).clamp(0.3, 0.9))
}
