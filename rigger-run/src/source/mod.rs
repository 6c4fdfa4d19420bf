//! Task sources: a tracker's issues as tasks, and a run's progress written back.

mod exec;
mod github;
mod issues;
mod kind;
mod linear;

use std::str::FromStr;

use rigger_core::{Issue, Task};
use rigger_ops::import::{Import, mirror};
use rigger_ops::{Context, Error, Mode, OnDisk, Place, Result};

use self::issues::{MOST_ISSUES, STICKY};
use crate::config::{Config, Switch};

pub use self::issues::Phase;
pub use self::kind::Source;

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
