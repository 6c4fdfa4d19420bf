//! GitHub issues. Issue 12 is the task with the alias `GH-12`.

use rigger_core::{Issue, TaskStatus};
use rigger_ops::{Context, OnDisk, Place, Result};
use serde_json::{Value, json};

use super::issues::{MOST_ISSUES, Phase, STICKY, dependencies, with_closed};
use crate::github::{Gh, items, text};

const FIELDS: &str = "number,title,body,state,labels,createdAt";
const KEY: &str = "GH-";
/// The labels that say where an issue stands, each with the status that it gives.
const STATUSES: [(&str, TaskStatus); 6] = [
    ("cancelled", TaskStatus::Dropped),
    ("blocked", TaskStatus::Frozen),
    ("failed", TaskStatus::Frozen),
    ("under-review", TaskStatus::WaitingHandoff),
    ("in-progress", TaskStatus::Active),
    ("ready", TaskStatus::New),
];

fn gh<'a>(cx: &'a Context, place: &'a Place) -> Gh<'a> {
    Gh {
        cx,
        dir: place.directory().unwrap_or(&cx.settings.data_dir),
        origin: place.project.remote.as_deref(),
    }
}

fn issues_path(repository: Option<&str>) -> String {
    format!("repos/{}/issues", repository.unwrap_or("{owner}/{repo}"))
}

/// An open issue as `gh issue list` gives it, or any as the REST API does. Older gh cannot say why
/// one was closed.
fn issue(issue: &Value) -> Issue {
    let labels: Vec<String> = items(&issue["labels"])
        .map(|label| text(&label["name"]).to_owned())
        .collect();
    let labelled = STATUSES
        .iter()
        .find(|(name, _)| labels.iter().any(|label| label == name))
        .map(|(_, status)| *status);
    let body = text(&issue["body"]);
    Issue {
        key: format!("{KEY}{}", issue["number"]),
        title: text(&issue["title"]).to_owned(),
        description: body.to_owned(),
        status: match (text(&issue["state"]), text(&issue["state_reason"])) {
            ("closed", "not_planned" | "duplicate") => TaskStatus::Dropped,
            ("closed", _) => TaskStatus::Done,
            _ => labelled.unwrap_or_default(),
        },
        labels,
        after: dependencies(body)
            .filter_map(|it| it.trim_start_matches('#').parse::<u64>().ok())
            .map(|number| format!("{KEY}{number}"))
            .collect(),
        created_at: text(&issue["createdAt"]).parse().ok(),
        closed_at: text(&issue["closed_at"]).parse().ok(),
        ..Issue::default()
    }
}

/// The open issues, and those of `known` that are open no longer.
pub fn issues(
    cx: &Context,
    place: &Place,
    repository: Option<&str>,
    known: &[&str],
) -> Result<Vec<Issue>> {
    let gh = gh(cx, place);
    let limit = (MOST_ISSUES + 1).to_string();
    let list = [
        "issue", "list", "--state", "open", "--limit", &limit, "--json", FIELDS,
    ]
    .into_iter();
    let listed = gh.json(&Vec::from_iter(
        list.chain(repository.into_iter().flat_map(|it| ["--repo", it])),
    ))?;
    let read = |key: &str| {
        gh.json(&[
            "api",
            &format!(
                "{}/{}",
                issues_path(repository),
                key.trim_start_matches(KEY)
            ),
        ])
        .map(|closed| issue(&closed))
    };
    Ok(with_closed(
        cx,
        items(&listed).rev().map(issue).collect(),
        known,
        read,
    ))
}

pub fn update(
    cx: &Context,
    place: &Place,
    repository: Option<&str>,
    key: &str,
    phase: Phase,
    comment: &str,
) -> Result<()> {
    let gh = gh(cx, place);
    let issues = issues_path(repository);
    let issue = format!("{issues}/{}", key.trim_start_matches(KEY));
    let send = |method, path: &str, body: Value| {
        gh.run(
            &["api", "--method", method, path, "--input", "-"],
            &body.to_string(),
        )
        .map(drop)
    };
    let ours: &[&str] = match phase {
        Phase::Running => &["in-progress", "rig:running"],
        Phase::InReview => &["under-review", "rig:pr-open"],
        Phase::Fixing => &["under-review", "rig:ci-fixing"],
        Phase::Merging => &["under-review", "rig:merging"],
        Phase::NeedsAttention => &["blocked", "rig:needs-attention"],
        Phase::Merged => &["rig:done"],
    };
    let present = gh.json(&["api", &issue])?;
    let is_theirs =
        |label: &&str| !label.starts_with("rig:") && STATUSES.iter().all(|(name, _)| name != label);
    let labels: Vec<&str> = items(&present["labels"])
        .map(|label| text(&label["name"]))
        .filter(is_theirs)
        .chain(ours.iter().copied())
        .collect();
    send(
        "PATCH",
        &issue,
        if phase == Phase::Merged {
            json!({"labels": labels, "state": "closed"})
        } else {
            json!({"labels": labels})
        },
    )?;
    let comments = gh.pages(&["api", "--paginate", &format!("{issue}/comments")])?;
    let body = json!({"body": comment});
    match comments
        .iter()
        .flat_map(items)
        .find(|comment| text(&comment["body"]).trim_end().ends_with(STICKY))
    {
        Some(sticky) => send(
            "PATCH",
            &format!("{issues}/comments/{}", sticky["id"]),
            body,
        ),
        None => send("POST", &format!("{issue}/comments"), body),
    }
}
