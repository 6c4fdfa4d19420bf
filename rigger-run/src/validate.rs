//! Judging a run's commit: the task's scope, the project's gate, and the registered validators.

use rigger_core::Task;
use rigger_core::text::{cut, joined};
use rigger_domain::ties::covers;
use rigger_ops::{Error, Result};
use rigger_os::process::End;
use serde::Deserialize;
use serde_json::Value;

use crate::config::Config;
use crate::output::Captured;

/// How much of a failed command's output goes back to the assistant.
const TAIL: usize = 4000;

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default)]
pub struct Judgement {
    pub id: String,
    pub passed: bool,
    pub summary: String,
    pub details: Value,
    /// The validator itself did not work, which the assistant cannot mend.
    #[serde(skip)]
    pub is_broken: bool,
    /// What the owner and the assistant must know of a check that fails only in a clean checkout.
    #[serde(skip)]
    pub only_when_clean: Option<String>,
}

impl Judgement {
    pub fn for_the_assistant(&self) -> String {
        let details = match &self.details {
            Value::Null => String::new(),
            Value::String(text) => format!("\n\n{text}"),
            other => format!("\n\n{other}"),
        };
        let caveat = self
            .only_when_clean
            .as_ref()
            .map(|caveat| format!("\n\nIt fails {caveat}"))
            .unwrap_or_default();
        cut(
            &format!("{} failed: {}{caveat}{details}", self.id, self.summary),
            2 * TAIL,
        )
        .into_owned()
    }
}

pub fn labelled<'a>(task: &'a Task, prefix: &'a str) -> impl Iterator<Item = &'a str> {
    task.labels
        .iter()
        .filter_map(move |label| label.strip_prefix(prefix))
        .map(str::trim)
}

/// The ids and commands of the validators that the task names, or of all if it names none.
pub fn chosen<'a>(config: &'a Config, task: &'a Task) -> Result<Vec<(&'a str, &'a str)>> {
    let registered = |id| {
        let hint = format!("`rigger project set --validator {id}=CMD` registers it");
        config
            .validators
            .get(id)
            .map(|command| (id, command.as_str()))
            .ok_or_else(|| {
                Error::missing(
                    format!(
                        "task {} names the validator {id}, which is not registered",
                        task.id
                    ),
                    hint,
                )
            })
    };
    let named: Vec<_> = labelled(task, "validator:")
        .map(registered)
        .collect::<Result<_>>()?;
    Ok(if named.is_empty() {
        config
            .validators
            .iter()
            .map(|(id, command)| (id.as_str(), command.as_str()))
            .collect()
    } else {
        named
    })
}

pub fn scope(task: &Task, changed: &[String]) -> Option<Judgement> {
    let globs: Vec<&str> = labelled(task, "scope:").collect();
    let outside: Vec<&String> = changed
        .iter()
        .filter(|path| !globs.iter().any(|glob| covers(glob, path)))
        .collect();
    let summary = match &outside[..] {
        [] => "every change is in scope".to_owned(),
        _ => format!(
            "these files are outside {}: {}",
            globs.join(", "),
            joined(outside.iter().take(50), ", ")
        ),
    };
    (!globs.is_empty()).then(|| Judgement {
        id: "scope".into(),
        passed: outside.is_empty(),
        summary,
        ..Judgement::default()
    })
}

/// A command that judges a checkout.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Check<'a> {
    pub id: &'a str,
    pub command: &'a str,
    /// Whether it is a validator, which may print its verdict and can say that it could not judge.
    pub speaks: bool,
}

fn tail(output: &Captured) -> Value {
    let output = &output.shown;
    Some(output[output.floor_char_boundary(output.len().saturating_sub(TAIL))..].trim())
        .filter(|it| !it.is_empty())
        .into()
}

pub fn ending(end: End) -> String {
    match end {
        End::Exit(code) => format!("exited with {code}"),
        End::TimedOut => "ran out of time".into(),
        End::Signal | End::Stopped => "was killed".into(),
    }
}

impl Check<'_> {
    /// Exit 0 passes. For a validator 1 fails and anything else is an error, and one that says it
    /// failed has failed.
    pub fn judge(&self, end: End, output: &Captured) -> Judgement {
        let said = [output.unfiltered.trim()]
            .into_iter()
            .chain(output.unfiltered.lines().rev())
            .filter(|_| self.speaks);
        let said = said
            .into_iter()
            .find_map(|json| serde_json::from_str::<Judgement>(json).ok());
        let subject = if self.speaks {
            "it".to_owned()
        } else {
            format!("`{}`", self.command)
        };
        let said = said.unwrap_or_else(|| Judgement {
            passed: true,
            summary: format!("{subject} {}", ending(end)),
            details: tail(output),
            ..Judgement::default()
        });
        Judgement {
            id: self.id.to_owned(),
            passed: said.passed && end == End::Exit(0),
            is_broken: self.speaks && !matches!(end, End::Exit(0 | 1)),
            ..said
        }
    }
}
