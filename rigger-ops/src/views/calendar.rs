//! The calendar.

use std::iter::once;

use rigger_core::Week;
use rigger_core::oversight::Timing;
use rigger_core::text::{count, joined};
use rigger_domain::oversight::calendar::Row;

use crate::oversee::calendar::{Calendar, Ics};
use crate::{Screen, View};

pub fn sign(timing: Timing) -> char {
    ['·', '+', '>', '<', '!', '*'][timing as usize]
}

fn cell(row: &Row, week: Week) -> String {
    let cells = row.cells.iter().filter(|cell| cell.week == week);
    joined(
        cells.map(|it| format!("{}{}", sign(it.standing), it.version)),
        " ",
    )
}

impl View for Calendar {
    fn text(&self, screen: &Screen) -> String {
        if self.grid.projects.is_empty() {
            return "Nothing ships in these weeks. `rigger version plan VERSION --week WEEK` \
                    plans a release."
                .into();
        }
        // As many weeks side by side as fit, and the rest below them.
        let abreast = screen
            .width
            .map_or(usize::MAX, |width| (width.saturating_sub(14) / 11).max(1));
        let mut lines = Vec::new();
        for weeks in self.grid.weeks.chunks(abreast) {
            let mut rows: Vec<Vec<String>> = vec![
                once(String::new())
                    .chain(weeks.iter().map(Week::to_string))
                    .collect(),
            ];
            for row in &self.grid.projects {
                rows.push(
                    once(row.project.clone())
                        .chain(weeks.iter().map(|week| cell(row, *week)))
                        .collect(),
                );
            }
            lines.extend(screen.table(rows));
            lines.push(String::new());
        }
        lines.push(joined(
            Timing::ALL.iter().map(|it| format!("{} {it}", sign(*it))),
            "  ",
        ));
        lines.join("\n")
    }
}

impl View for Ics {
    fn text(&self, _: &Screen) -> String {
        match &self.written {
            Some(path) => format!("Wrote {} to {path}", count(self.releases, "release")),
            None => self.ics.clone().unwrap_or_default(),
        }
    }
}
