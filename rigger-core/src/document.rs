//! Documents and diary entries, whose text is a chain of revisions.

use jiff::Timestamp;
use jiff::civil::Date;

use crate::{DocumentId, ProjectId, Quote, Uid, words};

words! {
    /// What a document is for.
    #[derive(Default)]
    DocumentKind, "a kind of document" {
        Vision = "vision",
        Decisions = "decisions",
        Rituals = "rituals",
        Research = "research",
        #[default]
        Other = "other",
        Diary = "diary",
    }
}

impl DocumentKind {
    /// Whether a project has at most one document of this kind.
    pub fn is_single(self) -> bool {
        matches!(self, Self::Vision | Self::Decisions | Self::Rituals)
    }
}

/// A document or a diary entry, without its text.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Document {
    pub id: DocumentId,
    pub uid: Uid,
    pub project: ProjectId,
    pub kind: DocumentKind,
    /// Empty for a diary entry.
    pub slug: String,
    /// For a diary entry, its whole heading.
    pub title: String,
    /// The day of a diary entry.
    pub day: Option<Date>,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
    pub bytes: usize,
    pub removed: bool,
}

/// One wording of a document.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Revision {
    pub id: i64,
    pub uid: Uid,
    pub project: ProjectId,
    pub document: DocumentId,
    /// The wordings that its writer had seen and replaced.
    pub parents: Vec<Uid>,
    pub at: Timestamp,
    pub writer: Option<String>,
    pub body: String,
    /// Where its text repeats events.
    pub quotes: Vec<Quote>,
}

/// The letters and digits of `title` that `keep` accepts, in lower case with hyphens between the
/// words.
pub fn slug(title: &str, keep: impl Fn(&char) -> bool) -> String {
    let words = title.split(|c| !keep(&c)).filter(|word| !word.is_empty());
    let whole = words.collect::<Vec<_>>().join("-").to_lowercase();
    whole
        .chars()
        .take(80)
        .collect::<String>()
        .trim_end_matches('-')
        .to_owned()
}
