//! What is known of an installed model, beside its weights and its vocabulary.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::network::Shape;
use crate::tokeniser::Rules;

pub(crate) const WEIGHTS: &str = "model.safetensors";
pub(crate) const VOCABULARY: &str = "vocabulary.fst";

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Manifest {
    pub name: String,
    /// A digest of the weights. Vectors of one model mean nothing to another.
    pub id: u64,
    pub bytes: u64,
    /// The cosine that unrelated sentences seldom pass.
    pub noise: f32,
    /// While the weights have this time, they need not be read whole to be trusted.
    pub(crate) written_at: SystemTime,
    pub(crate) vocabulary_digest: u64,
    pub(crate) shape: Shape,
    pub(crate) rules: Rules,
}

impl Manifest {
    pub fn path_in(dir: &Path) -> PathBuf {
        dir.join("model.json")
    }

    /// The numbers in a vector.
    pub fn size(&self) -> usize {
        self.shape.hidden_size
    }

    pub fn read(dir: &Path) -> Result<Self> {
        let path = Self::path_in(dir);
        let json = std::fs::read(&path).map_err(Error::at(&path))?;
        serde_json::from_slice(&json)
            .map_err(|error| Error::Damaged(format!("{}: {error}", path.display())))
    }

    pub(crate) fn write(&self, dir: &Path) -> Result<()> {
        let path = Self::path_in(dir);
        std::fs::write(
            &path,
            serde_json::to_vec_pretty(self).map_err(Error::damaged)?,
        )
        .map_err(Error::at(path))
    }
}
