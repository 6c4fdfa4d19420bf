//! What a sitting's assistant, and each of its subagents, has been shown.

use rigger_core::{EventId, Sitting};
use rigger_store::{Reader, Writer};
use serde::{Deserialize, Serialize};

use crate::Result;

/// The oldest have long left the assistant's attention.
const MOST_REMEMBERED: usize = 2000;

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Told {
    Event(EventId),
    /// By its hash.
    Commit(String),
    /// As one line among many, which does not spare the warning beside a file.
    InPacket {
        packet: EventId,
    },
}

fn of_agents(sitting: &Sitting) -> String {
    format!("told {} agent ", sitting.id)
}

fn setting(sitting: &Sitting, agent: Option<&str>) -> String {
    match agent {
        Some(agent) => of_agents(sitting) + agent,
        None => format!("told {}", sitting.id),
    }
}

pub fn all(reader: &Reader, sitting: &Sitting, agent: Option<&str>) -> Result<Vec<Told>> {
    Ok(reader.setting(sitting.project, &setting(sitting, agent))?)
}

pub fn add(writer: &Writer, sitting: &Sitting, agent: Option<&str>, new: &[Told]) -> Result<()> {
    let mut known = all(writer, sitting, agent)?;
    known.extend_from_slice(new);
    known.drain(..known.len().saturating_sub(MOST_REMEMBERED));
    Ok(writer.set_setting(sitting.project, &setting(sitting, agent), &known)?)
}

/// For a conversation that starts afresh.
pub fn clear(writer: &Writer, sitting: &Sitting) -> Result<()> {
    Ok(writer.set_setting(
        sitting.project,
        &setting(sitting, None),
        &Vec::<Told>::new(),
    )?)
}

/// For one that has ended, and its subagents with it.
pub(super) fn clear_all(writer: &Writer, sitting: &Sitting) -> Result<()> {
    clear(writer, sitting)?;
    Ok(writer.drop_settings_starting(sitting.project, &of_agents(sitting))?)
}
