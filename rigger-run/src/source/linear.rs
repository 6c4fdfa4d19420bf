//! Linear issues, over its GraphQL API. The key is read from the environment for each call, and
//! never stored.

use std::time::Duration;

use rigger_core::{Issue, TaskStatus};
use rigger_ops::{Context, Error, Result};
use serde_json::{Value, json};

use super::issues::{MOST_ISSUES, Phase, dependencies, with_closed};
use crate::github::{items, text};

const FIELDS: &str = "identifier title description createdAt completedAt state { type } \
                      labels(first: 50) { nodes { name } }";
const PAGE_INFO: &str = "pageInfo { hasNextPage endCursor }";

fn ask(cx: &Context, query: &str, variables: &Value) -> Result<Value> {
    let key = cx.settings.variable("LINEAR_API_KEY").ok_or_else(|| {
        Error::missing(
            "LINEAR_API_KEY is not set",
            "export a personal API key of Linear",
        )
    })?;
    let url = cx
        .settings
        .variable("RIGGER_LINEAR_URL")
        .unwrap_or("https://api.linear.app/graphql");
    let failed = |error: &dyn std::fmt::Display| {
        Error::program("Linear", error.to_string().replace(key, "[key]"))
    };
    let request = ureq::post(url)
        .config()
        .timeout_global(Some(Duration::from_secs(30)))
        .http_status_as_error(false)
        .max_redirects(0)
        .build();
    let mut response = request
        .header("Authorization", key)
        .send_json(json!({"query": query, "variables": variables}))
        .map_err(|error| failed(&error))?;
    let mut reply: Value = response
        .body_mut()
        .read_json()
        .map_err(|error| failed(&format!("{}: {error}", response.status())))?;
    match reply["errors"].get(0) {
        Some(error) => Err(failed(&format!(
            "{} {}",
            text(&error["message"]),
            text(&error["extensions"]["code"])
        ))),
        None if !reply["data"].is_object() => Err(failed(&response.status())),
        None => Ok(reply["data"].take()),
    }
}

/// The nodes of the connection at `pointer`, page after page, stopping once there are too many.
fn paged(cx: &Context, query: &str, mut variables: Value, pointer: &str) -> Result<Vec<Value>> {
    let mut nodes = Vec::new();
    while nodes.len() <= MOST_ISSUES {
        let page = ask(cx, query, &variables)?
            .pointer_mut(pointer)
            .map(Value::take)
            .unwrap_or_default();
        nodes.extend(items(&page["nodes"]).cloned());
        cx.progress("reading issues", nodes.len(), None);
        match (
            page["pageInfo"]["hasNextPage"].as_bool(),
            &page["pageInfo"]["endCursor"],
        ) {
            (Some(false), _) => break,
            (Some(true), cursor) if cursor.is_string() && *cursor != variables["after"] => {
                variables["after"] = cursor.clone()
            }
            _ => {
                return Err(Error::program(
                    "Linear",
                    "a page did not say where the next one starts",
                ));
            }
        }
    }
    Ok(nodes)
}

fn issue(issue: &Value) -> Issue {
    let description = text(&issue["description"]);
    // Linear turns an identifier into a link: [ENG-12](https://…).
    let identifier = |word: &str| {
        word.trim_start_matches('[')
            .split(']')
            .next()
            .filter(|it| it.contains('-'))
            .map(str::to_uppercase)
    };
    Issue {
        key: text(&issue["identifier"]).to_owned(),
        title: text(&issue["title"]).to_owned(),
        description: description.to_owned(),
        status: match text(&issue["state"]["type"]) {
            "started" => TaskStatus::Active,
            "completed" => TaskStatus::Done,
            "canceled" | "duplicate" => TaskStatus::Dropped,
            _ => TaskStatus::New,
        },
        labels: items(&issue["labels"]["nodes"])
            .map(|label| text(&label["name"]).to_owned())
            .collect(),
        after: dependencies(description).filter_map(identifier).collect(),
        created_at: text(&issue["createdAt"]).parse().ok(),
        closed_at: text(&issue["completedAt"]).parse().ok(),
        ..Issue::default()
    }
}

/// The open issues, and those of `known` that are open no longer.
pub fn issues(cx: &Context, team: Option<&str>, known: &[&str]) -> Result<Vec<Issue>> {
    let mut filter = json!({"state": {"type": {"nin": ["completed", "canceled", "duplicate"]}}});
    if let Some(team) = team {
        filter["team"] = json!({"key": {"eq": team}});
    }
    let query = format!(
        "query($filter: IssueFilter, $after: String) {{ issues(filter: $filter, first: 50, after: \
         $after) {{ nodes {{ {FIELDS} }} {PAGE_INFO} }} }}"
    );
    let open = paged(cx, &query, json!({"filter": filter}), "/issues")?
        .iter()
        .rev()
        .map(issue)
        .collect();
    let one = format!("query($id: String!) {{ issue(id: $id) {{ {FIELDS} }} }}");
    Ok(with_closed(cx, open, known, |key| {
        ask(cx, &one, &json!({"id": key})).map(|found| issue(&found["issue"]))
    }))
}

/// Linear has workflow states where GitHub has labels, so the issue moves to the team's first state
/// of the right type.
pub fn update(cx: &Context, key: &str, phase: Phase, comment: &str) -> Result<()> {
    let query = "query($id: String!) { issue(id: $id) { id state { type } team { states(first: \
                 100) { nodes { id type position } } } } }";
    let found = ask(cx, query, &json!({"id": key}))?["issue"].take();
    let wanted = if phase == Phase::Merged {
        "completed"
    } else {
        "started"
    };
    let states = items(&found["team"]["states"]["nodes"])
        .filter(|state| state["type"] == wanted && found["state"]["type"] != wanted);
    if let Some(state) = states.min_by(|a, b| {
        a["position"]
            .as_f64()
            .unwrap_or_default()
            .total_cmp(&b["position"].as_f64().unwrap_or_default())
    }) {
        let mutation = "mutation($id: String!, $state: String!) { issueUpdate(id: $id, input: \
                        {stateId: $state}) { success } }";
        ask(
            cx,
            mutation,
            &json!({"id": found["id"], "state": state["id"]}),
        )?;
    }
    let query = format!(
        "query($id: String!, $after: String) {{ issue(id: $id) {{ comments(first: 100, after: \
         $after) {{ nodes {{ id body }} {PAGE_INFO} }} }} }}"
    );
    let comments = paged(cx, &query, json!({"id": key}), "/issue/comments")?;
    // Linear escapes the brackets of an HTML comment, so only its words are looked for.
    let (mutation, id) = match comments
        .iter()
        .find(|comment| text(&comment["body"]).contains("rig:status-comment"))
    {
        Some(sticky) => (
            "commentUpdate(id: $id, input: {body: $body})",
            &sticky["id"],
        ),
        None => (
            "commentCreate(input: {issueId: $id, body: $body})",
            &found["id"],
        ),
    };
    ask(
        cx,
        &format!("mutation($id: String!, $body: String!) {{ {mutation} {{ success }} }}"),
        &json!({"id": id, "body": comment}),
    )
    .map(drop)
}
