//! Copies of the record.

use crate::backup::{Listing, Restored, Taken};
use crate::{Screen, View, lines_or};

impl View for Taken {
    fn text(&self, _: &Screen) -> String {
        let mut text = format!("Copied the record to {}", self.backup);
        text.extend(self.removed.iter().map(|path| format!("\nremoved {path}")));
        text
    }
}

impl View for Listing {
    fn text(&self, _: &Screen) -> String {
        let lines = self
            .backups
            .iter()
            .map(|backup| format!("{}  {}", backup.taken_at, backup.path));
        lines_or(
            lines.collect(),
            "No backups yet. `rigger backup` takes one.",
        )
    }
}

impl View for Restored {
    fn text(&self, _: &Screen) -> String {
        let mut text = format!("Restored the record from {}", self.restored);
        text.extend(
            self.set_aside
                .iter()
                .map(|path| format!("\nThe file that it replaced is now {path}")),
        );
        text
    }
}
