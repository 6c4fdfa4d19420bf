//! What an import did.

use rigger_core::text::{counts, joined};
use rigger_hub::Merged;
use schemars::JsonSchema;
use serde::Serialize;

#[derive(Debug, Clone, Default, Serialize, JsonSchema)]
pub struct Imported {
    pub versions_added: usize,
    pub versions_updated: usize,
    pub versions_dropped: usize,
    pub tasks_added: usize,
    pub tasks_updated: usize,
    pub tasks_dropped: usize,
    pub questions_added: usize,
    pub questions_answered: usize,
    pub questions_withdrawn: usize,
    pub decisions_added: usize,
    pub wishes_added: usize,
    pub state_lines_added: usize,
    pub events_amended: usize,
    pub diary_added: usize,
    pub diary_updated: usize,
    pub prose_files: usize,
    pub documents_added: usize,
    pub documents_updated: usize,
    pub files_added: usize,
    pub files_updated: usize,
    pub texts_only: bool,
    /// Generated files that nobody has edited.
    pub untouched: Vec<String>,
    pub conflicts: Vec<String>,
    /// The open tasks and questions whose lines were removed.
    #[serde(skip)]
    pub dropped: Vec<String>,
    pub passed_over: Vec<String>,
    pub warnings: Vec<String>,
}

impl Imported {
    pub fn summary(&self) -> String {
        let added = [
            (self.versions_added, "version"),
            (self.tasks_added, "task"),
            (self.questions_added, "question"),
            (self.decisions_added, "decision"),
            (self.wishes_added, "wish"),
            (self.state_lines_added, "state line"),
            (self.diary_added, "diary entry"),
            (self.documents_added, "document"),
            (self.files_added, "file"),
        ];
        let updated = [
            (self.versions_updated, "version"),
            (self.tasks_updated, "task"),
            (self.events_amended, "event"),
            (self.diary_updated, "diary entry"),
            (self.documents_updated, "document"),
            (self.files_updated, "file"),
        ];
        let dropped = [
            (self.versions_dropped, "version"),
            (self.tasks_dropped, "task"),
            (self.questions_withdrawn, "question"),
        ];
        let parts = [
            ("added", counts(&added)),
            ("updated", counts(&updated)),
            ("answered", counts(&[(self.questions_answered, "question")])),
            ("dropped", counts(&dropped)),
        ];
        let said = joined(
            parts
                .iter()
                .filter(|part| !part.1.is_empty())
                .map(|(verb, what)| format!("{verb} {what}")),
            "; ",
        );
        if said.is_empty() {
            "nothing new".to_owned()
        } else {
            said
        }
    }

    /// Whether the file's value is taken. A conflict is noted with what the record had.
    pub fn takes(&mut self, merged: Merged, what: impl FnOnce() -> String) -> bool {
        if let Merged::Conflict { is_taken } = merged {
            let stays = if is_taken {
                "the file's text stays"
            } else {
                "the record's is later, and stays"
            };
            self.conflicts.push(format!(
                "{} changed in both the file and the record; {stays}",
                what()
            ));
        }
        merged.is_taken()
    }
}
