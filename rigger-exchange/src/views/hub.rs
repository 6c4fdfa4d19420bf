//! Hubs.

use rigger_workspace::{Screen, View, lines_or, warnings};

use crate::hub::{Exported, ExportedAll, HubImport, Written};

impl View for HubImport {
    fn text(&self, _: &Screen) -> String {
        let imported = &self.imported;
        let verb = self.mode.tense("Imported", "Would import");
        let mut lines = vec![format!(
            "{verb} {} into {}: {}.",
            self.dir.display(),
            self.project,
            imported.summary()
        )];
        lines.extend(
            imported
                .dropped
                .iter()
                .map(|what| format!("dropped {what}")),
        );
        lines.extend(
            imported
                .conflicts
                .iter()
                .map(|conflict| format!("conflict: {conflict}")),
        );
        lines.extend(
            imported
                .passed_over
                .iter()
                .map(|what| format!("passed over {what}")),
        );
        lines.extend(warnings(&self.plain_warnings));
        lines.join("\n")
    }

    fn has_failed(&self) -> bool {
        self.has_unreadable_files
    }
}

impl View for Exported {
    fn text(&self, _: &Screen) -> String {
        let mut text = format!("{} in {}", self.project, self.dir.display());
        for Written {
            file,
            unchanged,
            kept,
            difference,
            ..
        } in &self.files
        {
            let verb = if *unchanged {
                "unchanged"
            } else {
                self.mode.tense("wrote", "would write")
            };
            text += &format!("\n  {verb} {file}");
            text.extend(
                kept.iter()
                    .map(|copy| format!("; its hand edits are kept in {copy}")),
            );
            text.extend(difference.lines().map(|line| format!("\n    {line}")));
        }
        text
    }
}

impl View for ExportedAll {
    fn text(&self, screen: &Screen) -> String {
        lines_or(
            self.hubs
                .iter()
                .map(|hub| hub.exported.text(screen))
                .collect(),
            "No hub was written.",
        )
    }

    fn has_failed(&self) -> bool {
        self.has_failed
    }
}
