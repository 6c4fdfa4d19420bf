//! Each hub against the record.

use schemars::JsonSchema;
use serde::Serialize;

use super::findings::Findings;
use crate::hub::{self, Behind, HubState, Note};
use crate::{Context, Place, Result};

/// All are null unless they were asked for.
#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct Hubs {
    pub hubs: Option<Vec<Note>>,
    pub hubs_behind: Option<Vec<Behind>>,
    pub hubs_verdict: Option<Verdict>,
}

#[derive(Debug, Serialize, JsonSchema)]
#[schemars(rename = "HubsVerdict")]
pub struct Verdict {
    /// For the scripts of rigger 0.33's users.
    pub root: (),
    /// Whether the hubs could be written again from the record alone.
    pub loses_nothing: bool,
}

fn remedy(state: HubState, project: &str) -> Option<String> {
    Some(match state {
        HubState::NoHub => return None,
        HubState::Missing => format!("`rigger export {project} --docs` writes it again"),
        HubState::Unreadable => "mend the file, then import it".to_owned(),
        HubState::ByHand => format!("`rigger export {project} --adopt` keeps it up"),
        HubState::Edited | HubState::Unaccounted => {
            format!("`rigger import {project}` takes it in")
        }
    })
}

pub(super) fn check(cx: &Context, findings: &mut Findings, places: &[Place]) -> Result<Hubs> {
    let mut notes = Vec::new();
    let mut behind = Vec::new();
    for place in places {
        let found = hub::inspect(cx, place)?;
        for note in &found.notes {
            if let Some(remedy) = remedy(note.state, &place.word()) {
                findings.fault(format!("{}: {}", note.project, note.why), remedy);
            }
        }
        for Behind { project, file } in &found.behind {
            findings.fault(
                format!("{project}: {file} is behind the record"),
                format!("`rigger export {}` writes it", place.word()),
            );
        }
        notes.extend(found.notes);
        behind.extend(found.behind);
    }
    let loses_nothing = notes
        .iter()
        .all(|note| matches!(note.state, HubState::NoHub | HubState::Missing));
    Ok(Hubs {
        hubs: Some(notes),
        hubs_behind: Some(behind),
        hubs_verdict: Some(Verdict {
            root: (),
            loses_nothing,
        }),
    })
}
