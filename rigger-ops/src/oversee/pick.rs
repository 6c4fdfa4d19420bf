//! Which project to take up next.

use rigger_core::oversight::{Behind, Claims, Lag, Profile, Reason};
use rigger_core::text::{count, titled};
use rigger_core::{Author, Date, Kind, Tier, Timestamp, Week};
use rigger_domain::Outlook;
use rigger_store::{Lane, Order, Reader};
use serde::Serialize;
use serde_json::json;

use super::{profile, weeks};
use crate::{Clock, Context, Place, Report, Result, section, sync, table};

/// How many commits and events since the last sitting are looked at.
const LOOK: usize = 50;

#[derive(Debug, Clone, Serialize)]
pub struct Candidate {
    pub project: String,
    tier: Option<Tier>,
    pub reason: Reason,
    pub version: String,
    pub title: Option<String>,
    planned: Option<Week>,
    pub weeks_late: Option<i64>,
    unseen: Vec<String>,
    untagged: usize,
    answered: usize,
    behind: Option<Behind>,
    last_turn: Option<Date>,
    sitting_open: bool,
    waiting: usize,
    asked: usize,
}

impl Candidate {
    pub fn stage(&self) -> String {
        titled(&self.version, self.title.as_deref())
    }

    /// "Take up …", within the terminal's width.
    pub(super) fn advice(&self, cx: &Context) -> String {
        table([[format!("Take up {}", self.project), self.stage(), format!("({})", self.why())]], cx.settings.width)
            .concat()
    }

    /// The reason, in words.
    pub fn why(&self) -> String {
        let or_more = |number| if number == LOOK { "at least " } else { "" };
        match (self.reason, self.behind) {
            (Reason::Late, _) => format!("{} late", weeks(self.weeks_late.unwrap_or_default())),
            (Reason::Due, _) => "due this week".to_owned(),
            (Reason::Unseen, _) => {
                format!("{}{} that no sitting has seen", or_more(self.unseen.len()), count(self.unseen.len(), "commit"))
            }
            (Reason::Answered, _) => format!("{} of yours since the last sitting", count(self.answered, "decision")),
            (Reason::Behind, Some(behind)) if behind.lag == Lag::WithoutFocus => {
                format!("quiet for {}", weeks(behind.weeks))
            }
            (Reason::Behind, Some(behind)) => format!("{} without a release", weeks(behind.weeks)),
            _ => self
                .last_turn
                .map_or("it has never had a sitting".to_owned(), |day| format!("its last sitting was on {day}")),
        }
    }
}

/// The project as a candidate, or why it is left out.
fn consider(
    cx: &Context,
    reader: &Reader,
    place: &Place,
    profile: &Profile,
) -> Result<Result<(Candidate, Claims), &'static str>> {
    let (project, week) = (place.id(), cx.this_week());
    let standing = Outlook::read(reader, project, cx.today())?;
    let pressing = profile
        .releases
        .iter()
        .filter_map(|release| Some((release.weeks_late(week)?, release)))
        .rev()
        .max_by_key(|(weeks, _)| *weeks);
    let stage = match (pressing, standing.usual()) {
        (Some((_, release)), _) => release.clone(),
        _ if profile.tier == Some(Tier::Out) => return Ok(Err("out")),
        (None, None) => return Ok(Err("no-stage")),
        _ if standing.current.is_none() && standing.idle().is_none() => return Ok(Err("put-down")),
        (None, Some(version)) => super::release(cx, version.clone()),
    };
    let (ended, totals) = (reader.last_ended(project)?.and_then(|it| it.ended_at), reader.totals(project)?);
    let after = |moment: Option<Timestamp>| {
        moment.and_then(|at| Timestamp::from_second(at.as_second() + 1).ok()).unwrap_or(Timestamp::MIN)..Timestamp::MAX
    };
    let shipped = reader.last_shipped(project)?.and_then(|version| version.shipped_at());
    let unseen = reader.lane_during(project, Lane::Commit, after(ended.max(shipped)), Order::Oldest, LOOK)?;
    let mut answers = reader.lane_during(
        project,
        Lane::Written,
        ended.unwrap_or(Timestamp::MIN)..Timestamp::MAX,
        Order::Newest,
        LOOK,
    )?;
    answers.retain(|event| event.kind == Kind::Decision && event.author == Author::Owner && event.sitting.is_none());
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
        untagged: place.known_worktree(reader)?.and_then(|worktree| worktree.commits_since_tag).unwrap_or_default(),
        answered: answers.len(),
        behind: claims.behind,
        last_turn: ended.map(|at| cx.day(at)),
        sitting_open: !reader.open_sittings(project)?.is_empty(),
        waiting: totals.lane(Lane::Question),
        asked: totals.lane(Lane::NeighbourWish),
    };
    Ok(Ok((candidate, claims)))
}

#[derive(Debug, Default)]
pub struct Ranking {
    /// The pick comes first.
    pub candidates: Vec<Candidate>,
    left_out: Vec<(String, &'static str)>,
}

/// Ranks the projects as the record stands.
pub fn rank(cx: &Context, places: &[Place]) -> Result<Ranking> {
    let (mut ranked, mut left_out) = (Vec::new(), Vec::new());
    for place in places {
        match cx.read(|reader| consider(cx, reader, place, &profile(cx, reader, place)?))? {
            Ok(candidate) => ranked.push(candidate),
            Err(why) => left_out.push((place.name().to_owned(), why)),
        }
    }
    ranked.sort_by_key(|(candidate, claims)| claims.rank(candidate.tier));
    Ok(Ranking { candidates: ranked.into_iter().map(|(candidate, _)| candidate).collect(), left_out })
}

/// Reads git for each of `places`, and says which could not be read.
pub(super) fn read_git(cx: &Context, places: &mut [Place]) -> Vec<String> {
    places
        .iter_mut()
        .filter_map(|place| sync::read(cx, place).err().map(|error| format!("{}: {error}", place.name())))
        .collect()
}

pub fn pick(cx: &Context) -> Result<Report> {
    let mut places = cx.named_or_all(None)?;
    let unread = read_git(cx, &mut places);
    let Ranking { candidates, left_out } = rank(cx, &places)?;
    let none = "No project has a stage to work on. `rigger version add VERSION` plans one.";
    let mut lines = vec![candidates.first().map_or(none.to_owned(), |it| it.advice(cx))];
    let then = candidates.get(1..).unwrap_or_default();
    section(
        &mut lines,
        "Then",
        table(then.iter().map(|it| [it.project.clone(), it.stage(), it.why()]), cx.settings.width),
    );
    section(
        &mut lines,
        "Left out",
        table(left_out.iter().map(|(project, why)| [project.clone(), why.replace('-', " ")]), cx.settings.width),
    );
    section(&mut lines, "Git was not read", unread.clone());
    let left_out: Vec<_> = left_out.iter().map(|(project, why)| json!({"project": project, "why": why})).collect();
    Ok(Report::of_lines(
        json!({"week": cx.this_week(), "pick": candidates.first(), "then": then, "left_out": left_out, "unread": unread}),
        lines,
        "",
    ))
}
