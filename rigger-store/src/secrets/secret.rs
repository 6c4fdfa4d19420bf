//! One credential that was found.

use rigger_core::splice::{self, Replacement};
use std::ops::Range;

/// A credential in a text.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Secret {
    pub span: Range<usize>,
    pub kind: &'static str,
}

impl Secret {
    pub fn replacement(&self) -> Replacement {
        Replacement {
            span: self.span.clone(),
            text: splice::redacted(self.kind),
        }
    }
}
