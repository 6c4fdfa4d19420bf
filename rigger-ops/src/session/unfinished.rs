//! Asking git which of the sittings' edits are still not committed.

use std::time::Duration;

use rigger_domain::sittings::unfinished;
use rigger_packet::Unfinished;

use crate::{Context, OnDisk, Place, Result};

pub(crate) fn unfinished(cx: &Context, place: &Place) -> Result<Vec<Unfinished>> {
    let candidates = cx.read(|reader| Ok(unfinished::candidates(reader, place)?))?;
    if candidates.is_empty() {
        return Ok(Vec::new());
    }
    let paths: Vec<&str> = candidates
        .iter()
        .flat_map(|sitting| sitting.edited.lines())
        .collect();
    let mut uncommitted = Vec::new();
    if !paths.is_empty() && place.checkout().is_some() {
        match rigger_git::file::uncommitted(&place.root, &paths) {
            Ok(paths) => uncommitted = paths,
            Err(error) => {
                cx.notice(format!("unfinished work was not looked for: {error}"));
                return Ok(Vec::new());
            }
        }
    }
    let uncommitted = uncommitted.into_iter().collect();
    let stashed_at = place.checkout().and_then(|checkout| checkout.stashed_at());
    let review = cx.read(|reader| {
        Ok(unfinished::review(
            cx,
            reader,
            place,
            candidates,
            uncommitted,
            stashed_at,
        )?)
    })?;
    if !review.finished.is_empty() {
        // This only spares later packets the look, so it is not worth a wait or an error.
        let settle = || cx.write(|writer| Ok(unfinished::settle(writer, &review.finished)?));
        let _ = rigger_store::waiting_at_most(Duration::ZERO, settle);
    }
    Ok(review.unfinished)
}
