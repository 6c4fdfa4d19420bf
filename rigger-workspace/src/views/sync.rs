//! What git said.

use rigger_core::Project;
use rigger_core::text::count;

use crate::sync::{ProjectSync, Synced};
use crate::{Screen, View, lines_or, warnings};

fn line(it: &ProjectSync) -> String {
    let shipped: Vec<&str> = it
        .shipped
        .iter()
        .filter(|it| it.newly)
        .map(|it| it.version.as_str())
        .collect();
    let mut facts = Vec::new();
    match shipped[..] {
        [] => {}
        [_, _, _, .., last] => {
            facts.push(format!("{} up to {last}", count(shipped.len(), "release")))
        }
        _ => facts.push(format!("shipped {}", shipped.join(", "))),
    }
    if it.changes_recorded > 0 {
        facts.push(format!("{} recorded", count(it.changes_recorded, "change")));
    }
    facts.extend(
        it.delivery
            .iter()
            .map(|delivery| format!("delivery is {}", delivery.state)),
    );
    facts.extend(warnings(&it.warnings));
    let facts = if facts.is_empty() {
        "nothing new".to_owned()
    } else {
        facts.join("; ")
    };
    format!("{}: {facts}", it.project)
}

impl View for Synced {
    fn text(&self, _: &Screen) -> String {
        match &self.passed_over {
            Some(Project {
                name,
                retired_at: Some(_),
                ..
            }) => format!("{name} is retired, so git is not asked."),
            Some(Project { name, kind, .. }) => format!("{name} is a {kind}, so git is not asked."),
            None => lines_or(
                self.projects.iter().map(line).collect(),
                "No repository is recorded. `rigger context` in one records it.",
            ),
        }
    }
}
