//! A task as outcomes give it.

use rigger_core::{Date, Priority, Task, TaskId, TaskStatus, Timestamp, Uid, Version};
use rigger_domain::tasks;
use rigger_store::Reader;
use schemars::JsonSchema;
use serde::Serialize;

use crate::{Clock, Context, Place, Result};

#[derive(Debug, Serialize, JsonSchema)]
#[schemars(rename = "Task")]
pub struct Described {
    pub id: TaskId,
    pub uid: Uid,
    pub card: Option<String>,
    pub project: String,
    pub title: String,
    pub status: TaskStatus,
    pub priority: Priority,
    pub parent: Option<TaskId>,
    #[schemars(with = "Option<String>")]
    pub snoozed_until: Option<Date>,
    pub version: Option<String>,
    pub after: Vec<TaskId>,
    pub description: Option<String>,
    pub labels: Vec<String>,
    pub aliases: Vec<String>,
    #[schemars(with = "String")]
    pub created_at: Timestamp,
    #[schemars(with = "Option<String>")]
    pub closed_at: Option<Timestamp>,
}

impl Described {
    pub(super) fn read(cx: &Context, reader: &Reader, place: &Place, task: Task) -> Result<Self> {
        let version = task.version.map(|id| reader.get(id)).transpose()?.flatten();
        Self::in_version(reader, place, task, version.as_ref(), cx.today())
    }

    pub(super) fn in_version(
        reader: &Reader,
        place: &Place,
        task: Task,
        version: Option<&Version>,
        today: Date,
    ) -> Result<Self> {
        Ok(Self {
            after: tasks::blockers(reader, &task)?
                .iter()
                .map(|it| it.id)
                .collect(),
            priority: task.priority,
            parent: tasks::parent(reader, &task)?.map(|it| it.id),
            snoozed_until: task.asleep_until(today),
            id: task.id,
            uid: task.uid,
            card: task.aliases.first().cloned(),
            project: place.name().to_owned(),
            title: task.title,
            status: task.status,
            version: version.map(|it| it.name.clone()),
            description: task.description,
            labels: task.labels,
            aliases: task.aliases,
            created_at: task.created_at,
            closed_at: task.closed_at,
        })
    }
}
