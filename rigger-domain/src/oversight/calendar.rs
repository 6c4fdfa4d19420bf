//! What ships when.

use rigger_core::oversight::{Profile, Release, Timing};
use rigger_core::{Tier, Week};
use schemars::JsonSchema;
use serde::Serialize;

use super::profile::label;

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Calendar {
    pub now: Week,
    pub weeks: Vec<Week>,
    pub projects: Vec<Row>,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Row {
    pub project: String,
    pub tier: Option<Tier>,
    pub rhythm_weeks: Option<u32>,
    pub cells: Vec<Cell>,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Cell {
    pub week: Week,
    pub version: String,
    pub standing: Timing,
    #[serde(skip)]
    pub label: String,
}

pub fn calendar(profiles: Vec<Profile>, now: Week, weeks: Vec<Week>) -> Calendar {
    let cell = |release: &Release| {
        let (week, standing) = release
            .cell(now)
            .filter(|(week, _)| weeks.binary_search(week).is_ok())?;
        Some(Cell {
            week,
            version: release.version.clone(),
            standing,
            label: label(release),
        })
    };
    let row = |profile: Profile| Row {
        cells: profile.releases.iter().filter_map(cell).collect(),
        project: profile.name,
        tier: profile.tier,
        rhythm_weeks: profile.rhythm_weeks,
    };
    let projects = profiles
        .into_iter()
        .map(row)
        .filter(|row| !row.cells.is_empty())
        .collect();
    Calendar {
        now,
        weeks,
        projects,
    }
}
