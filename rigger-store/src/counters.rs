//! Counts kept on write, so that no start-up query grows with history.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::ops::Range;

use rigger_core::{Event, EventId, Kind, ProjectId, Task, Timestamp};

use crate::{Error, Lane, Reader, Result, Writer};

const LANES: [&str; 8] = [
    "lane 0", "lane 1", "lane 2", "lane 3", "lane 4", "lane 5", "lane 6", "lane 7",
];
const PITFALLS: &str = "pitfalls";
const OPEN_TASKS: &str = "open tasks";
const WRITTEN_SINCE: &str = "written since";
const COMMITS_SINCE: &str = "commits since";
const COMMIT: &str = "commit";
const HOUR: i64 = 3600;
/// Added to hours since 1970 so that none, however early, is the 0 of the running totals.
const FIRST_HOUR: i64 = 1 << 27;

/// A project's running totals.
#[derive(Debug, Clone, Default)]
pub struct Totals(HashMap<String, usize>);

impl Totals {
    fn get(&self, name: &str) -> usize {
        self.0.get(name).copied().unwrap_or_default()
    }

    pub fn lane(&self, lane: Lane) -> usize {
        self.get(LANES[lane as usize])
    }

    pub fn events(&self) -> usize {
        LANES.iter().map(|lane| self.get(lane)).sum()
    }

    pub fn wishes(&self) -> usize {
        self.lane(Lane::Wish) + self.lane(Lane::NeighbourWish)
    }

    /// Pitfalls that still hold.
    pub fn pitfalls(&self) -> usize {
        self.get(PITFALLS)
    }

    pub fn open_tasks(&self) -> usize {
        self.get(OPEN_TASKS)
    }

    /// The events written and the commits made since the last sitting ended.
    pub fn since_last_sitting(&self) -> (usize, usize) {
        (self.get(WRITTEN_SINCE), self.get(COMMITS_SINCE))
    }
}

/// How many events that still hold were recorded in some period.
#[derive(Debug, Clone, Default)]
pub struct Activity(Totals);

impl Activity {
    /// Written events of this kind.
    pub fn of(&self, kind: Kind) -> usize {
        self.0.get(kind.as_str())
    }

    pub fn commits(&self) -> usize {
        self.0.get(COMMIT)
    }

    pub fn total(&self) -> usize {
        self.0.0.values().sum()
    }
}

impl Writer<'_> {
    pub(crate) fn tally_task(&self, task: &Task, sign: i64) {
        self.counters.borrow_mut().count(
            task.project,
            0,
            OPEN_TASKS,
            sign * i64::from(task.status.is_open()),
        );
    }

    pub(crate) fn tally_event(&self, event: &Event, sign: i64) -> Result<()> {
        let mut pending = self.counters.borrow_mut();
        let project = event.project;
        let lane = Lane::of(event);
        let last_end = *match pending.last_ends.entry(project) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(unknown) => unknown.insert(self.last_end(project)?),
        };
        pending.count(project, 0, LANES[lane as usize], sign);
        if lane == Lane::Written && event.kind == Kind::Pitfall {
            pending.count(project, 0, PITFALLS, sign);
        }
        if matches!(lane, Lane::Written | Lane::Commit) {
            let name = if lane == Lane::Commit {
                COMMIT
            } else {
                event.kind.as_str()
            };
            pending.count(
                project,
                FIRST_HOUR + event.at.as_second().div_euclid(HOUR),
                name,
                sign,
            );
        }
        // Wishes and the next step have their own place in the packet, and are not counted as
        // history.
        if lane <= Lane::Question && last_end.is_some_and(|end| (event.at, event.id) > end) {
            pending.count(
                project,
                0,
                if lane == Lane::Commit {
                    COMMITS_SINCE
                } else {
                    WRITTEN_SINCE
                },
                sign,
            );
        }
        Ok(())
    }

    pub(crate) fn flush_counters(&self) -> Result<()> {
        for ((project, hour, name), delta) in self
            .counters
            .take()
            .deltas
            .into_iter()
            .filter(|(_, delta)| *delta != 0)
        {
            let sql = "INSERT INTO tallies VALUES (?, ?, ?, ?)
            ON CONFLICT DO UPDATE SET count = count + excluded.count";
            self.execute(sql, &[&project, &hour, &name, &delta])?;
        }
        Ok(())
    }

    /// Starts the two "since" counters again, after the end of a sitting has moved.
    pub fn restart_since(&self, project: ProjectId) -> Result<()> {
        self.flush_counters()?;
        let Some((at, id)) = self.last_end(project)? else {
            return Ok(());
        };
        for (name, lanes) in [(WRITTEN_SINCE, "0, 2"), (COMMITS_SINCE, "1")] {
            let sql = format!(
                "REPLACE INTO tallies SELECT ?1, 0, ?2, count(*) FROM events
                 WHERE project = ?1 AND lane IN ({lanes}) AND (at, id) > (?3, ?4)"
            );
            self.execute(&sql, &[&project, &name, &at, &id])?;
        }
        Ok(())
    }
}

impl Reader<'_> {
    fn last_end(&self, project: ProjectId) -> Result<Option<(Timestamp, EventId)>> {
        Ok(self
            .last_ended(project)?
            .and_then(|sitting| Some((sitting.ended_at?, sitting.last_event))))
    }

    pub fn totals(&self, project: ProjectId) -> Result<Totals> {
        let rows = self.rows(
            "SELECT name, count FROM tallies WHERE project = ? AND hour = 0",
            &[&project],
        )?;
        Ok(Totals(rows.into_iter().collect()))
    }

    /// Whole hours come from the counters, and only the ragged ends of `period` from the events.
    pub fn activity(&self, project: ProjectId, period: Range<Timestamp>) -> Result<Activity> {
        let from = period.start.as_second();
        let to = period.end.as_second();
        let first = (from + HOUR - 1).div_euclid(HOUR);
        let last = to.div_euclid(HOUR).max(first);
        let sql = "SELECT name, sum(count) FROM tallies WHERE project = ? AND hour >= ?
            AND hour < ? GROUP BY name";
        let mut rows: Vec<(String, usize)> = self.rows(
            sql,
            &[&project, &(FIRST_HOUR + first), &(FIRST_HOUR + last)],
        )?;
        for (from, to) in [(from, to.min(first * HOUR)), (last * HOUR, to)]
            .into_iter()
            .filter(|(from, to)| from < to)
        {
            let sql = "SELECT iif(lane, 'commit', kind), count(*) FROM events
                       WHERE project = ? AND lane IN (0, 1) AND at >= ? AND at < ? GROUP BY 1";
            rows.extend(self.rows(sql, &[&project, &from, &to])?);
        }
        let mut totals = Totals::default();
        for (name, count) in rows {
            *totals.0.entry(name).or_default() += count;
        }
        Ok(Activity(totals))
    }

    /// How many events and commits each hour from `since` on has, by the middle of that hour.
    pub fn hours(&self, project: ProjectId, since: Timestamp) -> Result<Vec<(Timestamp, usize)>> {
        let sql = "SELECT (hour - ?1) * 3600 + 1800, sum(count) FROM tallies
            WHERE project = ?2 AND hour >= ?1 + ?3 GROUP BY hour";
        self.rows(
            sql,
            &[&FIRST_HOUR, &project, &since.as_second().div_euclid(HOUR)],
        )
    }

    pub(crate) fn check_tallies(&self) -> Result<()> {
        let sql = "SELECT name FROM (
            SELECT project, 'lane ' || lane AS name, count(*) AS count FROM events
            GROUP BY project, lane
            UNION ALL SELECT project, ?1, count(*) FROM events WHERE kind = 'pitfall'
            AND lane = 0 GROUP BY project
            UNION ALL SELECT project, ?2, count(*) FROM tasks
            WHERE status NOT IN ('done', 'dropped') GROUP BY project
            UNION ALL SELECT project, name, -count FROM tallies
            WHERE project IN (SELECT id FROM projects) AND hour = 0
            AND name NOT IN (?3, ?4)
            ) GROUP BY project, name HAVING sum(count) <> 0";
        match self.value::<String>(
            sql,
            &[&PITFALLS, &OPEN_TASKS, &WRITTEN_SINCE, &COMMITS_SINCE],
        )? {
            Some(name) => Err(Error::Damaged(format!(
                "the counter '{name}' does not agree with the rows"
            ))),
            None => Ok(()),
        }
    }
}
