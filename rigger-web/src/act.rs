//! The one address that changes the record.

use std::sync::Arc;

use axum::Form;
use axum::extract::State;
use axum::response::{IntoResponse, Redirect, Response};
use rigger_ops::event::{self, Resolution, Revision};
use rigger_ops::{Context, EventRef, Result};
use serde::Deserialize;

use crate::app::App;
use crate::layout::{self, address};

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Action {
    Resolve,
    Pin,
    Unpin,
    Amend,
    Retract,
}

#[derive(Deserialize)]
pub struct Act {
    action: Action,
    project: String,
    id: String,
    text: Option<String>,
    stage: Option<String>,
}

impl Act {
    fn text(&self) -> Option<&str> {
        self.text.as_deref().filter(|text| !text.trim().is_empty())
    }

    /// Gives the address to go on to.
    fn carry_out(&self, cx: &Context) -> Result<String> {
        let project = Some(self.project.as_str());
        let name = EventRef::from(self.id.as_str());
        let text = self.text().map(str::to_owned);
        let revision = match self.action {
            Action::Resolve => {
                let resolution = match self.stage.as_deref() {
                    Some("") => Resolution::Decline { why: self.text() },
                    stage => Resolution::Accept {
                        answer: self.text(),
                        stage,
                    },
                };
                let settled = event::resolve(cx, project, &name, resolution)?;
                return Ok(format!("/inbox?done={}", settled.resolved.id));
            }
            Action::Pin => Revision::Pin,
            Action::Unpin => Revision::Unpin,
            Action::Amend => Revision::Amend {
                text: Some(text.unwrap_or_default()),
                files: Vec::new(),
            },
            Action::Retract => Revision::Retract { why: text },
        };
        let event = event::revise(cx, project, &name, revision)?.event;
        let retracted = event
            .replaces
            .filter(|_| matches!(self.action, Action::Retract));
        Ok(address(
            &self.project,
            &format!("/event/{}", retracted.unwrap_or(event.id)),
        ))
    }
}

pub async fn act(State(app): State<Arc<App>>, Form(act): Form<Act>) -> Response {
    layout::blocking(app, move |cx: &Context| {
        let back = match act.carry_out(cx) {
            Ok(back) => back,
            Err(error) => return layout::failure(&error, act.text()),
        };
        let redacted = if cx.take_notices().is_empty() {
            ""
        } else if back.contains('?') {
            "&redacted=1"
        } else {
            "?redacted=1"
        };
        Redirect::to(&(back + redacted)).into_response()
    })
    .await
}
