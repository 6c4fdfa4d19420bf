//! Versions.

use rigger_core::text::{count, counts, shell_word, titled};
use rigger_core::{Date, VersionStatus, Week};

use super::task;
use crate::version::{Removal, Removed, Shown, Summary, Whole};
use crate::{ListView, Screen, View, lines_or};

/// "shipped on 2027-01-08" or "planned for 2027-W05".
pub fn timing(status: VersionStatus, shipped_on: Option<Date>, week: Option<Week>) -> String {
    match (shipped_on, week) {
        (Some(day), _) => format!("shipped on {day}"),
        (None, Some(week)) if status != VersionStatus::Shipped => format!("planned for {week}"),
        _ => status.to_string(),
    }
}

impl Summary {
    fn label(&self) -> String {
        titled(&self.version, self.title.as_deref())
    }

    fn timing(&self) -> String {
        timing(self.status, self.shipped_at, self.week)
    }
}

impl View for Whole {
    fn text(&self, screen: &Screen) -> String {
        let summary = &self.summary;
        let delivery = summary
            .delivery
            .map(|delivery| format!(", {delivery}"))
            .unwrap_or_default();
        let heading = format!(
            "{} {} ({}{delivery})",
            summary.project,
            summary.label(),
            summary.timing()
        );
        let mut lines = vec![heading];
        lines.extend(
            screen
                .table(self.tasks.iter().map(task::row))
                .iter()
                .map(|row| format!("  {row}")),
        );
        lines.extend(self.notes.iter().map(|notes| format!("\n{notes}")));
        lines.join("\n")
    }
}

impl View for Shown {
    fn text(&self, screen: &Screen) -> String {
        match self {
            Self::Version(whole) => whole.text(screen),
            Self::Nothing { project, .. } => {
                let word = shell_word(project);
                format!(
                    "{project} has no planned version. `rigger version add {word} v0.1.0` plans \
                     one."
                )
            }
        }
    }
}

impl ListView for Summary {
    fn text(all: &[Self], screen: &Screen) -> String {
        let row = |it: &Summary| {
            [
                it.label(),
                it.timing(),
                counts(&[(it.open_tasks, "open task")]),
            ]
        };
        lines_or(
            screen.table(all.iter().map(row)),
            "No versions yet. `rigger version add` plans one.",
        )
    }
}

impl View for Removed {
    fn text(&self, _: &Screen) -> String {
        let Removal {
            version,
            tasks_dropped,
            ..
        } = &self.removed;
        format!(
            "Removed {version} from the plan and dropped {}.",
            count(tasks_dropped.len(), "task")
        )
    }
}
