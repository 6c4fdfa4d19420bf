//! Task sources: a tracker's issues as tasks, and a run's progress written back.

mod exec;
mod github;
mod linear;

use std::collections::HashSet;
use std::str::FromStr;

use rigger_core::{Invalid, Issue, Task, words};
use rigger_ops::import::{Import, mirror};
use rigger_ops::{Context, Error, Mode, OnDisk, Place, Result};

use crate::config::{Config, Switch};

/// A source with more issues than this is refused, not cut.
const MOST_ISSUES: usize = 5000;
/// Marks the one comment that rigger keeps on an issue.
const STICKY: &str = "<!-- rig:status-comment -->";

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
    fn name(&self) -> String {
        match self {
            Self::Github(Some(repository)) => format!("github/{repository}"),
            Self::Github(None) => "github".into(),
            Self::Linear(_) => "linear".into(),
            Self::Exec(_) => "exec".into(),
        }
    }

    fn key_of<'a>(&self, task: &'a Task) -> Option<&'a str> {
        task.source
            .as_ref()?
            .strip_prefix(&self.name())?
            .strip_prefix(':')
    }
}

words! {
    /// Where a run has got, as a tracker is told.
    Phase, "a phase" {
        Running = "in_progress",
        InReview = "under_review",
        Fixing = "ci_fixing",
        Merging = "merging",
        NeedsAttention = "needs_attention",
        Merged = "closed",
    }
}

/// What the `depends-on:` lines of a description name.
fn dependencies(description: &str) -> impl Iterator<Item = &str> {
    let lists = description
        .lines()
        .filter_map(|line| line.split_once(':'))
        .filter(|(label, _)| {
            label
                .trim_matches([' ', '-', '*', '\t'])
                .replace(' ', "-")
                .eq_ignore_ascii_case("depends-on")
        });
    lists
        .flat_map(|(_, list)| list.split([',', ' ', '*']))
        .map(|key| key.trim().trim_end_matches('.'))
        .filter(|key| !key.is_empty())
}

/// `open`, and each of `known` that is open no longer as `read` gives it.
fn with_closed(
    cx: &Context,
    mut open: Vec<Issue>,
    known: &[&str],
    read: impl Fn(&str) -> Result<Issue>,
) -> Vec<Issue> {
    let listed: HashSet<&str> = open.iter().map(|issue| issue.key.as_str()).collect();
    let left: Vec<&str> = known
        .iter()
        .copied()
        .filter(|key| open.len() <= MOST_ISSUES && !listed.contains(key))
        .collect();
    for (done, key) in left.iter().enumerate() {
        cx.progress("reading closed issues", done, Some(left.len()));
        match read(key) {
            Ok(closed) => open.push(Issue {
                key: (*key).to_owned(),
                ..closed
            }),
            Err(error) => cx.notice(format!(
                "{key} is no longer listed, and its task stays open: {error}"
            )),
        }
    }
    open
}

pub fn pull(cx: &Context, project: Option<&str>, mode: Mode) -> Result<Import> {
    let mut place = cx.place_to_write(project)?;
    // The remote says whose issues these are.
    rigger_ops::sync::catch_up(cx, &mut place);
    let hint = format!(
        "`rigger project set {} --source github` names one",
        place.word()
    );
    let source: Source = Config::of(cx, &place)?
        .source
        .ok_or_else(|| Error::missing(format!("{} has no task source", place.name()), hint))?
        .parse()?;
    let open = cx.read(|reader| Ok(reader.open_tasks(place.id())?))?;
    let open: Vec<&str> = open.iter().filter_map(|task| source.key_of(task)).collect();
    let issues: Vec<Issue> = match &source {
        Source::Github(repository) => github::issues(cx, &place, repository.as_deref(), &open)?,
        Source::Linear(team) => linear::issues(cx, team.as_deref(), &open)?,
        Source::Exec(command) => exec::issues(&place, command)?,
    };
    if issues.len() > MOST_ISSUES {
        return Err(Error::refused(
            format!("the source has more than {MOST_ISSUES} issues, and none was taken"),
            "narrow it: one team, or `exec:` with a filter",
        ));
    }
    mirror(cx, &place, &source.name(), issues, mode)
}

pub(crate) fn write_back(
    cx: &Context,
    place: &Place,
    config: &Config,
    task: &Task,
    phase: Phase,
    text: &str,
) -> Result<()> {
    let source = config
        .source
        .as_deref()
        .filter(|_| config.write_back == Some(Switch::On))
        .map(Source::from_str)
        .transpose()?;
    let Some((key, source)) = source.and_then(|source| Some((source.key_of(task)?, source))) else {
        return Ok(());
    };
    // In the project's own directory, since the run could have changed a script in its worktree.
    let place = Place::of(place.project.clone());
    let comment = format!("{text}\n\n{STICKY}");
    match source {
        Source::Github(repository) => {
            github::update(cx, &place, repository.as_deref(), key, phase, &comment)
        }
        Source::Linear(_) => linear::update(cx, key, phase, &comment),
        Source::Exec(command) => exec::update(&place, &command, key, phase, text),
    }
}
