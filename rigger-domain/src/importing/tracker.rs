//! Another tracker's issues as tasks. A field follows the tracker when it changes there, and
//! otherwise stays as it is here.

use std::collections::BTreeMap;

use rigger_core::cycles::Bond;
use rigger_core::text::{cut, joined, one_line, tidy};
use rigger_core::{Issue, ProjectId, Task, Uid, limits};
use rigger_hub::long_digest;
use rigger_store::{Reader, Writer, derived_uid};

use super::taken::Taken;
use crate::{Result, tasks};

/// The digests of an issue's fields. An earlier rigger kept only the first five.
type Seen = Vec<u64>;

fn seen(task: &Task) -> [u64; 9] {
    let texts = [
        task.title.clone(),
        task.description.clone().unwrap_or_default(),
        task.status.to_string(),
        joined(&task.after, " "),
        task.labels.join("\n"),
        task.priority.to_string(),
        joined(task.parent, ""),
        joined(task.snoozed_until, ""),
        joined(task.version, ""),
    ];
    texts.map(long_digest)
}

/// One reading of a tracker.
pub struct Tracker<'a> {
    project: ProjectId,
    name: &'a str,
    /// Each issue as it was when it was last read.
    seen: BTreeMap<String, Seen>,
}

fn setting(tracker: &str) -> String {
    format!("mirror {tracker}")
}

impl<'a> Tracker<'a> {
    pub fn open(reader: &Reader, project: ProjectId, name: &'a str) -> Result<Self> {
        let seen = reader.setting(project, &setting(name))?;
        Ok(Self {
            project,
            name,
            seen,
        })
    }

    pub fn finish(&self, writer: &Writer, taken: &mut Taken) -> Result<()> {
        let key = |uid: Uid| -> Result<String> {
            let task = writer.task_by_uid(self.project, uid)?.unwrap_or_default();
            Ok(task.aliases.into_iter().next().unwrap_or(task.title))
        };
        for cut in writer.break_cycles(self.project)? {
            let bond = match cut.bond {
                Bond::After(first) => format!("does not wait for {}", key(first)?),
                Bond::Parent(parent) => format!("is no child of {}", key(parent)?),
            };
            taken.warnings.push(format!(
                "{} {bond}, since that would make a cycle",
                key(cut.task)?
            ));
        }

        Ok(writer.set_setting(self.project, &setting(self.name), &self.seen)?)
    }

    pub fn take(&mut self, writer: &Writer, issue: Issue, taken: &mut Taken) -> Result<()> {
        let uid = derived_uid(&[self.name, &issue.key]);
        let after = issue
            .after
            .iter()
            .map(|key| derived_uid(&[self.name, key]))
            .collect();
        let title = Some(one_line(&issue.title))
            .filter(|title| !title.is_empty())
            .unwrap_or_else(|| issue.key.clone());
        let description = tidy(&issue.description);
        if description.len() > limits::EVENT.bytes || title.chars().count() > 1000 {
            taken.warnings.push(format!(
                "{} is over the limits for a task, and was cut",
                issue.key
            ));
        }
        let within_limit = &description[..description.floor_char_boundary(limits::EVENT.bytes)];
        let theirs = Task {
            uid,
            project: self.project,
            title: cut(&title, 1000).into_owned(),
            description: (!within_limit.is_empty()).then(|| within_limit.to_owned()),
            status: issue.status,
            after,
            aliases: Vec::from_iter((!issue.is_nameless).then(|| issue.key.clone())),
            priority: issue.priority,
            parent: issue.parent.map(|key| derived_uid(&[self.name, &key])),
            snoozed_until: issue.snoozed_until.filter(|_| issue.status.is_open()),
            version: issue.version,
            labels: issue
                .labels
                .into_iter()
                .filter(|label| limits::TITLE.check(label).is_ok())
                .collect(),
            source: Some(format!("{}:{}", self.name, issue.key)),
            created_at: issue.created_at.unwrap_or_default(),
            closed_at: (!issue.status.is_open()).then(|| issue.closed_at.unwrap_or(writer.now)),
            ..Task::default()
        };
        let now = seen(&theirs);
        let before = self
            .seen
            .insert(issue.key, now.to_vec())
            .unwrap_or(now.to_vec());
        let blank = seen(&Task::default());
        let changed = std::array::from_fn(|at| *before.get(at).unwrap_or(&blank[at]) != now[at]);
        match writer.task_by_uid(self.project, uid)? {
            Some(ours) => taken.count_known(follow(writer, ours, theirs, changed)?),
            None => {
                tasks::append(writer, theirs)?;
                taken.added += 1;
            }
        }
        Ok(())
    }
}

/// Takes the fields that have changed in the tracker, and says whether that changed the task.
fn follow(writer: &Writer, mut ours: Task, theirs: Task, changed: [bool; 9]) -> Result<bool> {
    let [
        title,
        description,
        status,
        after,
        labels,
        priority,
        parent,
        snooze,
        version,
    ] = changed;
    if title {
        ours.title = theirs.title;
    }
    if description {
        ours.description = theirs.description;
    }
    if status {
        tasks::set_status(writer, &mut ours, theirs.status, None)?;
        ours.closed_at = theirs.closed_at;
    }
    if after {
        ours.after = theirs.after;
    }
    if labels {
        ours.labels = theirs.labels;
    }
    if priority {
        ours.priority = theirs.priority;
    }
    if parent {
        ours.parent = theirs.parent;
    }
    if snooze {
        ours.snoozed_until = theirs.snoozed_until;
    }
    if version {
        ours.version = theirs.version;
    }
    Ok(writer.save(&mut ours)?)
}
