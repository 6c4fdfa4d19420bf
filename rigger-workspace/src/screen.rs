//! What a view is, and what it may know of where its text goes.

use jiff::tz::TimeZone;
use rigger_core::Timestamp;
use serde::Serialize;

use crate::Clock;
use crate::table::table;

/// The outcome of a use case. Its JSON is its `Serialize`, and its text is made here, after the
/// commit.
pub trait View: Serialize {
    fn text(&self, screen: &Screen) -> String;

    /// Whether the work was done and its verdict is bad, as with a red gate.
    fn has_failed(&self) -> bool {
        false
    }
}

/// An item of an outcome that is a plain list.
pub trait ListView: Serialize + Sized {
    fn text(all: &[Self], screen: &Screen) -> String;
}

impl<Item: ListView> View for Vec<Item> {
    fn text(&self, screen: &Screen) -> String {
        Item::text(self, screen)
    }
}

#[derive(Clone, Copy)]
pub struct Screen<'a> {
    pub clock: &'a dyn Clock,
    /// The columns of the terminal, if the text goes to one.
    pub width: Option<usize>,
}

impl Clock for Screen<'_> {
    fn now(&self) -> Timestamp {
        self.clock.now()
    }

    fn zone(&self) -> &TimeZone {
        self.clock.zone()
    }
}

impl Screen<'_> {
    /// Columns that fit it.
    pub fn table<Row: IntoIterator<Item = String>>(
        &self,
        rows: impl IntoIterator<Item = Row>,
    ) -> Vec<String> {
        table(rows, self.width)
    }
}

/// The lines as one text, or `empty` when there are none.
pub fn lines_or(lines: Vec<String>, empty: &str) -> String {
    if lines.is_empty() {
        empty.to_owned()
    } else {
        lines.join("\n")
    }
}

/// Adds `rows` under `heading`, unless there are none.
pub fn section(lines: &mut Vec<String>, heading: &str, rows: impl IntoIterator<Item = String>) {
    let rows: Vec<String> = rows.into_iter().map(|row| format!("  {row}")).collect();
    if rows.is_empty() {
        return;
    }
    if !lines.is_empty() {
        lines.push(String::new());
    }
    lines.push(heading.to_owned());
    lines.extend(rows);
}

/// Each warning as a line.
pub fn warnings(warnings: &[String]) -> impl Iterator<Item = String> {
    warnings.iter().map(|warning| format!("warning: {warning}"))
}
