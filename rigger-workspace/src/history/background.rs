//! Reading all that is left, which `sync` waits for and other commands leave to a detached process.

use super::reading::{Haste, lineage, refresh};
use super::shelving::shelve;
use crate::{Context, Place, Result, sync};

/// Says how many changes that added to the record.
pub fn finish(cx: &Context, place: &Place) -> Result<usize> {
    shelve(cx, place, Haste::None)?;
    // The record and the index are two files, so they are filled side by side.
    let settings = cx.settings.clone();
    let recorded = std::thread::scope(|scope| {
        let recording = scope.spawn(|| sync::record_backlog(&Context::new(settings), place));
        lineage(cx, place, Haste::None)?;
        recording.join().unwrap_or(Ok(0))
    })?;
    refresh(cx, place, Haste::None)?;
    Ok(recorded)
}

/// For each worktree that waits.
pub fn finish_all(cx: &Context, place: &Place) -> Result<()> {
    for worktree in cx.read(|reader| Ok(reader.worktrees(place.id())?))? {
        if !worktree.indexed && worktree.head.is_some() {
            finish(
                cx,
                &Place {
                    root: worktree.path.into(),
                    ..place.clone()
                },
            )?;
        }
    }
    Ok(())
}
