//! Connecting assistants.

use crate::assistant::setup::{Connected, SetUp, Skill};
use crate::{Screen, View, lines_or};

impl View for SetUp {
    fn text(&self, _: &Screen) -> String {
        let mode = self.request.mode;
        let verb = if self.request.remove {
            mode.tense("removed from", "would remove from")
        } else {
            mode.tense("registered in", "would register in")
        };
        let mut lines = Vec::new();
        for Connected {
            assistant,
            changed,
            notes,
        } in &self.assistants
        {
            if changed.is_empty() {
                lines.push(format!("{assistant}: nothing to change"));
            } else {
                lines.push(format!("{assistant}: {verb} {}", changed.join(", ")));
            }
            lines.extend(notes.iter().map(|note| format!("  {note}")));
        }
        lines.extend(self.offer.map(|offer| format!("{offer}.")));
        let none = "No assistant was found. Name one: `rigger setup claude`, codex, gemini, \
                    cursor or vscode.";
        lines_or(lines, if self.has_failed { "" } else { none })
    }

    fn has_failed(&self) -> bool {
        self.has_failed
    }
}

impl View for Skill {
    fn text(&self, _: &Screen) -> String {
        self.text.clone()
    }
}
