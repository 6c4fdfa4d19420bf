//! What a transaction gathers for the derived tables, and writes just before it commits.

use std::collections::{BTreeMap, HashMap};

use rigger_core::{EventId, ProjectId, Timestamp};

use crate::search::{Class, Key};

#[derive(Default)]
pub(crate) struct Counters {
    pub deltas: BTreeMap<(ProjectId, i64, &'static str), i64>,
    pub last_ends: HashMap<ProjectId, Option<(Timestamp, EventId)>>,
}

impl Counters {
    pub fn count(&mut self, project: ProjectId, hour: i64, name: &'static str, sign: i64) {
        *self.deltas.entry((project, hour, name)).or_default() += sign;
    }
}

/// Changes wait for the commit, because FTS5 writes a segment whenever rowids go backwards.
#[derive(Default)]
pub(crate) struct Index {
    /// For each key, the terms that the index has and those that it should have.
    pub changes: BTreeMap<Key, (Option<String>, Option<String>)>,
}

/// Which texts have been written.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Written {
    /// Or only commits.
    #[default]
    Nothing,
    Events,
    /// Also tasks, versions, documents or sittings.
    Rows,
}

impl Index {
    pub fn written(&self) -> Written {
        let of = |key: &Key| match key {
            _ if key.is(Class::Commit) => Written::Nothing,
            _ if key.is_of_written_event() => Written::Events,
            _ => Written::Rows,
        };
        self.changes.keys().map(of).max().unwrap_or_default()
    }
}
