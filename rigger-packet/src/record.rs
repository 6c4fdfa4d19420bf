//! The input: what is known about one project.

use rigger_core::{
    Date, Delivery, DocumentKind, EventId, Fate, Kind, Priority, ProjectKind, TaskId, TaskStatus,
    Tier, Timestamp,
};
use serde::{Deserialize, Serialize};

/// Everything that a packet is chosen from. It can be read from JSON, where any field may be left
/// out.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default)]
pub struct Record {
    /// The project's name, as the [`Hints`](crate::Hints) give it.
    pub project: String,
    /// Where the project stands.
    pub state: State,
    /// Work that was begun here and is not committed, the latest first.
    pub unfinished: Vec<Unfinished>,
    /// The task that the packet is for.
    pub task: Option<Assignment>,
    /// The version being built.
    pub current: Option<Stage>,
    /// Open tasks of no version or of one that is no longer planned, the most urgent first.
    pub backlog: Vec<Task>,
    /// Open questions, oldest first.
    pub questions: Vec<Queued>,
    /// Unsorted wishes, oldest first.
    pub wishes: Vec<Queued>,
    /// Events that still hold, newest first.
    pub events: Vec<Event>,
    /// Those of `events` that bear on the work at hand, best first.
    pub relevant: Vec<EventId>,
    /// Whether work was named for `relevant` to bear on. If nothing does, the packet says so.
    pub is_focused: bool,
    /// Places in the repository's own documents that bear on that work, best first.
    pub passages: Vec<Passage>,
    /// What the changelog lists as not released yet.
    pub unreleased: Vec<String>,
    /// The project's documents, which are named and not included.
    pub documents: Vec<Document>,
    /// Other sittings that are open now.
    pub sittings: Vec<Sitting>,
    /// The line that the last sitting left behind.
    pub next_step: Option<String>,
    /// Who left that line, and when.
    pub next_step_from: Option<Origin>,
    /// What exists but is not in the lists above.
    pub unread: Unread,
}

impl Record {
    /// An empty record of the project with this name.
    pub fn new(project: impl Into<String>) -> Self {
        Self {
            project: project.into(),
            ..Self::default()
        }
    }
}

/// Counts of what was not handed over, so that a large store need not be read whole.
#[derive(Debug, Clone, Copy, Default, Deserialize)]
#[serde(default)]
pub struct Unread {
    /// Questions newer than those given.
    pub questions: usize,
    /// Wishes that would be paid for after those given.
    pub wishes: usize,
    /// Events beyond the [`window`](crate::window).
    pub events: usize,
    /// Events within the window, which an [`Allowance`](crate::Allowance) said could not be
    /// printed.
    pub events_in_window: usize,
    /// How many of all those events are pitfalls.
    pub pitfalls: usize,
    /// Tasks that would follow those of the stage.
    pub stage_tasks: usize,
    /// Tasks that would follow those of the backlog.
    pub backlog: usize,
    /// Other open sittings.
    pub sittings: usize,
}

/// Where a project stands.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct State {
    /// The project's directory.
    pub path: String,
    /// What that directory is.
    pub kind: ProjectKind,
    /// The branch that is checked out there.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub branch: Option<String>,
    /// The tasks that the reader holds.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub claims: Vec<Task>,
    /// What the project is, in a sentence.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub about: Option<String>,
    /// What its README warns of, such as that it is deprecated.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub warning: Option<String>,
    /// One line on what can be read or imported in that directory.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub readable: Option<String>,
    /// What to do about tags that look like releases and are not counted.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tag_hint: Option<String>,
    /// While git's history is still being read, how many commits have been.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub commits_read_so_far: Option<usize>,
    /// The git remote's URL.
    pub remote: Option<String>,
    /// The highest shipped version.
    pub last_shipped: Option<String>,
    /// The day it shipped.
    #[cfg_attr(feature = "schemars", schemars(with = "Option<String>"))]
    pub last_shipped_on: Option<Date>,
    /// How far it got past its tag, when that falls short of installable.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub delivery_short: Option<Delivery>,
    /// How many versions are planned and unshipped.
    pub versions_planned: usize,
    /// How many tasks are open.
    pub tasks_open: usize,
    /// Days since anything was recorded.
    pub days_quiet: Option<i64>,
    /// Commits since the highest release.
    pub commits_since_tag: Option<usize>,
    /// Days since the last commit.
    pub days_since_commit: Option<i64>,
    /// What has happened since the last sitting ended.
    pub since_last_session: Option<LastSession>,
    /// The command that says the project is fit to commit.
    pub gate: Option<String>,
    /// When and why the project was retired.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub retired: Option<Retired>,
    /// How often the project is meant to ship.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tier: Option<Tier>,
    /// Versions whose work is all put down, when that leaves no current stage.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub set_aside: Vec<SetAside>,
    /// The next planned version, when there is no current stage because it has no open task.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub idle_stage: Option<String>,
    /// The wishes of this project that neighbours have lately settled.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub settled: Vec<Settled>,
    /// One line on supervised runs.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub runs: Option<String>,
}

/// What has happened since a sitting ended.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct LastSession {
    /// When it ended.
    #[cfg_attr(feature = "schemars", schemars(with = "String"))]
    pub ended_at: Timestamp,
    /// Calendar days since then.
    pub days_ago: i64,
    /// Events written since.
    pub events: usize,
    /// Changes read from commits since.
    pub commits: usize,
}

/// A project's retirement.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Retired {
    /// When it was retired.
    #[cfg_attr(feature = "schemars", schemars(with = "String"))]
    pub since: Timestamp,
    /// The same, as the reader's day.
    #[serde(skip_serializing)]
    #[cfg_attr(feature = "schemars", schemars(skip))]
    pub day: Date,
    /// The decision that retired it.
    pub decision: Option<EventId>,
    /// That decision's first line.
    pub head: Option<String>,
}

/// The version being built.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Stage {
    /// Its name, such as `v0.3.0`.
    pub version: String,
    /// Its title, which may be empty.
    pub title: String,
    /// Its open tasks that are awake.
    pub tasks: Vec<Task>,
    /// Its open tasks that are asleep.
    pub asleep: Vec<Task>,
    /// Earlier versions whose open work is all frozen or asleep.
    pub set_aside: Vec<SetAside>,
}

/// One task.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Task {
    /// Its id.
    pub id: TaskId,
    /// Its title.
    pub title: String,
    /// Its status.
    pub status: TaskStatus,
    /// How urgent it is.
    #[serde(skip_serializing_if = "Priority::is_usual")]
    pub priority: Priority,
    /// How many of its children are open.
    #[serde(skip_serializing_if = "crate::packet::is_zero")]
    pub open_children: usize,
    /// The day it wakes, if it is asleep.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "schemars", schemars(with = "Option<String>"))]
    pub snoozed_until: Option<Date>,
    /// The open tasks that it waits for.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub blocked_by: Vec<TaskId>,
    /// The sitting that holds it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub claimed_by: Option<i64>,
}

/// The task that a packet is for.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Assignment {
    /// The task itself.
    #[serde(flatten)]
    pub task: Task,
    /// What it involves.
    pub description: Option<String>,
    /// The task that it is a part of.
    pub parent: Option<Task>,
    /// The open tasks that it waits for.
    pub blockers: Vec<Task>,
    /// Its open children.
    pub children: Vec<Task>,
    /// How many of its events, blockers and children are not in the packet.
    pub omitted: usize,
}

/// A version passed over because its work is put down.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct SetAside {
    /// Its name.
    pub version: String,
    /// Its title.
    pub title: Option<String>,
    /// How many of its open tasks are frozen.
    pub frozen: usize,
    /// How many of its open tasks are asleep.
    pub asleep: usize,
}

/// An open question or an unsorted wish.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default)]
pub struct Queued {
    /// Its id.
    pub id: EventId,
    /// The day it was recorded.
    pub date: Date,
    /// Its whole text.
    pub body: String,
    /// The day by which a question needs its answer.
    pub due: Option<Date>,
    /// The neighbouring project that placed a wish.
    pub asked_by: Option<String>,
    /// The teammate who wrote it.
    pub by: Option<String>,
}

/// One entry of the project's history.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default)]
pub struct Event {
    /// Its id. One below zero is for a commit that is no event, and serves only to list it as
    /// [`relevant`](Record::relevant). Its line is known by its hash, and it is in no count.
    pub id: EventId,
    /// What it records.
    pub kind: Kind,
    /// For a resolved question or wish, what became of it; this is printed in place of the kind.
    pub fate: Option<Fate>,
    /// The day it was recorded.
    pub date: Date,
    /// Its whole text.
    pub body: String,
    /// The question or wish that it answers. Its text is then the answer alone.
    pub answers: Option<Answered>,
    /// The task that a sorted wish became.
    pub became: Option<TaskId>,
    /// Whether it was read from a commit.
    pub from_git: bool,
    /// That commit's hash.
    pub commit_hash: Option<String>,
    /// The sentence in which that commit gives its reason.
    pub reason: Option<String>,
    /// Whether a later commit took that commit back.
    pub reverted: bool,
    /// Whether it is older than the window. This matters only where some of the window is
    /// [`Unread`].
    pub beyond_window: bool,
    /// Whether it belongs to the task that the packet is for.
    pub of_task: bool,
    /// Whether it is always in the packet.
    pub pinned: bool,
    /// Whether it is pinned as the reader's own rule for all projects.
    pub everywhere: bool,
    /// Whether it is the owner's answer as an assistant passed it on.
    pub relayed: bool,
    /// Whether a file that it is tied to no longer exists.
    pub file_gone: bool,
    /// Whether such a file has mostly been rewritten since.
    pub file_rewritten: bool,
    /// The unmerged branch that it comes from, if the reader is on another.
    pub branch: Option<Branch>,
    /// The teammate who wrote it.
    pub by: Option<String>,
}

/// A branch that is not merged.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Branch {
    /// Its name.
    pub name: String,
    /// Whether it was deleted without a merge.
    pub is_abandoned: bool,
}

/// The question or wish that a decision answers.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Answered {
    /// Its id.
    pub id: EventId,
    /// Its first sentence. A packet leaves that out where the question has a line of its own.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub head: Option<String>,
}

/// A wish that this project placed with a neighbour, and what the neighbour made of it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
pub struct Settled {
    /// The neighbour.
    pub project: String,
    /// The wish's id.
    pub id: EventId,
    /// Its first sentence.
    pub head: String,
    /// Whether it was sorted or declined.
    pub fate: Fate,
    /// The task that it became.
    pub task: Option<TaskId>,
    /// What the neighbour said.
    pub answer: Option<String>,
}

/// A document, by name.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Document {
    /// What it is for.
    pub kind: DocumentKind,
    /// The name that it is asked for by.
    pub slug: String,
    /// Its title.
    pub title: String,
    /// When it was last written.
    #[cfg_attr(feature = "schemars", schemars(with = "String"))]
    pub updated_at: Timestamp,
    /// The same, as the reader's day.
    #[serde(skip_serializing)]
    #[cfg_attr(feature = "schemars", schemars(skip))]
    pub updated_on: Date,
}

/// Somebody else's open sitting.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Sitting {
    /// Its id.
    pub id: i64,
    /// The branch that it works on.
    pub branch: Option<String>,
    /// The task that it has claimed.
    pub task: Option<String>,
    /// Its next step.
    pub next_step: Option<String>,
}

/// A place in one of the repository's own files.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Passage {
    /// The file, from the top of the repository.
    pub path: String,
    /// The line, counted from 1.
    pub line: usize,
    /// A few of its words.
    pub text: String,
}

/// What one sitting began and did not bring to an end.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Unfinished {
    /// The sitting's id.
    pub sitting: i64,
    /// The day on which it was last active.
    #[cfg_attr(feature = "schemars", schemars(with = "String"))]
    pub date: Date,
    /// Whether it is the reader's own.
    pub is_own: bool,
    /// Whether it has not ended. Its assistant may be at work, or may have been killed.
    pub is_open: bool,
    /// The open tasks that it claimed.
    pub tasks: Vec<Task>,
    /// The files that it edited and that are not committed, the last one first.
    pub files: Vec<String>,
    /// The start of its first prompt.
    pub asked: Option<String>,
    /// The end of its assistant's last message.
    pub stopped_at: Option<String>,
    /// Whether it went on editing after that message.
    pub has_edited_since: bool,
}

/// Where a next step comes from.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Origin {
    /// Its event.
    pub id: EventId,
    /// The day it was written.
    #[cfg_attr(feature = "schemars", schemars(with = "String"))]
    pub date: Date,
    /// Whether the reader's own sitting wrote it.
    pub is_own: bool,
    /// The teammate who wrote it.
    pub by: Option<String>,
    /// Whether a person wrote it, and no assistant.
    pub by_owner: bool,
    /// The sitting in which it was written.
    pub sitting: Option<i64>,
    /// Whether that sitting has not ended.
    pub is_open: bool,
    /// Its branch, if the reader is on another.
    pub branch: Option<String>,
}
