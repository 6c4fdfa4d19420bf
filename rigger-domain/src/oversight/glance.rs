//! One project's line of the overview.

use std::fmt;

use rigger_core::{Date, TaskStatus, Version, Week, day};
use rigger_store::{Lane, Reader};
use schemars::JsonSchema;
use serde::Serialize;

use crate::{Clock, Outlook, Place, Result, stages, versions};

const CHART_DAYS: usize = 14;

/// A release's name, and its day if that is known.
#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct LastShipped(String, #[schemars(with = "Option<String>")] Option<Date>);

impl LastShipped {
    pub fn of(clock: &dyn Clock, release: &Version) -> Self {
        Self(release.name.clone(), versions::shipped_on(clock, release))
    }
}

impl fmt::Display for LastShipped {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{}{}",
            self.0,
            self.1.map(|day| format!(" on {day}")).unwrap_or_default()
        )
    }
}

#[derive(Debug, Clone, Default, Serialize, JsonSchema)]
pub struct Glance {
    pub project: String,
    pub about: Option<String>,
    pub stage: Option<String>,
    pub planned: Option<Week>,
    pub tasks_done: usize,
    pub tasks: usize,
    /// Of the planned version that is latest.
    pub weeks_late: Option<i64>,
    pub last_shipped: Option<LastShipped>,
    pub questions: usize,
    pub wishes: usize,
    /// Events and commits on each of the last fourteen days.
    pub activity: [usize; CHART_DAYS],
}

pub fn glance(clock: &dyn Clock, reader: &Reader, place: &Place) -> Result<Glance> {
    let outlook = Outlook::read(reader, place.id(), clock.today())?;
    let totals = reader.totals(place.id())?;
    let stage = outlook.usual();
    let tasks = stage
        .map(|stage| stages::kept_tasks(reader, stage))
        .transpose()?
        .unwrap_or_default();
    let lateness = outlook
        .planned
        .iter()
        .filter_map(|version| Some(clock.this_week().since(version.week?)));
    Ok(Glance {
        project: place.name().to_owned(),
        about: place.project.about.clone(),
        stage: stage.map(Version::label),
        planned: stage.and_then(|stage| stage.week),
        tasks_done: tasks
            .iter()
            .filter(|task| task.status == TaskStatus::Done)
            .count(),
        tasks: tasks.len(),
        weeks_late: lateness.filter(|late| *late > 0).max(),
        last_shipped: reader
            .last_shipped(place.id())?
            .map(|it| LastShipped::of(clock, &it)),
        questions: totals.lane(Lane::Question),
        wishes: totals.wishes(),
        activity: activity(clock, reader, place)?,
    })
}

fn activity(clock: &dyn Clock, reader: &Reader, place: &Place) -> Result<[usize; CHART_DAYS]> {
    let today = clock.today();
    let first = day::shifted(today, 1 - CHART_DAYS as i64).unwrap_or(today);
    let mut days = [0; CHART_DAYS];
    for (hour, events) in reader.hours(place.id(), clock.start_of(first))? {
        let offset = usize::try_from(day::between(first, clock.day(hour))).ok();
        if let Some(day) = offset.and_then(|offset| days.get_mut(offset)) {
            *day += events;
        }
    }
    Ok(days)
}
