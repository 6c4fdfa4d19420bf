//! A model's files, mapped into memory. A query needs half of the weights, and copying those would
//! take longer than using them.

use std::fs::File;
use std::path::Path;

use memmap2::Mmap;
use safetensors::{Dtype, SafeTensors};

use crate::error::{Error, Result};

#[allow(unsafe_code, reason = "no safe call maps a file")]
pub(crate) fn map(path: &Path) -> Result<Mmap> {
    let file = File::open(path).map_err(Error::at(path))?;
    // SAFETY: the file is rigger's own copy, which is replaced whole and never written in place.
    unsafe { Mmap::map(&file) }.map_err(Error::at(path))
}

pub(crate) struct Weights<'a>(SafeTensors<'a>);

impl<'a> Weights<'a> {
    pub fn read(bytes: &'a [u8]) -> Result<Self> {
        SafeTensors::deserialize(bytes)
            .map(Self)
            .map_err(|error| Error::Damaged(format!("its weights cannot be read ({error})")))
    }

    /// A tensor whose last dimension is `width`, row after row.
    pub fn rows(&self, name: &str, width: usize) -> Result<&'a [f32]> {
        let unfit = |why: &str| Error::Unsupported(format!("the tensor {name} {why}"));
        let found = self
            .0
            .tensor(name)
            .or_else(|_| self.0.tensor(&format!("bert.{name}")));
        let tensor = found.map_err(|_| unfit("is missing"))?;
        if tensor.dtype() != Dtype::F32 {
            return Err(unfit("is not of 32-bit floats"));
        } else if tensor.shape().last() != Some(&width) || tensor.data().is_empty() {
            return Err(unfit("has another shape than config.json says"));
        }
        bytemuck::try_cast_slice(tensor.data()).map_err(|_| unfit("is not aligned"))
    }

    pub fn matrix(&self, name: &str, rows: usize, width: usize) -> Result<&'a [f32]> {
        let values = self.rows(name, width)?;
        if values.len() / width != rows {
            return Err(Error::Unsupported(format!(
                "the tensor {name} has another shape than config.json says"
            )));
        }
        Ok(values)
    }
}
