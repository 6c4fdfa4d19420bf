//! How a request names an event or a task.

use rigger_core::{EventId, TaskId};
use serde::{Deserialize, Serialize};

/// An id, the start of a uid, or a commit's hash.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct EventRef(String);

impl EventRef {
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The start of a commit's hash, if it can be one.
    pub fn hash(&self) -> Option<String> {
        Some(bare(&self.0).to_ascii_lowercase()).filter(|it| rigger_core::message::is_hash(it))
    }

    /// The id that it spells, if it is a number.
    pub fn id(&self) -> Option<EventId> {
        bare(&self.0).parse().ok().map(EventId)
    }
}

impl From<String> for EventRef {
    fn from(typed: String) -> Self {
        Self(typed)
    }
}

impl From<&str> for EventRef {
    fn from(typed: &str) -> Self {
        Self(typed.to_owned())
    }
}

impl From<EventId> for EventRef {
    fn from(id: EventId) -> Self {
        Self(id.to_string())
    }
}

/// An id, an alias, a title, or the start of a title or a uid.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct TaskRef(String);

impl TaskRef {
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The id that it spells, if it is a number.
    pub fn id(&self) -> Option<TaskId> {
        bare(&self.0).parse().ok().map(TaskId)
    }
}

impl From<String> for TaskRef {
    fn from(typed: String) -> Self {
        Self(typed)
    }
}

impl From<&str> for TaskRef {
    fn from(typed: &str) -> Self {
        Self(typed.to_owned())
    }
}

impl From<TaskId> for TaskRef {
    fn from(id: TaskId) -> Self {
        Self(id.to_string())
    }
}

/// An id without the signs that are written around it.
pub(crate) fn bare(typed: &str) -> &str {
    typed.trim().trim_matches(['#', '[', ']'])
}
