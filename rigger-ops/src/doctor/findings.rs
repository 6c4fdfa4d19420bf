//! What the checks have to say.

use std::fmt;

#[derive(Debug, Default)]
pub(super) struct Findings {
    /// Lines that ask for nothing.
    pub facts: Vec<String>,
    pub faults: Vec<String>,
}

impl Findings {
    pub fn fault(&mut self, fault: impl fmt::Display, remedy: impl fmt::Display) {
        self.faults.push(format!("{fault}: {remedy}"));
    }
}
