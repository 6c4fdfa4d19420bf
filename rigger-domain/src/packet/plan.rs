//! The stage that is being built.

use rigger_core::{Date, VersionId};
use rigger_packet as packet;
use rigger_store::Reader;

use crate::{Outlook, Place, Result, tasks};

/// The tasks of `version` that are asleep, and those that are awake.
pub(super) fn open_tasks(
    reader: &Reader,
    place: &Place,
    version: Option<VersionId>,
    today: Date,
) -> Result<(Vec<packet::Task>, Vec<packet::Task>)> {
    let open = reader.open_tasks_of(place.id(), version)?;
    Ok(open
        .iter()
        .map(|it| tasks::brief(it, today))
        .partition(|it| it.snoozed_until.is_some()))
}

pub(super) fn stage(
    reader: &Reader,
    place: &Place,
    outlook: Outlook,
    today: Date,
) -> Result<Option<packet::Stage>> {
    let Some(version) = outlook.current else {
        return Ok(None);
    };
    let (asleep, tasks) = open_tasks(reader, place, Some(version.id), today)?;
    Ok(Some(packet::Stage {
        version: version.name,
        title: version.title.unwrap_or_default(),
        tasks,
        asleep,
        set_aside: outlook.set_aside,
    }))
}
