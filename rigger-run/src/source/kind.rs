//! Which tracker a project takes its tasks from.

use std::str::FromStr;

use rigger_core::{Invalid, Task};
use rigger_ops::Result;

#[derive(Debug, Clone, PartialEq)]
pub enum Source {
    /// The repository of the project's remote, or `owner/name`.
    Github(Option<String>),
    /// Every team that the key can see, or the one with this key.
    Linear(Option<String>),
    Exec(String),
}

impl FromStr for Source {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        let (kind, rest) = text.split_once(':').map_or((text, None), |(kind, rest)| {
            (kind, Some(rest.to_owned()).filter(|it| !it.is_empty()))
        });
        match (kind, rest) {
            ("github", repository) => Ok(Self::Github(repository)),
            ("linear", team) => Ok(Self::Linear(team)),
            ("exec", Some(command)) => Ok(Self::Exec(command)),
            _ => Err(Invalid::form(
                text,
                "a source",
                "github, github:OWNER/NAME, linear, linear:TEAM or exec:CMD",
            )),
        }
    }
}

impl Source {
    /// What its tasks' `source` starts with.
    pub(super) fn name(&self) -> String {
        match self {
            Self::Github(Some(repository)) => format!("github/{repository}"),
            Self::Github(None) => "github".into(),
            Self::Linear(_) => "linear".into(),
            Self::Exec(_) => "exec".into(),
        }
    }

    pub(super) fn key_of<'a>(&self, task: &'a Task) -> Option<&'a str> {
        task.source
            .as_ref()?
            .strip_prefix(&self.name())?
            .strip_prefix(':')
    }
}
