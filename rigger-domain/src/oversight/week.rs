//! One week across all projects.

use std::cmp::Reverse;

use rigger_core::oversight::{Lag, Profile, Release, second_starts};
use rigger_core::{Date, Tier, Week};
use schemars::JsonSchema;
use serde::Serialize;

use super::links::Parted;
use super::profile::label;

/// What is planned for a week, and what has fallen behind by then.
#[derive(Debug, Serialize, JsonSchema)]
#[schemars(rename = "WeekPlan")]
pub struct Plan {
    pub focus: Vec<Planned>,
    pub overdue: Vec<Planned>,
    pub lapsed: Vec<Lapsed>,
    pub signals: Vec<Signal>,
    pub parted: Vec<Parted>,
}

#[derive(Debug, Serialize, JsonSchema)]
#[schemars(rename = "DueRelease")]
pub struct Due {
    pub project: String,
    pub version: String,
    pub title: Option<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Planned {
    #[serde(flatten)]
    pub release: Due,
    pub tier: Option<Tier>,
    pub planned: Option<Week>,
    pub overdue_weeks: Option<i64>,
}

/// A project that is out of its rhythm.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Lapsed {
    pub project: String,
    pub tier: Option<Tier>,
    pub rhythm_weeks: Option<u32>,
    #[schemars(with = "Option<String>")]
    pub since: Option<Date>,
    pub weeks: i64,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Signal {
    pub project: String,
    pub tier: Option<Tier>,
    pub signal: Lag,
    pub weeks: Option<i64>,
    /// The project that was started first.
    pub alongside: Option<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
#[schemars(rename = "WeekRelease")]
pub struct Shipped {
    pub project: String,
    pub version: String,
    #[schemars(with = "String")]
    pub day: Date,
    pub on_release_day: bool,
    #[serde(skip)]
    pub label: String,
}

fn releases(profiles: &[Profile]) -> impl Iterator<Item = (&Profile, &Release)> {
    profiles.iter().flat_map(|profile| {
        profile
            .releases
            .iter()
            .map(move |release| (profile, release))
    })
}

fn as_due((profile, release): (&Profile, &Release)) -> Due {
    Due {
        project: profile.name.clone(),
        version: release.version.clone(),
        title: release.title.clone(),
    }
}

pub fn due(profiles: &[Profile], week: Week) -> Vec<Due> {
    releases(profiles)
        .filter(|(_, release)| release.weeks_late(week) == Some(0))
        .map(as_due)
        .collect()
}

pub fn shipped(profiles: &[Profile], week: Week) -> Vec<Shipped> {
    let shipped = |(profile, release): (&Profile, &Release)| {
        let day = release.shipped.filter(|day| Week::of(*day) == week)?;
        Some(Shipped {
            project: profile.name.clone(),
            version: release.version.clone(),
            day,
            on_release_day: day == week.friday(),
            label: label(release),
        })
    };
    let mut all: Vec<Shipped> = releases(profiles).filter_map(shipped).collect();
    all.sort_by_key(|it| it.day);
    all
}

pub fn plan(profiles: &[Profile], parted: Vec<Parted>, week: Week) -> Plan {
    let planned = |(profile, release): (&Profile, &Release)| {
        let late = release.weeks_late(week)?;
        Some(Planned {
            release: as_due((profile, release)),
            tier: profile.tier,
            planned: release.planned,
            overdue_weeks: (late > 0).then_some(late),
        })
    };
    let mut open: Vec<Planned> = releases(profiles).filter_map(planned).collect();
    open.sort_by_key(|it| (Reverse(it.overdue_weeks), it.tier.is_none(), it.tier));
    let (overdue, focus) = open.into_iter().partition(|it| it.overdue_weeks.is_some());
    Plan {
        focus,
        overdue,
        lapsed: lapsed(profiles, week),
        signals: signals(profiles, week),
        parted,
    }
}

fn lapsed(profiles: &[Profile], week: Week) -> Vec<Lapsed> {
    let lapsed = |profile: &Profile| {
        Some(Lapsed {
            weeks: profile.lapsed(week)?,
            project: profile.name.clone(),
            tier: profile.tier,
            rhythm_weeks: profile.rhythm_weeks,
            since: profile.last_release(),
        })
    };
    let mut all: Vec<Lapsed> = profiles.iter().filter_map(lapsed).collect();
    all.sort_by_key(|it| (Reverse(it.weeks), it.tier));
    all
}

fn signals(profiles: &[Profile], week: Week) -> Vec<Signal> {
    let bare = |profile: &Profile, signal| Signal {
        project: profile.name.clone(),
        tier: profile.tier,
        signal,
        weeks: None,
        alongside: None,
    };
    let mut signals = Vec::new();
    for profile in profiles {
        if let Some(behind) = profile.behind(week).filter(|it| it.lag != Lag::Rhythm) {
            signals.push(Signal {
                weeks: Some(behind.weeks),
                ..bare(profile, behind.lag)
            });
        }
    }
    for (later, first) in second_starts(profiles, week) {
        signals.push(Signal {
            alongside: Some(first.name.clone()),
            ..bare(later, Lag::SecondStart)
        });
    }
    signals
}
