//! The stages of the plan.

use std::collections::{HashMap, HashSet};

use rigger_core::text::{count, one_line};
use rigger_core::{Date, Delivery, Number, ProjectId, Task, TaskStatus, Version, VersionId, VersionStatus, Week};
use rigger_domain::{Outlook, tasks};
use rigger_store::{Reader, Writer, derived_uid};
use serde::Serialize;
use serde_json::json;

use crate::{Clock, Context, Error, Place, Report, Result, table};

/// The stored version that `name` spells, or one that is not stored yet.
pub(crate) fn stored_or_new(reader: &Reader, project: ProjectId, name: &str) -> Result<Version> {
    let number: Number = name.parse()?;
    // The number is a version's identity, so two machines that add it make the same row.
    let uid = derived_uid(&["version", &number.to_string()]);
    let new = || Version { uid, project, number, name: name.trim().to_owned(), ..Version::default() };
    let mut version = reader.version(project, number)?.unwrap_or_else(new);
    // What was planned as v1.0.0-rc1 is called v1.0.0 once somebody calls it that.
    if Number::of_release(&version.name).is_none() && Number::of_release(name.trim()).is_some() {
        version.name = name.trim().to_owned();
    }
    Ok(version)
}

/// Stores a version that may be new, and says whether that changed anything.
pub(crate) fn put(writer: &Writer, version: &mut Version) -> Result<bool> {
    if version.id.0 == 0 {
        let (uid, project, number, name) = (version.uid, version.project, version.number, version.name.clone());
        // Added bare and then saved, so that its fields are stamped and beat those of a bare twin elsewhere.
        version.id = writer.add(Version { uid, project, number, name, ..Version::default() })?.id;
    }
    Ok(writer.save(version)?)
}

pub(crate) fn named(reader: &Reader, place: &Place, name: &str) -> Result<Version> {
    let found = reader.version(place.id(), name.parse()?)?.filter(|it| it.status() != VersionStatus::Dropped);
    found.ok_or_else(|| {
        let hint =
            format!("`rigger version add {} {name}` plans it, and `version list` shows the others", place.word());
        Error::missing(format!("{} has no version {name}", place.name()), hint)
    })
}

pub(crate) fn check_unshipped(version: &Version) -> Result<()> {
    match version.shipped_at() {
        Some(_) => {
            Err(Error::refused(format!("{} has shipped", version.name), "`rigger version add` plans a later one"))
        }
        None => Ok(()),
    }
}

pub fn add(
    cx: &Context,
    project: Option<&str>,
    name: &str,
    title: Option<&str>,
    tasks: &[String],
    week: Option<Week>,
) -> Result<Report<Shown>> {
    name.parse::<Number>()?;
    let place = cx.place_to_write(project)?;
    cx.write(|writer| {
        let mut version = stored_or_new(writer, place.id(), name)?;
        version.planned = true;
        version.title = title.map(one_line).or(version.title);
        version.week = week.or(version.week);
        put(writer, &mut version)?;
        let held =
            writer.tasks_of(place.id(), Some(version.id))?.into_iter().filter(|it| it.status != TaskStatus::Dropped);
        let mut titles: HashSet<String> = held.map(|task| task.title).collect();
        for title in tasks.iter().map(|title| one_line(title)).filter(|title| titles.insert(title.clone())) {
            check_unshipped(&version)?;
            tasks::append(writer, Task { project: place.id(), version: Some(version.id), title, ..Task::default() })?;
        }
        report(cx, writer, &place, version)
    })
}

/// Sets or clears the week in which a version is to ship.
pub fn plan(cx: &Context, project: Option<&str>, name: &str, week: Option<Week>) -> Result<Report<Shown>> {
    let place = cx.place_to_write(project)?;
    cx.write(|writer| {
        let mut version = Version { week, ..named(writer, &place, name)? };
        writer.save(&mut version)?;
        report(cx, writer, &place, version)
    })
}

pub fn show(cx: &Context, project: Option<&str>, name: Option<&str>) -> Result<Report<Shown>> {
    let place = cx.place(project)?;
    cx.read(|reader| {
        let version = match name {
            Some(name) => Some(named(reader, &place, name)?),
            None => Outlook::read(reader, place.id(), cx.today())?.usual().cloned(),
        };
        let Some(version) = version else {
            let text = format!(
                "{} has no planned version. `rigger version add {} v0.1.0` plans one.",
                place.name(),
                place.word()
            );
            return Ok(Report::new(Shown::Nothing { project: place.name().to_owned(), version: () }, text));
        };
        report(cx, reader, &place, version)
    })
}

pub fn list(cx: &Context, project: Option<&str>) -> Result<Report<Vec<Summary>>> {
    let place = cx.place(project)?;
    let (mut versions, open) = cx.read(|reader| Ok((reader.versions(place.id())?, reader.open_tasks(place.id())?)))?;
    versions.retain(|version| version.status() != VersionStatus::Dropped);
    let mut counts = HashMap::<_, usize>::new();
    open.iter().for_each(|task| *counts.entry(task.version).or_default() += 1);
    let open_in = |version: &Version| counts.get(&Some(version.id)).copied().unwrap_or_default();
    let rows = versions.iter().map(|version| {
        let open = Some(open_in(version)).filter(|open| *open > 0).map(|open| count(open, "open task"));
        [version.label(), timing(cx, version), open.unwrap_or_default()]
    });
    let data = versions.iter().map(|version| summary(cx, &place, version.clone(), open_in(version))).collect();
    Ok(Report::of_lines(data, table(rows, cx.settings.width), "No versions yet. `rigger version add` plans one."))
}

/// Takes a version out of the plan, and drops its open tasks.
pub fn remove(cx: &Context, project: Option<&str>, name: &str) -> Result<Report> {
    let place = cx.place_to_write(project)?;
    cx.write(|writer| {
        let mut version = named(writer, &place, name)?;
        if let Some(tag) = &version.tag {
            return Err(Error::refused(
                format!("the tag {tag} says that {} shipped", version.name),
                "delete the tag first",
            ));
        }
        (version.planned, version.declared_at) = (false, None);
        writer.save(&mut version)?;
        let mut dropped = Vec::new();
        for mut task in writer.open_tasks_of(place.id(), Some(version.id))? {
            tasks::set_status(writer, &mut task, TaskStatus::Dropped, None)?;
            writer.save(&mut task)?;
            dropped.push(task.id);
        }
        let text = format!("Removed {} from the plan and dropped {}.", version.name, count(dropped.len(), "task"));
        Ok(Report::new(
            json!({"removed": {"project": place.name(), "version": version.name, "tasks_dropped": dropped}}),
            text,
        ))
    })
}

/// "shipped on 2027-01-08" or "planned for 2027-W05".
pub fn timing(cx: &Context, version: &Version) -> String {
    match (shipped_on(cx, version), version.week) {
        (Some(day), _) => format!("shipped on {day}"),
        (None, Some(week)) if version.shipped_at().is_none() => format!("planned for {week}"),
        _ => version.status().to_string(),
    }
}

pub fn shipped_on(cx: &Context, version: &Version) -> Option<Date> {
    version.dated_at().map(|at| cx.day(at))
}

#[derive(Debug, Serialize)]
pub struct Summary {
    project: String,
    id: VersionId,
    version: String,
    title: Option<String>,
    status: VersionStatus,
    week: Option<Week>,
    friday: Option<Date>,
    shipped_at: Option<Date>,
    delivery: Option<Delivery>,
    registries: Vec<String>,
    open_tasks: usize,
}

#[derive(Debug, Serialize)]
#[serde(untagged)]
pub enum Shown {
    Version {
        #[serde(flatten)]
        summary: Box<Summary>,
        tasks: Vec<rigger_packet::Task>,
        notes: Option<String>,
    },
    Nothing {
        project: String,
        version: (),
    },
}

fn summary(cx: &Context, place: &Place, version: Version, open_tasks: usize) -> Summary {
    let (project, status, shipped_at) = (place.name().to_owned(), version.status(), shipped_on(cx, &version));
    let Version { id, name: version, title, week, delivery, registries, .. } = version;
    Summary {
        project,
        id,
        version,
        title,
        status,
        week,
        friday: week.map(Week::friday),
        shipped_at,
        delivery,
        registries,
        open_tasks,
    }
}

fn report(cx: &Context, reader: &Reader, place: &Place, version: Version) -> Result<Report<Shown>> {
    let (mut tasks, today) = (reader.tasks_of(place.id(), Some(version.id))?, cx.today());
    tasks.retain(|task| task.status != TaskStatus::Dropped);
    let delivery = version.delivery.map(|delivery| format!(", {delivery}")).unwrap_or_default();
    let mut lines = vec![format!("{} {} ({}{delivery})", place.name(), version.label(), timing(cx, &version))];
    let rows = table(tasks.iter().map(|it| crate::views::task::row(&tasks::brief(it, today))), cx.settings.width);
    lines.extend(rows.into_iter().map(|row| ["  ", &row].concat()));
    lines.extend(version.notes.iter().map(|notes| format!("\n{notes}")));
    let (notes, open) = (version.notes.clone(), tasks.iter().filter(|task| task.status.is_open()).count());
    let (summary, tasks) =
        (summary(cx, place, version, open).into(), tasks.iter().map(|it| tasks::brief(it, today)).collect());
    Ok(Report::of_lines(Shown::Version { summary, tasks, notes }, lines, ""))
}
