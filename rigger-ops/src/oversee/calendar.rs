//! What ships when, also as a calendar file.

use std::ops::RangeInclusive;
use std::path::Path;

use icalendar::{Component, EventLike};
use rigger_core::oversight::Timing;
use rigger_core::text::{joined, one_line};
use rigger_core::{Date, Week, day};
use rigger_domain::oversight::calendar::{self, Cell, Row};
use schemars::JsonSchema;
use serde::Serialize;

use super::profiles::profiles;
use crate::{Clock, Context, Result};

#[derive(Debug, Serialize, JsonSchema)]
#[serde(transparent)]
pub struct Calendar {
    pub grid: calendar::Calendar,
}

/// A calendar must hold a component, and a time zone is one that shows nothing. icalendar cannot
/// write that.
const EMPTY: &str = "\
BEGIN:VCALENDAR
VERSION:2.0
PRODID:rigger
BEGIN:VTIMEZONE
TZID:UTC
BEGIN:STANDARD
DTSTART:19700101T000000
TZOFFSETFROM:+0000
TZOFFSETTO:+0000
END:STANDARD
END:VTIMEZONE
END:VCALENDAR
";

pub fn calendar(cx: &Context, from: Option<Week>, weeks: u32) -> Result<Calendar> {
    let now = cx.this_week();
    let weeks = (0..weeks)
        .map(|offset| from.unwrap_or(now).plus(offset.into()))
        .collect();
    let profiles = profiles(cx, &cx.named_or_all(None)?)?;
    let grid = calendar::calendar(profiles, now, weeks);
    Ok(Calendar { grid })
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Ics {
    pub from: Option<Week>,
    pub to: Option<Week>,
    pub releases: usize,
    pub focus_weeks: usize,
    /// The calendar, unless it was written.
    pub ics: Option<String>,
    pub written: Option<String>,
}

/// The unshipped versions as all-day events, written to `path` or else handed back.
pub fn ics(cx: &Context, from: Option<Week>, weeks: u32, path: Option<&Path>) -> Result<Ics> {
    let calendar::Calendar {
        weeks, projects, ..
    } = calendar(cx, from, weeks)?.grid;
    let cells = projects
        .iter()
        .flat_map(|row| row.cells.iter().map(move |cell| (row, cell)));
    let open: Vec<(&Row, &Cell)> = cells
        .filter(|(_, cell)| matches!(cell.standing, Timing::Planned | Timing::Overdue))
        .collect();
    let named = |(row, cell): &(&Row, &Cell)| format!("{} {}", row.project, cell.label);
    let mut file = icalendar::Calendar::new();
    for release @ (row, cell) in &open {
        let uid = format!("release-{}-{}@rigger", row.project, cell.version);
        let friday = cell.week.friday();
        file.push(all_day(
            cx,
            &uid,
            &format!("Release {}", named(release)),
            friday..=friday,
        ));
    }
    let busy: Vec<&Week> = weeks
        .iter()
        .filter(|week| open.iter().any(|(_, cell)| cell.week == **week))
        .collect();
    for week in &busy {
        let focus = joined(
            open.iter()
                .filter(|(_, cell)| cell.week == **week)
                .map(named),
            ", ",
        );
        let days = week.monday()..=week.friday();
        file.push(all_day(
            cx,
            &format!("focus-{week}@rigger"),
            &format!("Focus: {focus}"),
            days,
        ));
    }
    let ics = if open.is_empty() {
        EMPTY.replace('\n', "\r\n")
    } else {
        file.to_string()
    };
    let path = path.map(|path| cx.path(path));
    if let Some(path) = &path {
        rigger_os::file::replace(path, ics.as_bytes())?;
    }
    Ok(Ics {
        from: weeks.first().copied(),
        to: weeks.last().copied(),
        releases: open.len(),
        focus_weeks: busy.len(),
        ics: path.is_none().then_some(ics),
        written: path.map(|path| path.display().to_string()),
    })
}

fn all_day(cx: &Context, uid: &str, summary: &str, days: RangeInclusive<Date>) -> icalendar::Event {
    let naive = |day: Date| {
        day.to_string()
            .parse::<chrono::NaiveDate>()
            .unwrap_or_default()
    };
    let (first, last) = days.into_inner();
    let after = day::shifted(last, 1).unwrap_or(last);
    let stamp = chrono::DateTime::from_timestamp(cx.now().as_second(), 0).unwrap_or_default();
    icalendar::Event::new()
        .uid(uid)
        .timestamp(stamp)
        .summary(&one_line(summary))
        .starts(naive(first))
        .ends(naive(after))
        .done()
}
