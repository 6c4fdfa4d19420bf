//! The filter as a record applies it, with an account of what it replaced.

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;

use rigger_core::splice::{self, Replacement};

use super::{Secret, find};

#[derive(Default)]
pub(crate) struct Filter {
    pub is_off: Cell<bool>,
    /// The kinds of secret that it has replaced.
    pub redacted: RefCell<BTreeSet<&'static str>>,
}

impl Filter {
    pub fn apply(&self, text: &mut String) {
        let markers = self.markers_for(text);
        if !markers.is_empty() {
            *text = splice::apply(text, &markers);
        }
    }

    /// The markers that take the place of the secrets in `text`.
    pub fn markers_for(&self, text: &str) -> Vec<Replacement> {
        if self.is_off.get() {
            return Vec::new();
        }
        let found = find(text);
        self.redacted
            .borrow_mut()
            .extend(found.iter().map(|secret| secret.kind));
        found.iter().map(Secret::replacement).collect()
    }
}
