//! Projects.

use rigger_core::{Project, Tier};

use crate::project::{Added, Change, Changed, Initialised, Removed, Shown};
use crate::{Clock, ListView, Screen, View, lines_or, table};

impl View for Initialised {
    fn text(&self, _: &Screen) -> String {
        let opening = if self.created {
            "Created the record at"
        } else {
            "The record is at"
        };
        format!("{opening} {}", self.database)
    }
}

impl View for Added {
    fn text(&self, _: &Screen) -> String {
        let Project {
            name,
            id,
            kind,
            path,
            ..
        } = &self.0;
        format!("Recorded {name} (project {id}), a {kind} at {path}")
    }
}

impl ListView for Project {
    fn text(all: &[Self], screen: &Screen) -> String {
        let row = |it: &Project| {
            let rank = if it.retired_at.is_some() {
                "retired".to_owned()
            } else {
                tier(it.tier)
            };
            [it.name.clone(), it.kind.to_string(), rank, it.path.clone()]
        };
        lines_or(
            screen.table(all.iter().map(row)),
            "No projects yet. `rigger context` in a repository records it.",
        )
    }
}

pub fn tier(tier: Option<Tier>) -> String {
    tier.map(|tier| format!("tier {tier}")).unwrap_or_default()
}

impl View for Shown {
    fn text(&self, screen: &Screen) -> String {
        let project = &self.project;
        let fields = [
            ("kind", Some(project.kind.to_string())),
            ("path", Some(project.path.clone())),
            ("remote", project.remote.clone()),
            ("about", project.about.clone()),
            ("tier", project.tier.map(|tier| tier.to_string())),
            (
                "rhythm",
                project
                    .rhythm_weeks
                    .map(|weeks| format!("every {weeks} weeks")),
            ),
            ("language", Some(project.lang.to_string())),
            ("tag prefix", project.tag_prefix.clone()),
            ("hub", project.hub_path.clone()),
            ("shared", self.shared.clone()),
            ("gate", project.gate.clone()),
            ("on session end", project.on_session_end.clone()),
            (
                "time limit",
                Some(format!("{} seconds", project.time_limit)),
            ),
            (
                "retired",
                project.retired_at.map(|at| screen.day(at).to_string()),
            ),
            ("next step", self.next_step.clone()),
        ];
        let rows = fields
            .into_iter()
            .filter_map(|(label, value)| Some([label.to_owned(), value?]));
        format!("{}\n  {}", project.name, table(rows, None).join("\n  "))
    }
}

impl View for Changed {
    fn text(&self, _: &Screen) -> String {
        let Project {
            name,
            rhythm_weeks,
            retired_by,
            ..
        } = &self.project;
        match &self.change {
            Change::Tier(tier) => match rhythm_weeks {
                Some(weeks) => {
                    format!("{name} is in tier {tier}, with a release every {weeks} weeks.")
                }
                None => format!("{name} is in tier {tier}."),
            },
            Change::Retired => {
                let decision = retired_by.unwrap_or_default();
                format!("Retired {name} by decision [{decision}]. It can still be read.")
            }
            Change::Unretired { decision } => {
                format!("{name} is back in the work, by decision [{decision}].")
            }
            Change::Renamed { from } => format!("{from} is now {name}."),
        }
    }
}

impl View for Removed {
    fn text(&self, _: &Screen) -> String {
        format!(
            "Removed {}. The record as it was is in {}",
            self.removed, self.backup
        )
    }
}
