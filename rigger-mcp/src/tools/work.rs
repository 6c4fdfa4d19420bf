//! The tools for documents, sittings and runs.

use rigger_ops::{Context, Result, document, session};
use rigger_run::{dispatch, fleet};
use schemars::JsonSchema;
use serde::Deserialize;

use super::arguments::{Arguments, text};

#[derive(Deserialize, JsonSchema)]
pub(super) struct Doc {
    project: Option<String>,
    slug: Option<String>,
    text: Option<String>,
}

impl Arguments for Doc {
    fn call(self, cx: &Context) -> Result<String> {
        let project = self.project.as_deref();
        match (self.slug, self.text) {
            (None, None) => text(cx, document::list(cx, project, None)),
            (Some(slug), None) => text(cx, document::show(cx, project, &slug)),
            (slug, Some(body)) => text(
                cx,
                document::write(cx, project, &slug.unwrap_or_default(), &body),
            ),
        }
    }
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum SessionAction {
    Start,
    Draft,
    End,
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct Session {
    project: Option<String>,
    action: SessionAction,
    heading: Option<String>,
    text: Option<String>,
}

impl Arguments for Session {
    fn call(self, cx: &Context) -> Result<String> {
        let project = self.project.as_deref();
        match self.action {
            SessionAction::Start => text(cx, session::start(cx, project)),
            SessionAction::Draft => text(cx, session::draft(cx, project, self.heading.as_deref())),
            SessionAction::End => {
                let closing = session::Closing {
                    heading: self.heading,
                    entry: self.text,
                    ..Default::default()
                };
                text(cx, session::end(cx, project, &closing))
            }
        }
    }
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum RunAction {
    Show,
    Dispatch,
    Direct,
    Stop,
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct Run {
    project: Option<String>,
    action: Option<RunAction>,
    id: Option<String>,
    text: Option<String>,
}

impl Arguments for Run {
    fn call(self, cx: &Context) -> Result<String> {
        let project = self.project.as_deref();
        let id = self.id;
        let run = id
            .as_ref()
            .and_then(|id| id.parse().ok())
            .unwrap_or_default();
        match self.action.unwrap_or(RunAction::Show) {
            RunAction::Show if id.is_none() => text(cx, fleet::list(cx, project)),
            RunAction::Show => text(cx, fleet::show(cx, run)),
            RunAction::Dispatch => {
                let task = id.unwrap_or_default().into();
                text(
                    cx,
                    dispatch::one(cx, project, &task, dispatch::Options::default()),
                )
            }
            RunAction::Direct => text(cx, fleet::direct(cx, run, &self.text.unwrap_or_default())),
            RunAction::Stop => text(cx, fleet::stop(cx, run)),
        }
    }
}
