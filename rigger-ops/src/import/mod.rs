//! Ways in from where people keep their notes now. Each can be run again, and each keeps its source's dates.

mod adopt;
mod adr;
mod beads;
mod changelog;
pub mod mirror;
mod old_database;

use rigger_core::text::count;
use serde::Serialize;

use crate::{Context, Place, Report, Result};

pub use adopt::adopt;
pub use adr::adr;
pub use beads::beads;
pub use changelog::changelog;
pub use old_database::from_rigger;

/// What an import took and what it passed over.
#[derive(Debug, Clone, Default, Serialize)]
pub struct Taken {
    pub project: String,
    pub added: usize,
    pub updated: usize,
    pub unchanged: usize,
    pub passed_over: Vec<PassedOver>,
    pub warnings: Vec<String>,
}

#[derive(Debug, Clone, Serialize)]
pub struct PassedOver {
    pub item: String,
    pub why: String,
}

impl Taken {
    pub fn pass_over(&mut self, item: impl ToString, why: impl ToString) {
        self.passed_over.push(PassedOver { item: item.to_string(), why: why.to_string() });
    }

    fn count(&mut self, is_new: bool, changed: bool) {
        *if is_new {
            &mut self.added
        } else if changed {
            &mut self.updated
        } else {
            &mut self.unchanged
        } += 1;
    }

    pub fn report(self, place: &Place, noun: &str, check: bool) -> Report<Self> {
        let Self { added, updated, unchanged, .. } = self;
        let verb = if check { "Would add" } else { "Added" };
        let mut lines = vec![format!(
            "{verb} {} to {}; {updated} updated, {unchanged} already there.",
            count(added, noun),
            place.name()
        )];
        lines.extend(self.passed_over.iter().map(|it| format!("passed over {}: {}", it.item, it.why)));
        lines.extend(self.warnings.iter().map(|warning| format!("warning: {warning}")));
        Report::of_lines(Self { project: place.name().to_owned(), ..self }, lines, "")
    }
}

fn target(cx: &Context, project: Option<&str>, check: bool) -> Result<Place> {
    if check { cx.place_to_rehearse(project) } else { cx.place_to_write(project) }
}
