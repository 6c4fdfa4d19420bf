//! A project, and where it lives on this machine.

use jiff::Timestamp;
use serde::Serialize;

use crate::{EventId, ProjectId, Uid, words};

/// The project that holds a person's own rules. No list of projects has it.
pub const EVERYWHERE: &str = "@everywhere";

words! {
    /// What a project's directory is.
    #[derive(Default)]
    ProjectKind, "a kind of project" {
        #[default]
        Repo = "repo",
        /// A directory of work with no repository.
        Folder = "folder",
        /// A project with no directory.
        Service = "service",
    }
}

words! {
    /// How often a project is meant to ship.
    Tier, "a tier" {
        A = "A",
        B = "B",
        C = "C",
        Out = "out",
    }
}

impl Tier {
    /// The weeks between releases, unless the project sets its own.
    pub fn rhythm(self) -> Option<u32> {
        match self {
            Self::A => Some(2),
            Self::B => Some(4),
            Self::C => Some(6),
            Self::Out => None,
        }
    }
}

words! {
    /// The language of diary entries and hub files.
    #[derive(Default)]
    Language, "a language" {
        #[default]
        English = "en",
        Russian = "ru",
    }
}

/// A project. Its name, paths and commands stay on this machine.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
pub struct Project {
    pub id: ProjectId,
    pub uid: Uid,
    pub name: String,
    pub kind: ProjectKind,
    pub path: String,
    /// The common git directory, by which every worktree finds the project.
    #[serde(skip)]
    pub git_dir: Option<String>,
    /// With the remote, this recognises a checkout that has moved.
    #[serde(skip)]
    pub root_commit: Option<String>,
    pub remote: Option<String>,
    #[cfg_attr(feature = "schemars", schemars(with = "String"))]
    pub created_at: Timestamp,
    pub about: Option<String>,
    pub tier: Option<Tier>,
    pub rhythm_weeks: Option<u32>,
    pub lang: Language,
    pub tag_prefix: Option<String>,
    pub hub_path: Option<String>,
    pub gate: Option<String>,
    pub on_session_end: Option<String>,
    /// The seconds that the gate and the closing command may take.
    pub time_limit: u32,
    #[cfg_attr(feature = "schemars", schemars(with = "Option<String>"))]
    pub retired_at: Option<Timestamp>,
    pub retired_by: Option<EventId>,
    pub mark_code: Option<String>,
    pub accent: Option<String>,
    pub accent2: Option<String>,
    pub form: Option<String>,
    pub docs_url: Option<String>,
}
