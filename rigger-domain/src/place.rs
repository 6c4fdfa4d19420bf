//! Which project a request is about, and which of its working directories.

use std::path::PathBuf;

use rigger_core::text::shell_word;
use rigger_core::{Project, ProjectId, Worktree};
use rigger_store::{Reader, Writer};

use crate::Result;

/// A project, seen from one working directory.
#[derive(Debug, Clone)]
pub struct Place {
    pub project: Project,
    /// The top of the worktree that the command stands in, else the project's own directory.
    pub root: PathBuf,
    /// Whether the command stands in the project, as opposed to naming it from elsewhere.
    pub is_inside: bool,
}

impl Place {
    pub fn id(&self) -> ProjectId {
        self.project.id
    }

    pub fn name(&self) -> &str {
        &self.project.name
    }

    /// The name as a word of a command to suggest.
    pub fn word(&self) -> String {
        shell_word(self.name())
    }

    pub fn known_worktree(&self, reader: &Reader) -> Result<Option<Worktree>> {
        Ok(reader.worktree_at(self.id(), &self.root.to_string_lossy())?)
    }

    pub fn worktree(&self, writer: &Writer) -> Result<Worktree> {
        Ok(writer.worktree(self.id(), &self.root.to_string_lossy())?)
    }
}
