//! The sittings of supervised runs. Each lives exactly as long as its supervisor holds the run's lock.

use std::fs::File;

use rigger_core::text::{cut, joined};
use rigger_core::{Author, Event, Kind, Sitting, TaskId};
use rigger_store::{Reader, Writer};

use super::{Ritual, close, own};
use crate::{Context, Place, Result, task};

const KEY: &str = "rigger-run-";
const LAST: &str = "last run";

/// The key of a run's sitting, and the name of its lock.
pub fn key(run: u64) -> String {
    format!("{KEY}{run}")
}

pub fn hold(cx: &Context, run: u64) -> Result<File> {
    cx.lock(&key(run))
}

pub fn is_alive(cx: &Context, run: u64) -> bool {
    rigger_os::file::is_locked(&cx.lock_path(&key(run)))
}

pub(super) fn run_of(sitting: &Sitting) -> Option<u64> {
    sitting.key.as_ref()?.strip_prefix(KEY)?.parse().ok()
}

/// Opens the run's sitting and claims its task. `cx` has the run's key and stands in its worktree.
pub fn begin(cx: &Context, place: &Place, task: TaskId) -> Result<()> {
    task::claim(cx, Some(place.name()), &task.into()).map(drop)
}

/// Closes the run's sitting, and keeps `outcome` for the packet.
pub fn finish(cx: &Context, place: &Place, outcome: &str) -> Result<()> {
    cx.write(|writer| {
        own(cx, writer, place)?.map(|sitting| close(cx, writer, place, sitting, &Ritual::Unattended)).transpose()?;
        Ok(writer.set_setting(place.id(), LAST, &cut(outcome, 120).into_owned())?)
    })
}

/// Closes the sitting of a run whose supervisor died, and leaves the owner a question about it.
pub(super) fn bury(cx: &Context, writer: &Writer, place: &Place, sitting: Sitting, run: u64) -> Result<()> {
    close(cx, writer, place, sitting, &Ritual::Unattended)?;
    let body = format!(
        "The supervisor of run {run} died; `rigger run show {run}` says where its work is. What should happen to it?"
    );
    writer.add(Event {
        project: place.id(),
        kind: Kind::Question,
        at: writer.now,
        author: Author::Rigger,
        body,
        ..Event::default()
    })?;
    Ok(writer.set_setting(place.id(), LAST, &format!("run {run} died"))?)
}

/// Does that for each such run of `places`.
pub(crate) fn reap(cx: &Context, places: &[Place]) -> Result<()> {
    for place in places.iter().filter(|_| cx.settings.data_dir.join("runs").exists()) {
        let dead = |reader: &Reader| -> Result<Vec<_>> {
            Ok(reader
                .open_sittings(place.id())?
                .into_iter()
                .filter_map(|it| Some((run_of(&it).filter(|run| !is_alive(cx, *run))?, it)))
                .collect())
        };
        if !cx.read(dead)?.is_empty() {
            cx.write(|writer| {
                dead(writer)?.into_iter().try_for_each(|(run, sitting)| bury(cx, writer, place, sitting, run))
            })?;
        }
    }
    Ok(())
}

/// The packet's line on runs.
pub(crate) fn line(cx: &Context, reader: &Reader, place: &Place, open: &[Sitting]) -> Result<Option<String>> {
    let (running, died): (Vec<u64>, Vec<u64>) = open.iter().filter_map(run_of).partition(|run| is_alive(cx, *run));
    let counts = [(running.len(), "running"), (died.len(), "died")].into_iter().filter(|(number, _)| *number > 0);
    let last = Some(reader.setting::<String>(place.id(), LAST)?).filter(|last| !last.is_empty());
    let parts = joined(counts.map(|(number, state)| format!("{number} {state}")).chain(last), ", ");
    Ok((!parts.is_empty()).then(|| format!("{parts} - `rigger run list`")))
}
