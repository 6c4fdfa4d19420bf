//! What waits for the owner, across projects.

use std::collections::HashMap;

use rigger_core::Version;
use rigger_domain::answers;
use rigger_domain::oversight::inbox::{Shared, queued, shared};
use rigger_packet::Settled;
use rigger_store::Lane;
use schemars::JsonSchema;
use serde::Serialize;

use crate::session::supervised;
use crate::{Context, Result};

pub use rigger_domain::oversight::inbox::Waiting;

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Inbox {
    pub waiting: Vec<Waiting>,
    pub shared: Vec<Shared>,
    pub asked_by_neighbours: Vec<Waiting>,
    /// What became of the named project's own wishes.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub settled_by_neighbours: Vec<Settled>,
}

pub fn inbox(cx: &Context, project: Option<&str>) -> Result<Inbox> {
    let places = cx.named_or_all(project)?;
    supervised::reap(cx, &places)?;
    let all_of = |lane| {
        cx.read_about(&places, |reader| {
            queued(cx, reader, &places, lane, usize::MAX)
        })
    };
    let waiting = all_of(Lane::Question)?;
    let settled_by_neighbours = match (project, &places[..]) {
        (Some(_), [asker]) => cx.read(|reader| Ok(answers::settled_for(cx, reader, asker)?))?,
        _ => Vec::new(),
    };
    Ok(Inbox {
        shared: shared(&waiting),
        waiting,
        asked_by_neighbours: all_of(Lane::NeighbourWish)?,
        settled_by_neighbours,
    })
}

/// What the owner can settle, oldest first.
#[derive(Debug, Default)]
pub struct ToSettle {
    pub questions: Vec<Waiting>,
    /// Those of neighbours come first.
    pub wishes: Vec<Waiting>,
    /// The versions that a wish can go into, by project.
    pub stages: HashMap<String, Vec<Version>>,
}

/// At most `limit` of each sort in a project.
pub fn to_settle(cx: &Context, project: Option<&str>, limit: usize) -> Result<ToSettle> {
    let places = cx.named_or_all(project)?;
    cx.read_about(&places, |reader| {
        let oldest = |lane| queued(cx, reader, &places, lane, limit);
        let wishes = [oldest(Lane::NeighbourWish)?, oldest(Lane::Wish)?].concat();
        let mut stages = HashMap::new();
        for place in &places {
            if wishes
                .iter()
                .take(limit)
                .any(|wish| wish.project == place.name())
            {
                stages.insert(
                    place.name().to_owned(),
                    reader.planned_versions(place.id())?,
                );
            }
        }
        Ok(ToSettle {
            questions: oldest(Lane::Question)?,
            wishes,
            stages,
        })
    })
}
