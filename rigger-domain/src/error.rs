//! Why a rule did not let a request through.

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The request names something that does not exist.
    #[error("{what}")]
    Missing { what: String, hint: String },
    /// The request is understood, and a rule forbids it.
    #[error("{why}")]
    Refused { why: String, hint: String },
    #[error(transparent)]
    Invalid(#[from] rigger_core::Invalid),
    #[error(transparent)]
    Store(#[from] rigger_store::Error),
}

impl Error {
    pub fn missing(what: impl Into<String>, hint: impl Into<String>) -> Self {
        Self::Missing {
            what: what.into(),
            hint: hint.into(),
        }
    }

    pub fn refused(why: impl Into<String>, hint: impl Into<String>) -> Self {
        Self::Refused {
            why: why.into(),
            hint: hint.into(),
        }
    }
}
