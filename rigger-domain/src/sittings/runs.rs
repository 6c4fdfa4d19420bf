//! The sittings of supervised runs. Each lives exactly as long as its supervisor.

use rigger_core::text::{cut, joined};
use rigger_core::{RunId, Sitting};
use rigger_store::{Reader, Writer};

use crate::{Caller, Place, Result};

const KEY: &str = "rigger-run-";
const LAST: &str = "last run";

/// The key of a run's sitting.
pub fn key(run: RunId) -> String {
    format!("{KEY}{run}")
}

pub fn is_supervisor(caller: &dyn Caller) -> bool {
    caller.key().is_some_and(|key| key.starts_with(KEY))
}

pub(crate) fn run_of(sitting: &Sitting) -> Option<RunId> {
    sitting.key.as_ref()?.strip_prefix(KEY)?.parse().ok()
}

/// The open sittings whose supervisors have died.
pub fn dead(caller: &dyn Caller, reader: &Reader, place: &Place) -> Result<Vec<(RunId, Sitting)>> {
    let open = reader.open_sittings(place.id())?.into_iter();
    let of_runs = open.filter_map(|sitting| Some((run_of(&sitting)?, sitting)));
    Ok(of_runs
        .filter(|(run, _)| !caller.is_run_alive(*run))
        .collect())
}

/// Keeps how the last run ended, for the packet.
pub fn note_outcome(writer: &Writer, place: &Place, outcome: &str) -> Result<()> {
    Ok(writer.set_setting(place.id(), LAST, &cut(outcome, 120).into_owned())?)
}

/// The packet's line on runs.
pub fn line(
    caller: &dyn Caller,
    reader: &Reader,
    place: &Place,
    open: &[Sitting],
) -> Result<Option<String>> {
    let (running, died): (Vec<RunId>, Vec<RunId>) = open
        .iter()
        .filter_map(run_of)
        .partition(|run| caller.is_run_alive(*run));
    let counts = [(running.len(), "running"), (died.len(), "died")]
        .into_iter()
        .filter(|(number, _)| *number > 0);
    let last = Some(reader.setting::<String>(place.id(), LAST)?).filter(|last| !last.is_empty());
    let parts = joined(
        counts
            .map(|(number, state)| format!("{number} {state}"))
            .chain(last),
        ", ",
    );
    Ok((!parts.is_empty()).then(|| format!("{parts} - `rigger run list`")))
}
