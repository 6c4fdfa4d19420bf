//! Any other tracker, through a command of the user's. `RIGGER_SOURCE_ACTION` tells it `list` or
//! `update`.

use std::time::Duration;

use rigger_core::{Issue, TaskStatus};
use rigger_ops::{Error, OnDisk, Place, Result};
use rigger_os::process::{self, Output};
use serde_json::{Value, json};

use super::issues::{Phase, dependencies};
use crate::github::{items, text};

const PROGRAM: &str = "the task source";

fn run(place: &Place, command: &str, action: &str, input: &str) -> Result<String> {
    let mut shell = process::shell(command);
    shell
        .env("RIGGER_SOURCE_ACTION", action)
        .current_dir(place.directory().unwrap_or(&std::env::temp_dir()));
    let outcome = process::run(
        &mut shell,
        input.as_bytes(),
        Output::Capture,
        Duration::from_secs(place.project.time_limit.into()),
    );
    match outcome.map_err(|error| Error::program(PROGRAM, error))? {
        outcome if outcome.succeeded() => Ok(rigger_os::file::Text::decode(&outcome.stdout)
            .map_err(|error| Error::program(PROGRAM, error))?
            .text),
        outcome => Err(Error::program(PROGRAM, outcome.complaint())),
    }
}

fn word(value: &Value) -> Option<String> {
    value
        .as_str()
        .map(str::to_owned)
        .or(value.as_number().map(ToString::to_string))
        .filter(|word| !word.trim().is_empty())
}

fn issue(task: &Value) -> Result<Issue> {
    let description = [text(&task["description"]), text(&task["body"])].concat();
    let prefixed =
        |field, prefix| items(&task[field]).map(move |item| format!("{prefix}{}", text(item)));
    let named = dependencies(&description).map(|key| key.trim_start_matches('#').to_owned());
    Ok(Issue {
        key: word(&task["id"])
            .ok_or_else(|| Error::program(PROGRAM, "it listed a task with no id"))?,
        title: text(&task["title"]).to_owned(),
        status: match text(&task["status"]).replace('_', "-").as_str() {
            "closed" | "completed" => TaskStatus::Done,
            "in-progress" => TaskStatus::Active,
            "under-review" => TaskStatus::WaitingHandoff,
            "blocked" | "failed" => TaskStatus::Frozen,
            "cancelled" => TaskStatus::Dropped,
            ours => ours.parse().unwrap_or_default(),
        },
        labels: prefixed("labels", "")
            .chain(prefixed("scope", "scope:"))
            .chain(prefixed("validators", "validator:"))
            .collect(),
        after: items(&task["deps"]).filter_map(word).chain(named).collect(),
        description: description.clone(),
        ..Issue::default()
    })
}

/// The command prints a JSON array of tasks, or one on each line.
pub fn issues(place: &Place, command: &str) -> Result<Vec<Issue>> {
    let mut issues = Vec::new();
    for value in
        serde_json::Deserializer::from_str(&run(place, command, "list", "")?).into_iter::<Value>()
    {
        let value = value
            .map_err(|error| Error::program(PROGRAM, format!("it did not print JSON: {error}")))?;
        for task in value
            .as_array()
            .map_or(std::slice::from_ref(&value), Vec::as_slice)
        {
            issues.push(issue(task)?);
        }
    }
    Ok(issues)
}

pub fn update(place: &Place, command: &str, key: &str, phase: Phase, comment: &str) -> Result<()> {
    run(
        place,
        command,
        "update",
        &json!({"id": key, "status": phase, "comment": comment}).to_string(),
    )
    .map(drop)
}
