//! The `issues.jsonl` of Beads.

use std::collections::HashSet;

use rigger_core::text::joined;
use rigger_core::{Issue, TaskStatus};
use serde::Deserialize;

#[derive(Deserialize)]
struct Bead {
    id: String,
    title: String,
    status: Option<String>,
    description: Option<String>,
    design: Option<String>,
    acceptance_criteria: Option<String>,
    notes: Option<String>,
    close_reason: Option<String>,
    labels: Option<Vec<String>>,
    dependencies: Option<Vec<Dependency>>,
    comments: Option<Vec<Comment>>,
    created_at: Option<String>,
    closed_at: Option<String>,
}

#[derive(Deserialize)]
struct Dependency {
    depends_on_id: String,
    #[serde(rename = "type")]
    kind: Option<String>,
}

#[derive(Deserialize)]
struct Comment {
    text: Option<String>,
}

impl From<Bead> for Issue {
    fn from(bead: Bead) -> Self {
        let comments = joined(
            bead.comments
                .into_iter()
                .flatten()
                .filter_map(|comment| comment.text),
            "\n\n",
        );
        let parts = [
            ("", bead.description),
            ("Design:\n", bead.design),
            ("Acceptance criteria:\n", bead.acceptance_criteria),
            ("Notes:\n", bead.notes),
            ("Comments:\n", Some(comments)),
            ("Closed: ", bead.close_reason),
        ];
        let parts = parts.into_iter().filter_map(|(label, text)| {
            Some(format!(
                "{label}{}",
                text.filter(|it| !it.trim().is_empty())?.trim()
            ))
        });
        let blocks = |dependency: &Dependency| {
            dependency
                .kind
                .as_deref()
                .is_none_or(|kind| kind == "blocks")
        };
        Self {
            key: bead.id,
            title: bead.title,
            description: joined(parts, "\n\n"),
            status: match bead.status.as_deref() {
                Some("closed") => TaskStatus::Done,
                Some("in_progress" | "hooked") => TaskStatus::Active,
                Some("deferred") => TaskStatus::Frozen,
                Some("blocked") if bead.dependencies.iter().flatten().all(|it| !blocks(it)) => {
                    TaskStatus::Frozen
                }
                _ => TaskStatus::New,
            },
            labels: bead.labels.unwrap_or_default(),
            after: bead
                .dependencies
                .into_iter()
                .flatten()
                .filter(blocks)
                .map(|dependency| dependency.depends_on_id)
                .collect(),
            created_at: bead.created_at.and_then(|at| at.parse().ok()),
            closed_at: bead.closed_at.and_then(|at| at.parse().ok()),
        }
    }
}

#[derive(Debug, Default)]
pub struct Export {
    pub issues: Vec<Issue>,
    /// The keys of the issues that were deleted.
    pub deleted: Vec<String>,
}

pub fn read(text: &str) -> serde_json::Result<Export> {
    let mut export = Export::default();
    for bead in serde_json::Deserializer::from_str(text).into_iter::<Bead>() {
        let bead = bead?;
        match bead.status.as_deref() {
            Some("tombstone") => export.deleted.push(bead.id),
            _ => export.issues.push(bead.into()),
        }
    }
    // A merge can leave an issue twice, and the later line is the newer.
    let mut keys = HashSet::new();
    export.issues.reverse();
    export.issues.retain(|issue| keys.insert(issue.key.clone()));
    export.issues.reverse();
    Ok(export)
}
