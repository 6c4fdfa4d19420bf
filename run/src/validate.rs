//! Judging a run's worktree: the task's scope, the project's gate, and the registered validators.

use rigger_core::Task;
use rigger_core::text::{cut, joined};
use rigger_ops::event::files::covers;
use rigger_ops::{Error, Result};
use rigger_os::process::{End, Outcome};
use serde::Deserialize;
use serde_json::Value;

use crate::config::Config;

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
}

impl Judgement {
    pub fn for_the_assistant(&self) -> String {
        let details = match &self.details {
            Value::Null => String::new(),
            Value::String(text) => format!("\n\n{text}"),
            other => format!("\n\n{other}"),
        };
        cut(&format!("{} failed: {}{details}", self.id, self.summary), 2 * TAIL).into_owned()
    }
}

pub fn labelled<'a>(task: &'a Task, prefix: &'a str) -> impl Iterator<Item = &'a str> {
    task.labels.iter().filter_map(move |label| label.strip_prefix(prefix)).map(str::trim)
}

/// The ids and commands of the validators that the task names, or of all if it names none.
pub fn chosen<'a>(config: &'a Config, task: &'a Task) -> Result<Vec<(&'a str, &'a str)>> {
    let registered = |id| {
        let hint = format!("`rigger project set --validator {id}=CMD` registers it");
        config.validators.get(id).map(|command| (id, command.as_str())).ok_or_else(|| {
            Error::missing(format!("task {} names the validator {id}, which is not registered", task.id), hint)
        })
    };
    let named: Vec<_> = labelled(task, "validator:").map(registered).collect::<Result<_>>()?;
    Ok(if named.is_empty() {
        config.validators.iter().map(|(id, command)| (id.as_str(), command.as_str())).collect()
    } else {
        named
    })
}

pub fn scope(task: &Task, changed: &[String]) -> Option<Judgement> {
    let globs: Vec<&str> = labelled(task, "scope:").collect();
    let outside: Vec<&String> = changed.iter().filter(|path| !globs.iter().any(|glob| covers(glob, path))).collect();
    let summary = match &outside[..] {
        [] => "every change is in scope".to_owned(),
        _ => format!("these files are outside {}: {}", globs.join(", "), joined(outside.iter().take(50), ", ")),
    };
    (!globs.is_empty()).then(|| Judgement {
        id: "scope".into(),
        passed: outside.is_empty(),
        summary,
        ..Judgement::default()
    })
}

fn tail(outcome: &Outcome) -> Value {
    let output = outcome.text() + &String::from_utf8_lossy(&outcome.stderr);
    Some(output[output.floor_char_boundary(output.len().saturating_sub(TAIL))..].trim())
        .filter(|it| !it.is_empty())
        .into()
}

fn ending(outcome: &Outcome) -> String {
    match outcome.end {
        End::Exit(code) => format!("exited with {code}"),
        End::TimedOut => "ran out of time".into(),
        End::Signal | End::Stopped => "was killed".into(),
    }
}

pub fn gate(command: &str, outcome: &Outcome) -> Judgement {
    let summary = format!("`{command}` {}", ending(outcome));
    Judgement { id: "gate".into(), passed: outcome.succeeded(), summary, details: tail(outcome), is_broken: false }
}

/// Exit 0 passes, 1 fails and anything else is an error. A validator that says it failed has failed.
pub fn executable(id: &str, outcome: &Outcome) -> Judgement {
    let text = outcome.text();
    let said = [text.trim()]
        .into_iter()
        .chain(text.lines().rev())
        .find_map(|json| serde_json::from_str::<Judgement>(json).ok());
    let said = said.unwrap_or_else(|| Judgement {
        passed: true,
        summary: format!("it {}", ending(outcome)),
        details: tail(outcome),
        ..Judgement::default()
    });
    Judgement {
        id: id.to_owned(),
        passed: said.passed && outcome.succeeded(),
        is_broken: !matches!(outcome.end, End::Exit(0 | 1)),
        ..said
    }
}
