//! What shared projects have not sent or settled.

use rigger_core::text::count;
use rigger_workspace::sharing;
use schemars::JsonSchema;
use serde::Serialize;

use super::findings::Findings;
use crate::{Context, Place, Result, share};

#[derive(Debug, Serialize, JsonSchema)]
pub struct SharedProject {
    pub project: String,
    pub remote: String,
    pub unsent: usize,
}

pub(super) fn check(
    cx: &Context,
    findings: &mut Findings,
    places: &[Place],
) -> Result<Vec<SharedProject>> {
    let mut shared = Vec::new();
    for place in places {
        let Some(sharing) = sharing::of(cx, place)? else {
            continue;
        };
        let unsent = share::unsent(cx, place, &sharing)?.len();
        if unsent > 0 {
            findings.fault(
                format!("{} has not sent {}", place.name(), count(unsent, "row")),
                format!("`rigger share {}` sends them", place.word()),
            );
        }
        for (fork, remedy) in share::forks(cx, place)? {
            findings.fault(fork, remedy);
        }
        shared.push(SharedProject {
            project: place.name().to_owned(),
            remote: sharing.remote,
            unsent,
        });
    }
    Ok(shared)
}
