//! One week across all projects: `next`, `week` and `release-day`.

use rigger_core::oversight::{self, Lag, Profile, Release};
use rigger_core::text::count;
use rigger_core::{Tier, Week};
use rigger_store::Lane;
use serde_json::{Value, json};

use super::{label, link, pick, profiles, weeks};
use crate::report::merged;
use crate::{Clock, Context, Report, Result, inbox, section, table};

/// A screen as it is put together, in both renderings.
struct Screen<'a> {
    cx: &'a Context,
    data: Value,
    lines: Vec<String>,
}

impl<'a> Screen<'a> {
    fn new(cx: &'a Context, week: Week) -> Self {
        Self {
            cx,
            data: json!({"week": week, "friday": week.friday()}),
            lines: vec![format!("{week}, {} to {}", week.monday(), week.friday())],
        }
    }

    fn list(&mut self, field: &str, heading: &str, items: impl IntoIterator<Item = (Value, [String; 3])>) {
        let (data, rows): (Vec<_>, Vec<_>) = items.into_iter().unzip();
        self.data[field] = data.into();
        section(&mut self.lines, heading, table(rows, self.cx.settings.width));
    }

    fn plan(&mut self, profiles: &[Profile], week: Week) -> Result<()> {
        let mut open: Vec<_> = releases(profiles)
            .filter_map(|(profile, release)| Some((release.weeks_late(week)?, profile, release)))
            .collect();
        open.sort_by_key(|(late, profile, _)| (-late, profile.tier.is_none(), profile.tier));
        let focus = |&(late, profile, release): &(i64, &Profile, &Release)| {
            let data =
                json!({"tier": profile.tier, "planned": release.planned, "overdue_weeks": (late > 0).then_some(late)});
            (
                merged(queued((profile, release)).0, data),
                [
                    profile.name.clone(),
                    label(release),
                    if late > 0 { format!("{} late", weeks(late)) } else { String::new() },
                ],
            )
        };
        self.list("focus", "Planned", open.iter().filter(|it| it.0 == 0).map(focus));
        self.list("overdue", "Overdue", open.iter().filter(|it| it.0 > 0).map(focus));

        let mut lapsed: Vec<_> = profiles.iter().filter_map(|profile| Some((profile, profile.lapsed(week)?))).collect();
        lapsed.sort_by_key(|(profile, since)| (-since, profile.tier));
        let lapsed = lapsed.into_iter().map(|(it, since)| {
            let data = json!({"project": it.name, "tier": it.tier, "rhythm_weeks": it.rhythm_weeks, "since": it.last_release(), "weeks": since});
            let said = it.last_release().map_or("has never shipped".to_owned(), |day| format!("last shipped {} ago, on {day}", weeks(since)));
            (data, [it.name.clone(), tier(it.tier), said])
        });
        self.list("lapsed", "Out of rhythm", lapsed);

        let signal = |it: &Profile, lag: Lag, weeks: Option<i64>, alongside: Option<&String>, said: String| {
            (
                json!({"project": it.name, "tier": it.tier, "signal": lag, "weeks": weeks, "alongside": alongside}),
                [it.name.clone(), lag.to_string(), said],
            )
        };
        let lags = profiles
            .iter()
            .filter_map(|profile| Some((profile, profile.behind(week).filter(|it| it.lag != Lag::Rhythm)?)));
        let lags =
            lags.map(|(profile, behind)| signal(profile, behind.lag, Some(behind.weeks), None, weeks(behind.weeks)));
        let starts = oversight::second_starts(profiles, week).into_iter();
        let starts = starts.map(|(later, first)| {
            signal(later, Lag::SecondStart, None, Some(&first.name), format!("{} has not shipped either", first.name))
        });
        self.list("signals", "Signals", lags.chain(starts));
        let parted = if profiles.is_empty() { Vec::new() } else { link::parted(self.cx)? };
        self.list(
            "parted",
            "Parted",
            parted.iter().map(|it| (json!(it), [it.to_string(), String::new(), String::new()])),
        );
        Ok(())
    }

    /// Says how many have shipped in `week`, and how many of those not on its Friday.
    fn shipped(&mut self, profiles: &[Profile], week: Week) -> (usize, usize) {
        let mut out: Vec<_> = releases(profiles)
            .filter_map(|(profile, release)| {
                Some((release.shipped.filter(|day| Week::of(*day) == week)?, profile, release))
            })
            .collect();
        out.sort_by_key(|(day, ..)| *day);
        let describe = |&(day, profile, release): &(rigger_core::Date, &Profile, &Release)| {
            let data = json!({"project": profile.name, "version": release.version, "day": day, "on_release_day": day == week.friday()});
            (data, [profile.name.clone(), label(release), day.to_string()])
        };
        self.list("shipped", "Shipped", out.iter().map(describe));
        (out.len(), out.iter().filter(|(day, ..)| *day != week.friday()).count())
    }

    fn report(mut self, empty: &str) -> Report {
        self.lines.extend((self.lines.len() == 1).then(|| empty.to_owned()));
        Report::of_lines(self.data, self.lines, "")
    }
}

fn releases(profiles: &[Profile]) -> impl Iterator<Item = (&Profile, &Release)> {
    profiles.iter().flat_map(|profile| profile.releases.iter().map(move |release| (profile, release)))
}

fn due(profiles: &[Profile], week: Week) -> impl Iterator<Item = (Value, [String; 3])> {
    releases(profiles).filter(move |(_, release)| release.weeks_late(week) == Some(0)).map(queued)
}

fn queued((profile, release): (&Profile, &Release)) -> (Value, [String; 3]) {
    (
        json!({"project": profile.name, "version": release.version, "title": release.title}),
        [profile.name.clone(), label(release), String::new()],
    )
}

pub(super) fn tier(tier: Option<Tier>) -> String {
    tier.map(|tier| format!("tier {tier}")).unwrap_or_default()
}

const NOTHING_PLANNED: &str = "Nothing is planned. `rigger version plan VERSION --week WEEK` plans a release.";

pub fn next(cx: &Context, week: Option<Week>) -> Result<Report> {
    let week = week.unwrap_or_else(|| cx.this_week());
    let mut screen = Screen::new(cx, week);
    screen.plan(&profiles(cx, &cx.named_or_all(None)?)?, week)?;
    Ok(screen.report(NOTHING_PLANNED))
}

pub fn week(cx: &Context, week: Option<Week>) -> Result<Report> {
    let (week, mut places) = (week.unwrap_or_else(|| cx.this_week()), cx.named_or_all(None)?);
    let mut screen = Screen::new(cx, week);
    (screen.data["monday"], screen.data["pick"]) = (json!(week.monday()), Value::Null);
    if week == cx.this_week() {
        pick::read_git(cx, &mut places)
            .into_iter()
            .for_each(|unread| cx.notice(format!("git was not read for {unread}")));
        if let Some(it) = pick::rank(cx, &places)?.candidates.first() {
            screen.lines.push(it.advice(cx));
            screen.data["pick"] =
                json!({"project": it.project, "version": it.version, "title": it.title, "reason": it.reason});
        }
    }
    let profiles = profiles(cx, &places)?;
    screen.plan(&profiles, week)?;
    screen.data["shipping"] = due(&profiles, week).map(|(data, _)| data).collect();
    screen.shipped(&profiles, week);
    let waiting = inbox::queued(cx, &places, Lane::Question, usize::MAX)?;
    section(&mut screen.lines, "Waiting for you", inbox::lines(cx, &waiting));
    (screen.data["waiting"], screen.data["shared"]) = (json!(waiting), json!(inbox::shared(&waiting)));
    Ok(screen.report(NOTHING_PLANNED))
}

/// Releases belong on Fridays, one in a week across all projects.
pub fn release_day(cx: &Context, week: Option<Week>) -> Result<Report> {
    let (week, profiles) = (week.unwrap_or_else(|| cx.this_week()), profiles(cx, &cx.named_or_all(None)?)?);
    let mut screen = Screen::new(cx, week);
    let (shipped, early) = screen.shipped(&profiles, week);
    screen.list("queued", "Queued for Friday", due(&profiles, week));
    let over = shipped.saturating_sub(1);
    (screen.data["early"], screen.data["over_the_slot"]) = (json!(early), json!(over));
    let remarks = [(early, "not on Friday"), (over, "over the one slot")].into_iter().filter(|(number, _)| *number > 0);
    section(
        &mut screen.lines,
        "Off the rule",
        remarks.map(|(number, what)| format!("{} {what}", count(number, "release"))),
    );
    Ok(screen.report("Nothing has shipped, and nothing is queued."))
}
