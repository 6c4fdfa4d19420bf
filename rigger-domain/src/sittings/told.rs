//! What a sitting's assistant has been shown beside the files that it touched.

use rigger_core::{EventId, Sitting};
use rigger_store::{Reader, Writer};
use serde::{Deserialize, Serialize};

use crate::Result;

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Told {
    Event(EventId),
    /// By its hash.
    Commit(String),
}

fn setting(sitting: &Sitting) -> String {
    format!("told {}", sitting.id)
}

pub fn all(reader: &Reader, sitting: &Sitting) -> Result<Vec<Told>> {
    Ok(reader.setting(sitting.project, &setting(sitting))?)
}

pub fn add(writer: &Writer, sitting: &Sitting, new: &[Told]) -> Result<()> {
    let mut known = all(writer, sitting)?;
    known.extend_from_slice(new);
    Ok(writer.set_setting(sitting.project, &setting(sitting), &known)?)
}

pub fn clear(writer: &Writer, sitting: &Sitting) -> Result<()> {
    Ok(writer.set_setting(sitting.project, &setting(sitting), &Vec::<Told>::new())?)
}
