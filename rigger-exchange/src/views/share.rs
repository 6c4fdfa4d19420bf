//! Sharing, and forgetting.

use rigger_core::summary::head;
use rigger_core::text::{count, joined};
use rigger_store::exchange::Line;
use rigger_workspace::{ListView, Screen, View, lines_or};

use crate::share::{Merged, Shared, SharedAll, Stopped, Traffic};

fn or(nothing: &str, what: impl ToString) -> String {
    Some(what.to_string())
        .filter(|it| !it.is_empty())
        .unwrap_or_else(|| nothing.to_owned())
}

fn row(line: &Line) -> String {
    let text = ["title", "body", "name"]
        .iter()
        .find_map(|field| line.text(field));
    format!(
        "\n  {} {:.8} {}",
        line.entity,
        line.uid,
        head(text.unwrap_or_default())
    )
    .trim_end()
    .to_owned()
}

impl View for Shared {
    fn text(&self, _: &Screen) -> String {
        let Self {
            project,
            remote,
            reference,
            traffic,
        } = self;
        match traffic {
            Traffic::Exchanged {
                received,
                sent,
                retirement,
            } => {
                let received = or("nothing", received);
                let sent = or("nothing", sent);
                let mut text = format!(
                    "{project}: received {received}, sent {sent} ({reference} at {remote})"
                );
                text.extend(retirement.iter().map(|why| format!("\n{why}")));
                text
            }
            Traffic::WouldSend { would_send, first } => {
                let rows: String = first.iter().map(row).collect();
                format!(
                    "{project}: would send {} to {remote}{rows}",
                    count(*would_send, "row")
                )
            }
        }
    }
}

impl View for SharedAll {
    fn text(&self, screen: &Screen) -> String {
        lines_or(
            self.projects.iter().map(|it| it.text(screen)).collect(),
            "Nothing was exchanged.",
        )
    }

    fn has_failed(&self) -> bool {
        self.has_failed
    }
}

impl View for Stopped {
    fn text(&self, _: &Screen) -> String {
        format!(
            "{} is no longer shared. What the remote has stays there.",
            self.project
        )
    }
}

impl ListView for Merged {
    fn text(all: &[Self], _: &Screen) -> String {
        let line = |it: &Merged| {
            let verb = it.mode.tense("Merged", "Would merge");
            format!(
                "{verb} {} into {}.",
                or("nothing new", &it.merged),
                it.project
            )
        };
        joined(all.iter().map(line), "\n")
    }
}
