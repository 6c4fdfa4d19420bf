//! Queries on events.

use std::ops::Range;

use rigger_core::{
    Event, EventId, Fate, Kind, ProjectId, Sitting, SittingId, Task, TaskId, Timestamp, Uid,
};

use crate::{Lane, Reader, Result};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Order {
    Oldest,
    Newest,
}

pub const ALWAYS: Range<Timestamp> = Timestamp::MIN..Timestamp::MAX;

/// Wants more until it has been shown `limit` events.
pub fn up_to(mut limit: usize) -> impl FnMut(&Event) -> bool {
    move |_| {
        limit = limit.saturating_sub(1);
        limit > 0
    }
}

impl Reader<'_> {
    /// The `limit` oldest or newest events of one lane.
    pub fn lane(
        &self,
        project: ProjectId,
        lane: Lane,
        order: Order,
        limit: usize,
    ) -> Result<Vec<Event>> {
        self.lane_during(project, lane, ALWAYS, order, limit)
    }

    pub fn lane_during(
        &self,
        project: ProjectId,
        lane: Lane,
        period: Range<Timestamp>,
        order: Order,
        limit: usize,
    ) -> Result<Vec<Event>> {
        if limit == 0 {
            Ok(Vec::new())
        } else {
            self.lane_while(project, lane, period, order, up_to(limit))
        }
    }

    /// The events of one lane, read for as long as `wants_more` says so of the last one.
    pub fn lane_while(
        &self,
        project: ProjectId,
        lane: Lane,
        period: Range<Timestamp>,
        order: Order,
        wants_more: impl FnMut(&Event) -> bool,
    ) -> Result<Vec<Event>> {
        let order = if order == Order::Newest {
            "DESC"
        } else {
            "ASC"
        };
        let clause = format!(
            "WHERE project = ? AND lane = ? AND at >= ? AND at < ? ORDER BY at {order}, id {order}"
        );
        self.select_while(
            &clause,
            &[&project, &lane, &period.start, &period.end],
            wants_more,
        )
    }

    /// The moments and ids of a lane's newest events, from the index alone.
    pub fn lane_keys(
        &self,
        project: ProjectId,
        lane: Lane,
        limit: usize,
    ) -> Result<Vec<(Timestamp, EventId)>> {
        let sql = "SELECT at, id FROM events WHERE project = ? AND lane = ?
            ORDER BY at DESC, id DESC LIMIT ?";
        self.rows(sql, &[&project, &lane, &limit])
    }

    /// The newest events of one lane that come before the event recorded at `before`, of one kind
    /// or of all.
    pub fn lane_before(
        &self,
        project: ProjectId,
        lane: Lane,
        kind: Option<Kind>,
        before: (Timestamp, EventId),
        wants_more: impl FnMut(&Event) -> bool,
    ) -> Result<Vec<Event>> {
        let filter = match (lane, kind) {
            (Lane::Written, Some(Kind::Pitfall)) => {
                "INDEXED BY events_pitfalls WHERE lane = 0 AND kind = 'pitfall'".to_owned()
            }
            (_, Some(kind)) => format!("WHERE lane = {} AND kind = '{kind}'", lane as i64),
            (_, None) => format!("WHERE lane = {}", lane as i64),
        };
        let clause =
            format!("{filter} AND project = ? AND (at, id) < (?, ?) ORDER BY at DESC, id DESC");
        self.select_while(&clause, &[&project, &before.0, &before.1], wants_more)
    }

    /// When the newest event of any live lane, next steps included, was recorded.
    pub fn last_event_at(&self, project: ProjectId) -> Result<Option<Timestamp>> {
        let newest = Lane::LIVE
            .into_iter()
            .chain([Lane::Next])
            .map(|lane| self.lane_keys(project, lane, 1));
        Ok(newest
            .collect::<Result<Vec<_>>>()?
            .concat()
            .into_iter()
            .map(|(at, _)| at)
            .max())
    }

    /// The id that was last given to an event of any project.
    pub fn newest_event(&self) -> Result<EventId> {
        Ok(self
            .value("SELECT max(id) FROM events", &[])?
            .unwrap_or_default())
    }

    /// The newest event in the lane of `event`, from `since` on, that has its kind and text.
    pub fn twin(&self, event: &Event, since: Timestamp) -> Result<Option<Event>> {
        let lane = Lane::of(event);
        let body = crate::secrets::redacted(&event.body);
        // The queue is searched whole, and by length only the likely rows are read.
        let among = match lane {
            Lane::Question | Lane::Wish | Lane::NeighbourWish => {
                "INDEXED BY events_queued WHERE lane IN (2, 3, 4) AND octet_length(body) = \
                 octet_length(?5) AND"
            }
            _ => "WHERE",
        };
        let clause = format!(
            "{among} project = ?1 AND lane = ?2 AND at >= ?3 AND kind = ?4 AND body = ?5 ORDER BY \
             at DESC"
        );
        self.first(
            &clause,
            &[&event.project, &lane, &since, &event.kind, &body],
        )
    }

    /// The newest next step of a sitting.
    pub fn next_step_of(&self, sitting: &Sitting) -> Result<Option<Event>> {
        let clause =
            "INDEXED BY events_next WHERE worktree = ? AND lane = 5 AND at >= ? AND sitting = ?
                      ORDER BY at DESC, id DESC";
        self.first(
            clause,
            &[&sitting.worktree, &sitting.started_at, &sitting.id],
        )
    }

    /// The newest next steps of a branch, or of none.
    pub fn next_steps_on(
        &self,
        project: ProjectId,
        branch: Option<&str>,
        limit: usize,
    ) -> Result<Vec<Event>> {
        let clause =
            "INDEXED BY events_next_on_branch WHERE project = ? AND branch IS ? AND lane = 5
                      ORDER BY at DESC, id DESC LIMIT ?";
        self.select(clause, &[&project, &branch, &limit])
    }

    /// Pinned events, newest first.
    pub fn pinned(&self, project: ProjectId) -> Result<Vec<Event>> {
        let clause = "INDEXED BY events_pinned WHERE project = ? AND pinned AND lane <= 1 ORDER \
                      BY at DESC, id DESC";
        self.select(clause, &[&project])
    }

    pub fn events_of_sitting(&self, sitting: SittingId) -> Result<Vec<Event>> {
        self.select("WHERE sitting = ? ORDER BY id", &[&sitting])
    }

    pub fn events_of_task(&self, task: TaskId) -> Result<Vec<Event>> {
        self.select("WHERE task = ? ORDER BY id", &[&task])
    }

    /// The events that answer, correct, supersede or retract `event`.
    pub fn successors(&self, event: EventId) -> Result<Vec<Event>> {
        self.select("WHERE target = ? ORDER BY id", &[&event])
    }

    /// Each event that several live ones follow, with those.
    pub fn forks(&self, project: ProjectId) -> Result<Vec<(EventId, Vec<EventId>)>> {
        let sql = "SELECT target, json_group_array(id)
            FROM events INDEXED BY events_by_target
            WHERE target IS NOT NULL AND project = ? AND lane <> 7
            GROUP BY target, kind IN ('question', 'wish') HAVING count(*) > 1";
        self.rows(sql, &[&project])
    }

    /// The wishes that the project of this name has placed with others, newest first.
    pub fn wishes_from(&self, asker: &str, limit: usize) -> Result<Vec<Event>> {
        self.select(
            "WHERE asked_by = ? ORDER BY id DESC LIMIT ?",
            &[&asker, &limit],
        )
    }

    /// The newest questions and wishes that have met `fate`.
    pub fn newest_with_fate(
        &self,
        project: ProjectId,
        fate: Fate,
        limit: usize,
    ) -> Result<Vec<Event>> {
        let lane = Lane::of(&Event {
            kind: Kind::Question,
            fate: Some(fate),
            ..Event::default()
        });
        let clause = "WHERE project = ? AND lane = ? AND fate = ?
            AND kind IN ('question', 'wish') ORDER BY at DESC, id DESC LIMIT ?";
        self.select(clause, &[&project, &lane, &fate, &limit])
    }

    /// When an event was last given a fate.
    pub fn fate_changed_at(&self, event: &Event) -> Result<Timestamp> {
        let stamp = self.stamps_of("events", &event.id)?.remove("fate");
        Ok(stamp
            .and_then(|stamp| Timestamp::from_millisecond(stamp.clock).ok())
            .unwrap_or(event.at))
    }

    /// The task that was last made from `event`.
    pub fn task_made_from(&self, event: &Event) -> Result<Option<Task>> {
        self.first(
            "WHERE origin = ? AND +project = ? ORDER BY id DESC",
            &[&event.uid, &event.project],
        )
    }

    pub fn events_by_source(&self, project: ProjectId, source: &str) -> Result<Vec<Event>> {
        self.select(
            "WHERE project = ? AND source = ? ORDER BY id",
            &[&project, &source],
        )
    }

    pub fn event_by_uid(&self, project: ProjectId, uid: Uid) -> Result<Option<Event>> {
        self.first("WHERE uid = ? AND project = ?", &[&uid, &project])
    }

    /// Up to two events whose uid lies between the bounds: enough to tell if a uid's start is
    /// unique.
    pub fn events_by_uid_range(
        &self,
        (low, high): (Uid, Uid),
        project: Option<ProjectId>,
    ) -> Result<Vec<Event>> {
        self.select(
            "WHERE uid BETWEEN ? AND ? AND +project = coalesce(?, project) LIMIT 2",
            &[&low, &high, &project],
        )
    }

    pub fn events_of_principle(&self, principle: &str) -> Result<Vec<Event>> {
        self.select("WHERE principle = ? ORDER BY at, id", &[&principle])
    }

    /// Each principle, with how many decisions that still hold name it.
    pub fn principles(&self) -> Result<Vec<(String, usize)>> {
        let sql = "SELECT principle, sum(lane = 0) FROM events WHERE principle IS NOT NULL
            GROUP BY 1 ORDER BY 2 DESC, 1";
        self.rows(sql, &[])
    }

    /// Whether an event of this uid or source was erased for good.
    pub fn was_erased(&self, event: &Event) -> Result<bool> {
        if self
            .value::<i64>(
                "SELECT 1 FROM tombstones WHERE project = ?",
                &[&event.project],
            )?
            .is_none()
        {
            return Ok(false);
        }
        let sql = "SELECT 1 FROM tombstones WHERE project = ? AND name IN (SELECT value
            FROM json_each(?))";
        Ok(self
            .value::<i64>(sql, &[&event.project, &tombstone_names(event)])?
            .is_some())
    }
}

/// The names under which an erased event is remembered. A source can hold words of its text, so it
/// is hashed.
pub(crate) fn tombstone_names(event: &Event) -> Vec<Uid> {
    let source = event
        .source
        .iter()
        .map(|source| crate::derived_uid(&["source", source]));
    source
        .chain(Some(event.uid).filter(|uid| *uid != Uid::default()))
        .collect()
}
