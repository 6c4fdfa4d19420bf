//! What the search index holds for one row, and under which key.

use rigger_core::{Author, Document, DocumentKind, Event, Kind, ProjectId};

use super::Analyser;

const ID_BITS: u32 = 36;

/// What sort of thing an entry of the index is.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Class {
    Commit,
    Task,
    Document,
    Diary,
    Version,
    Sitting,
    Event(Kind),
}

impl Class {
    pub fn of(event: &Event) -> Self {
        if event.author == Author::Git {
            Self::Commit
        } else {
            Self::Event(event.kind)
        }
    }

    pub(crate) fn of_document(document: &Document) -> Self {
        if document.kind == DocumentKind::Diary {
            Self::Diary
        } else {
            Self::Document
        }
    }

    /// Stored in rowids, so new kinds go at the end of `Kind`.
    fn code(self) -> i64 {
        match self {
            Self::Commit => 0,
            Self::Task => 1,
            Self::Document => 2,
            Self::Diary => 3,
            Self::Version => 4,
            Self::Sitting => 100,
            Self::Event(kind) => 5 + kind as i64,
        }
    }
}

/// A rowid of the index. It packs class and id, so that each class is a range of rowids with the
/// newest last.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Key(pub i64);

impl Key {
    pub fn new(class: Class, id: i64) -> Self {
        Self(class.code() << ID_BITS | id)
    }

    pub fn last_of(class: Class) -> Self {
        Self::new(class, (1 << ID_BITS) - 1)
    }

    pub fn id(self) -> i64 {
        self.0 & ((1 << ID_BITS) - 1)
    }

    /// The first key of the same class.
    pub fn floor(self) -> i64 {
        self.0 - self.id()
    }

    pub fn is_of_written_event(self) -> bool {
        (Class::Event(Kind::Decision).code()..Class::Sitting.code()).contains(&(self.0 >> ID_BITS))
    }

    pub fn is(self, class: Class) -> bool {
        self.0 >> ID_BITS == class.code()
    }
}

/// The text that one row is found by.
#[derive(Debug, PartialEq, Eq)]
pub struct Entry {
    pub(crate) key: Key,
    project: ProjectId,
    pub(crate) text: String,
}

impl Entry {
    pub(crate) fn new(project: ProjectId, class: Class, id: i64, text: String) -> Self {
        Self {
            key: Key::new(class, id),
            project,
            text,
        }
    }

    pub(super) fn terms(&self, analyser: &mut Analyser) -> String {
        analyser.distinct_terms(&self.text) + &term_of(self.project)
    }
}

/// The term that all of a project's entries have. No word gives one with an underscore.
pub(super) fn term_of(project: ProjectId) -> String {
    format!("_{project}")
}
