//! One event or commit, whole.

use rigger_core::{Event, EventId, FileChange, Logged, Timestamp};
use rigger_domain::history::{making, sequel};
use rigger_domain::{answers, events};
use rigger_workspace::history::{self, Haste};
use schemars::JsonSchema;
use serde::Serialize;

use super::described::Described;
use super::lookup::{self, Named};
use crate::{Context, EventRef, Place, Result};

#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct Shown {
    /// `None` for a commit that is no event.
    pub event: Option<Described>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub commit: Option<WholeCommit>,
    #[serde(skip)]
    pub stored: Event,
    #[serde(skip)]
    pub marks: Vec<String>,
    /// The answers that still hold.
    #[serde(skip)]
    pub answers: Vec<EventId>,
    /// All that follows from it.
    #[serde(skip)]
    pub successors: Vec<EventId>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct WholeCommit {
    pub commit_hash: String,
    pub author: String,
    #[schemars(with = "String")]
    pub committed_at: Timestamp,
    pub message: String,
    pub files: Vec<FileChange>,
    /// The hash of the commit that took it back.
    pub reverted_by: Option<String>,
}

impl WholeCommit {
    fn read(cx: &Context, place: &Place, commit: Logged) -> Result<Self> {
        let lineage = history::lineage(cx, place, Haste::Command)?;
        let revert = lineage
            .map(|it| sequel::reverted_by(&it, &commit))
            .transpose()?;
        Ok(Self {
            commit_hash: commit.hash,
            author: commit.author,
            committed_at: commit.at,
            message: commit.message,
            files: commit.files,
            reverted_by: revert.flatten().map(|it| it.hash),
        })
    }
}

pub fn show(cx: &Context, project: Option<&str>, name: &EventRef) -> Result<Shown> {
    let (place, named) = lookup::look_up(cx, project, name)?;
    let event = match named {
        Named::Event(event) => *event,
        Named::Commit(commit) => {
            return Ok(Shown {
                stored: making::stand_in(&place, &commit),
                commit: Some(WholeCommit::read(cx, &place, commit)?),
                ..Shown::default()
            });
        }
    };
    let commit = event.commit_hash.as_ref().and_then(|hash| {
        history::or_without(cx, || {
            let commit = lookup::commit(cx, &place, hash)?;
            commit
                .map(|it| WholeCommit::read(cx, &place, it))
                .transpose()
        })
    });
    let ids = |events: Vec<Event>| events.iter().map(|it| it.id).collect();
    cx.read(|reader| {
        Ok(Shown {
            event: Some(Described::read(cx, reader, &place, &event)?),
            commit,
            marks: events::marks(cx, reader, &place, &event)?,
            answers: if event.is_outdated() {
                Vec::new()
            } else {
                ids(answers::answers_to(reader, &event)?)
            },
            successors: ids(reader.successors(event.id)?),
            stored: event,
        })
    })
}
