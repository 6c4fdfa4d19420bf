//! An event as outcomes give it.

use rigger_core::{
    Author, Date, Event, EventId, Fate, Side, SittingId, Task, TaskId, Timestamp, Uid,
};
use rigger_domain::{answers, events, ties};
use rigger_store::Reader;
use schemars::JsonSchema;
use serde::Serialize;

use crate::{Context, Place, Result};

#[derive(Debug, Clone, Serialize, JsonSchema)]
#[schemars(rename = "Event")]
pub struct Described {
    pub id: EventId,
    pub uid: Uid,
    pub project: String,
    /// What another tool calls its task.
    pub card: Option<String>,
    pub kind: &'static str,
    pub body: String,
    #[schemars(with = "String")]
    pub created_at: Timestamp,
    pub principle: Option<String>,
    pub asked_by: Option<String>,
    #[schemars(with = "Option<String>")]
    pub due: Option<Date>,
    pub author: Author,
    pub by: Option<String>,
    pub relayed: bool,
    pub session: Option<SittingId>,
    pub task: Option<TaskId>,
    pub commit_hash: Option<String>,
    pub files: Vec<String>,
    pub file_gone: bool,
    pub file_rewritten: bool,
    /// The branch that it was written on, and where that stands until it is merged.
    pub branch: Option<String>,
    pub unmerged: Option<Side>,
    pub pinned: bool,
    pub fate: Option<Fate>,
    pub replaces: Option<EventId>,
    pub replaced_by: Option<EventId>,
    pub became: Option<TaskId>,
}

impl Described {
    pub(super) fn read(
        cx: &Context,
        reader: &Reader,
        place: &Place,
        event: &Event,
    ) -> Result<Self> {
        let task: Option<Task> = event.task.map(|id| reader.get(id)).transpose()?.flatten();
        Ok(Self {
            id: event.id,
            uid: event.uid,
            project: place.name().to_owned(),
            card: task.and_then(|it| it.aliases.into_iter().next()),
            kind: event.label(),
            body: event.body.clone(),
            created_at: event.at,
            principle: event.principle.clone(),
            asked_by: event.asked_by.clone(),
            due: event.due,
            author: event.author,
            by: event.writer.clone(),
            relayed: answers::is_relayed(reader, event)?,
            session: event.sitting,
            task: event.task,
            commit_hash: event.commit_hash.clone(),
            files: event.files.clone(),
            file_gone: ties::any_gone(cx, place, event),
            pinned: event.pinned,
            file_rewritten: rigger_domain::rewriting::any_rewritten(cx, place, event),
            branch: event.branch.clone(),
            unmerged: event.side,
            fate: event.fate,
            replaces: event.target,
            replaced_by: events::successor(reader, event)?.map(|it| it.id),
            became: answers::task_of(reader, event)?.map(|it| it.id),
        })
    }
}
