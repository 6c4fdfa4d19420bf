//! The one address that changes the record.

use std::sync::Arc;

use axum::Form;
use axum::extract::State;
use axum::response::{IntoResponse, Redirect, Response};
use rigger_ops::event::{self, Resolution};
use rigger_ops::{Context, Report};
use serde::Deserialize;

use crate::App;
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

pub async fn act(State(app): State<Arc<App>>, Form(act): Form<Act>) -> Response {
    layout::blocking(app, move |cx: &Context| {
        let Act { action, project, id, text, stage } = &act;
        let (name, given) = (Some(project.as_str()), text.as_deref().filter(|text| !text.trim().is_empty()));
        let report = match action {
            Action::Resolve => {
                let resolution = match stage.as_deref() {
                    Some("") => Resolution::Decline { why: given },
                    stage => Resolution::Accept { answer: given, stage },
                };
                event::resolve(cx, name, id, resolution).map(Report::without_data)
            }
            Action::Pin | Action::Unpin => event::pin(cx, name, id, matches!(action, Action::Pin)),
            Action::Amend => event::amend(cx, name, id, given.unwrap_or_default()),
            Action::Retract => event::retract(cx, name, id, given),
        };
        let back = match (report, action) {
            (Err(error), _) => return layout::failure(&error, given),
            (Ok(_), Action::Resolve) => format!("/inbox?done={}", layout::encoded(id)),
            (Ok(_), Action::Retract) => address(project, &format!("/event/{}", layout::encoded(id))),
            (Ok(report), _) => address(project, &format!("/event/{}", report.data["event"]["id"])),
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
