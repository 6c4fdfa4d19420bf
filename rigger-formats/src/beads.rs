//! The `issues.jsonl` of Beads.

use std::collections::{BTreeMap, HashMap, HashSet};

use rigger_core::text::joined;
use rigger_core::{Date, Issue, TaskStatus, Timestamp};
use serde::Deserialize;
use serde_json::Value;

use crate::tracker::Export;

/// The fields in which Beads keeps its own books.
const BOOKKEEPING: [&str; 7] = [
    "_",
    "updated_at",
    "content_hash",
    "source_repo",
    "compact",
    "original_",
    "created_by",
];
/// The types of issue that Beads never offers as work.
const NO_WORK: [&str; 9] = [
    "gate",
    "molecule",
    "message",
    "merge-request",
    "agent",
    "role",
    "rig",
    "convoy",
    "event",
];

#[derive(Deserialize)]
struct Bead {
    id: String,
    title: String,
    status: Option<String>,
    priority: Option<Value>,
    issue_type: Option<String>,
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
    defer_until: Option<String>,
    #[serde(flatten)]
    others: BTreeMap<String, Value>,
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

/// What `bd remember` keeps.
#[derive(Debug, Deserialize)]
pub struct Memory {
    pub key: String,
    pub value: String,
}

impl Bead {
    /// The issues that it depends on in one of these ways.
    fn depends_on(&self, kinds: &[&str]) -> impl Iterator<Item = &String> {
        let dependencies = self.dependencies.iter().flatten();
        dependencies
            .filter(|it| kinds.contains(&it.kind.as_deref().unwrap_or("blocks")))
            .map(|it| &it.depends_on_id)
    }

    fn text(&self) -> String {
        let comments = self
            .comments
            .iter()
            .flatten()
            .filter_map(|comment| comment.text.as_ref());
        let parts = [
            ("", &self.description),
            ("Design:\n", &self.design),
            ("Acceptance criteria:\n", &self.acceptance_criteria),
            ("Notes:\n", &self.notes),
            ("Comments:\n", &Some(joined(comments, "\n\n"))),
            ("Closed: ", &self.close_reason),
        ];
        let labelled = |(label, text): (&str, &Option<String>)| {
            let text = text
                .as_deref()
                .map(str::trim)
                .filter(|text| !text.is_empty())?;
            Some(format!("{label}{text}"))
        };
        joined(parts.into_iter().filter_map(labelled), "\n\n")
    }

    fn is_work(&self) -> bool {
        let is_set = |flag: &&str| self.others.get(*flag) == Some(&Value::Bool(true));
        !NO_WORK.contains(&self.issue_type.as_deref().unwrap_or_default())
            && !["pinned", "is_template", "ephemeral", "wisp"]
                .iter()
                .any(is_set)
    }

    /// The details that a task has no place for.
    fn left_out(&self) -> HashSet<String> {
        let is_said = |value: &Value| {
            ![
                Value::Null,
                false.into(),
                0.into(),
                "".into(),
                Value::Array(Vec::new()),
            ]
            .contains(value)
        };
        let is_bookkeeping = |name: &str| {
            name.ends_with("_count") || BOOKKEEPING.iter().any(|start| name.starts_with(start))
        };
        let fields = self
            .others
            .iter()
            .filter(|(name, value)| is_said(value) && !is_bookkeeping(name));
        let kinds = self
            .dependencies
            .iter()
            .flatten()
            .filter_map(|it| it.kind.as_deref());
        let links = kinds.filter(|kind| {
            !["blocks", "conditional-blocks", "waits-for", "parent-child"].contains(kind)
        });
        let mut left_out: HashSet<String> = fields
            .map(|(name, _)| format!("the field {name}"))
            .collect();
        left_out.extend(links.map(|kind| format!("the link {kind}")));
        left_out.extend(
            self.depends_on(&["parent-child"])
                .nth(1)
                .map(|_| "a second parent".to_owned()),
        );
        left_out
    }
}

/// How the issues of one export stand to each other.
struct Relations<'a> {
    children: HashMap<&'a String, Vec<&'a String>>,
    open: HashSet<&'a String>,
}

impl<'a> Relations<'a> {
    fn of(beads: &'a [Bead]) -> Self {
        let mut children = HashMap::<_, Vec<_>>::new();
        for bead in beads {
            for parent in bead.depends_on(&["parent-child"]) {
                children.entry(parent).or_default().push(&bead.id);
            }
        }
        let open = beads
            .iter()
            .filter(|bead| bead.status.as_deref() != Some("closed"));
        Self {
            children,
            open: open.map(|bead| &bead.id).collect(),
        }
    }

    /// `waits-for` waits for the other's children.
    fn blockers(&self, bead: &Bead) -> Vec<String> {
        let spawned = bead
            .depends_on(&["waits-for"])
            .filter_map(|it| self.children.get(it));
        let others = spawned
            .flatten()
            .copied()
            .filter(|child| **child != bead.id);
        bead.depends_on(&["blocks", "conditional-blocks"])
            .chain(others)
            .cloned()
            .collect()
    }
}

fn add_issue(
    export: &mut Export,
    bead: &Bead,
    relations: &Relations,
    day_of: &dyn Fn(Timestamp) -> Date,
) {
    let moment = |text: &Option<String>| text.as_deref()?.parse::<Timestamp>().ok();
    let priority = bead.priority.as_ref().map(|it| {
        it.to_string()
            .trim_matches('"')
            .trim_end_matches(".0")
            .parse()
    });
    let kind = bead
        .issue_type
        .iter()
        .filter(|kind| !["", "task"].contains(&kind.as_str()));
    let mut issue = Issue {
        key: bead.id.clone(),
        title: bead.title.clone(),
        description: bead.text(),
        labels: bead
            .labels
            .iter()
            .flatten()
            .cloned()
            .chain(kind.map(|kind| format!("type:{kind}")))
            .collect(),
        after: relations.blockers(bead),
        parent: bead.depends_on(&["parent-child"]).next().cloned(),
        snoozed_until: moment(&bead.defer_until)
            .map(day_of)
            .or_else(|| bead.defer_until.as_deref()?.parse().ok()),
        created_at: moment(&bead.created_at),
        closed_at: moment(&bead.closed_at),
        ..Issue::default()
    };
    match priority {
        Some(Ok(priority)) => issue.priority = priority,
        Some(Err(_)) => export.leave_out("a priority outside 0 to 4".to_owned()),
        None => {}
    }
    match bead.status.as_deref().unwrap_or("open") {
        "closed" => issue.status = TaskStatus::Done,
        _ if !bead.is_work() => issue.status = TaskStatus::Frozen,
        "open" => {}
        "in_progress" | "hooked" => issue.status = TaskStatus::Active,
        // Something else holds these, and will free them.
        "deferred" if issue.snoozed_until.is_some() => {}
        "blocked" if issue.after.iter().any(|key| relations.open.contains(key)) => {}
        "deferred" | "blocked" | "pinned" => issue.status = TaskStatus::Frozen,
        unknown => export.hold(&mut issue, unknown),
    }
    for what in bead.left_out() {
        export.leave_out(what);
    }
    export.issues.push(issue);
}

/// `day_of` gives the reader's day of a moment. An error names its line.
pub fn read(
    text: &str,
    day_of: &dyn Fn(Timestamp) -> Date,
) -> Result<(Export, Vec<Memory>), String> {
    let mut export = Export::default();
    let mut beads = Vec::<Bead>::new();
    let mut memories = Vec::new();
    let mut values = serde_json::Deserializer::from_str(text).into_iter::<Value>();
    while let Some(value) = values.next() {
        let value = value.map_err(|error| error.to_string())?;
        let unfit = |error| {
            format!(
                "{error} at line {}",
                text[..values.byte_offset()].lines().count()
            )
        };
        match value.get("_type").and_then(Value::as_str) {
            None if value.get("_schema").is_some() && value.get("id").is_none() => {}
            Some("header" | "meta") => {}
            None | Some("issue") => beads.push(serde_json::from_value(value).map_err(unfit)?),
            Some("memory") => memories.push(serde_json::from_value(value).map_err(unfit)?),
            Some(other) => export.passed_over.push((
                format!("a line of the type {other}"),
                "that type is not known".to_owned(),
            )),
        }
    }
    // A merge can leave an issue twice, and the later line is the newer.
    let mut keys = HashSet::new();
    beads.reverse();
    beads.retain(|bead| keys.insert(bead.id.clone()));
    beads.reverse();
    for deleted in beads.extract_if(.., |bead| bead.status.as_deref() == Some("tombstone")) {
        export
            .passed_over
            .push((deleted.id, "it was deleted".to_owned()));
    }
    let relations = Relations::of(&beads);
    for bead in &beads {
        add_issue(&mut export, bead, &relations, day_of);
    }
    Ok((export, memories))
}
