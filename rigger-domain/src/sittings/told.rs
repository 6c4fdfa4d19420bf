//! Which events a sitting's assistant has been shown beside the files that it touched.

use rigger_core::{EventId, Sitting};
use rigger_store::{Reader, Writer};

use crate::Result;

fn setting(sitting: &Sitting) -> String {
    format!("told {}", sitting.id)
}

pub fn events(reader: &Reader, sitting: &Sitting) -> Result<Vec<EventId>> {
    Ok(reader.setting(sitting.project, &setting(sitting))?)
}

pub fn add(writer: &Writer, sitting: &Sitting, new: &[EventId]) -> Result<()> {
    let mut known = events(writer, sitting)?;
    known.extend(new);
    Ok(writer.set_setting(sitting.project, &setting(sitting), &known)?)
}

pub fn clear(writer: &Writer, sitting: &Sitting) -> Result<()> {
    Ok(writer.set_setting(sitting.project, &setting(sitting), &Vec::<EventId>::new())?)
}
