//! What waits for the owner, and the digest.

use rigger_core::summary::head;
use rigger_core::text::joined;

use crate::digest::Digest;
use crate::inbox::{Inbox, Waiting};
use crate::{Screen, View, lines_or, section};

pub(super) fn rows(screen: &Screen, waiting: &[Waiting]) -> Vec<String> {
    let row = |it: &Waiting| {
        let due = it
            .due
            .map(|due| format!("{} {due}", if it.overdue { "overdue since" } else { "due" }));
        let note = due.or_else(|| {
            it.asked_by
                .as_ref()
                .map(|neighbour| format!("{neighbour} asks"))
        });
        [
            format!("[{}]", it.id),
            it.project.clone(),
            it.date.to_string(),
            note.unwrap_or_default(),
            head(&it.body),
        ]
    };
    screen.table(waiting.iter().map(row))
}

impl View for Inbox {
    fn text(&self, screen: &Screen) -> String {
        let mut lines = Vec::new();
        section(&mut lines, "Waiting for you", rows(screen, &self.waiting));
        let subjects = self
            .shared
            .iter()
            .map(|it| format!("{}: {}", it.subject, joined(&it.projects, ", ")));
        section(&mut lines, "Asked in several projects", subjects);
        section(
            &mut lines,
            "Asked for by neighbours",
            rows(screen, &self.asked_by_neighbours),
        );
        if !lines.is_empty() {
            lines.push("\n`rigger resolve PROJECT ID \"ANSWER\"` settles one.".to_owned());
        }
        section(
            &mut lines,
            "Settled by neighbours",
            self.settled_by_neighbours.iter().map(ToString::to_string),
        );
        lines_or(lines, "Nothing is waiting for you.")
    }
}

impl View for Digest {
    fn text(&self, _: &Screen) -> String {
        let mut lines = vec![format!("Since {}", self.since)];
        for doings in &self.projects {
            section(&mut lines, &doings.project, doings.lines.clone());
        }
        if let Some(note) = &self.note {
            let opening = if note.changed {
                "Wrote it to"
            } else {
                "It is already in"
            };
            lines.push(format!("\n{opening} {}", note.path));
        }
        lines.join("\n")
    }
}
