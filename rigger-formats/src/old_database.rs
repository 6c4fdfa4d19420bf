//! The columns of rigger 0.33's tables.

use rigger_core::{
    Date, Delivery, DocumentKind, LinkKind, ProjectKind, Tier, Timestamp, VersionStatus, Week,
};
use serde::Deserialize;

#[derive(Deserialize)]
pub struct Project {
    pub id: i64,
    pub name: String,
    pub path: String,
    pub kind: ProjectKind,
    pub remote: Option<String>,
    pub created_at: Timestamp,
    pub tier: Option<Tier>,
    pub rhythm_weeks: Option<u32>,
    pub hub_path: Option<String>,
    pub about: Option<String>,
    pub gate: Option<String>,
    pub on_session_end: Option<String>,
    pub commits_since_tag: Option<usize>,
    pub last_commit_at: Option<Date>,
    pub mark_code: Option<String>,
    pub accent: Option<String>,
    pub accent2: Option<String>,
    pub form: Option<String>,
    pub docs_url: Option<String>,
    pub retired_at: Option<Timestamp>,
    pub retired_by: Option<i64>,
}

#[derive(Deserialize)]
pub struct Version {
    pub id: i64,
    pub project_id: i64,
    pub name: String,
    pub title: Option<String>,
    pub status: VersionStatus,
    pub planned_week: Option<Week>,
    pub shipped_at: Option<Date>,
    pub shipped_ts: Option<Timestamp>,
    pub shipped_source: Option<String>,
    pub delivery: Option<Delivery>,
    pub registries: Option<String>,
    pub delivered_by: Option<String>,
    pub notes: Option<String>,
    pub notes_after: Option<String>,
    pub heading: Option<String>,
    pub heading_depth: Option<usize>,
    pub rank: Option<i64>,
    pub after_prose: Option<usize>,
}

#[derive(Deserialize)]
pub struct Task {
    pub id: i64,
    pub project_id: i64,
    pub version_id: Option<i64>,
    pub title: String,
    pub status: String,
    pub position: Option<i64>,
    pub created_at: Timestamp,
    pub closed_at: Option<Timestamp>,
    pub snoozed_until: Option<Date>,
    pub key: Option<String>,
    pub aliases: Option<String>,
    pub summary: Option<String>,
}

#[derive(Deserialize)]
pub struct Session {
    pub id: i64,
    pub project_id: i64,
    pub started_at: Timestamp,
    pub ended_at: Option<Timestamp>,
    pub day: Option<Date>,
    pub heading: Option<String>,
    pub notes: Option<String>,
    pub rank: Option<i64>,
}

#[derive(Deserialize)]
pub struct Event {
    pub id: i64,
    pub project_id: i64,
    pub session_id: Option<i64>,
    pub task_id: Option<i64>,
    pub kind: String,
    pub body: String,
    pub author: String,
    pub created_at: Timestamp,
    pub commit_hash: Option<String>,
    pub principle: Option<String>,
    pub asked_by: Option<i64>,
    pub due: Option<Date>,
}

#[derive(Deserialize)]
pub struct StateLine {
    pub project_id: i64,
    pub stamp: Option<String>,
    pub body: String,
}

#[derive(Deserialize)]
pub struct Document {
    pub id: i64,
    pub project_id: i64,
    pub kind: DocumentKind,
    pub slug: String,
    pub title: String,
    pub body: String,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
    pub source_file: Option<String>,
}

#[derive(Deserialize)]
pub struct Attachment {
    pub id: i64,
    pub project_id: i64,
    pub path: String,
    pub updated_at: Timestamp,
}

#[derive(Deserialize)]
pub struct Link {
    pub kind: LinkKind,
    pub from_project: i64,
    pub from_version: Option<i64>,
    pub to_project: i64,
    pub to_version: Option<i64>,
    pub note: Option<String>,
    pub created_at: Timestamp,
}

#[derive(Deserialize)]
pub struct Prose {
    pub project_id: i64,
    pub file: String,
    pub position: i64,
    pub heading: Option<String>,
    pub body: String,
}
