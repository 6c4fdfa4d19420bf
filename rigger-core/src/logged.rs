//! A commit with its whole message and its files, and a section of a repository's own documents.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::words;

/// How many digits of a hash stand for a commit in text.
const SHORT_HASH: usize = 10;

words! {
    /// What a commit did to a file.
    Touch, "a change to a file" {
        Added = "added",
        Changed = "changed",
        Deleted = "deleted",
        Renamed = "renamed",
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
pub struct FileChange {
    pub path: String,
    pub status: Touch,
    /// The path that a renamed file had.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub from: Option<String>,
}

/// A commit as `git log --name-status` tells of it.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Logged {
    pub hash: String,
    pub parents: Vec<String>,
    pub at: Timestamp,
    pub author: String,
    /// As in [`Commit`](crate::Commit). It is known only when the commit comes from git.
    pub authorship: Option<String>,
    pub message: String,
    /// How it differs from its first parent.
    pub files: Vec<FileChange>,
}

impl Logged {
    pub fn is_merge(&self) -> bool {
        self.parents.len() > 1
    }

    pub fn subject(&self) -> String {
        crate::message::subject(&self.message)
    }
}

pub fn short_hash(hash: &str) -> &str {
    &hash[..hash.floor_char_boundary(SHORT_HASH)]
}

/// The text under one heading of a Markdown file.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Section {
    pub path: String,
    /// Where it starts, counted from 1.
    pub line: usize,
    /// The file's title, and then its own heading.
    pub heading: String,
    pub text: String,
}
