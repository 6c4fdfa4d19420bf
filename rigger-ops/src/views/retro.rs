//! Looking back.

use rigger_core::text::count;
use rigger_domain::oversight::retro::{Missed, Output, Shipped, Suggestion};
use rigger_domain::projects;
use rigger_workspace::views::project::tier;

use super::link;
use super::pick::{late, weeks};
use crate::oversee::retro::{LookedBack, Recording, Suggestions};
use crate::{Screen, View, lines_or, section};

fn shipped(it: &Shipped) -> [String; 4] {
    let said = match it.slip {
        None => "unplanned".to_owned(),
        Some(0) => "on time".to_owned(),
        Some(1..) => late(it.slip),
        Some(slip) => format!("{} early", weeks(slip)),
    };
    [
        it.week.to_string(),
        it.project.clone(),
        it.label.clone(),
        said,
    ]
}

fn missed(it: &Missed) -> [String; 3] {
    [it.project.clone(), it.label.clone(), late(Some(it.weeks))]
}

fn output(it: &Output) -> [String; 3] {
    let expected = it
        .expected
        .map(|expected| format!(", {expected} expected"))
        .unwrap_or_default();
    [
        it.project.clone(),
        tier(it.tier),
        format!("{} shipped{expected}", it.shipped),
    ]
}

impl View for LookedBack {
    fn text(&self, screen: &Screen) -> String {
        let retro = &self.retro;
        let mut lines = vec![retro.summary.replacen(": ", "\n", 1)];
        section(
            &mut lines,
            "Shipped",
            screen.table(retro.shipped.iter().map(shipped)),
        );
        section(
            &mut lines,
            "Missed",
            screen.table(retro.missed.iter().map(missed)),
        );
        section(
            &mut lines,
            "Against the rhythm",
            screen.table(retro.standings.iter().map(output)),
        );
        section(&mut lines, "Parted", retro.parted.iter().map(link::parted));
        if self.recording == Recording::NothingToSay {
            lines.push(
                "\nNothing shipped and nothing was missed, so nothing was recorded.".to_owned(),
            );
        } else if let Some(event) = retro.recorded {
            let verb = if self.recording == Recording::Recorded {
                "Recorded"
            } else {
                "Already recorded as"
            };
            lines.push(format!("\n{verb} change [{event}] in {}.", projects::LINE));
        }
        lines.join("\n")
    }
}

impl View for Suggestions {
    fn text(&self, screen: &Screen) -> String {
        let row = |it: &Suggestion| {
            let advice = if it.current == Some(it.suggested) {
                String::new()
            } else {
                format!("suggests {}", it.suggested)
            };
            [
                it.project.clone(),
                tier(it.current),
                count(it.shipped, "release"),
                it.verdict.to_string(),
                advice,
            ]
        };
        lines_or(
            screen.table(self.suggestions.iter().map(row)),
            "No projects yet.",
        )
    }
}
