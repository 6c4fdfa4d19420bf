//! Why a value was refused.

use crate::text::cut;

/// A value that does not belong in the record.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Invalid {
    #[error("{0} is empty")]
    Empty(&'static str),
    #[error("{what} is over the limit of {limit}")]
    TooLong {
        what: &'static str,
        limit: &'static str,
    },
    #[error("'{got}' is not {what}: use {expected}")]
    Form {
        got: String,
        what: &'static str,
        expected: String,
    },
}

impl Invalid {
    /// `got` is not `what`; `expected` says what would do.
    pub fn form(got: &str, what: &'static str, expected: impl Into<String>) -> Self {
        Self::Form {
            got: cut(got, 60).into_owned(),
            what,
            expected: expected.into(),
        }
    }
}
