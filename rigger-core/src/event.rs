//! Events: what was decided, found, changed and asked.

use jiff::Timestamp;
use jiff::civil::Date;

use crate::splice::FORGOTTEN;
use crate::{EventId, ProjectId, Quote, SittingId, TaskId, Uid, WorktreeId, words};

words! {
    /// What an event records.
    #[derive(Default)]
    Kind, "a kind of event" {
        Decision = "decision",
        #[default]
        Finding = "finding",
        Pitfall = "pitfall",
        Change = "change",
        Plan = "plan",
        /// The line that the next sitting starts from.
        Next = "next",
        /// A dated line for the hub's README.
        State = "state",
        Gate = "gate",
        Shipped = "shipped",
        Question = "question",
        Wish = "wish",
        /// Why an earlier event was taken back.
        Retraction = "retraction",
    }
}

words! {
    /// Who an event came from, as far as rigger knows.
    #[derive(Default)]
    Author, "an author" {
        #[default]
        Owner = "owner",
        Assistant = "assistant",
        Git = "git",
        Rigger = "rigger",
    }
}

words! {
    /// What became of an event.
    Fate, "a fate" {
        Answered = "answered",
        Sorted = "sorted",
        Declined = "declined",
        Withdrawn = "withdrawn",
        Amended = "amended",
        Superseded = "superseded",
        Retracted = "retracted",
        /// A commit that an amend or a rebase replaced.
        Rewritten = "rewritten",
    }
}

words! {
    /// Where a branch stands that is not merged.
    Side, "a state of a branch" {
        Open = "open",
        Abandoned = "abandoned",
    }
}

impl Fate {
    /// Whether the owner has settled a question or a wish in this way.
    pub fn is_settlement(self) -> bool {
        matches!(self, Self::Answered | Self::Sorted | Self::Declined)
    }
}

/// One entry of a project's history. Only `fate`, `pinned` and what is known of its branch ever change.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Event {
    pub id: EventId,
    pub uid: Uid,
    pub project: ProjectId,
    pub kind: Kind,
    pub at: Timestamp,
    pub author: Author,
    /// The teammate who wrote it, when it came from another machine.
    pub writer: Option<String>,
    pub sitting: Option<SittingId>,
    pub worktree: Option<WorktreeId>,
    pub task: Option<TaskId>,
    /// The event that this one answers, corrects, supersedes or retracts.
    pub target: Option<EventId>,
    pub principle: Option<String>,
    /// The project that placed this wish.
    pub asked_by: Option<String>,
    pub due: Option<Date>,
    pub commit_hash: Option<String>,
    /// What it was read from, so that reading that again adds nothing.
    pub source: Option<String>,
    /// Files, folders and globs that it concerns, relative to the project.
    pub files: Vec<String>,
    /// For each of those, digests of some of its lines as they were then.
    pub samples: Vec<String>,
    /// What superseded it, where that event's `target` is another one.
    pub replaced_by: Option<Uid>,
    pub pinned: bool,
    pub fate: Option<Fate>,
    pub body: String,
    /// Where its text repeats other events, as an answer repeats its question.
    pub quotes: Vec<Quote>,
    /// The branch that it was written on.
    pub branch: Option<String>,
    /// Set for as long as that branch is not merged.
    pub side: Option<Side>,
    /// The last commit of that branch's own, if it had one.
    pub head: Option<String>,
}

impl Event {
    /// The kind as people read it: a resolved question is `answered`, a resolved wish `sorted` or
    /// `declined`.
    pub fn label(&self) -> &'static str {
        match self.fate {
            Some(fate) if fate.is_settlement() || fate == Fate::Withdrawn => fate.as_str(),
            _ => self.kind.as_str(),
        }
    }

    /// Whether it has been replaced or taken back, or went with its branch. What was learnt on a branch outlasts it.
    pub fn is_outdated(&self) -> bool {
        let was_learnt = matches!(self.kind, Kind::Finding | Kind::Pitfall);
        self.fate.is_some_and(|fate| !fate.is_settlement())
            || (self.side == Some(Side::Abandoned) && !was_learnt)
    }

    /// Whether it is a question or a wish.
    pub fn asks(&self) -> bool {
        matches!(self.kind, Kind::Question | Kind::Wish)
    }

    /// Its text, without the question that an answer opens with.
    pub fn own_words(&self) -> &str {
        let after_quote = |quote: &Quote| self.body.get(quote.end..);
        let opening = self
            .quotes
            .iter()
            .filter(|quote| quote.start == 0)
            .max_by_key(|quote| quote.end);
        let rest = opening
            .and_then(after_quote)
            .or_else(|| self.body.strip_prefix(FORGOTTEN));
        let answer = rest.and_then(|rest| rest.strip_prefix("\n\n"));
        answer
            .filter(|_| self.kind == Kind::Decision)
            .unwrap_or(&self.body)
    }
}

/// The folders of a file pattern before its first wildcard, or all of a pattern that has none.
pub fn glob_stem(pattern: &str) -> &str {
    match pattern.find(['*', '?', '[', '{']) {
        Some(wildcard) => pattern[..wildcard]
            .rsplit_once('/')
            .map_or("", |(folders, _)| folders),
        None => pattern,
    }
}

/// A commit, as far as the record cares.
#[derive(Debug, Clone, Default)]
pub struct Commit {
    pub id: String,
    pub at: Timestamp,
    /// The author and the moment of authorship, which an amend or a rebase keeps.
    pub authorship: String,
    /// The line that it leaves in the record. Merges, fixups and minor commits leave none.
    pub change: Option<String>,
    /// The subject of a minor commit, such as `docs:`, which only a sitting tells of.
    pub minor: Option<String>,
    pub is_revert: bool,
    pub merge: Option<Merge>,
}

/// The branch that a commit merged.
#[derive(Debug, Clone, PartialEq)]
pub struct Merge {
    /// The words of its subject that name the branch.
    pub named: String,
    pub tip: String,
    /// What it was merged into.
    pub base: String,
}
