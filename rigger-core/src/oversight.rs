//! The rules of the owner's screens: what is due, what has lapsed, and what to take up next.

use std::cmp::Reverse;

use jiff::civil::Date;
use serde::Serialize;

use crate::{Tier, Week, words};

/// A project of tier B that has been quiet for longer has lost its focus, and one of tier C is no
/// longer active.
const QUIET_WEEKS: i64 = 6;

/// What the rules know of a project.
#[derive(Debug, Clone)]
pub struct Profile {
    pub name: String,
    pub tier: Option<Tier>,
    pub rhythm_weeks: Option<u32>,
    pub created: Date,
    /// The day of its last event or commit.
    pub active: Option<Date>,
    /// Its planned and shipped versions, lowest first.
    pub releases: Vec<Release>,
}

#[derive(Debug, Clone, Default)]
pub struct Release {
    pub version: String,
    pub title: Option<String>,
    pub planned: Option<Week>,
    pub shipped: Option<Date>,
}

words! {
    /// How a release stands to its plan.
    Timing, "a release's timing" {
        Planned = "planned",
        Shipped = "shipped",
        Slipped = "slipped",
        Early = "early",
        Overdue = "overdue",
        Unplanned = "unplanned",
    }
}

words! {
    /// How a project is falling behind, gravest first.
    Lag, "a lag" {
        MissedCycle = "missed-cycle",
        WithoutFocus = "without-focus",
        Rhythm = "rhythm",
        SecondStart = "second-start",
    }
}

words! {
    /// Why a project should be taken up, most pressing first.
    Reason, "a reason" {
        Late = "late",
        Due = "due",
        Unseen = "unseen",
        Answered = "answered",
        Behind = "behind",
        Turn = "turn",
    }
}

words! {
    /// Whether a project ships as often as its tier says.
    Verdict, "a verdict" {
        Stalled = "stalled",
        Outgrown = "outgrown",
        Holds = "holds",
        Out = "out",
        Untiered = "untiered",
    }
}

impl Release {
    /// The week in which the calendar shows it, and how.
    pub fn cell(&self, now: Week) -> Option<(Week, Timing)> {
        Some(match (self.shipped.map(Week::of), self.planned) {
            (None, planned) => (
                planned?,
                if planned? < now {
                    Timing::Overdue
                } else {
                    Timing::Planned
                },
            ),
            (Some(week), None) => (week, Timing::Unplanned),
            (Some(week), Some(planned)) if week > planned => (week, Timing::Slipped),
            (Some(week), Some(planned)) => (
                week,
                if week < planned {
                    Timing::Early
                } else {
                    Timing::Shipped
                },
            ),
        })
    }

    /// How many weeks past its plan an unshipped release is in `week`; zero when it is due then.
    pub fn weeks_late(&self, week: Week) -> Option<i64> {
        self.planned
            .filter(|planned| self.shipped.is_none() && *planned <= week)
            .map(|planned| week.since(planned))
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
pub struct Behind {
    pub lag: Lag,
    pub weeks: i64,
    pub rhythm_weeks: Option<u32>,
}

impl Profile {
    pub fn last_release(&self) -> Option<Date> {
        self.releases
            .iter()
            .filter_map(|release| release.shipped)
            .max()
    }

    fn rhythm(&self) -> Option<u32> {
        self.rhythm_weeks
            .or(self.tier?.rhythm())
            .filter(|weeks| *weeks > 0 && self.tier != Some(Tier::Out))
    }

    /// The weeks since it last shipped or began, if it has never shipped or that is longer than its
    /// rhythm.
    pub fn lapsed(&self, week: Week) -> Option<i64> {
        let weeks = week
            .since(Week::of(self.last_release().unwrap_or(self.created)))
            .max(0);
        (weeks > self.rhythm()?.into() || self.last_release().is_none()).then_some(weeks)
    }

    fn quiet_weeks(&self, week: Week) -> i64 {
        week.since(Week::of(self.active.unwrap_or(self.created)))
    }

    pub fn behind(&self, week: Week) -> Option<Behind> {
        let rhythm_weeks = self.rhythm();
        let quiet = self.quiet_weeks(week);
        let (lag, weeks) = match (self.tier?, self.lapsed(week)) {
            (Tier::A, Some(weeks)) if weeks > 2 * i64::from(rhythm_weeks?) => {
                (Lag::MissedCycle, weeks)
            }
            (Tier::B, _) if quiet > QUIET_WEEKS => (Lag::WithoutFocus, quiet),
            (_, weeks) => (Lag::Rhythm, weeks?),
        };
        Some(Behind {
            lag,
            weeks,
            rhythm_weeks,
        })
    }

    pub fn shipped_in(
        &self,
        weeks: &std::ops::RangeInclusive<Week>,
    ) -> impl Iterator<Item = &Release> {
        self.releases.iter().filter(|release| {
            release
                .shipped
                .is_some_and(|day| weeks.contains(&Week::of(day)))
        })
    }

    /// The releases that its rhythm asks for in so many weeks.
    pub fn expected(&self, weeks: u32) -> Option<usize> {
        Some((weeks / self.rhythm()?) as usize)
    }

    /// The tier that `shipped` releases in `weeks` weeks speak for.
    pub fn suggestion(&self, shipped: usize, weeks: u32) -> (Verdict, Tier) {
        let earned = [Tier::A, Tier::B, Tier::C].into_iter().find(|tier| {
            tier.rhythm()
                .is_some_and(|rhythm| shipped >= (weeks / rhythm) as usize)
        });
        match self.tier {
            None => (Verdict::Untiered, earned.unwrap_or(Tier::Out)),
            Some(Tier::Out) => (Verdict::Out, Tier::Out),
            Some(tier) if shipped == 0 => (Verdict::Stalled, Tier::ALL[tier as usize + 1]),
            Some(tier)
                if tier != Tier::A
                    && shipped >= 2 * self.expected(weeks).unwrap_or_default().max(1) =>
            {
                (Verdict::Outgrown, Tier::ALL[tier as usize - 1])
            }
            Some(tier) => (Verdict::Holds, tier),
        }
    }
}

/// Each active project of tier C that has not shipped, after the first such, with that first one.
pub fn second_starts(profiles: &[Profile], week: Week) -> Vec<(&Profile, &Profile)> {
    let is_starting = |it: &&Profile| {
        it.tier == Some(Tier::C)
            && it.last_release().is_none()
            && it.active.is_some()
            && it.quiet_weeks(week) <= QUIET_WEEKS
    };
    let mut starting: Vec<&Profile> = profiles.iter().filter(is_starting).collect();
    starting.sort_by_key(|profile| profile.created);
    starting
        .iter()
        .skip(1)
        .map(|later| (*later, starting[0]))
        .collect()
}

/// What speaks for taking a project up.
#[derive(Debug, Clone, Default)]
pub struct Claims {
    pub weeks_late: Option<i64>,
    /// The second of the oldest commit that no sitting or release has seen.
    pub unseen_since: Option<i64>,
    /// The second of the oldest answer that no sitting has taken up.
    pub answered_since: Option<i64>,
    pub behind: Option<Behind>,
    pub last_turn: Option<i64>,
}

impl Claims {
    /// The reason, and what orders the projects that have it. The least comes first.
    pub fn rank(&self, tier: Option<Tier>) -> (Reason, impl Ord + use<>) {
        // A project with no tier comes after C.
        let tier = tier.map_or(3, |tier| tier as i64);
        match *self {
            Self {
                weeks_late: Some(weeks @ 1..),
                ..
            } => (Reason::Late, (-weeks, tier, Reverse(0))),
            Self {
                weeks_late: Some(_),
                ..
            } => (Reason::Due, (0, tier, Reverse(0))),
            Self {
                unseen_since: Some(since),
                ..
            } => (Reason::Unseen, (since, 0, Reverse(0))),
            Self {
                answered_since: Some(since),
                ..
            } => (Reason::Answered, (since, 0, Reverse(0))),
            Self {
                behind: Some(behind),
                ..
            } => (
                Reason::Behind,
                (
                    i64::from(behind.lag == Lag::Rhythm),
                    tier,
                    Reverse(behind.weeks),
                ),
            ),
            _ => (
                Reason::Turn,
                (self.last_turn.unwrap_or(i64::MIN), 0, Reverse(0)),
            ),
        }
    }
}

/// How the two ends of a pair have parted: whether the first is the one ahead, and by how many
/// later releases if neither has shipped. Each end is a project's releases and the index of the
/// paired one.
pub fn drift(ends: [(&[Release], usize); 2]) -> Option<(bool, Option<usize>)> {
    let [first, second] = ends.map(|(releases, at)| {
        let later = releases
            .iter()
            .skip(at + 1)
            .filter(|release| release.shipped.is_some())
            .count();
        (
            releases
                .get(at)
                .is_some_and(|release| release.shipped.is_some()),
            later,
        )
    });
    match (first, second) {
        ((false, first), (false, second)) => {
            (first.abs_diff(second) >= 2).then(|| (first > second, Some(first.abs_diff(second))))
        }
        ((first, _), (second, _)) => (first != second).then_some((first, None)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn week(offset: i64) -> Week {
        "2027-W10".parse::<Week>().unwrap().plus(offset)
    }

    fn release(planned: Option<i64>, shipped: Option<i64>) -> Release {
        Release {
            planned: planned.map(week),
            shipped: shipped.map(|at| week(at).friday()),
            ..Release::default()
        }
    }

    fn profile(tier: Tier, shipped: i64, active: i64) -> Profile {
        let created = week(-50).monday();
        let active = Some(week(active).monday());
        Profile {
            name: String::new(),
            tier: Some(tier),
            rhythm_weeks: None,
            created,
            active,
            releases: vec![release(None, Some(shipped))],
        }
    }

    #[test]
    fn a_release_stands_where_it_shipped_or_else_where_it_is_planned() {
        let cases = [
            (Some(0), None),
            (Some(1), Some(1)),
            (Some(0), Some(1)),
            (Some(2), Some(1)),
            (Some(-1), None),
            (None, Some(1)),
        ];
        assert_eq!(
            cases.map(|(planned, shipped)| release(planned, shipped).cell(week(0)).unwrap().1),
            Timing::ALL
        );
    }

    #[test]
    fn each_tier_falls_behind_in_its_own_way() {
        let lag = |tier, shipped, active| {
            profile(tier, shipped, active)
                .behind(week(0))
                .map(|behind| behind.lag)
        };
        assert_eq!(
            [
                lag(Tier::A, -2, 0),
                lag(Tier::A, -4, 0),
                lag(Tier::A, -5, 0)
            ],
            [None, Some(Lag::Rhythm), Some(Lag::MissedCycle)]
        );
        assert_eq!(
            [
                lag(Tier::B, -9, -6),
                lag(Tier::B, -9, -7),
                lag(Tier::Out, -9, -9)
            ],
            [Some(Lag::Rhythm), Some(Lag::WithoutFocus), None]
        );
    }

    #[test]
    fn the_later_project_outranks_the_higher_tier() {
        let late = |weeks, tier| {
            Claims {
                weeks_late: Some(weeks),
                ..Claims::default()
            }
            .rank(Some(tier))
        };
        assert!(
            late(2, Tier::C) < late(1, Tier::A)
                && late(1, Tier::C) < late(0, Tier::A)
                && late(0, Tier::A) < late(0, Tier::B)
        );
    }

    #[test]
    fn a_pair_parts_when_one_ships_alone_or_runs_two_ahead() {
        let open = release(None, None);
        let shipped = release(None, Some(0));
        let ahead = [open.clone(), shipped.clone(), shipped.clone()];
        assert_eq!(drift([(&ahead[..1], 0), (&ahead, 1)]), Some((false, None)));
        assert_eq!(
            drift([(&ahead, 0), (&ahead[..1], 0)]),
            Some((true, Some(2)))
        );
        assert_eq!(drift([(&ahead[..2], 0), (&ahead[..1], 0)]), None);
    }
}
