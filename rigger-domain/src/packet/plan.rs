//! The stage that is being built.

use rigger_core::VersionId;
use rigger_packet as packet;
use rigger_store::Reader;

use crate::{Caller, Outlook, Place, Result, sittings, tasks};

/// The tasks of `version` that are asleep, and those that are awake.
pub(super) fn open_tasks(
    caller: &dyn Caller,
    reader: &Reader,
    place: &Place,
    version: Option<VersionId>,
) -> Result<(Vec<packet::Task>, Vec<packet::Task>)> {
    let claims = sittings::claims(caller, reader, place.id())?;
    let mut briefs = Vec::new();
    for task in reader.open_tasks_of(place.id(), version)? {
        let mut brief = tasks::brief(&task, caller.today());
        for uid in &task.after {
            let earlier = reader.task_by_uid(place.id(), *uid)?;
            brief
                .blocked_by
                .extend(earlier.filter(|it| it.status.is_open()).map(|it| it.id));
        }
        brief.claimed_by = claims
            .iter()
            .find(|(held, _)| *held == task.id)
            .map(|(_, holder)| holder.0);
        briefs.push(brief);
    }
    Ok(briefs
        .into_iter()
        .partition(|it| it.snoozed_until.is_some()))
}

pub(super) fn stage(
    caller: &dyn Caller,
    reader: &Reader,
    place: &Place,
    outlook: Outlook,
) -> Result<Option<packet::Stage>> {
    let Some(version) = outlook.current else {
        return Ok(None);
    };
    let (asleep, tasks) = open_tasks(caller, reader, place, Some(version.id))?;
    Ok(Some(packet::Stage {
        version: version.name,
        title: version.title.unwrap_or_default(),
        tasks,
        asleep,
        set_aside: outlook.set_aside,
    }))
}
