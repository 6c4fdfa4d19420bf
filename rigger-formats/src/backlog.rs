//! The task files of Backlog.md.

use std::collections::{BTreeMap, HashMap};

use rigger_core::text::{joined, one_line, tidy};
use rigger_core::{Date, Issue, TaskStatus, Timestamp};
use yaml_rust2::parser::{Event, Parser};

use crate::changelog::date_in;
use crate::markdown::front_matter;
use crate::tracker::Export;

/// The fields that are taken, or that only repeat others.
const KNOWN: [&str; 14] = [
    "id",
    "title",
    "status",
    "priority",
    "labels",
    "dependencies",
    "parent_task_id",
    "parent",
    "subtasks",
    "milestone",
    "created_date",
    "updated_date",
    "completed_date",
    "ordinal",
];

/// Where a task's file lies.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Shelf {
    Tasks,
    Completed,
    Drafts,
    Archive,
}

pub struct TaskFile {
    pub name: String,
    pub shelf: Shelf,
    pub text: String,
}

/// Each top-level key of some YAML, with all the scalars under it.
struct Fields(BTreeMap<String, Vec<String>>);

impl Fields {
    fn read(yaml: &str) -> Result<Self, yaml_rust2::ScanError> {
        // Backlog.md allows a bare `@name`, which YAML does not.
        let names_people = |line: &str| {
            ["assignee:", "reporter:", "- @"]
                .iter()
                .any(|start| line.trim_start().starts_with(start))
        };
        let lines = yaml.lines().map(|line| {
            if names_people(line) {
                line.replace('@', "")
            } else {
                line.to_owned()
            }
        });
        let yaml = joined(lines, "\n");
        let mut parser = Parser::new_from_str(&yaml);
        let mut fields = BTreeMap::<String, Vec<String>>::new();
        let mut key = None;
        let mut depth = 0;
        loop {
            match (parser.next_token()?.0, key.clone()) {
                (Event::StreamEnd | Event::DocumentEnd, _) => return Ok(Self(fields)),
                (Event::Scalar(name, ..), None) => {
                    key = Some(name);
                    continue;
                }
                (Event::Scalar(value, ..), Some(key))
                    if !["", "~", "null"].contains(&value.as_str()) =>
                {
                    fields.entry(key).or_default().push(value);
                }
                (Event::MappingStart(..) | Event::SequenceStart(..), _) => depth += 1,
                (Event::MappingEnd | Event::SequenceEnd, _) => depth -= 1,
                _ => {}
            }
            key = key.filter(|_| depth > 1);
        }
    }

    fn all(&self, key: &str) -> &[String] {
        self.0.get(key).map_or(&[], Vec::as_slice)
    }

    fn one(&self, key: &str) -> Option<&str> {
        self.all(key).first().map(String::as_str)
    }
}

/// What `task-7`, `TASK-007` and `7` have in common.
fn number_of(id: &str) -> String {
    let id = id.trim().to_lowercase();
    let (prefix, numbers) = id.rsplit_once('-').unwrap_or(("", &id));
    let numbers = joined(
        numbers
            .split('.')
            .map(|number| number.trim_start_matches('0')),
        ".",
    );
    if prefix == "draft" {
        format!("draft {numbers}")
    } else {
        numbers
    }
}

/// The text of a task, without the comments that mark its sections.
fn description(body: &str) -> String {
    let is_marker = |line: &&str| {
        line.starts_with("<!-- ")
            && (line.trim_end().ends_with(":BEGIN -->") || line.trim_end().ends_with(":END -->"))
    };
    let text = joined(body.lines().filter(|line| !is_marker(line)), "\n");
    let (first, rest) = text.trim().split_once('\n').unwrap_or((text.trim(), ""));
    let is_only_a_label = one_line(first) == "## Description";
    if is_only_a_label {
        rest.trim()
    } else {
        text.trim()
    }
    .to_owned()
}

fn status_of(word: &str, shelf: Shelf) -> Option<TaskStatus> {
    let word: String = word
        .to_lowercase()
        .chars()
        .filter(|c| c.is_alphanumeric())
        .collect();
    Some(match (word.as_str(), shelf) {
        ("done" | "completed" | "closed", _) => TaskStatus::Done,
        ("wontfix" | "wontdo" | "cancelled" | "canceled" | "dropped", _) | (_, Shelf::Archive) => {
            TaskStatus::Dropped
        }
        (_, Shelf::Completed) => TaskStatus::Done,
        ("draft", _) | (_, Shelf::Drafts) => TaskStatus::Frozen,
        ("todo" | "open", _) => TaskStatus::New,
        ("inprogress", _) => TaskStatus::Active,
        _ => return None,
    })
}

/// `start_of` gives the moment at which one of the reader's days starts.
fn add_issue(
    export: &mut Export,
    file: &TaskFile,
    start_of: &dyn Fn(Date) -> Timestamp,
) -> Result<(), String> {
    let text = joined(tidy(&file.text).lines().map(str::trim_end), "\n") + "\n";
    let (matter, body) = text.split_at(front_matter(&text).ok_or("it has no front matter")?);
    let fields = Fields::read(&matter.replace('\u{a0}', " "))
        .map_err(|error| format!("its front matter is not YAML: {error}"))?;
    let moment = |key| fields.one(key).and_then(date_in).map(start_of);
    let milestone = fields
        .one("milestone")
        .map(|name| format!("milestone:{name}"));
    let mut issue = Issue {
        key: fields.one("id").ok_or("it has no id")?.to_lowercase(),
        title: fields.one("title").unwrap_or_default().to_owned(),
        description: description(body),
        labels: fields
            .all("labels")
            .iter()
            .cloned()
            .chain(milestone)
            .collect(),
        after: fields.all("dependencies").to_vec(),
        parent: fields
            .one("parent_task_id")
            .or(fields.one("parent"))
            .map(str::to_owned),
        created_at: moment("created_date"),
        closed_at: moment("completed_date")
            .or(moment("updated_date"))
            .or(moment("created_date")),
        ..Issue::default()
    };
    match fields.one("priority").map(str::parse) {
        Some(Ok(priority)) => issue.priority = priority,
        Some(Err(_)) => export.leave_out("a priority that is not high, medium or low".to_owned()),
        None => {}
    }
    let status = fields.one("status").unwrap_or_default();
    match status_of(status, file.shelf) {
        Some(status) => issue.status = status,
        None => export.hold(&mut issue, status),
    }
    for name in fields
        .0
        .keys()
        .filter(|name| !KNOWN.contains(&name.as_str()))
    {
        export.leave_out(format!("the field {name}"));
    }
    export.issues.push(issue);
    Ok(())
}

/// Of several files with one id, the first keeps it, and the others are known by it with `~2` and so on.
pub fn read(files: &[TaskFile], start_of: &dyn Fn(Date) -> Timestamp) -> Export {
    let mut export = Export::default();
    for file in files {
        if let Err(why) = add_issue(&mut export, file, start_of) {
            export.passed_over.push((file.name.clone(), why));
        }
    }
    let mut keys = HashMap::<String, (String, usize)>::new();
    for issue in &mut export.issues {
        let (_, holders) = keys
            .entry(number_of(&issue.key))
            .or_insert((issue.key.clone(), 0));
        *holders += 1;
        if *holders > 1 {
            issue.key += &format!("~{holders}");
        }
    }
    for issue in &mut export.issues {
        for other in issue.after.iter_mut().chain(&mut issue.parent) {
            if let Some((key, _)) = keys.get(&number_of(other)) {
                other.clone_from(key);
            }
        }
    }
    let numbers = |issue: &Issue| {
        Vec::from_iter(
            issue
                .key
                .split(['-', '.', '~'])
                .map(|part| part.parse::<u64>().ok()),
        )
    };
    export.issues.sort_by_cached_key(numbers);
    export
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn line_endings_and_stray_spaces_change_nothing() {
        let clean = "---\nid: task-1\ntitle: Dig\nstatus: To Do\n---\n\n## Description\n\nRows.\n";
        for (plain, other) in [("\n", "\r"), ("\n", " \r\n"), (" ", "\u{a0}")] {
            let file = TaskFile {
                name: String::new(),
                shelf: Shelf::Tasks,
                text: clean.replace(plain, other),
            };
            let issue = read(&[file], &|_| Timestamp::UNIX_EPOCH).issues.remove(0);
            assert_eq!(
                (
                    issue.title.as_str(),
                    issue.description.as_str(),
                    issue.status
                ),
                ("Dig", "Rows.", TaskStatus::New)
            );
        }
    }
}
