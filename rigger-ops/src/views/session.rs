//! Sittings, the diary and the gate.

use rigger_core::short_hash;
use rigger_core::text::{count, counts, joined, one_line, printable};
use rigger_domain::sittings::Entry;

use crate::command::Gate;
use crate::session::{Closed, DiaryEntry, Draft, Ended, Listed, Shown, Started};
use crate::{Clock, ListView, Screen, View, lines_or, section};

impl View for Started {
    fn text(&self, _: &Screen) -> String {
        let project = &self.project;
        if self.already_open {
            format!(
                "A session on {project} is already open, since {}.",
                self.session.started_at
            )
        } else {
            format!("Session open on {project}. Everything recorded now belongs to it.")
        }
    }
}

impl ListView for Listed {
    fn text(all: &[Self], screen: &Screen) -> String {
        let row = |it: &Listed| {
            let until = it
                .session
                .ended_at
                .map_or("open".to_owned(), |at| format!("ended {at}"));
            let tasks = joined(it.claims.iter().map(|task| format!("task {task}")), ", ");
            [
                it.session.started_at.to_string(),
                until,
                it.label.clone(),
                tasks,
            ]
        };
        lines_or(
            screen.table(all.iter().map(row)),
            "No sittings yet. `rigger session start` opens one.",
        )
    }
}

impl View for Shown {
    fn text(&self, screen: &Screen) -> String {
        let sitting = &self.session;
        let until = sitting
            .ended_at
            .map_or("now".to_owned(), |at| screen.minute(at));
        let mut lines = vec![
            format!("{} of {}", one_line(&self.label), self.project),
            format!("from {} until {until}", screen.minute(sitting.started_at)),
        ];
        let facts = [
            (
                "read from a transcript of",
                sitting.read_from.clone().unwrap_or_default(),
            ),
            (
                "claimed",
                joined(sitting.tasks.iter().map(|id| format!("task {id}")), ", "),
            ),
            ("edited", one_line(&sitting.edited.join(", "))),
            (
                "committed",
                joined(self.commits.iter().map(|hash| short_hash(hash)), ", "),
            ),
            (
                "recorded",
                joined(self.events.iter().map(|id| format!("[{id}]")), ", "),
            ),
        ];
        for (verb, what) in facts.iter().filter(|(_, what)| !what.is_empty()) {
            lines.push(format!("{verb} {what}"));
        }
        for (heading, text) in [
            ("It was asked:", &sitting.prompt),
            ("It stopped at:", &sitting.message),
        ] {
            let text = printable(text.as_deref().unwrap_or_default());
            section(&mut lines, heading, text.lines().map(str::to_owned));
        }
        lines.join("\n")
    }
}

impl ListView for DiaryEntry {
    fn text(all: &[Self], _: &Screen) -> String {
        let markdown = |it: &DiaryEntry| {
            Entry {
                heading: it.heading.clone(),
                body: it.body.clone(),
            }
            .markdown()
        };
        lines_or(
            all.iter().map(markdown).collect(),
            "The diary is empty. Each sitting leaves an entry.",
        )
    }
}

impl View for Draft {
    fn text(&self, _: &Screen) -> String {
        self.entry.clone()
    }
}

impl View for Ended {
    fn text(&self, _: &Screen) -> String {
        match self {
            Self::Closed(closed) if closed.only_reminds => reminder(closed),
            Self::Closed(closed) => account(closed),
            Self::NoneOpen { project: None, .. } => String::new(),
            Self::NoneOpen {
                project: Some(project),
                has_others: false,
                ..
            } => {
                format!("No session is open on {project}.")
            }
            Self::NoneOpen {
                project: Some(project),
                ..
            } => format!(
                "No session of yours is open on {project}. `rigger session list` shows the \
                 others, and `--session KEY` names one."
            ),
        }
    }
}

fn reminder(closed: &Closed) -> String {
    let summary = &closed.session;
    let heading = format!(
        "Session on {} closed - {}:",
        summary.project,
        count(summary.events, "event")
    );
    let mut lines = Vec::new();
    section(&mut lines, &heading, closed.missing.clone());
    lines.join("\n")
}

fn account(closed: &Closed) -> String {
    let summary = &closed.session;
    let mut lines = vec![format!(
        "Session on {} closed, open since {}.\n",
        summary.project, summary.started_at
    )];
    if summary.is_empty() {
        lines.push("Nothing was recorded in it.".to_owned());
    }
    let deeds = [
        ("recorded", summary.recorded()),
        ("shipped", summary.shipped.join(", ")),
        ("closed", counts(&[(summary.tasks_closed.len(), "task")])),
        (
            "next:",
            one_line(summary.next_step.as_deref().unwrap_or_default()),
        ),
        (
            "wrote the entry to",
            closed.diary.clone().unwrap_or_default(),
        ),
    ];
    for (verb, what) in deeds.iter().filter(|(_, what)| !what.is_empty()) {
        lines.push(format!("{verb} {what}"));
    }
    lines.extend(closed.chores.lines());
    section(&mut lines, "The ritual asks for:", closed.missing.clone());
    lines.join("\n")
}

impl View for Gate {
    fn text(&self, _: &Screen) -> String {
        match self {
            Self::Ran { ran, event, .. } => format!("{} [{event}]", ran.account()),
            Self::WouldRun { command, dir, .. } => format!("Would run in {dir}: {command}"),
        }
    }

    fn has_failed(&self) -> bool {
        matches!(self, Self::Ran { ran, .. } if !ran.passed)
    }
}
