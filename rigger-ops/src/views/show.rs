//! One project at a glance, and all of them.

use rigger_core::text::{counts, one_line, titled};

use super::pick::{advice, late};
use super::{inbox, link, task};
use crate::oversee::show::{Glance, Overview, Shown};
use crate::{Clock, Screen, View, lines_or, section};

const BEGIN: &str = "The record is empty. In a git repository:

  rigger context   records it and prints its packet
  rigger setup     connects your assistants

`rigger --help` lists the rest, and `rigger import --help` the ways to bring notes in.";

fn facts(shown: &Shown, screen: &Screen) -> Vec<String> {
    let project = &shown.project;
    let facts = [
        ("path", Some(project.path.clone())),
        (
            "retired",
            project.retired_at.map(|at| screen.day(at).to_string()),
        ),
        ("tier", project.tier.map(|tier| tier.to_string())),
        (
            "shipped",
            shown.last_shipped.as_ref().map(ToString::to_string),
        ),
        (
            "unreleased",
            shown
                .commits_since_tag
                .map(|commits| counts(&[(commits, "commit")])),
        ),
        (
            "planned",
            Some(counts(&[
                (shown.versions_planned, "version"),
                (shown.tasks_open, "open task"),
            ])),
        ),
        (
            "waiting",
            Some(counts(&[
                (shown.questions, "question"),
                (shown.wishes, "wish"),
            ])),
        ),
        ("next step", shown.next_step.as_deref().map(one_line)),
    ];
    let stated = |(label, fact): (&str, Option<String>)| {
        Some([label.to_owned(), fact.filter(|it| !it.is_empty())?])
    };
    screen.table(facts.into_iter().filter_map(stated))
}

impl View for Shown {
    fn text(&self, screen: &Screen) -> String {
        let mut lines = screen.table([[titled(&self.project.name, self.project.about.as_deref())]]);
        lines.extend(facts(self, screen).iter().map(|line| format!("  {line}")));
        if let Some(stage) = &self.stage {
            let heading = screen
                .table([[titled(&stage.version, stage.title.as_deref())]])
                .concat();
            section(
                &mut lines,
                &heading,
                screen.table(stage.open.iter().map(task::row)),
            );
        }
        section(
            &mut lines,
            "Asked for by neighbours",
            inbox::rows(screen, &self.asked),
        );
        let documents = self
            .documents
            .iter()
            .map(|it| [it.slug.clone(), it.title.clone()]);
        section(&mut lines, "Written down", screen.table(documents));
        section(
            &mut lines,
            "Links",
            screen.table(self.links.iter().map(link::row)),
        );
        lines.join("\n")
    }
}

impl View for Overview {
    fn text(&self, screen: &Screen) -> String {
        let row = |it: &Glance| {
            let progress = if it.tasks > 0 {
                format!("{}/{}", it.tasks_done, it.tasks)
            } else {
                String::new()
            };
            [
                it.project.clone(),
                it.stage.clone().unwrap_or_default(),
                progress,
                late(it.weeks_late),
                counts(&[(it.questions, "question")]),
            ]
        };
        let mut lines = screen.table(self.projects.iter().map(row));
        lines.extend(
            self.pick
                .iter()
                .map(|it| format!("\n{}", advice(screen, it))),
        );
        lines_or(lines, BEGIN)
    }
}
