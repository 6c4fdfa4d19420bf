//! Deleting a project from the record.

use std::fmt;

use rigger_core::text::counts;
use schemars::JsonSchema;
use serde::Serialize;

use crate::history::{self, Haste};
use crate::{Clock, Context, Error, Mode, Result};

#[derive(Debug, Serialize, JsonSchema)]
pub struct Removed {
    pub removed: Holdings,
    /// The record as it was.
    pub backup: String,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Holdings {
    pub project: String,
    pub events: usize,
    pub tasks: usize,
    pub versions: usize,
    pub documents: usize,
}

impl fmt::Display for Holdings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let held = counts(&[
            (self.events, "event"),
            (self.tasks, "task"),
            (self.versions, "version"),
            (self.documents, "text"),
        ]);
        write!(
            f,
            "{} with {}",
            self.project,
            if held.is_empty() { "no entries" } else { &held }
        )
    }
}

/// Takes a backup first. The project's directory is not touched. A dry run is refused with what
/// would go.
pub fn remove(cx: &Context, name: &str, mode: Mode) -> Result<Removed> {
    let place = cx.place(Some(name))?;
    let id = place.id();
    let held = cx.read(|reader| {
        Ok(Holdings {
            project: name.to_owned(),
            events: reader.totals(id)?.events(),
            tasks: reader.tasks(id)?.len(),
            versions: reader.versions(id)?.len(),
            documents: reader.documents(id)?.len() + reader.diary(id, 0, usize::MAX)?.len(),
        })
    })?;
    if mode.is_dry() {
        let hint = format!(
            "`rigger project remove {} --yes` does it; `project retire` keeps it readable",
            place.word()
        );
        return Err(Error::refused(format!("this would delete {held}"), hint));
    }
    let backup = cx.store()?.backup(cx.now())?;
    if let Some(index) = cx.history_if_any()? {
        let _turn = history::lock(cx, &place, Haste::None)?;
        index.purge(place.project.uid)?;
    }
    cx.store()?.remove_project(cx.now(), id)?;
    crate::meaning::prune(cx)?;
    Ok(Removed {
        removed: held,
        backup: backup.to_string_lossy().into_owned(),
    })
}
