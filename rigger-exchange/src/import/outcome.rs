//! Where an import goes, and what came of it.

use rigger_domain::importing::Taken;
use rigger_workspace::{Context, Mode, Place, Result};
use schemars::JsonSchema;
use serde::Serialize;

#[derive(Debug, Serialize, JsonSchema)]
pub struct Import {
    pub project: String,
    #[serde(flatten)]
    pub taken: Taken,
    /// What its items become.
    #[serde(skip)]
    pub noun: &'static str,
    #[serde(skip)]
    pub mode: Mode,
}

pub(super) fn target(cx: &Context, project: Option<&str>, mode: Mode) -> Result<Place> {
    if mode.is_dry() {
        cx.place_to_rehearse(project)
    } else {
        cx.place_to_write(project)
    }
}
