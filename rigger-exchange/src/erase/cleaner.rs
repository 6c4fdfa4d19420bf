//! What every step of an erasure is given.

use rigger_core::erasure::{Erasure, Traces};
use rigger_workspace::{Context, Place};

/// One erasure in one project.
pub(super) struct Cleaner<'a> {
    pub cx: &'a Context,
    pub place: &'a Place,
    pub erasure: &'a Erasure,
    pub traces: &'a Traces,
}

impl Cleaner<'_> {
    /// A name as it may be printed.
    pub fn without_the_string(&self, name: &str) -> String {
        let Erasure::Text(needle) = self.erasure else {
            return name.to_owned();
        };
        let name = needle.erased_from(name);
        needle
            .as_slug()
            .map_or(name.clone(), |slug| slug.erased_from(&name))
    }
}
