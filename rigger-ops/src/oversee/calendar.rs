//! What ships when.

use std::path::Path;

use icalendar::{Component, EventLike};
use rigger_core::oversight::Timing;
use rigger_core::text::{count, joined, one_line};
use rigger_core::{Date, Tier, Week, day};
use serde::Serialize;
use serde_json::json;

use super::{label, profiles};
use crate::{Clock, Context, Report, Result, table};

/// A calendar must hold a component, and a time zone is one that shows nothing. icalendar cannot write that.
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

#[derive(Debug, Clone, Serialize)]
pub struct Calendar {
    pub now: Week,
    pub weeks: Vec<Week>,
    pub projects: Vec<Row>,
}

#[derive(Debug, Clone, Serialize)]
pub struct Row {
    pub project: String,
    pub tier: Option<Tier>,
    pub rhythm_weeks: Option<u32>,
    pub cells: Vec<Cell>,
}

#[derive(Debug, Clone, Serialize)]
pub struct Cell {
    pub week: Week,
    pub version: String,
    pub standing: Timing,
    #[serde(skip)]
    pub label: String,
}

pub fn sign(standing: Timing) -> char {
    ['·', '+', '>', '<', '!', '*'][standing as usize]
}

pub fn calendar(cx: &Context, from: Option<Week>, weeks: u32) -> Result<Report<Calendar>> {
    let now = cx.this_week();
    let weeks: Vec<Week> = (0..weeks).map(|offset| from.unwrap_or(now).plus(offset.into())).collect();
    let row = |profile: rigger_core::oversight::Profile| {
        let cell = |release: &rigger_core::oversight::Release| {
            let (week, standing) = release.cell(now).filter(|(week, _)| weeks.binary_search(week).is_ok())?;
            Some(Cell { week, version: release.version.clone(), standing, label: label(release) })
        };
        Row {
            cells: profile.releases.iter().filter_map(cell).collect(),
            project: profile.name,
            tier: profile.tier,
            rhythm_weeks: profile.rhythm_weeks,
        }
    };
    let projects: Vec<Row> =
        profiles(cx, &cx.named_or_all(None)?)?.into_iter().map(row).filter(|row| !row.cells.is_empty()).collect();
    let mut lines = Vec::new();
    // As many weeks side by side as fit, and the rest below them.
    for weeks in weeks
        .chunks(cx.settings.width.map_or(usize::MAX, |width| (width.saturating_sub(14) / 11).max(1)))
        .filter(|_| !projects.is_empty())
    {
        let head = [String::new()].into_iter().chain(weeks.iter().map(Week::to_string)).collect::<Vec<_>>();
        let rows = projects.iter().map(|row| {
            let cell = |week: &Week| {
                joined(
                    row.cells
                        .iter()
                        .filter(|cell| cell.week == *week)
                        .map(|it| format!("{}{}", sign(it.standing), it.version)),
                    " ",
                )
            };
            [row.project.clone()].into_iter().chain(weeks.iter().map(cell)).collect()
        });
        lines.extend(table([head].into_iter().chain(rows), cx.settings.width).into_iter().chain([String::new()]));
    }
    if !projects.is_empty() {
        lines.push(joined(Timing::ALL.iter().map(|it| format!("{} {it}", sign(*it))), "  "));
    }
    Ok(Report::of_lines(
        Calendar { now, weeks, projects },
        lines,
        "Nothing ships in these weeks. `rigger version plan VERSION --week WEEK` plans a release.",
    ))
}

/// The unshipped versions as all-day events, written to `path` or else handed back.
pub fn ics(cx: &Context, from: Option<Week>, weeks: u32, path: Option<&Path>) -> Result<Report> {
    let Calendar { weeks, projects, .. } = calendar(cx, from, weeks)?.data;
    let is_open = |cell: &&Cell| matches!(cell.standing, Timing::Planned | Timing::Overdue);
    let open: Vec<(&Row, &Cell)> =
        projects.iter().flat_map(|row| row.cells.iter().filter(is_open).map(move |cell| (row, cell))).collect();
    let mut file = icalendar::Calendar::new();
    let mut add = |uid: String, summary: String, first: Date, last: Date| {
        let [start, end] = [first, day::shifted(last, 1).unwrap_or(last)]
            .map(|day| day.to_string().parse::<chrono::NaiveDate>().unwrap_or_default());
        let stamp = chrono::DateTime::from_timestamp(cx.now().as_second(), 0).unwrap_or_default();
        file.push(
            icalendar::Event::new()
                .uid(&uid)
                .timestamp(stamp)
                .summary(&one_line(&summary))
                .starts(start)
                .ends(end)
                .done(),
        );
    };
    let named = |(row, cell): &(&Row, &Cell)| format!("{} {}", row.project, cell.label);
    for release @ (row, cell) in &open {
        add(
            format!("release-{}-{}@rigger", row.project, cell.version),
            format!("Release {}", named(release)),
            cell.week.friday(),
            cell.week.friday(),
        );
    }
    let busy: Vec<&Week> = weeks.iter().filter(|week| open.iter().any(|(_, cell)| cell.week == **week)).collect();
    for week in &busy {
        let focus = joined(open.iter().filter(|(_, cell)| cell.week == **week).map(named), ", ");
        add(format!("focus-{week}@rigger"), format!("Focus: {focus}"), week.monday(), week.friday());
    }
    let ics = if open.is_empty() { EMPTY.replace('\n', "\r\n") } else { file.to_string() };
    let path = path.map(|path| cx.path(path));
    path.iter().try_for_each(|path| rigger_os::file::replace(path, ics.as_bytes()))?;
    let written = path.map(|path| path.display().to_string());
    let text = written.as_ref().map_or(ics.clone(), |path| format!("Wrote {} to {path}", count(open.len(), "release")));
    let data = json!({
        "from": weeks.first(), "to": weeks.last(), "releases": open.len(), "focus_weeks": busy.len(),
        "ics": written.is_none().then_some(ics), "written": written,
    });
    Ok(Report::new(data, text))
}
