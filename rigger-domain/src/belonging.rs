//! Which task a note or a commit belongs to.

use rigger_core::{ProjectId, Sitting, Task, TaskId, TaskStatus, Timestamp, Worktree};
use rigger_store::Reader;

use crate::Result;

/// The most parts between hyphens that a key has, as `my-app-a1b2` has three.
const MOST_PARTS: usize = 6;
const MOST_WORDS: usize = 40;

/// What may be a task's key in a subject or a branch's name, in the order in which to try them.
fn keys_in(text: &str) -> Vec<String> {
    let text = text
        .to_lowercase()
        .replace("task ", "task-")
        .replace("task/", "task-")
        .replace('#', " gh-");
    let words = text.split(|c: char| !c.is_alphanumeric() && !"-_.".contains(c));
    let mut keys = Vec::new();
    for word in words.filter(|word| word.contains('-')).take(MOST_WORDS) {
        let parts: Vec<&str> = word
            .trim_end_matches('.')
            .split('-')
            .take(MOST_WORDS)
            .collect();
        for length in (2..=MOST_PARTS).rev() {
            keys.extend(parts.windows(length).map(|window| window.join("-")));
        }
    }
    keys
}

/// The task whose key `text` names: an alias, or `task 12`. An id is this machine's own, so it
/// counts only in what was written here.
pub fn named_in(
    reader: &Reader,
    project: ProjectId,
    text: &str,
    written_here_at: Option<Timestamp>,
) -> Result<Option<TaskId>> {
    for key in keys_in(text) {
        if let Some(task) = reader.tasks_by_alias(project, &key)?.first() {
            return Ok(Some(task.id));
        }
        if let Some(at) = written_here_at
            && let Some(Ok(id)) = key.strip_prefix("task-").map(str::parse)
            && let Some(task) = reader.get::<Task>(TaskId(id))?
            && task.project == project
            && task.created_at <= at
        {
            return Ok(Some(task.id));
        }
    }
    Ok(None)
}

/// Whether `text` names one of the task's aliases, and no longer key that starts with it.
pub fn has_alias_in(task: &Task, text: &str) -> bool {
    let mut keys = text.lines().flat_map(keys_in);
    keys.any(|key| task.aliases.iter().any(|alias| alias.to_lowercase() == key))
}

/// Of the tasks that a sitting claimed, the last one that was still open at that moment.
pub fn in_hand(reader: &Reader, sitting: &Sitting, at: Timestamp) -> Result<Option<TaskId>> {
    for id in sitting.tasks.iter().rev() {
        let is_open = |task: Task| {
            task.closed_at.is_none_or(|closed| closed > at) && task.status != TaskStatus::Frozen
        };
        if reader.get(*id)?.is_some_and(is_open) {
            return Ok(Some(*id));
        }
    }
    Ok(None)
}

/// The task that was in hand in a worktree. Where two sittings held one each, nothing says whose a commit is.
pub fn in_hand_at(reader: &Reader, worktree: &Worktree, at: Timestamp) -> Result<Option<TaskId>> {
    let mut held = Vec::new();
    for sitting in reader.sittings_with_tasks_at(worktree, at)? {
        held.extend(in_hand(reader, &sitting, at)?);
    }
    held.dedup();
    Ok(held.pop().filter(|_| held.is_empty()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_is_found_whole() {
        let task = Task {
            aliases: vec!["GH-12".into(), "my-app-a1.2".into()],
            ..Task::default()
        };
        for text in [
            "fix: pool (GH-12).",
            "feature/gh-12-login",
            "Subject\n\nCloses #12",
            "my-app-a1.2: done",
        ] {
            assert!(has_alias_in(&task, text), "{text}");
        }
        for text in ["GH-123", "high-12", "my-app-a1.21", "my-app-a1", "12"] {
            assert!(!has_alias_in(&task, text), "{text}");
        }
    }
}
