//! The installed model and its vectors, as files in the data directory.

use std::path::{Path, PathBuf};

use rigger_meaning::{Encoder, Manifest};
use rigger_store::vectors::{Embedded, Passage, Vectors};
use rigger_store::{Store, Written};

use crate::{Error, Result};

/// The lock of whoever makes vectors or changes the model.
pub const EMBEDDING: &str = "embedding";

pub fn folder(data_dir: &Path) -> PathBuf {
    data_dir.join("model")
}

pub fn is_installed(data_dir: &Path) -> bool {
    folder(data_dir).exists()
}

fn marker(data_dir: &Path, written: Written) -> PathBuf {
    folder(data_dir).join(if written == Written::Rows {
        "rows-wait"
    } else {
        "events-wait"
    })
}

/// Leaves word for a process that is embedding already.
pub(crate) fn note_work(data_dir: &Path, written: Written) -> std::io::Result<()> {
    std::fs::write(marker(data_dir, written), "")
}

pub(crate) fn has_work(data_dir: &Path) -> bool {
    [Written::Rows, Written::Events]
        .iter()
        .any(|written| marker(data_dir, *written).exists())
}

/// Says what has been written since the last call.
pub(crate) fn take_work(data_dir: &Path) -> Written {
    let taken = [Written::Events, Written::Rows]
        .into_iter()
        .filter(|written| std::fs::remove_file(marker(data_dir, *written)).is_ok());
    taken.max().unwrap_or_default()
}

pub struct Model {
    pub encoder: Encoder,
    pub vectors: Vectors,
    /// Whether the vectors are this model's and this record's. Otherwise they must be made anew.
    pub has_own_vectors: bool,
}

impl Model {
    pub fn open(data_dir: &Path, store: &Store) -> Result<Self> {
        let encoder = Encoder::open(&folder(data_dir))?;
        let vectors = Vectors::open(data_dir)?;
        let has_own_vectors = store.read(|reader| vectors.are_of(encoder.manifest.id, reader))?;
        Ok(Self {
            encoder,
            vectors,
            has_own_vectors,
        })
    }

    /// Whether it has not been removed or replaced since it was opened.
    pub(crate) fn is_current(&self, data_dir: &Path) -> bool {
        Manifest::read(&folder(data_dir)).is_ok_and(|it| it == self.encoder.manifest)
    }

    /// The vectors of `texts`, and those of `passages`, in one pass.
    pub(crate) fn embed(
        &self,
        texts: &[&str],
        passages: &[Passage],
    ) -> Result<(Vec<Vec<f32>>, Vec<Embedded>), Error> {
        let parts: Vec<Vec<&str>> = passages.iter().map(Passage::parts).collect();
        let mut vectors = self
            .encoder
            .embed(&[texts, &parts.concat()].concat())?
            .into_iter();
        let own = vectors.by_ref().take(texts.len()).collect();
        let embedded = passages
            .iter()
            .zip(&parts)
            .map(|(passage, parts)| passage.embedded(vectors.by_ref().take(parts.len())));
        Ok((own, embedded.collect()))
    }
}
