//! What may be worth tidying.

use rigger_core::text::{count, one_line};

use crate::tidy::{Entry, Orphan, Untidy};
use crate::{Screen, View, section};

fn pair(pair: &[Entry]) -> impl Iterator<Item = String> {
    let line = |(entry, lead): (&Entry, &str)| {
        format!(
            "{lead}[{}] {} · {}",
            entry.id,
            entry.kind,
            one_line(&entry.text)
        )
    };
    pair.iter().zip(["", "  and "]).map(line)
}

fn orphan(note: &Orphan) -> String {
    format!(
        "[{}] {} · {}",
        note.id,
        one_line(&note.files.join(", ")),
        note.text
    )
}

impl View for Untidy {
    fn text(&self, _: &Screen) -> String {
        let mut lines = Vec::new();
        let heading = "Likely duplicates (`rigger retract ID` takes a note back, and `rigger task status ID dropped` a task)";
        section(
            &mut lines,
            heading,
            self.duplicates.iter().flat_map(|it| pair(it)),
        );
        let heading = "Notes whose files are gone (`rigger amend ID --file PATH` ties one anew)";
        section(&mut lines, heading, self.files_gone.iter().map(orphan));
        if lines.is_empty() {
            lines.push("Nothing needs tidying.".to_owned());
        }
        if !self.by_meaning {
            lines.push(
                "\nOnly words were compared. With a model (`rigger model install`), meanings are."
                    .to_owned(),
            );
        }
        if self.not_compared > 0 {
            lines.push(format!(
                "\nNot compared: {}.",
                count(self.not_compared, "older note")
            ));
        }
        lines.join("\n")
    }
}
