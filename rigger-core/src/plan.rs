//! The plan: versions and their tasks.

use jiff::Timestamp;
use jiff::civil::Date;

use crate::{Number, Priority, ProjectId, SittingId, TaskId, Uid, VersionId, Week, text, words};

words! {
    /// Where a version stands.
    VersionStatus, "a version's status" {
        Planned = "planned",
        Shipped = "shipped",
        Dropped = "dropped",
    }
}

words! {
    /// How far a release got past its tag.
    Delivery, "a state of delivery" {
        TagOnly = "tag-only",
        NoAssets = "no-assets",
        Released = "released",
        PublishRunning = "publish-running",
        PublishFailed = "publish-failed",
        Published = "published",
    }
}

words! {
    /// Where a task stands.
    #[derive(Default)]
    TaskStatus, "a task's status" {
        #[default]
        New = "new",
        Active = "active",
        WaitingHandoff = "waiting-handoff",
        Frozen = "frozen",
        Done = "done",
        Dropped = "dropped",
    }
}

impl TaskStatus {
    /// Whether it was begun, and has not been put back, set aside or closed.
    pub fn is_under_way(self) -> bool {
        matches!(self, Self::Active | Self::WaitingHandoff)
    }

    pub fn is_open(self) -> bool {
        !matches!(self, Self::Done | Self::Dropped)
    }
}

/// A stage of the plan, a release, or both.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Version {
    pub id: VersionId,
    pub uid: Uid,
    pub project: ProjectId,
    pub number: Number,
    pub name: String,
    pub title: Option<String>,
    pub notes: Option<String>,
    /// Whether somebody put it in the plan, as opposed to a tag alone.
    pub planned: bool,
    pub week: Option<Week>,
    /// When somebody said that it shipped.
    pub declared_at: Option<Timestamp>,
    pub tag: Option<String>,
    pub tagged_at: Option<Timestamp>,
    pub delivery: Option<Delivery>,
    /// Whether `delivery` was stated by hand, so that `gh` is not asked.
    pub delivery_declared: bool,
    pub registries: Vec<String>,
}

impl Version {
    /// The stated moment of a release whose source gives none.
    pub const UNDATED: Timestamp = Timestamp::UNIX_EPOCH;

    /// What the title of a release has once that is withdrawn.
    pub const YANKED: &str = "YANKED";

    /// When it shipped, if that is known.
    pub fn dated_at(&self) -> Option<Timestamp> {
        self.shipped_at().filter(|at| *at != Self::UNDATED)
    }

    /// When it shipped. A tag's date beats a stated one.
    pub fn shipped_at(&self) -> Option<Timestamp> {
        self.tagged_at.or(self.declared_at)
    }

    pub fn status(&self) -> VersionStatus {
        match (self.shipped_at(), self.planned) {
            (Some(_), _) => VersionStatus::Shipped,
            (None, true) => VersionStatus::Planned,
            (None, false) => VersionStatus::Dropped,
        }
    }

    /// "v0.3.0 · Search".
    pub fn label(&self) -> String {
        text::titled(&self.name, self.title.as_deref())
    }
}

/// One piece of planned work.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Task {
    pub id: TaskId,
    pub uid: Uid,
    pub project: ProjectId,
    pub version: Option<VersionId>,
    pub title: String,
    pub description: Option<String>,
    pub status: TaskStatus,
    pub position: i64,
    pub priority: Priority,
    /// The task that it is a part of.
    pub parent: Option<Uid>,
    /// The tasks that must be finished first.
    pub after: Vec<Uid>,
    /// Names that other tools know it by.
    pub aliases: Vec<String>,
    pub labels: Vec<String>,
    /// What it was read from, so that reading that again adds nothing.
    pub source: Option<String>,
    /// The wish or question that it was made from. Until they are edited, its title and description
    /// quote that.
    pub origin: Option<Uid>,
    pub created_at: Timestamp,
    pub closed_at: Option<Timestamp>,
    pub closed_in: Option<SittingId>,
    pub snoozed_until: Option<Date>,
}

impl Task {
    /// The day it wakes, while that is still ahead.
    pub fn asleep_until(&self, today: Date) -> Option<Date> {
        self.snoozed_until
            .filter(|&until| until > today && self.status.is_open())
    }

    /// Whether it is frozen or asleep.
    pub fn is_put_down(&self, today: Date) -> bool {
        self.status == TaskStatus::Frozen || self.asleep_until(today).is_some()
    }
}

/// A task as another tracker has it.
#[derive(Debug, Clone, Default)]
pub struct Issue {
    /// The tracker's own name for it, which becomes an alias.
    pub key: String,
    pub title: String,
    pub description: String,
    pub status: TaskStatus,
    pub labels: Vec<String>,
    /// The keys of the issues that block it.
    pub after: Vec<String>,
    /// The key of the issue that it is a part of.
    pub parent: Option<String>,
    pub priority: Priority,
    pub snoozed_until: Option<Date>,
    pub version: Option<VersionId>,
    /// Whether its key is only our way to know it again, and no alias.
    pub is_nameless: bool,
    pub created_at: Option<Timestamp>,
    pub closed_at: Option<Timestamp>,
}
