//! Tasks.

use rigger_core::text::{count, one_line};
use rigger_core::{Date, TaskStatus};

use super::event;
use crate::task::{Added, Changed, Claimed, Described, Listing, Shown};
use crate::{Screen, View, lines_or, section, table};

fn status(status: TaskStatus, snoozed_until: Option<Date>) -> String {
    match snoozed_until {
        Some(until) => format!("{status}, asleep until {until}"),
        None => status.to_string(),
    }
}

pub(crate) fn row(task: &rigger_packet::Task) -> [String; 3] {
    [
        format!("[{}]", task.id),
        status(task.status, task.snoozed_until),
        task.title.clone(),
    ]
}

fn sentence(opening: &str, task: &Described) -> String {
    let version = task
        .version
        .as_ref()
        .map(|version| format!("{version}, "))
        .unwrap_or_default();
    format!(
        "{opening} [{}] {} ({version}{})",
        task.id,
        task.title,
        status(task.status, task.snoozed_until)
    )
}

impl View for Added {
    fn text(&self, _: &Screen) -> String {
        let mut text = sentence("Added task", &self.task);
        for other in &self.similar {
            text += &format!(
                "\nTask [{}] asks for nearly the same: {}",
                other.id,
                one_line(&other.title)
            );
        }
        text
    }
}

impl View for Changed {
    fn text(&self, _: &Screen) -> String {
        let mut text = sentence("Task", &self.task);
        text.extend(
            self.decision
                .map(|id| format!("\nRecorded decision [{id}].")),
        );
        text
    }
}

impl View for Claimed {
    fn text(&self, _: &Screen) -> String {
        sentence("Claimed task", &self.task)
    }
}

/// What stands before the title of a task that lies `depth` deep in the tree.
fn branch(depth: usize) -> String {
    const DEEPEST: usize = 8;
    match depth.min(DEEPEST) {
        0 => String::new(),
        depth => "│ ".repeat(depth - 1) + "└ ",
    }
}

impl View for Listing {
    fn text(&self, screen: &Screen) -> String {
        let has_priorities = self.tasks.iter().any(|it| !it.task.priority.is_usual());
        let rows = self.tasks.iter().map(|listed| {
            let task = &listed.task;
            let claimed = if listed.claimed_by.is_some() {
                ", claimed"
            } else {
                ""
            };
            [
                format!("[{}]", task.id),
                if self.spans_projects {
                    task.project.clone()
                } else {
                    String::new()
                },
                task.version.clone().unwrap_or_default(),
                if has_priorities {
                    task.priority.to_string()
                } else {
                    String::new()
                },
                status(task.status, task.snoozed_until) + claimed,
                branch(listed.depth) + &task.title,
            ]
        });
        let mut lines = screen.table(rows);
        if self.more > 0 && self.is_of_ready_tasks {
            lines.push("(More are ready; `rigger task ready --all` lists them)".to_owned());
        } else if self.more > 0 {
            lines.push(format!(
                "({}; `rigger task list` shows all)",
                count(self.more, "more task")
            ));
        }
        let empty = if self.is_of_ready_tasks {
            "No task is ready."
        } else {
            "No such tasks. `rigger task add TITLE` adds one."
        };
        lines_or(lines, empty)
    }
}

impl View for Shown {
    fn text(&self, screen: &Screen) -> String {
        let task = &self.task;
        let mut facts = vec![task.project.clone()];
        facts.extend(task.version.clone());
        facts.push(status(task.status, task.snoozed_until));
        if !task.priority.is_usual() {
            facts.push(task.priority.to_string());
        }
        facts.extend(task.parent.map(|id| format!("part of [{id}]")));
        facts.extend(task.aliases.iter().chain(&task.labels).cloned());
        let mut lines = vec![format!("[{}] {}", task.id, task.title), facts.join(" · ")];
        lines.extend(
            task.description
                .iter()
                .map(|description| format!("\n{description}")),
        );
        section(
            &mut lines,
            "Comes after",
            table(self.blockers.iter().map(row), None),
        );
        section(
            &mut lines,
            "Subtasks",
            table(self.children.iter().map(row), None),
        );
        section(
            &mut lines,
            "Events",
            screen.table(self.history.iter().map(|it| event::row(screen, it))),
        );
        lines.join("\n")
    }
}
