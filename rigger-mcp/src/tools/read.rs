//! The tools that only read.

use rigger_ops::{Context, Place, Result, packet, search};
use rigger_run::channel::{self, Call};
use schemars::JsonSchema;
use serde::Deserialize;

use super::arguments::{Arguments, Id, named, task, text};

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Packet {
    project: Option<String>,
    budget: Option<usize>,
    about: Option<String>,
    files: Option<Vec<String>>,
    #[schemars(with = "Option<String>")]
    task: Option<Id>,
}

impl Arguments for Packet {
    fn call(self, cx: &Context) -> Result<String> {
        let project = named(&self.project);
        let request = packet::Request {
            budget: self.budget,
            about: self.about,
            task: task(self.task),
            files: self.files.unwrap_or_default(),
            ..Default::default()
        };
        text(cx, Call::Context(request).make(cx, project))
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct OneEvent {
    project: Option<String>,
    id: Id,
}

impl Arguments for OneEvent {
    fn call(self, cx: &Context) -> Result<String> {
        let project = named(&self.project);
        text(cx, Call::Event(self.id.name()).make(cx, project))
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Find {
    project: Option<String>,
    query: String,
    kind: Option<String>,
    limit: Option<usize>,
}

impl Arguments for Find {
    fn call(self, cx: &Context) -> Result<String> {
        let project = named(&self.project);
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
