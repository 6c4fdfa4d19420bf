//! Why a use case failed, and what to do next.

use rigger_core::Invalid;
use rigger_store::Error as StoreError;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The request names something that does not exist.
    #[error("{what}")]
    Missing { what: String, hint: String },
    /// The request is understood, and a rule forbids it.
    #[error("{why}")]
    Refused { why: String, hint: String },
    /// Another program could not be started, or did not do its job.
    #[error("{program} failed: {said}")]
    Program { program: String, said: String },
    #[error(transparent)]
    Invalid(#[from] rigger_core::Invalid),
    #[error(transparent)]
    Budget(#[from] rigger_packet::TooSmall),
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error(transparent)]
    File(#[from] rigger_os::file::Error),
    #[error(transparent)]
    Git(#[from] rigger_git::Error),
    #[error(transparent)]
    Model(#[from] rigger_meaning::Error),
}

impl From<rigger_domain::Error> for Error {
    fn from(error: rigger_domain::Error) -> Self {
        match error {
            rigger_domain::Error::Missing { what, hint } => Self::Missing { what, hint },
            rigger_domain::Error::Refused { why, hint } => Self::Refused { why, hint },
            rigger_domain::Error::Invalid(invalid) => Self::Invalid(invalid),
            rigger_domain::Error::Store(error) => Self::Store(error),
        }
    }
}

impl From<rigger_assistants::Error> for Error {
    fn from(error: rigger_assistants::Error) -> Self {
        let hint = "mend it, then run this again; nothing of that assistant was changed";
        match error {
            rigger_assistants::Error::NoHome => Self::missing(error.to_string(), "set HOME"),
            rigger_assistants::Error::Unfit { .. } => Self::refused(error.to_string(), hint),
            rigger_assistants::Error::File(error) => Self::File(error),
        }
    }
}

impl Error {
    /// Whether another process held the write lock for too long.
    pub fn is_busy(&self) -> bool {
        matches!(self, Self::Store(StoreError::Busy))
    }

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

    pub fn program(program: impl Into<String>, said: impl ToString) -> Self {
        Self::Program {
            program: program.into(),
            said: said.to_string(),
        }
    }

    /// Wraps an I/O error with the path that it is about.
    pub fn at(path: impl Into<std::path::PathBuf>) -> impl FnOnce(std::io::Error) -> Self {
        |error| rigger_os::file::Error::at(path)(error).into()
    }

    /// The next thing to try.
    pub fn hint(&self) -> Option<String> {
        Some(match self {
            Self::Missing { hint, .. } | Self::Refused { hint, .. } if !hint.is_empty() => {
                hint.clone()
            }
            Self::Budget(rigger_packet::TooSmall::Tokens { needed, .. }) => {
                format!("ask for a budget of {needed} or more")
            }
            Self::Store(StoreError::Damaged(_) | StoreError::Foreign(_)) => {
                "`rigger restore` puts the newest good backup in its place, and keeps this file"
                    .into()
            }
            Self::Store(StoreError::Newer { .. }) => "install a newer rigger".into(),
            Self::Store(StoreError::Busy | StoreError::Replaced) => {
                "nothing was changed; run the command again".into()
            }
            Self::Store(StoreError::Full) => "free some space, then run the command again".into(),
            Self::Invalid(invalid) | Self::Store(StoreError::Invalid(invalid)) => match invalid {
                Invalid::Empty(_) => "give it some text".into(),
                Invalid::TooLong { .. } => "shorten it, or keep a long text as a document".into(),
                Invalid::Form { .. } => return None,
            },
            Self::Model(rigger_meaning::Error::Unsupported(_)) => "it runs BERT models, such as the one that `rigger model install` fetches by default".into(),
Self::Model(rigger_meaning::Error::Damaged(_)) => "`rigger model install` fetches a whole one".into(),
Self::Git(rigger_git::Error::Program(_)) => {
                "nothing is lost; mend what git names, then run the command again".into()
            }
            _ => return None,
        })
    }

    /// The cause on one line, then the hint.
    pub fn explained(&self) -> String {
        let hint = self
            .hint()
            .map(|hint| format!("\nhint: {hint}"))
            .unwrap_or_default();
        format!("{}{hint}", rigger_core::text::one_line(&self.to_string()))
    }
}
