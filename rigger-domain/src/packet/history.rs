//! The events and the queue, as far as a budget could print them.

use rigger_core::{Event, EventId, Kind, Timestamp, subject};
use rigger_packet::{self as packet, Allowance, Budget};
use rigger_store::{ALWAYS, Lane, Order, Reader, Totals, up_to};

use super::Relevant;
use super::line::line;
use crate::{Caller, Place, Result, branches};

/// A subagent is told of the decisions among this many of the newest events.
const DECISIONS_AMONG: usize = 50;

/// Says whether to read on.
fn while_it_lasts(allowance: &mut Allowance, event: &Event) -> bool {
    if !event.pinned {
        allowance.pay(event.own_words());
    }
    !allowance.is_spent()
}

pub(super) struct History<'a> {
    pub caller: &'a dyn Caller,
    pub reader: &'a Reader<'a>,
    pub place: &'a Place,
    pub totals: &'a Totals,
}

impl History<'_> {
    /// The open questions, and the unsorted wishes.
    pub fn queue(&self, budget: &Budget) -> Result<[Vec<packet::Queued>; 2]> {
        let mut allowance = budget.queue_allowance();
        let questions = self.lane(Lane::Question, Order::Oldest, usize::MAX, &mut allowance)?;
        let mut wishes = self.lane(
            Lane::NeighbourWish,
            Order::Oldest,
            usize::MAX,
            &mut allowance,
        )?;
        wishes.extend(self.lane(Lane::Wish, Order::Newest, usize::MAX, &mut allowance)?);
        wishes.sort_by_key(|wish| (wish.at, wish.id));
        let queued = |event: Event| packet::Queued {
            id: event.id,
            date: self.caller.day(event.at),
            body: event.body,
            due: event.due,
            asked_by: event.asked_by,
            by: event.writer,
        };
        Ok([questions, wishes].map(|events| events.into_iter().map(queued).collect()))
    }

    /// The window, the pinned events, the relevant ones, and the older pitfalls that Standing has
    /// room for. With them, how many of the window were not read.
    pub fn events(
        &self,
        relevant: Vec<Relevant>,
        budget: &Budget,
    ) -> Result<(Vec<packet::Event>, usize)> {
        let Self {
            caller,
            reader,
            place,
            totals,
        } = *self;
        let (written_places, commit_places) =
            packet::window(totals.lane(Lane::Written), totals.lane(Lane::Commit));
        let written = self.lane(
            Lane::Written,
            Order::Newest,
            written_places,
            &mut budget.event_allowance(),
        )?;
        let written_edge = self.edge(Lane::Written, written_places, &written)?;
        let commits = self.recent_commits(commit_places)?;
        let recent: Vec<EventId> = commits.iter().map(|commit| commit.id).collect();
        let worktree = place.known_worktree(reader)?.unwrap_or_default();
        let displaced = branches::displaced(caller, reader, place, &worktree)?;
        let pitfalls = self.pitfalls_before(&written, budget)?;

        let others = [written, commits, pitfalls, reader.pinned(place.id())?];
        let mut events = relevant;
        events.extend(others.into_iter().flatten().map(Relevant::from));
        events.sort_by_key(|it| std::cmp::Reverse((it.event.at, it.event.id)));
        events.dedup_by_key(|it| it.event.id);
        let mut lines = Vec::new();
        for mut entry in events {
            let event = &entry.event;
            let beyond_window = match Lane::of(event) {
                Lane::Commit => !recent.contains(&event.id),
                _ => written_edge.is_none_or(|edge| (event.at, event.id) < edge),
            };
            entry.is_reverted |= event
                .commit_hash
                .as_ref()
                .is_some_and(|it| worktree.reverted.contains(it));
            lines.push(packet::Event {
                beyond_window,
                ..line(caller, reader, place, entry)?
            });
        }
        let read = lines.iter().filter(|line| !line.beyond_window).count();
        lines.retain(|line| !displaced.contains(&line.id));
        Ok((lines, (written_places + recent.len()).saturating_sub(read)))
    }

    /// The pinned events, and the newest pitfalls and decisions.
    pub fn standing(&self, budget: &Budget) -> Result<Vec<packet::Event>> {
        let Self {
            caller,
            reader,
            place,
            ..
        } = *self;
        let mut events = reader.pinned(place.id())?;
        let mut allowance = budget.event_allowance();
        let wants_more = |event: &Event| while_it_lasts(&mut allowance, event);
        let now = (Timestamp::MAX, EventId(0));
        events.extend(reader.lane_before(
            place.id(),
            Lane::Written,
            Some(Kind::Pitfall),
            now,
            wants_more,
        )?);
        let recent = reader.lane(place.id(), Lane::Written, Order::Newest, DECISIONS_AMONG)?;
        events.extend(recent.into_iter().filter(|it| it.kind == Kind::Decision));
        events.sort_by_key(|it| std::cmp::Reverse((it.at, it.id)));
        events.dedup_by_key(|it| it.id);
        branches::without_displaced(caller, reader, place, events)?
            .into_iter()
            .map(|event| line(caller, reader, place, event.into()))
            .collect()
    }

    /// The commits that Recent lists, from among the newest `places`.
    fn recent_commits(&self, places: usize) -> Result<Vec<Event>> {
        let mut kept = Vec::new();
        if places > 0 {
            let mut within = up_to(places);
            self.reader.lane_while(
                self.place.id(),
                Lane::Commit,
                ALWAYS,
                Order::Newest,
                |commit| {
                    if !subject::is_routine(&commit.body) {
                        kept.push(commit.clone());
                    }
                    kept.len() < packet::RECENT_COMMITS && within(commit)
                },
            )?;
        }
        Ok(kept)
    }

    fn lane(
        &self,
        lane: Lane,
        order: Order,
        limit: usize,
        allowance: &mut Allowance,
    ) -> Result<Vec<Event>> {
        if allowance.is_spent() || limit.min(self.totals.lane(lane)) == 0 {
            return Ok(Vec::new());
        }
        let mut within = up_to(limit);
        Ok(self
            .reader
            .lane_while(self.place.id(), lane, ALWAYS, order, |event| {
                while_it_lasts(allowance, event) && within(event)
            })?)
    }

    /// The oldest event that has one of a lane's `places` in the window. `read` are the newest of
    /// them.
    fn edge(
        &self,
        lane: Lane,
        places: usize,
        read: &[Event],
    ) -> Result<Option<(Timestamp, EventId)>> {
        if read.len() == places {
            return Ok(read.last().map(|oldest| (oldest.at, oldest.id)));
        }
        Ok(self.reader.lane_keys(self.place.id(), lane, places)?.pop())
    }

    fn pitfalls_before(&self, written: &[Event], budget: &Budget) -> Result<Vec<Event>> {
        let has_older =
            self.totals.pitfalls() > written.iter().filter(|it| it.kind == Kind::Pitfall).count();
        let Some(oldest) = written.last().filter(|_| has_older) else {
            return Ok(Vec::new());
        };
        let mut allowance = budget.pitfall_allowance();
        let wants_more = |event: &Event| while_it_lasts(&mut allowance, event);
        let edge = (oldest.at, oldest.id);
        Ok(self.reader.lane_before(
            self.place.id(),
            Lane::Written,
            Some(Kind::Pitfall),
            edge,
            wants_more,
        )?)
    }
}
