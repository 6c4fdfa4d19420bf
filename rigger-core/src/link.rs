//! Ties between projects.

use jiff::Timestamp;

use crate::{ProjectId, VersionId, words};

words! {
    /// How one project stands to another.
    #[derive(Default)]
    LinkKind, "a kind of link" {
        /// They ship together.
        #[default]
        Pair = "pair",
        /// It depends on the other.
        Consumer = "consumer",
        /// The other depends on it.
        Donor = "donor",
    }
}

impl LinkKind {
    /// The same tie, seen from the other end.
    pub fn reversed(self) -> Self {
        match self {
            Self::Pair => Self::Pair,
            Self::Consumer => Self::Donor,
            Self::Donor => Self::Consumer,
        }
    }
}

/// A tie from one project, or one version of it, to another.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Link {
    pub id: i64,
    pub kind: LinkKind,
    pub project: ProjectId,
    pub version: Option<VersionId>,
    pub other: ProjectId,
    pub other_version: Option<VersionId>,
    pub note: Option<String>,
    pub created_at: Timestamp,
}
