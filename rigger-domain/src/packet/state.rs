//! Where the project stands, and who else is at work on it.

use rigger_core::text::{cut, one_line};
use rigger_core::{Delivery, Event, ProjectKind, Task};
use rigger_packet as packet;
use rigger_store::{Reader, Totals};

use crate::{Caller, Outlook, Place, Result, answers, releases, sittings, tasks, versions};

const OTHER_SITTINGS: usize = 5;

pub(super) fn state(
    caller: &dyn Caller,
    reader: &Reader,
    place: &Place,
    totals: &Totals,
    outlook: &Outlook,
) -> Result<packet::State> {
    let project = &place.project;
    let shipped = reader.last_shipped(project.id)?;
    let worktree = place
        .known_worktree(reader)?
        .filter(|_| project.kind == ProjectKind::Repo)
        .unwrap_or_default();
    let (events, commits) = totals.since_last_sitting();
    let ended = reader
        .last_ended(project.id)?
        .and_then(|sitting| sitting.ended_at);
    let commits = commits
        + ended
            .map(|end| reader.minor_commits_since(project.id, end))
            .transpose()?
            .unwrap_or_default();
    let decision = project
        .retired_by
        .map(|id| reader.get::<Event>(id))
        .transpose()?
        .flatten();
    Ok(packet::State {
        path: if place.root.as_os_str().is_empty() {
            project.path.clone()
        } else {
            place.root.to_string_lossy().into_owned()
        },
        kind: project.kind,
        remote: project.remote.clone(),
        last_shipped_on: shipped
            .as_ref()
            .and_then(|it| versions::shipped_on(caller, it)),
        delivery_short: shipped
            .as_ref()
            .and_then(|it| it.delivery)
            .filter(|it| *it != Delivery::Published),
        last_shipped: shipped.map(|it| it.name),
        versions_planned: outlook.planned.len(),
        tasks_open: totals.open_tasks(),
        days_quiet: reader
            .last_event_at(project.id)?
            .map(|at| caller.days_since(at)),
        commits_since_tag: worktree.commits_since_tag,
        days_since_commit: worktree.last_commit_at.map(|at| caller.days_since(at)),
        since_last_session: ended.map(|at| packet::LastSession {
            ended_at: at,
            days_ago: caller.days_since(at),
            events,
            commits,
        }),
        gate: project.gate.as_deref().map(rigger_store::secrets::redacted),
        retired: project.retired_at.map(|since| packet::Retired {
            since,
            day: caller.day(since),
            decision: decision.as_ref().map(|it| it.id),
            head: decision.as_ref().map(|it| packet::head(&it.body)),
        }),
        tier: project.tier,
        set_aside: if outlook.current.is_none() {
            outlook.set_aside.clone()
        } else {
            Vec::new()
        },
        idle_stage: outlook.idle().map(|version| version.label()),
        settled: answers::settled_for(caller, reader, place)?,
        branch: worktree.branch.clone(),
        tag_hint: releases::prefix_hint(&worktree),
        about: project.about.clone(),
        ..packet::State::default()
    })
}

/// The tasks that the caller's own sitting holds.
pub(super) fn own_claims(
    caller: &dyn Caller,
    reader: &Reader,
    place: &Place,
) -> Result<Vec<packet::Task>> {
    let mut held = Vec::new();
    for (task, holder) in sittings::claims(caller, reader, place.id())? {
        if sittings::claimant(caller, reader, place)?.is_some_and(|own| own.id == holder) {
            held.extend(
                reader
                    .get::<Task>(task)?
                    .map(|task| tasks::brief(&task, caller.today())),
            );
        }
    }
    Ok(held)
}

/// The first few, and how many more there are.
pub(super) fn other_sittings(
    caller: &dyn Caller,
    reader: &Reader,
    place: &Place,
) -> Result<(Vec<packet::Sitting>, usize)> {
    let others = sittings::others(caller, reader, place)?;
    if others.is_empty() {
        return Ok((Vec::new(), 0));
    }
    let claims = sittings::claims(caller, reader, place.id())?;
    let short = |text: &str| cut(&one_line(text), 100).into_owned();
    let mut listed = Vec::new();
    for sitting in others.iter().take(OTHER_SITTINGS) {
        let claim = claims.iter().find(|(_, holder)| *holder == sitting.id);
        let task = claim
            .map(|(task, _)| reader.get::<Task>(*task))
            .transpose()?
            .flatten();
        let next = reader.next_step_of(sitting)?;
        listed.push(packet::Sitting {
            id: sitting.id.0,
            branch: sitting.branch.as_deref().map(short),
            task: task.map(|task| short(&task.title)),
            next_step: next.map(|next| short(&next.body)),
        });
    }
    Ok((listed, others.len().saturating_sub(OTHER_SITTINGS)))
}
