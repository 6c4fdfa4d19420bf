//! Another tracker's issues as tasks. A field follows the tracker when it changes there, and otherwise stays as it is here.

use std::collections::{BTreeMap, HashMap};

use rigger_core::text::{cut, one_line, tidy};
use rigger_core::{Task, TaskStatus, Timestamp, Uid, limits};
use rigger_domain::tasks;
use rigger_hub::long_digest as digest;
use rigger_store::derived_uid;

use super::Taken;
use crate::{Context, Place, Result};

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
    pub created_at: Option<Timestamp>,
    pub closed_at: Option<Timestamp>,
}

pub fn mirror(
    cx: &Context,
    place: &Place,
    tracker: &str,
    issues: Vec<Issue>,
    check: bool,
    taken: &mut Taken,
) -> Result<()> {
    let (project, setting) = (place.id(), format!("mirror {tracker}"));
    let uid_of = |key: &str| derived_uid(&[tracker, key]);
    let mut seen: BTreeMap<String, [u64; 5]> = cx.read(|reader| Ok(reader.setting(project, &setting)?))?;
    let (mut edges, mut awaited) = (HashMap::<Uid, Vec<Uid>>::new(), std::collections::HashSet::new());
    let steps = issues.into_iter().map(Some).chain([None]).collect();
    cx.apply("importing", check, steps, |writer, issue| {
        let Some(issue) = issue else { return Ok(writer.set_setting(project, &setting, &seen)?) };
        let uid = uid_of(&issue.key);
        for key in &issue.after {
            let first = uid_of(key);
            if first == uid || (awaited.contains(&uid) && tasks::reaches(&edges, first, uid)) {
                taken.warnings.push(format!("{} does not wait for {key}, since that would make a cycle", issue.key));
            } else {
                edges.entry(uid).or_default().push(first);
                awaited.insert(first);
            }
        }
        let title = Some(one_line(&issue.title)).filter(|title| !title.is_empty()).unwrap_or_else(|| issue.key.clone());
        let description = tidy(&issue.description);
        if description.len() > limits::EVENT.bytes || title.chars().count() > 1000 {
            taken.warnings.push(format!("{} is over the limits for a task, and was cut", issue.key));
        }
        let theirs = Task {
            uid,
            project,
            title: cut(&title, 1000).into_owned(),
            description: Some(description[..description.floor_char_boundary(limits::EVENT.bytes)].to_owned())
                .filter(|it| !it.is_empty()),
            status: issue.status,
            after: edges.get(&uid).cloned().unwrap_or_default(),
            aliases: vec![issue.key.clone()],
            labels: issue.labels.into_iter().filter(|label| limits::TITLE.check(label).is_ok()).collect(),
            source: Some(format!("{tracker}:{}", issue.key)),
            created_at: issue.created_at.unwrap_or_default(),
            closed_at: (!issue.status.is_open()).then(|| issue.closed_at.unwrap_or(writer.now)),
            ..Task::default()
        };
        let after = rigger_core::text::joined(&theirs.after, " ");
        let now = [&title, &description, theirs.status.as_str(), &after, &theirs.labels.join("\n")].map(digest);
        let before = seen.insert(issue.key, now);
        let Some(mut ours) = writer.task_by_uid(project, uid)? else {
            taken.count(true, true);
            return Ok(tasks::append(writer, theirs).map(drop)?);
        };
        let [title, description, status, after, labels] =
            std::array::from_fn(|at| before.is_some_and(|before| before[at] != now[at]));
        if status {
            tasks::set_status(writer, &mut ours, theirs.status, None)?;
            ours.closed_at = theirs.closed_at;
        }
        let mut merged = Task {
            title: if title { theirs.title } else { ours.title },
            description: if description { theirs.description } else { ours.description },
            after: if after { theirs.after } else { ours.after },
            labels: if labels { theirs.labels } else { ours.labels },
            ..ours
        };
        taken.count(false, writer.save(&mut merged)?);
        Ok(())
    })
}
