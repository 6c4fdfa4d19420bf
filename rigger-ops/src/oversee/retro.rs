//! Looking back: what shipped against the plan, and whether the tiers still fit.

use rigger_core::oversight::{Profile, Release};
use rigger_core::text::count;
use rigger_core::{Event, EventId, Kind, Tier, Timestamp, Week};
use rigger_domain::{events, projects};
use serde::Serialize;
use serde_json::json;

use super::week::tier;
use super::{label, link, profiles, weeks};
use crate::{Clock, Context, Report, Result, project, section, table};

pub const CYCLE_WEEKS: u32 = 7;

fn period(to: Week, length: u32) -> std::ops::RangeInclusive<Week> {
    to.plus(1 - i64::from(length))..=to
}

#[derive(Debug, Serialize)]
pub struct Retro {
    from: Week,
    to: Week,
    weeks: u32,
    shipped: Vec<Shipped>,
    missed: Vec<Missed>,
    standings: Vec<Standing>,
    on_time: usize,
    slipped: usize,
    unplanned: usize,
    planned_share: Option<usize>,
    parted: Vec<link::Parted>,
    summary: String,
    /// The event that holds the summary.
    #[serde(skip_serializing_if = "Option::is_none")]
    recorded: Option<EventId>,
}

#[derive(Debug, Serialize)]
struct Shipped {
    project: String,
    version: String,
    week: Week,
    planned: Option<Week>,
    slip: Option<i64>,
    #[serde(skip)]
    label: String,
}

#[derive(Debug, Serialize)]
struct Missed {
    project: String,
    version: String,
    planned: Week,
    weeks: i64,
    #[serde(skip)]
    label: String,
}

#[derive(Debug, Serialize)]
struct Standing {
    project: String,
    tier: Option<Tier>,
    rhythm_weeks: Option<u32>,
    shipped: usize,
    planned_and_shipped: usize,
    missed: usize,
    expected: Option<usize>,
}

impl Shipped {
    fn row(&self) -> [String; 4] {
        let said = match self.slip {
            None => "unplanned".to_owned(),
            Some(0) => "on time".to_owned(),
            Some(slip) => format!("{} {}", weeks(slip), if slip > 0 { "late" } else { "early" }),
        };
        [self.week.to_string(), self.project.clone(), self.label.clone(), said]
    }
}

impl Missed {
    fn row(&self) -> [String; 3] {
        [self.project.clone(), self.label.clone(), format!("{} late", weeks(self.weeks))]
    }
}

impl Standing {
    fn row(&self) -> [String; 3] {
        let expected = self.expected.map(|expected| format!(", {expected} expected")).unwrap_or_default();
        [self.project.clone(), tier(self.tier), format!("{} shipped{expected}", self.shipped)]
    }
}

fn look_back(cx: &Context, length: u32, to: Option<Week>) -> Result<Retro> {
    let (now, profiles) = (cx.this_week(), profiles(cx, &cx.named_or_all(None)?)?);
    let period = period(to.unwrap_or(now), length);
    let (mut shipped, mut missed, mut standings) = (Vec::new(), Vec::new(), Vec::new());
    for profile @ Profile { name, tier, rhythm_weeks, .. } in &profiles {
        let out = |release: &Release| {
            let (week, planned) = (release.shipped.map_or(now, Week::of), release.planned);
            let slip = planned.map(|planned| week.since(planned));
            Shipped {
                project: name.clone(),
                version: release.version.clone(),
                week,
                planned,
                slip,
                label: label(release),
            }
        };
        let overdue = |release: &Release| {
            let planned = release.planned.filter(|planned| period.contains(planned))?;
            let weeks = release.weeks_late(now).filter(|late| *late > 0)?;
            Some(Missed {
                project: name.clone(),
                version: release.version.clone(),
                planned,
                weeks,
                label: label(release),
            })
        };
        let out: Vec<_> = profile.shipped_in(&period).map(out).collect();
        let (overdue, expected) =
            (Vec::from_iter(profile.releases.iter().filter_map(overdue)), profile.expected(length));
        if !out.is_empty() || !overdue.is_empty() || expected.is_some() {
            standings.push(Standing {
                project: name.clone(),
                tier: *tier,
                rhythm_weeks: *rhythm_weeks,
                shipped: out.len(),
                planned_and_shipped: out.iter().filter(|it| it.planned.is_some()).count(),
                missed: overdue.len(),
                expected,
            });
        }
        shipped.extend(out);
        missed.extend(overdue);
    }
    shipped.sort_by_key(|it| it.week);
    let slips: Vec<i64> = shipped.iter().filter_map(|it| it.slip).collect();
    let (on_time, unplanned) = (slips.iter().filter(|slip| **slip <= 0).count(), shipped.len() - slips.len());
    let ((from, to), slipped) = (period.into_inner(), slips.len() - on_time);
    let summary = format!(
        "Retro {from} to {to}: {} ({on_time} on time, {slipped} slipped, {unplanned} unplanned), {} missed.",
        count(shipped.len(), "release"),
        missed.len()
    );
    let planned_share = (slips.len() * 100).checked_div(shipped.len());
    let parted = if profiles.is_empty() { Vec::new() } else { link::parted(cx)? };
    Ok(Retro {
        from,
        to,
        weeks: length,
        shipped,
        missed,
        standings,
        on_time,
        slipped,
        unplanned,
        planned_share,
        parted,
        summary,
        recorded: None,
    })
}

pub fn retro(cx: &Context, length: u32, to: Option<Week>, record: bool) -> Result<Report<Retro>> {
    let mut retro = look_back(cx, length, to)?;
    let (mut lines, width) = (vec![retro.summary.replacen(": ", "\n", 1)], cx.settings.width);
    section(&mut lines, "Shipped", table(retro.shipped.iter().map(Shipped::row), width));
    section(&mut lines, "Missed", table(retro.missed.iter().map(Missed::row), width));
    section(&mut lines, "Against the rhythm", table(retro.standings.iter().map(Standing::row), width));
    section(&mut lines, "Parted", retro.parted.iter().map(ToString::to_string));
    if record && retro.shipped.is_empty() && retro.missed.is_empty() {
        lines.push("\nNothing shipped and nothing was missed, so nothing was recorded.".to_owned());
    } else if record {
        let (event, is_new) = keep(cx, &retro.summary)?;
        let verb = if is_new { "Recorded" } else { "Already recorded as" };
        lines.push(format!("\n{verb} change [{event}] in {}.", projects::LINE));
        retro.recorded = Some(event);
    }
    Ok(Report::of_lines(retro, lines, ""))
}

/// Records a retro's summary once, and says whether that was now.
fn keep(cx: &Context, summary: &str) -> Result<(EventId, bool)> {
    if !cx.is_project(projects::LINE)? {
        project::service(cx, projects::LINE)?;
    }
    let line = cx.place_to_write(Some(projects::LINE))?;
    let new = Event { project: line.id(), kind: Kind::Change, body: summary.to_owned(), ..Event::default() };
    cx.write(|writer| match writer.twin(&new, Timestamp::MIN)? {
        Some(twin) => Ok((twin.id, false)),
        None => Ok((events::record(cx, writer, &line, new)?.id, true)),
    })
}

/// The tier that each project's last cycle speaks for. Nothing is changed.
pub fn suggest(cx: &Context, project: Option<&str>) -> Result<Report> {
    let period = period(cx.this_week(), CYCLE_WEEKS);
    let suggest = |it: &Profile| {
        let shipped = it.shipped_in(&period).count();
        let (verdict, suggested) = it.suggestion(shipped, CYCLE_WEEKS);
        let data = json!({
            "project": it.name, "current": it.tier, "verdict": verdict, "suggested": suggested, "rhythm_weeks": it.rhythm_weeks,
            "shipped": shipped, "expected": it.expected(CYCLE_WEEKS),
        });
        let advice = if it.tier == Some(suggested) { String::new() } else { format!("suggests {suggested}") };
        (data, [it.name.clone(), tier(it.tier), count(shipped, "release"), verdict.to_string(), advice])
    };
    let (suggestions, rows): (Vec<_>, Vec<_>) = profiles(cx, &cx.named_or_all(project)?)?.iter().map(suggest).unzip();
    let data = json!({"from": period.start(), "to": period.end(), "weeks": CYCLE_WEEKS, "suggestions": suggestions});
    Ok(Report::of_lines(data, table(rows, cx.settings.width), "No projects yet."))
}
