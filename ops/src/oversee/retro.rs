//! Looking back: what shipped against the plan, and whether the tiers still fit.

use rigger_core::oversight::Profile;
use rigger_core::text::count;
use rigger_core::{Kind, Week};
use serde_json::json;

use super::week::tier;
use super::{label, link, profiles, this_week, weeks};
use crate::report::section;
use crate::table::table;
use crate::{Context, Report, Result, document, event, project};

pub const CYCLE_WEEKS: u32 = 7;

fn period(to: Week, length: u32) -> std::ops::RangeInclusive<Week> {
    to.plus(1 - i64::from(length))..=to
}

pub fn retro(cx: &Context, length: u32, to: Option<Week>, record: bool) -> Result<Report> {
    let (now, profiles) = (this_week(cx), profiles(cx, &cx.named_or_all(None)?)?);
    let period = period(to.unwrap_or(now), length);
    let (mut shipped, mut missed, mut standings, mut slips) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for profile @ Profile { name, .. } in &profiles {
        let (before, missed_before) = (slips.len(), missed.len());
        for release in profile.shipped_in(&period) {
            let week = release.shipped.map_or(now, Week::of);
            let slip = release.planned.map(|planned| week.since(planned));
            let said = slip.map_or("unplanned".to_owned(), |slip| {
                if slip == 0 {
                    "on time".to_owned()
                } else {
                    format!("{} {}", weeks(slip), if slip > 0 { "late" } else { "early" })
                }
            });
            let data = json!({"project": name, "version": release.version, "week": week, "planned": release.planned, "slip": slip});
            shipped.push((week, data, [week.to_string(), name.clone(), label(release), said]));
            slips.push(slip);
        }
        for release in
            profile.releases.iter().filter(|release| release.planned.is_some_and(|planned| period.contains(&planned)))
        {
            if let Some(late) = release.weeks_late(now).filter(|late| *late > 0) {
                let data =
                    json!({"project": name, "version": release.version, "planned": release.planned, "weeks": late});
                missed.push((data, [name.clone(), label(release), format!("{} late", weeks(late))]));
            }
        }
        let (own, expected, missed) = (&slips[before..], profile.expected(length), missed.len() - missed_before);
        let data = json!({
            "project": name, "tier": profile.tier, "rhythm_weeks": profile.rhythm_weeks, "shipped": own.len(),
            "planned_and_shipped": own.iter().flatten().count(), "missed": missed, "expected": expected,
        });
        let said = format!(
            "{} shipped{}",
            own.len(),
            expected.map(|expected| format!(", {expected} expected")).unwrap_or_default()
        );
        standings.extend(
            (!own.is_empty() || missed > 0 || expected.is_some()).then(|| (data, [name.clone(), tier(profile), said])),
        );
    }
    shipped.sort_by_key(|(week, ..)| *week);
    let planned = slips.iter().flatten().count();
    let (on_time, unplanned) = (slips.iter().flatten().filter(|slip| **slip <= 0).count(), slips.len() - planned);
    let (from, to, slipped) = (period.start(), period.end(), planned - on_time);
    let summary = format!(
        "Retro {from} to {to}: {} ({on_time} on time, {slipped} slipped, {unplanned} unplanned), {} missed.",
        count(slips.len(), "release"),
        missed.len()
    );
    let parted = if profiles.is_empty() { Vec::new() } else { link::parted(cx)? };
    let (mut lines, width) = (vec![summary.replacen(": ", "\n", 1)], cx.settings.width);
    section(&mut lines, "Shipped", table(shipped.iter().map(|it| it.2.clone()), width));
    section(&mut lines, "Missed", table(missed.iter().map(|it| it.1.clone()), width));
    section(&mut lines, "Against the rhythm", table(standings.iter().map(|it| it.1.clone()), width));
    section(&mut lines, "Parted", parted.iter().map(ToString::to_string));
    if record {
        (!cx.is_project(document::LINE)?).then(|| project::service(cx, document::LINE)).transpose()?;
        let note = event::Note { kind: Some(Kind::Change), text: summary.clone(), ..event::Note::default() };
        lines.push(format!("\n{}", event::note(cx, Some(document::LINE), note)?.text));
    }
    let data = json!({
        "from": from, "to": to, "weeks": length, "shipped": Vec::from_iter(shipped.into_iter().map(|it| it.1)),
        "missed": Vec::from_iter(missed.into_iter().map(|it| it.0)), "standings": Vec::from_iter(standings.into_iter().map(|it| it.0)),
        "on_time": on_time, "slipped": slipped, "unplanned": unplanned, "planned_share": (planned * 100).checked_div(slips.len()),
        "parted": parted, "summary": summary,
    });
    Ok(Report::of_lines(data, lines, ""))
}

/// The tier that each project's last cycle speaks for. Nothing is changed.
pub fn suggest(cx: &Context, project: Option<&str>) -> Result<Report> {
    let period = period(this_week(cx), CYCLE_WEEKS);
    let suggest = |it: &Profile| {
        let shipped = it.shipped_in(&period).count();
        let (verdict, suggested) = it.suggestion(shipped, CYCLE_WEEKS);
        let data = json!({
            "project": it.name, "current": it.tier, "verdict": verdict, "suggested": suggested, "rhythm_weeks": it.rhythm_weeks,
            "shipped": shipped, "expected": it.expected(CYCLE_WEEKS),
        });
        let advice = if it.tier == Some(suggested) { String::new() } else { format!("suggests {suggested}") };
        (data, [it.name.clone(), tier(it), count(shipped, "release"), verdict.to_string(), advice])
    };
    let (suggestions, rows): (Vec<_>, Vec<_>) = profiles(cx, &cx.named_or_all(project)?)?.iter().map(suggest).unzip();
    let data = json!({"from": period.start(), "to": period.end(), "weeks": CYCLE_WEEKS, "suggestions": suggestions});
    Ok(Report::of_lines(data, table(rows, cx.settings.width), "No projects yet."))
}
