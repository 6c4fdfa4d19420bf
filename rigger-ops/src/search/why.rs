//! The story behind a version or a principle.

use rigger_core::text::{count, one_line};
use rigger_core::{Fate, Kind, Timestamp, Version};
use rigger_domain::versions;
use rigger_store::{Lane, Order};
use serde_json::json;

use super::{describe, marked};
use crate::{Clock, Context, OnDisk, Place, Report, Result, table};

/// What was recorded between the release before a version and the version itself.
pub fn why(cx: &Context, project: Option<&str>, name: &str) -> Result<Report> {
    let mut place = cx.place(project)?;
    crate::sync::catch_up(cx, &mut place);
    cx.read(|reader| {
        let version = versions::named(reader, &place, name)?;
        let is_earlier = |it: &Version| it.number < version.number && it.shipped_at().is_some_and(|at| version.dated_at().is_none_or(|own| at <= own));
        let mut earlier: Vec<Version> = reader.versions(place.id())?.into_iter().filter(is_earlier).collect();
        let start = earlier.iter().rfind(|it| it.dated_at().is_some()).map_or(Timestamp::MIN, |it| end_of(cx, it));
        let (before, period) = (earlier.pop(), start..end_of(cx, &version));
        let mut events = Vec::new();
        for lane in Lane::LIVE.into_iter().chain([Lane::Aside]) {
            events.extend(reader.lane_during(place.id(), lane, period.clone(), Order::Oldest, usize::MAX)?);
        }
        events.retain(|event| event.kind != Kind::Next && !matches!(event.fate, Some(Fate::Withdrawn | Fate::Rewritten)));
        events.sort_by_key(|event| (event.at, event.id));
        let (mut described, mut rows) = (Vec::new(), Vec::new());
        for event in &events {
            described.push(describe(cx, reader, &place, event, &event.body)?);
            let [id, date, kind, summary] = crate::views::event::row(cx, event);
            rows.push([id, date, kind, marked(cx, reader, &place, event, &summary)?]);
        }
        let brief = |it: &Version| {
            json!({"name": it.name, "title": it.title, "status": it.status(), "shipped_at": versions::shipped_on(cx, it), "shipped_ts": it.dated_at()})
        };
        let since = before.as_ref().map(|it| format!(" since {}", it.name)).unwrap_or_default();
        let mut lines = vec![format!("{} ({}): {}{since}", version.label(), crate::views::version::timing(version.status(), versions::shipped_on(cx, &version), version.week), count(events.len(), "event"))];
        lines.extend(table(rows, cx.settings.width));
        lines.extend(version.notes.iter().map(|notes| format!("\n{notes}")));
        let data = json!({"project": place.name(), "version": brief(&version), "after": before.as_ref().map(brief), "events": described});
        Ok(Report::of_lines(data, lines, ""))
    })
}

/// The first moment that no longer belongs to a version. A release known only by its day takes the whole day.
fn end_of(cx: &Context, version: &Version) -> Timestamp {
    let Some(at) = version.shipped_at() else { return Timestamp::MAX };
    let seconds = if version.tagged_at.is_none() && at == cx.start_of(cx.day(at)) { 86_400 } else { 1 };
    Timestamp::from_second(at.as_second() + seconds).unwrap_or(Timestamp::MAX)
}

/// The decisions that name a principle.
pub fn principle(cx: &Context, project: Option<&str>, name: &str) -> Result<Report> {
    let places =
        if project.is_some() { vec![cx.place(project)?] } else { cx.projects()?.into_iter().map(Place::of).collect() };
    cx.read(|reader| {
        let (mut data, mut rows) = (Vec::new(), Vec::new());
        let versions = places.iter().map(|place| reader.versions(place.id())).collect::<Result<Vec<_>, _>>()?;
        for event in reader.events_of_principle(&one_line(name))? {
            let Some((place, versions)) = places.iter().zip(&versions).find(|(place, _)| place.id() == event.project)
            else {
                continue;
            };
            let version =
                versions.iter().find(|it| it.shipped_at().is_some() && event.at < end_of(cx, it)).map(|it| &it.name);
            let [id, date, _, summary] = crate::views::event::row(cx, &event);
            rows.push([
                id,
                place.name().to_owned(),
                date,
                version.cloned().unwrap_or_default(),
                marked(cx, reader, place, &event, &summary)?,
            ]);
            data.push(crate::report::merged(
                describe(cx, reader, place, &event, &event.body)?,
                json!({"at": event.at, "version": version}),
            ));
        }
        Ok(Report::of_lines(
            data.into(),
            table(rows, cx.settings.width),
            "No decision names it. `rigger why --principles` lists the names.",
        ))
    })
}

pub fn principles(cx: &Context) -> Result<Report> {
    let principles = cx.read(|reader| Ok(reader.principles()?))?;
    let rows = table(
        principles.iter().map(|(name, decisions)| [name.clone(), count(*decisions, "decision")]),
        cx.settings.width,
    );
    let data = principles.iter().map(|(name, decisions)| json!({"principle": name, "decisions": decisions})).collect();
    Ok(Report::of_lines(
        data,
        rows,
        "No decision names a principle yet. `rigger note --kind decision --principle NAME` does.",
    ))
}
