//! What an export does to one file.

use std::path::Path;
use std::time::Duration;

use rigger_os::file::{self, Text};
use rigger_workspace::{Clock, Context, Error, Mode, Place, Result};
use schemars::JsonSchema;
use serde::Serialize;
use unicode_normalization::UnicodeNormalization;

#[derive(Debug, Clone, Serialize, JsonSchema)]
#[schemars(rename = "HubFile")]
pub struct Written {
    pub file: String,
    pub bytes: usize,
    pub unchanged: bool,
    /// The copy of hand edits that this displaced.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kept: Option<String>,
    /// For a dry run.
    #[serde(skip)]
    pub difference: String,
}

pub(super) fn written(name: &str, old: Option<&Text>, new: &str, mode: Mode) -> Written {
    let before = old.map_or("", |old| &old.text);
    Written {
        file: name.nfc().collect(),
        bytes: new.len(),
        unchanged: old.is_some() && before == new,
        kept: None,
        difference: if mode.is_dry() {
            difference(before, new)
        } else {
            String::new()
        },
    }
}

fn difference(old: &str, new: &str) -> String {
    let mut config = similar::TextDiff::configure();
    let lines = config.timeout(Duration::from_secs(1)).diff_lines(old, new);
    lines.unified_diff().context_radius(1).to_string()
}

/// Copies a file that is about to lose hand edits into the data directory.
pub(super) fn keep_copy(cx: &Context, place: &Place, path: &Path) -> Result<String> {
    let dir = cx
        .settings
        .data_dir
        .join("displaced")
        .join(place.id().to_string());
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let mut copies = (1..).map(|serial| {
        dir.join(format!(
            "{}-{serial}-{name}",
            cx.now().strftime("%Y%m%d-%H%M%S")
        ))
    });
    let copy = copies.find(|copy| !copy.exists()).unwrap_or_default();
    file::create_private_dir(&dir)?;
    file::replace(&copy, &std::fs::read(path).map_err(Error::at(path))?)?;
    Ok(copy.to_string_lossy().into_owned())
}
