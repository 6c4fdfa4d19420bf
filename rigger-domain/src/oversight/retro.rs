//! Looking back: what shipped against the plan, and whether the tiers still fit.

use std::ops::RangeInclusive;

use rigger_core::oversight::{Profile, Release, Verdict};
use rigger_core::text::count;
use rigger_core::{EventId, Tier, Week};
use schemars::JsonSchema;
use serde::Serialize;

use super::links::Parted;
use super::profile::label;

pub const CYCLE_WEEKS: u32 = 7;

pub fn period(to: Week, length: u32) -> RangeInclusive<Week> {
    to.plus(1 - i64::from(length))..=to
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Retro {
    pub from: Week,
    pub to: Week,
    pub weeks: u32,
    pub shipped: Vec<Shipped>,
    pub missed: Vec<Missed>,
    pub standings: Vec<Output>,
    pub on_time: usize,
    pub slipped: usize,
    pub unplanned: usize,
    pub planned_share: Option<usize>,
    pub parted: Vec<Parted>,
    pub summary: String,
    /// The event that holds the summary.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub recorded: Option<EventId>,
}

#[derive(Debug, Serialize, JsonSchema)]
#[schemars(rename = "RetroRelease")]
pub struct Shipped {
    pub project: String,
    pub version: String,
    pub week: Week,
    pub planned: Option<Week>,
    pub slip: Option<i64>,
    #[serde(skip)]
    pub label: String,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Missed {
    pub project: String,
    pub version: String,
    pub planned: Week,
    pub weeks: i64,
    #[serde(skip)]
    pub label: String,
}

#[derive(Debug, Serialize, JsonSchema)]
/// What one project shipped, against its rhythm.
pub struct Output {
    pub project: String,
    pub tier: Option<Tier>,
    pub rhythm_weeks: Option<u32>,
    pub shipped: usize,
    pub planned_and_shipped: usize,
    pub missed: usize,
    pub expected: Option<usize>,
}

fn shipped(profile: &Profile, release: &Release, now: Week) -> Shipped {
    let week = release.shipped.map_or(now, Week::of);
    Shipped {
        project: profile.name.clone(),
        version: release.version.clone(),
        week,
        planned: release.planned,
        slip: release.planned.map(|planned| week.since(planned)),
        label: label(release),
    }
}

fn missed(profile: &Profile, release: &Release, now: Week) -> Option<Missed> {
    Some(Missed {
        project: profile.name.clone(),
        version: release.version.clone(),
        planned: release.planned?,
        weeks: release.weeks_late(now).filter(|late| *late > 0)?,
        label: label(release),
    })
}

/// The `weeks` up to `to`, as they look `now`.
pub fn look_back(
    profiles: &[Profile],
    parted: Vec<Parted>,
    now: Week,
    to: Week,
    weeks: u32,
) -> Retro {
    let period = period(to, weeks);
    let mut all_shipped = Vec::new();
    let mut all_missed = Vec::new();
    let mut standings = Vec::new();
    for profile in profiles {
        let out: Vec<_> = profile
            .shipped_in(&period)
            .map(|release| shipped(profile, release, now))
            .collect();
        let overdue = profile
            .releases
            .iter()
            .filter_map(|release| missed(profile, release, now));
        let overdue: Vec<_> = overdue.filter(|it| period.contains(&it.planned)).collect();
        let expected = profile.expected(weeks);
        if !out.is_empty() || !overdue.is_empty() || expected.is_some() {
            standings.push(Output {
                project: profile.name.clone(),
                tier: profile.tier,
                rhythm_weeks: profile.rhythm_weeks,
                shipped: out.len(),
                planned_and_shipped: out.iter().filter(|it| it.planned.is_some()).count(),
                missed: overdue.len(),
                expected,
            });
        }
        all_shipped.extend(out);
        all_missed.extend(overdue);
    }
    all_shipped.sort_by_key(|it| it.week);
    let slips: Vec<i64> = all_shipped.iter().filter_map(|it| it.slip).collect();
    let on_time = slips.iter().filter(|slip| **slip <= 0).count();
    let slipped = slips.len() - on_time;
    let unplanned = all_shipped.len() - slips.len();
    let from = *period.start();
    let summary = format!(
        "Retro {from} to {to}: {} ({on_time} on time, {slipped} slipped, {unplanned} unplanned), \
         {} missed.",
        count(all_shipped.len(), "release"),
        all_missed.len()
    );
    Retro {
        from,
        to,
        weeks,
        planned_share: (slips.len() * 100).checked_div(all_shipped.len()),
        shipped: all_shipped,
        missed: all_missed,
        standings,
        on_time,
        slipped,
        unplanned,
        parted,
        summary,
        recorded: None,
    }
}

/// The tier that a project's last cycle speaks for.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Suggestion {
    pub project: String,
    pub current: Option<Tier>,
    pub verdict: Verdict,
    pub suggested: Tier,
    pub rhythm_weeks: Option<u32>,
    pub shipped: usize,
    pub expected: Option<usize>,
}

pub fn suggest(profile: &Profile, now: Week) -> Suggestion {
    let shipped = profile.shipped_in(&period(now, CYCLE_WEEKS)).count();
    let (verdict, suggested) = profile.suggestion(shipped, CYCLE_WEEKS);
    Suggestion {
        project: profile.name.clone(),
        current: profile.tier,
        verdict,
        suggested,
        rhythm_weeks: profile.rhythm_weeks,
        shipped,
        expected: profile.expected(CYCLE_WEEKS),
    }
}
