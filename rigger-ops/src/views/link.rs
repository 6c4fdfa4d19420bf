//! Links between projects.

use rigger_domain::oversight::links::End;

use crate::oversee::link::{Added, Drift, Links, Parted, Removed, Seen};
use crate::{Screen, View, lines_or};

fn end(end: &End) -> String {
    match &end.version {
        Some(version) => format!("{}@{version}", end.project),
        None => end.project.clone(),
    }
}

pub(super) fn row(link: &Seen) -> [String; 3] {
    let verb = ["ships with", "depends on", "is depended on by"][link.kind as usize];
    [
        format!("[{}]", link.id),
        format!("{} {verb} {}", end(&link.near), end(&link.far)),
        link.note.clone().unwrap_or_default(),
    ]
}

pub(super) fn parted(pair: &Parted) -> String {
    let ahead = end(&pair.ahead);
    let behind = end(&pair.behind);
    match pair.versions {
        Some(versions) => format!("{ahead} has run {versions} releases ahead of {behind}"),
        None => format!("{ahead} shipped without {behind}"),
    }
}

impl View for Added {
    fn text(&self, _: &Screen) -> String {
        row(&self.link).join(" ").trim_end().to_owned()
    }
}

impl View for Links {
    fn text(&self, screen: &Screen) -> String {
        lines_or(
            screen.table(self.0.iter().map(row)),
            "No links. `rigger link add FROM TO` makes one.",
        )
    }
}

impl View for Removed {
    fn text(&self, _: &Screen) -> String {
        format!("Removed link [{}].", self.removed)
    }
}

impl View for Drift {
    fn text(&self, _: &Screen) -> String {
        lines_or(self.0.iter().map(parted).collect(), "No pair has parted.")
    }
}
