//! Where an import goes, and what came of it.

use std::path::Path;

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
    pub noun: &'static str,
    /// What the same source gave of other sorts.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[schemars(with = "Vec<serde_json::Value>")]
    pub beside: Vec<Import>,
    #[serde(skip)]
    pub mode: Mode,
}

impl Import {
    pub(crate) fn new(place: &Place, taken: Taken, noun: &'static str, mode: Mode) -> Self {
        Self {
            project: place.name().to_owned(),
            taken,
            noun,
            beside: Vec::new(),
            mode,
        }
    }
}

pub(super) fn target(cx: &Context, project: Option<&str>, mode: Mode) -> Result<Place> {
    if mode.is_dry() {
        cx.place_to_rehearse(project)
    } else {
        cx.place_to_write(project)
    }
}

/// An import of the file or the folder at a path.
pub(super) type Reader = fn(&Context, Option<&str>, &Path, Mode) -> Result<Import>;
