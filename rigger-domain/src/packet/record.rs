//! All the parts together.

use rigger_core::{Author, Document, Event, EventId, Kind, Sitting};
use rigger_packet::{self as packet, Budget, Record, Unread};
use rigger_store::{Lane, Reader};

use super::history::History;
use super::line::line;
use super::plan::Plan;
use super::relevant::{Focus, relevant};
use super::state::{other_sittings, own_claims, state};
use super::task;
use crate::{Caller, Clock, Outlook, Place, Result, events, sittings};

pub fn record(
    caller: &dyn Caller,
    reader: &Reader,
    place: &Place,
    focus: &Focus,
    budget: &Budget,
) -> Result<Record> {
    let today = caller.today();
    let totals = &reader.totals(place.id())?;
    let outlook = Outlook::read(reader, place.id(), today)?;
    let history = History {
        caller,
        reader,
        place,
        totals,
    };
    let [questions, wishes] = history.queue(budget)?;
    let memory = focus
        .task
        .map(|it| task::memory(reader, place, it, focus.lineage));
    let memory = memory.transpose()?.unwrap_or_default();
    let of_task: Vec<EventId> = memory.events.iter().map(|it| it.event.id).collect();
    let others = relevant(caller, reader, place, focus)?
        .into_iter()
        .filter(|it| !of_task.contains(&it.event.id));
    let relevant: Vec<_> = memory.events.into_iter().chain(others).collect();
    let relevant_ids = relevant.iter().map(|it| it.event.id).collect();
    let (mut events, events_in_window) = history.events(relevant, budget)?;
    for event in &mut events {
        event.of_task = of_task.contains(&event.id);
    }
    let open = reader.open_sittings(place.id())?;
    let (sittings, unlisted) = if open.is_empty() {
        Default::default()
    } else {
        other_sittings(caller, reader, place)?
    };
    let all_events = totals.lane(Lane::Written) + totals.lane(Lane::Commit);
    let pitfalls = events.iter().filter(|it| it.kind == Kind::Pitfall).count();
    let stored = events.iter().filter(|it| it.id.0 > 0).count();
    let unread = Unread {
        questions: totals.lane(Lane::Question).saturating_sub(questions.len()),
        wishes: totals.wishes().saturating_sub(wishes.len()),
        events: all_events.saturating_sub(stored + events_in_window),
        events_in_window,
        pitfalls: totals.pitfalls().saturating_sub(pitfalls),
        sittings: unlisted,
        ..Unread::default()
    };
    let mut state = state(caller, reader, place, totals, &outlook)?;
    state.runs = sittings::runs::line(caller, reader, place, &open)?;
    if !open.is_empty() {
        state.claims = own_claims(caller, reader, place)?;
    }
    let step = if focus.task.is_some() {
        memory.next_step
    } else if totals.lane(Lane::Next) > 0 {
        events::next_step(caller, reader, place)?
    } else {
        None
    };
    let mut record = Record {
        project: place.name().to_owned(),
        state,
        questions,
        wishes,
        events: [rules(caller, reader, place)?, events].concat(),
        relevant: relevant_ids,
        documents: reader
            .documents(place.id())?
            .into_iter()
            .map(|it| document(caller, it))
            .collect(),
        sittings,
        next_step_from: step
            .as_ref()
            .map(|step| origin(caller, reader, place, step))
            .transpose()?,
        next_step: step.map(|step| step.body),
        unread,
        is_focused: !focus.is_empty(),
        ..Record::default()
    };
    if let Some(task) = focus.task {
        record.task = Some(task::assignment(
            reader,
            Plan::new(caller, reader, place)?,
            task,
            memory.unread,
        )?);
    } else if totals.open_tasks() > 0 {
        Plan::new(caller, reader, place)?.add_to(&mut record, outlook, budget)?;
    }
    Ok(record)
}

/// What holds in the project whatever the work is: pins, pitfalls and decisions. With it, the task that the conversation holds.
pub fn standing(
    caller: &dyn Caller,
    reader: &Reader,
    place: &Place,
    budget: &Budget,
) -> Result<Record> {
    let totals = &reader.totals(place.id())?;
    let history = History {
        caller,
        reader,
        place,
        totals,
    };
    let mut record = Record::new(place.name());
    record.state.claims = own_claims(caller, reader, place)?;
    record.events = history.standing(budget)?;
    let pitfalls = record.events.iter().filter(|it| it.kind == Kind::Pitfall);
    record.unread.pitfalls = totals.pitfalls().saturating_sub(pitfalls.count());
    record.events.splice(..0, rules(caller, reader, place)?);
    Ok(record)
}

/// The person's own rules, which are no part of the project's history.
fn rules(caller: &dyn Caller, reader: &Reader, place: &Place) -> Result<Vec<packet::Event>> {
    let mut lines = Vec::new();
    for rule in reader
        .rules()?
        .into_iter()
        .filter(|rule| rule.project != place.id())
    {
        lines.push(packet::Event {
            everywhere: true,
            relayed: rule.author == Author::Assistant,
            beyond_window: true,
            ..line(caller, reader, place, rule.into())?
        });
    }
    Ok(lines)
}

pub fn document(clock: &dyn Clock, document: Document) -> packet::Document {
    packet::Document {
        kind: document.kind,
        slug: document.slug,
        title: document.title,
        updated_at: document.updated_at,
        updated_on: clock.day(document.updated_at),
    }
}

fn origin(
    caller: &dyn Caller,
    reader: &Reader,
    place: &Place,
    step: &Event,
) -> Result<packet::Origin> {
    let sitting = step
        .sitting
        .map(|id| reader.get::<Sitting>(id))
        .transpose()?
        .flatten();
    let open = sitting.filter(|it| it.ended_at.is_none()).map(|it| it.id);
    Ok(packet::Origin {
        id: step.id,
        date: caller.day(step.at),
        is_own: open.is_some()
            && open == sittings::claimant(caller, reader, place)?.map(|it| it.id),
        by: step.writer.clone(),
        by_owner: step.author == Author::Owner,
        sitting: step.sitting.map(|id| id.0),
        is_open: open.is_some(),
        branch: step
            .branch
            .clone()
            .filter(|name| Some(name) != caller.branch_at(place).as_ref()),
    })
}
