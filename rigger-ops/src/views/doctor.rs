//! What `doctor` found.

use crate::doctor::Diagnosis;
use crate::{Screen, View, section};

impl View for Diagnosis {
    fn text(&self, _: &Screen) -> String {
        let mut lines = self.facts.clone();
        if self.findings.is_empty() {
            lines.push("\nNothing needs mending.".to_owned());
        }
        section(&mut lines, "To mend", self.findings.clone());
        lines.join("\n")
    }

    fn has_failed(&self) -> bool {
        self.is_damaged
    }
}
