//! What a search found.

use rigger_core::text::{count, titled};

use super::version::timing;
use crate::search::{Cited, Findings, Following, Hit, List, Principle, Story};
use crate::{ListView, Screen, View, lines_or};

impl View for Findings {
    fn text(&self, screen: &Screen) -> String {
        let row = |hit: &Hit| {
            [
                // A bare number is an event's.
                if hit.list == List::Sittings {
                    format!("[sitting {}]", hit.id)
                } else {
                    format!("[{}]", hit.id)
                },
                if self.spans_projects {
                    hit.project.clone()
                } else {
                    String::new()
                },
                hit.date.map(|it| it.to_string()).unwrap_or_default(),
                hit.kind.to_owned(),
                hit.text.clone(),
            ]
        };
        lines_or(
            screen.table(self.hits.iter().map(row)),
            "Nothing was found.",
        )
    }
}

impl View for Story {
    fn text(&self, screen: &Screen) -> String {
        let version = &self.version;
        let label = titled(&version.name, version.title.as_deref());
        let timing = timing(version.status, version.shipped_at, version.week);
        let since = self
            .after
            .as_ref()
            .map(|it| format!(" since {}", it.name))
            .unwrap_or_default();
        let mut lines = vec![format!(
            "{label} ({timing}): {}{since}",
            count(self.events.len(), "event")
        )];
        let row = |it: &Cited| {
            [
                format!("[{}]", it.name()),
                it.date.to_string(),
                it.kind.to_owned(),
                it.line.clone(),
            ]
        };
        lines.extend(screen.table(self.events.iter().map(row)));
        lines.extend(self.notes.iter().map(|notes| format!("\n{notes}")));
        lines.join("\n")
    }
}

impl ListView for Following {
    fn text(all: &[Self], screen: &Screen) -> String {
        let row = |Following { event, version, .. }: &Following| {
            [
                format!("[{}]", event.name()),
                event.project.clone(),
                event.date.to_string(),
                version.clone().unwrap_or_default(),
                event.line.clone(),
            ]
        };
        lines_or(
            screen.table(all.iter().map(row)),
            "No decision names it. `rigger why --principles` lists the names.",
        )
    }
}

impl ListView for Principle {
    fn text(all: &[Self], screen: &Screen) -> String {
        let rows = all
            .iter()
            .map(|it| [it.principle.clone(), count(it.decisions, "decision")]);
        let empty = "No decision names a principle yet. `rigger note --kind decision --principle \
                     NAME` does.";
        lines_or(screen.table(rows), empty)
    }
}
