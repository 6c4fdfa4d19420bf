//! What an import took and what it passed over.

use schemars::JsonSchema;
use serde::Serialize;

use super::admit::Admitted;

#[derive(Debug, Clone, Default, Serialize, JsonSchema)]
pub struct Taken {
    pub added: usize,
    pub updated: usize,
    pub unchanged: usize,
    pub passed_over: Vec<PassedOver>,
    pub warnings: Vec<String>,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct PassedOver {
    pub item: String,
    pub why: String,
}

impl Taken {
    pub fn pass_over(&mut self, item: impl ToString, why: impl ToString) {
        self.passed_over.push(PassedOver {
            item: item.to_string(),
            why: why.to_string(),
        });
    }

    pub fn count(&mut self, admitted: &Admitted) {
        match admitted {
            Admitted::Added(_) => self.added += 1,
            Admitted::Amended(_) => self.updated += 1,
            Admitted::Known(_) | Admitted::Erased => self.unchanged += 1,
        }
    }

    /// Counts an item that the record had already.
    pub fn count_known(&mut self, changed: bool) {
        if changed {
            self.updated += 1;
        } else {
            self.unchanged += 1;
        }
    }
}
