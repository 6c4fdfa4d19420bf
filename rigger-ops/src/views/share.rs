//! Sharing, and forgetting.

use rigger_core::summary::head;
use rigger_core::text::{count, joined};
use rigger_store::exchange::Line;

use crate::forget::Forgotten;
use crate::share::{Merged, Shared, SharedAll, Stopped, Traffic};
use crate::{Screen, View, lines_or, section};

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

impl View for Vec<Merged> {
    fn text(&self, _: &Screen) -> String {
        let line = |it: &Merged| {
            let verb = it.mode.tense("Merged", "Would merge");
            format!(
                "{verb} {} into {}.",
                or("nothing new", &it.merged),
                it.project
            )
        };
        joined(self.iter().map(line), "\n")
    }
}

impl View for Forgotten {
    fn text(&self, _: &Screen) -> String {
        let Forgotten { what, erased, .. } = self;
        let mut lines = vec![match erased {
            true => format!("Erased {what}. If it held a secret, that must still be rotated."),
            false => format!("This would erase {what}."),
        }];
        if *erased && self.shared {
            lines.push(
                "Each machine erases it at its next exchange. The host may keep unreachable \
                 objects."
                    .to_owned(),
            );
            if self.forgotten.is_empty() {
                let advice = "The string is not sent, so a teammate who has it where you did not \
                              must run this too.";
                lines.push(advice.to_owned());
            }
        }
        section(
            &mut lines,
            if *erased {
                "Changed:"
            } else {
                "It would change:"
            },
            self.places.clone(),
        );
        section(
            &mut lines,
            if *erased {
                "Not cleaned:"
            } else {
                "It would not clean:"
            },
            self.not_cleaned.clone(),
        );
        lines.join("\n")
    }

    fn has_failed(&self) -> bool {
        !self.erased
    }
}
