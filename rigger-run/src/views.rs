//! The text of each outcome.

use rigger_ops::{Screen, View, section, table};
use serde_json::Value;

use crate::config::Configured;

impl View for Configured {
    fn text(&self, screen: &Screen) -> String {
        let fields = serde_json::to_value(&self.runs).unwrap_or_default();
        let row = |(name, value): (&String, &Value)| {
            [name.replace('_', " "), value.as_str().map_or_else(|| value.to_string(), str::to_owned)]
        };
        let rows = fields.as_object().into_iter().flatten().map(row);
        let mut lines = vec![self.project.text(screen)];
        section(&mut lines, "Runs", table(rows, None));
        lines.join("\n")
    }
}
