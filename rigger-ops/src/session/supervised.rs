//! The sittings of supervised runs. Each lives exactly as long as its supervisor holds the run's
//! lock.

use std::fs::File;

use rigger_core::RunId;
use rigger_domain::sittings::{self, Ritual, runs};

use crate::{Context, Place, Result};

pub use rigger_domain::sittings::runs::key;

pub fn hold(cx: &Context, run: RunId) -> Result<File> {
    cx.lock(&key(run))
}

/// Closes the run's sitting, and keeps `outcome` for the packet. `cx` has the run's key and stands
/// in its worktree.
pub fn finish(cx: &Context, place: &Place, outcome: &str) -> Result<()> {
    cx.write(|writer| {
        if let Some(sitting) = sittings::own(cx, writer, place)? {
            sittings::close(cx, writer, place, sitting, Ritual::Unattended)?;
        }
        Ok(runs::note_outcome(writer, place, outcome)?)
    })
}

/// Closes the sittings of the runs whose supervisors have died.
pub(crate) fn reap(cx: &Context, places: &[Place]) -> Result<()> {
    if !cx.settings.data_dir.join("runs").exists() {
        return Ok(());
    }
    for place in places {
        if !cx
            .read(|reader| Ok(runs::dead(cx, reader, place)?))?
            .is_empty()
        {
            cx.write(|writer| Ok(sittings::bury_dead_runs(cx, writer, place)?))?;
        }
    }
    Ok(())
}
