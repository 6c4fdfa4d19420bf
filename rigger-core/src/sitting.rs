//! Sittings, and the working directories that they belong to.

use jiff::Timestamp;

use crate::{EventId, ProjectId, SittingId, TaskId, WorktreeId, words};

words! {
    /// A step that follows the close of a sitting, outside its transaction.
    Chore, "a closing step" {
        Backup = "backup",
        Hub = "hub",
        Command = "command",
    }
}

/// One stretch of work on a project.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Sitting {
    pub id: SittingId,
    pub project: ProjectId,
    pub started_at: Timestamp,
    pub active_at: Timestamp,
    pub ended_at: Option<Timestamp>,
    pub worktree: Option<WorktreeId>,
    /// The assistant's own id for the conversation, or one given by hand.
    pub key: Option<String>,
    pub branch: Option<String>,
    /// The newest event of the record when it began. With `last_event`, this orders what falls in
    /// one second.
    pub first_event: EventId,
    /// Its newest event while it is open, and the newest of the record when it ended.
    pub last_event: EventId,
    /// The versions that shipped during it.
    pub shipped: Vec<String>,
    /// What is still to be done after its close.
    pub owed: Vec<Chore>,
    /// Whether the assistant has been told what the ritual is missing.
    pub reminded: bool,
    /// The start of its first prompt, and the end of the assistant's last message.
    pub prompt: Option<String>,
    pub message: Option<String>,
    /// Whether a file was edited after that message.
    pub has_edited_since: bool,
    /// The files that it edited, one to a line and the last one last.
    pub edited: String,
    /// The tasks that it claimed.
    pub tasks: Vec<TaskId>,
    /// When it last claimed or began to edit something, for as long as that work may be unfinished.
    pub worked_at: Option<Timestamp>,
    /// The commit that its worktree stood on then.
    pub worked_on: Option<String>,
    /// The hashes of its last commits, once it has ended.
    pub commits: Vec<String>,
    /// The assistant from whose transcript it was read.
    pub read_from: Option<String>,
}

/// A working directory of a project, and what was last read from git there.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Worktree {
    pub id: WorktreeId,
    pub project: ProjectId,
    pub path: String,
    /// Changes whenever HEAD or the tags do.
    pub fingerprint: Option<String>,
    pub head: Option<String>,
    pub branch: Option<String>,
    /// The other unmerged branches whose work HEAD has.
    pub contains: Vec<String>,
    /// The commit of the highest release, which `commits_since_tag` counts from.
    pub release: Option<String>,
    /// A prefix of tags that look like releases and are not counted.
    pub other_prefix: Option<String>,
    /// Identifies where a shallow clone's history ends.
    pub boundary: Option<String>,
    pub commits_since_tag: Option<usize>,
    pub last_commit_at: Option<Timestamp>,
    /// Whether its history has been read, but for new commits that can wait until they are asked for.
    pub indexed: bool,
    /// Which of the newest commits of that history were reverted.
    pub reverted: Vec<String>,
}
