//! The tools that only read.

use rigger_ops::{Context, Place, Result, packet, search};
use rigger_run::channel::{self, Call};
use schemars::JsonSchema;
use serde::Deserialize;

use super::arguments::{Arguments, Id, text};

#[derive(Deserialize, JsonSchema)]
pub(super) struct Packet {
    project: Option<String>,
    budget: Option<usize>,
    about: Option<String>,
    files: Option<Vec<String>>,
    task: Option<String>,
}

impl Arguments for Packet {
    fn call(self, cx: &Context) -> Result<String> {
        let project = self.project.as_deref();
        let request = packet::Request {
            budget: self.budget,
            about: self.about,
            task: self.task.map(Into::into),
            files: self.files.unwrap_or_default(),
            ..Default::default()
        };
        text(cx, Call::Context(request).make(cx, project))
    }
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct OneEvent {
    project: Option<String>,
    id: Id,
}

impl Arguments for OneEvent {
    fn call(self, cx: &Context) -> Result<String> {
        let project = self.project.as_deref();
        text(cx, Call::Event(self.id.name()).make(cx, project))
    }
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct Find {
    project: Option<String>,
    query: String,
    kind: Option<String>,
    limit: Option<usize>,
}

impl Arguments for Find {
    fn call(self, cx: &Context) -> Result<String> {
        let project = self.project.as_deref();
        let here = if channel::is_inside(cx) {
            None
        } else {
            cx.here()?
        };
        let project = project.or(here.as_ref().map(Place::name));
        let find = search::Find {
            query: Some(self.query),
            kind: self.kind,
            limit: self.limit,
            ..Default::default()
        };
        text(cx, Call::Find(find).make(cx, project))
    }
}
