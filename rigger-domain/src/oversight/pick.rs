//! Which project to take up next.

use rigger_core::oversight::{Behind, Claims, Profile, Reason, Release};
use rigger_core::text::count;
use rigger_core::{Author, Date, Kind, Task, Tier, Timestamp, Week};
use rigger_store::{Lane, Order, Reader};
use schemars::JsonSchema;
use serde::Serialize;

use super::profile::{profile, release};
use crate::{Clock, Outlook, Place, Result};

/// How many commits and events since the last sitting are looked at.
pub const LOOK: usize = 50;

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Candidate {
    pub project: String,
    pub tier: Option<Tier>,
    pub reason: Reason,
    pub version: String,
    pub title: Option<String>,
    pub planned: Option<Week>,
    pub weeks_late: Option<i64>,
    pub unseen: Vec<String>,
    pub untagged: usize,
    pub answered: usize,
    pub behind: Option<Behind>,
    #[schemars(with = "Option<String>")]
    pub last_turn: Option<Date>,
    pub sitting_open: bool,
    pub waiting: usize,
    pub asked: usize,
}

/// What stands for a stage, where there is work outside the planned versions.
fn backlog(
    clock: &dyn Clock,
    reader: &Reader,
    place: &Place,
    outlook: &Outlook,
) -> Result<Option<Release>> {
    let is_put_down = |task: &Task| task.is_put_down(clock.today());
    let mut open = 0;
    let mut has_work = false;
    for version in outlook.unplanned(reader, place.id())? {
        open += reader.count_open_tasks_of(place.id(), version)?;
        has_work |= !reader
            .open_tasks_while(place.id(), version, is_put_down)?
            .iter()
            .all(is_put_down);
    }
    Ok(has_work.then(|| Release {
        version: "backlog".to_owned(),
        title: Some(count(open, "open task")),
        planned: None,
        shipped: None,
    }))
}

/// The project as a candidate, or why it is left out.
fn consider(
    clock: &dyn Clock,
    reader: &Reader,
    place: &Place,
    profile: &Profile,
) -> Result<Result<(Candidate, Claims), &'static str>> {
    let project = place.id();
    let week = clock.this_week();
    let outlook = Outlook::read(reader, project, clock.today())?;
    let pressing = profile
        .releases
        .iter()
        .filter_map(|release| Some((release.weeks_late(week)?, release)))
        .rev()
        .max_by_key(|(weeks, _)| *weeks);
    let stage = match (pressing, outlook.usual()) {
        (Some((_, release)), _) => release.clone(),
        _ if profile.tier == Some(Tier::Out) => return Ok(Err("out")),
        _ if outlook.current.is_none()
            && let Some(backlog) = backlog(clock, reader, place, &outlook)? =>
        {
            backlog
        }
        (None, None) => return Ok(Err("no-stage")),
        _ if outlook.current.is_none() && outlook.idle().is_none() => return Ok(Err("put-down")),
        (None, Some(version)) => release(clock, version.clone()),
    };
    let ended = reader.last_ended(project)?.and_then(|it| it.ended_at);
    let totals = reader.totals(project)?;
    let after = |moment: Option<Timestamp>| {
        moment
            .and_then(|at| Timestamp::from_second(at.as_second() + 1).ok())
            .unwrap_or(Timestamp::MIN)..Timestamp::MAX
    };
    let shipped = reader
        .last_shipped(project)?
        .and_then(|version| version.shipped_at());
    let unseen = reader.lane_during(
        project,
        Lane::Commit,
        after(ended.max(shipped)),
        Order::Oldest,
        LOOK,
    )?;
    let mut answers = reader.lane_during(
        project,
        Lane::Written,
        ended.unwrap_or(Timestamp::MIN)..Timestamp::MAX,
        Order::Newest,
        LOOK,
    )?;
    answers.retain(|event| {
        event.kind == Kind::Decision && event.author == Author::Owner && event.sitting.is_none()
    });
    let claims = Claims {
        weeks_late: pressing.map(|(weeks, _)| weeks),
        unseen_since: unseen.first().map(|commit| commit.at.as_second()),
        answered_since: answers.last().map(|answer| answer.at.as_second()),
        behind: profile.behind(week),
        last_turn: ended.map(Timestamp::as_second),
    };
    let candidate = Candidate {
        project: profile.name.clone(),
        tier: profile.tier,
        reason: claims.rank(profile.tier).0,
        version: stage.version,
        title: stage.title,
        planned: stage.planned,
        weeks_late: claims.weeks_late.filter(|weeks| *weeks > 0),
        unseen: unseen.into_iter().map(|commit| commit.body).collect(),
        untagged: place
            .known_worktree(reader)?
            .and_then(|worktree| worktree.commits_since_tag)
            .unwrap_or_default(),
        answered: answers.len(),
        behind: claims.behind,
        last_turn: ended.map(|at| clock.day(at)),
        sitting_open: !reader.open_sittings(project)?.is_empty(),
        waiting: totals.lane(Lane::Question),
        asked: totals.lane(Lane::NeighbourWish),
    };
    Ok(Ok((candidate, claims)))
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct LeftOut {
    pub project: String,
    pub why: &'static str,
}

#[derive(Debug, Default)]
pub struct Ranking {
    /// The pick comes first.
    pub candidates: Vec<Candidate>,
    pub left_out: Vec<LeftOut>,
}

pub fn rank(clock: &dyn Clock, reader: &Reader, places: &[Place]) -> Result<Ranking> {
    let mut ranked = Vec::new();
    let mut left_out = Vec::new();
    for place in places {
        match consider(clock, reader, place, &profile(clock, reader, place)?)? {
            Ok(candidate) => ranked.push(candidate),
            Err(why) => left_out.push(LeftOut {
                project: place.name().to_owned(),
                why,
            }),
        }
    }
    ranked.sort_by_key(|(candidate, claims)| claims.rank(candidate.tier));
    Ok(Ranking {
        candidates: ranked.into_iter().map(|(candidate, _)| candidate).collect(),
        left_out,
    })
}
