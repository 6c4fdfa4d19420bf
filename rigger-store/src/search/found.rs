//! What a search finds.

use rigger_core::{Document, Event, Logged, ProjectId, Section, Sitting, Task, Timestamp, Version};

use super::entry::{Class, Key};

#[derive(Debug, Clone)]
pub enum Found {
    Event(Event),
    Task(Task),
    /// A document or a diary entry.
    Document(Document),
    Version(Version),
    Sitting(Sitting),
    /// A commit that has no event, with its project.
    Commit(ProjectId, Logged),
    Section(ProjectId, Section),
}

impl Found {
    pub fn project(&self) -> ProjectId {
        match self {
            Self::Event(event) => event.project,
            Self::Task(task) => task.project,
            Self::Document(document) => document.project,
            Self::Version(version) => version.project,
            Self::Sitting(sitting) => sitting.project,
            Self::Commit(project, _) | Self::Section(project, _) => *project,
        }
    }

    /// `None` for what is not in the record.
    pub(crate) fn key(&self) -> Option<Key> {
        Some(match self {
            Self::Event(event) => Key::new(Class::of(event), event.id.0),
            Self::Task(task) => Key::new(Class::Task, task.id.0),
            Self::Document(document) => Key::new(Class::of_document(document), document.id.0),
            Self::Version(version) => Key::new(Class::Version, version.id.0),
            Self::Sitting(sitting) => Key::new(Class::Sitting, sitting.id.0),
            Self::Commit(..) | Self::Section(..) => return None,
        })
    }

    pub fn at(&self) -> Option<Timestamp> {
        match self {
            Self::Event(event) => Some(event.at),
            Self::Task(task) => Some(task.created_at),
            Self::Document(document) => Some(document.updated_at),
            Self::Version(version) => version.dated_at(),
            Self::Sitting(sitting) => Some(sitting.started_at),
            Self::Commit(_, commit) => Some(commit.at),
            Self::Section(..) => None,
        }
    }
}

#[derive(Debug, Clone)]
pub struct Hit {
    pub found: Found,
    pub snippet: String,
    pub score: f64,
    /// How many of the query's words it holds, as a part of all of them.
    pub share: f64,
    /// The score of its words, as a part of that of a usual text which holds all of the query's.
    pub fit: f64,
    /// How near it is to the query in meaning, up to 1, where that is known.
    pub closeness: Option<f64>,
}
