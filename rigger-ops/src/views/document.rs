//! Documents.

use crate::document::{Attachments, Listed, Removal, Removed, Rules, Shown, Written};
use crate::{Clock, ListView, Screen, View, lines_or};

impl View for Written {
    fn text(&self, _: &Screen) -> String {
        let verb = if self.changed {
            "Wrote"
        } else {
            "Nothing changed in"
        };
        format!(
            "{verb} document {} ({}).",
            self.document.slug, self.document.id
        )
    }
}

impl View for Shown {
    fn text(&self, _: &Screen) -> String {
        self.whole_text.clone()
    }
}

impl ListView for Listed {
    fn text(all: &[Self], screen: &Screen) -> String {
        let row = |it: &Listed| {
            [
                it.slug.clone(),
                it.kind.to_string(),
                screen.day(it.updated_at).to_string(),
                it.title.clone(),
            ]
        };
        lines_or(
            screen.table(all.iter().map(row)),
            "No documents. `rigger doc add TITLE` writes one.",
        )
    }
}

impl View for Attachments {
    fn text(&self, screen: &Screen) -> String {
        let rows = self.files.iter().map(|it| {
            [
                it.path.clone(),
                format!("{} bytes", it.bytes),
                screen.day(it.updated_at).to_string(),
            ]
        });
        lines_or(screen.table(rows), "No attachments.")
    }
}

impl View for Removed {
    fn text(&self, _: &Screen) -> String {
        match &self.removed {
            Removal::Document { slug, .. } => format!("Removed document {slug}."),
            Removal::Attachment { file, .. } => format!("Removed attachment {file}."),
        }
    }
}

impl View for Rules {
    fn text(&self, _: &Screen) -> String {
        let texts = self
            .line
            .iter()
            .chain(&self.project_rules)
            .map(|text| format!("{}\n", text.trim_end()));
        lines_or(
            texts.collect(),
            "No rules are written down. `rigger doc add Rituals --kind rituals` writes them.",
        )
    }
}
