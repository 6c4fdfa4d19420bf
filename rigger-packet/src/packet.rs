//! The output: what the budget kept, and an account of the rest.

use crate::{
    Answered, Assignment, Branch, Document, Origin, Passage, Sitting, Stage, State, Task,
    Unfinished,
};
use rigger_core::text::cut;
use rigger_core::{Date, EventId, TaskId};
use serde::Serialize;

/// A context packet. Serialising it gives the JSON rendering.
///
/// Every question, wish and event of the record is in one list here or in one count, never in two.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Packet {
    /// The project's name.
    pub project: String,
    /// Where the project stands.
    pub state: State,
    /// Work that was begun here and is not committed, the latest first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub unfinished: Vec<Unfinished>,
    /// The task that the packet is for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub task: Option<Assignment>,
    /// The version being built.
    pub current: Option<Stage>,
    /// Open tasks of no version or of one that is no longer planned, the most urgent first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub backlog: Vec<Task>,
    /// Tasks that those two lists leave out.
    #[serde(skip_serializing_if = "is_zero")]
    pub tasks_omitted: usize,
    /// Other open sittings.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub sittings: Vec<Sitting>,
    /// Open sittings that are not listed.
    #[serde(skip_serializing_if = "is_zero")]
    pub sittings_omitted: usize,
    /// Questions waiting for the owner, oldest first.
    pub questions: Vec<QueueLine>,
    /// Questions that the budget left out.
    pub questions_omitted: usize,
    /// Unsorted wishes, oldest first.
    pub wishes: Vec<QueueLine>,
    /// Wishes that the budget left out.
    pub wishes_omitted: usize,
    /// Pinned events, then pitfalls too old for `events`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub standing: Vec<EventLine>,
    /// How many of the events left out or beyond the window are pinned or pitfalls.
    #[serde(skip_serializing_if = "is_zero")]
    pub standing_omitted: usize,
    /// Events that bear on the work at hand, best first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub relevant: Vec<EventLine>,
    /// Whether work was named, and nothing bears on it.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub nothing_relevant: bool,
    /// Places in the repository's own documents that bear on it, best first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub passages: Vec<Passage>,
    /// The first of the changelog's unreleased items.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub unreleased: Vec<String>,
    /// How many more of those there are.
    #[serde(skip_serializing_if = "is_zero")]
    pub unreleased_omitted: usize,
    /// Recent events, newest first.
    pub events: Vec<EventLine>,
    /// The project's documents.
    pub documents: Vec<Document>,
    /// Documents left out because the fixed sections had to fold.
    #[serde(skip_serializing_if = "is_zero")]
    pub documents_omitted: usize,
    /// The line that the last sitting left behind.
    pub next_step: Option<String>,
    /// Who left that line, and when.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next_step_from: Option<Origin>,
    /// Events within the window that the budget left out.
    pub events_omitted: usize,
    /// Events that no budget would have reached: those older than the window, and the commits that
    /// Recent passes over.
    pub events_beyond_window: usize,
    /// What the budget refused, in that order, if the budget was
    /// [`explained`](crate::Budget::explained).
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dropped: Option<Vec<Dropped>>,
    /// What each section of the text takes.
    #[serde(skip)]
    pub costs: Vec<Cost>,
    #[serde(skip)]
    pub(crate) backlog_omitted: usize,
    #[serde(skip)]
    pub(crate) pins_folded: bool,
    #[serde(skip)]
    pub(crate) text: String,
    #[serde(skip)]
    pub(crate) tokens: usize,
    #[serde(skip)]
    pub(crate) budget: usize,
}

/// A question or a wish, as the line it is known by.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct QueueLine {
    /// Its id.
    pub id: EventId,
    /// Its bold heading or first sentence.
    pub head: String,
    /// How many characters longer the whole is.
    pub more: usize,
    /// The day by which a question needs its answer.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "schemars", schemars(with = "Option<String>"))]
    pub due: Option<Date>,
    /// The neighbouring project that placed a wish.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub asked_by: Option<String>,
    /// The teammate who wrote it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub by: Option<String>,
}

/// An event, as one line.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct EventLine {
    /// Its id. That of a commit which is no event is below zero, and null in JSON.
    #[serde(serialize_with = "unless_below_zero")]
    #[cfg_attr(feature = "schemars", schemars(with = "Option<EventId>"))]
    pub id: EventId,
    /// Its kind, or what became of a question or a wish.
    pub kind: &'static str,
    /// The day it was recorded.
    #[cfg_attr(feature = "schemars", schemars(with = "String"))]
    pub date: Date,
    /// Its [`summary`](crate::summary).
    pub body: String,
    /// The commit that it was read from.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub commit_hash: Option<String>,
    /// The sentence in which that commit gives its reason.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// Whether a later commit took it back.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub reverted: bool,
    /// The question or wish that it answers.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub answers: Option<Answered>,
    /// The task that a sorted wish became.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub became: Option<TaskId>,
    /// Whether it belongs to the task that the packet is for.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub of_task: bool,
    /// Whether it is pinned.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub pinned: bool,
    /// Whether it is pinned as the reader's own rule for all projects.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub everywhere: bool,
    /// Whether it is the owner's answer as an assistant passed it on.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub relayed: bool,
    /// Whether a file that it is tied to no longer exists.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub file_gone: bool,
    /// Whether such a file has mostly been rewritten since.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub file_rewritten: bool,
    /// The unmerged branch that it comes from, if the reader is on another.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub branch: Option<Branch>,
    /// The teammate who wrote it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub by: Option<String>,
}

/// A line that the budget refused.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Dropped {
    /// Its id.
    pub id: EventId,
    /// Its kind.
    pub kind: &'static str,
    /// The day it was recorded.
    #[cfg_attr(feature = "schemars", schemars(with = "String"))]
    pub date: Date,
    /// The line it is known by.
    pub head: String,
    /// What it would have cost.
    pub tokens: usize,
    /// Why it was left out.
    pub why: &'static str,
}

/// The tokens that one section takes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
pub struct Cost {
    /// The section's name.
    pub section: &'static str,
    /// Its estimated tokens, with its heading and footer.
    pub tokens: usize,
}

impl Packet {
    /// The Markdown rendering, which is what the budget limits.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The estimated tokens of [`text`](Self::text).
    pub fn tokens(&self) -> usize {
        self.tokens
    }

    /// The JSON rendering.
    pub fn to_json(&self) -> serde_json::Value {
        serde_json::to_value(self).unwrap_or_default()
    }

    /// What each section costs and what was left out, as text to print after the packet.
    pub fn explanation(&self) -> String {
        let mut text = String::from("## Cost\n");
        for Cost { section, tokens } in &self.costs {
            text += &format!("{section:<14}{tokens:>6} tokens\n");
        }
        text += &format!(
            "{:<14}{:>6} tokens of {}\n",
            "total", self.tokens, self.budget
        );
        for (
            index,
            Dropped {
                id,
                kind,
                date,
                head,
                tokens,
                why,
            },
        ) in self.dropped.iter().flatten().enumerate()
        {
            text += if index == 0 { "\n## Left out\n" } else { "" };
            text += &format!(
                "{date}  {kind:<9}{tokens:>5}t  [{id}] {} — {why}\n",
                cut(head, 72)
            );
        }
        text
    }
}

pub(crate) fn is_zero(count: &usize) -> bool {
    *count == 0
}

fn unless_below_zero<S: serde::Serializer>(id: &EventId, serializer: S) -> Result<S::Ok, S::Error> {
    (id.0 >= 0).then_some(id).serialize(serializer)
}
