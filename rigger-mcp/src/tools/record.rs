//! The tools that write events.

use rigger_core::Kind;
use rigger_ops::event::{self, Resolution, Revision};
use rigger_ops::{Context, Result};
use rigger_run::channel::Call;
use schemars::JsonSchema;
use serde::Deserialize;

use super::arguments::{Arguments, Id, text};

fn record(cx: &Context, project: Option<&str>, note: event::Note) -> Result<String> {
    text(cx, Call::Note(note.into()).make(cx, project))
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct Decision {
    project: Option<String>,
    text: String,
    task: Option<String>,
    files: Option<Vec<String>>,
    supersedes: Option<Id>,
    principle: Option<String>,
}

impl Arguments for Decision {
    fn call(self, cx: &Context) -> Result<String> {
        let project = self.project.as_deref();
        let note = event::Note {
            kind: Some(Kind::Decision),
            task: self.task.map(Into::into),
            text: self.text,
            files: self.files.unwrap_or_default(),
            supersedes: self.supersedes.map(Id::name),
            principle: self.principle,
            names_similar: true,
            ..Default::default()
        };
        record(cx, project, note)
    }
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct Finding {
    project: Option<String>,
    text: String,
    task: Option<String>,
    files: Option<Vec<String>>,
}

impl Arguments for Finding {
    fn call(self, cx: &Context) -> Result<String> {
        let project = self.project.as_deref();
        let note = event::Note {
            kind: Some(Kind::Finding),
            task: self.task.map(Into::into),
            text: self.text,
            files: self.files.unwrap_or_default(),
            ..Default::default()
        };
        record(cx, project, note)
    }
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct Pitfall {
    project: Option<String>,
    text: String,
    task: Option<String>,
    files: Option<Vec<String>>,
    supersedes: Option<Id>,
}

impl Arguments for Pitfall {
    fn call(self, cx: &Context) -> Result<String> {
        let project = self.project.as_deref();
        let note = event::Note {
            kind: Some(Kind::Pitfall),
            task: self.task.map(Into::into),
            supersedes: self.supersedes.map(Id::name),
            names_similar: true,
            text: self.text,
            files: self.files.unwrap_or_default(),
            ..Default::default()
        };
        record(cx, project, note)
    }
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct Change {
    project: Option<String>,
    text: String,
    task: Option<String>,
}

impl Arguments for Change {
    fn call(self, cx: &Context) -> Result<String> {
        let project = self.project.as_deref();
        let note = event::Note {
            kind: Some(Kind::Change),
            task: self.task.map(Into::into),
            text: self.text,
            ..Default::default()
        };
        record(cx, project, note)
    }
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct NextStep {
    project: Option<String>,
    text: String,
    task: Option<String>,
}

impl Arguments for NextStep {
    fn call(self, cx: &Context) -> Result<String> {
        let project = self.project.as_deref();
        let note = event::Note {
            kind: Some(Kind::Next),
            task: self.task.map(Into::into),
            text: self.text,
            ..Default::default()
        };
        record(cx, project, note)
    }
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct Question {
    project: Option<String>,
    text: String,
    task: Option<String>,
    due: Option<String>,
}

impl Arguments for Question {
    fn call(self, cx: &Context) -> Result<String> {
        let project = self.project.as_deref();
        let note = event::Note {
            kind: Some(Kind::Question),
            task: self.task.map(Into::into),
            text: self.text,
            due: self.due,
            ..Default::default()
        };
        record(cx, project, note)
    }
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct Wish {
    project: Option<String>,
    text: String,
}

impl Arguments for Wish {
    fn call(self, cx: &Context) -> Result<String> {
        let project = self.project.as_deref();
        let note = event::Note {
            kind: Some(Kind::Wish),
            from: event::asker(cx, project)?,
            text: self.text,
            ..Default::default()
        };
        record(cx, project, note)
    }
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Refusal {
    Decline,
    Reopen,
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct Resolve {
    project: Option<String>,
    id: Id,
    answer: Option<String>,
    action: Option<Refusal>,
}

impl Arguments for Resolve {
    fn call(self, cx: &Context) -> Result<String> {
        let project = self.project.as_deref();
        let answer = self.answer.as_deref();
        let resolution = match self.action {
            None => Resolution::Accept {
                answer,
                stage: None,
            },
            Some(Refusal::Decline) => Resolution::Decline { why: answer },
            Some(Refusal::Reopen) => Resolution::Reopen,
        };
        text(cx, event::resolve(cx, project, &self.id.name(), resolution))
    }
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum ReviseAction {
    Amend,
    Retract,
    Pin,
    Unpin,
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct Revise {
    project: Option<String>,
    id: Id,
    action: ReviseAction,
    text: Option<String>,
    files: Option<Vec<String>>,
}

impl Arguments for Revise {
    fn call(self, cx: &Context) -> Result<String> {
        let project = self.project.as_deref();
        let revision = match self.action {
            ReviseAction::Amend => Revision::Amend {
                text: self.text.or_else(|| self.files.is_none().then(String::new)),
                files: self.files.unwrap_or_default(),
            },
            ReviseAction::Retract => Revision::Retract { why: self.text },
            ReviseAction::Pin => Revision::Pin,
            ReviseAction::Unpin => Revision::Unpin,
        };
        text(cx, event::revise(cx, project, &self.id.name(), revision))
    }
}
