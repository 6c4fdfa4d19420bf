//! `run gate`: the merge gate's verdict on any pull request.

use rigger_ops::{Context, OnDisk, Result};
use schemars::JsonSchema;
use serde::Serialize;

use crate::config::Config;
use crate::gate::{Class, Reason, evaluate};
use crate::github::{self, Gh};

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Verdict {
    pub pr: String,
    pub approved: bool,
    pub verdict: &'static str,
    pub state: String,
    pub head_sha: Option<String>,
    pub reason_details: Vec<Reason>,
}

/// `pr` is a number, a URL or a branch.
pub fn judge(cx: &Context, project: Option<&str>, pr: &str) -> Result<Verdict> {
    github::program(cx)?;
    let place = if project.is_some() {
        Some(cx.place(project)?)
    } else {
        cx.here()?
    };
    let config = place
        .as_ref()
        .map(|place| Config::of(cx, place))
        .transpose()?
        .unwrap_or_default();
    let dir = place
        .as_ref()
        .and_then(|place| place.directory().ok())
        .unwrap_or(&cx.settings.dir);
    let evidence = Gh {
        cx,
        dir,
        origin: None,
    }
    .evidence(pr);
    let reasons = evaluate(&evidence, &config.allowed_failures.unwrap_or_default());
    let worst = reasons.iter().map(|reason| reason.reason_class).max();
    Ok(Verdict {
        pr: pr.to_owned(),
        approved: reasons.is_empty(),
        verdict: worst.map_or("approved", Class::as_str),
        state: evidence.state,
        head_sha: evidence.head,
        reason_details: reasons,
    })
}
