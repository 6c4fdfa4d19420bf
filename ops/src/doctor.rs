//! Checking the record and what it points at. Each finding says how to mend it.

use std::path::Path;

use rigger_core::text::{count, counts};
use rigger_core::{ProjectKind, VersionStatus};
use rigger_store::{Counts, FILE_NAME, SCHEMA, backups};
use serde_json::{Value, json};

use crate::report::{merged, section};
use crate::{Context, Error, Place, Report, Result};

/// What a check found: fields for the JSON, lines that are only facts, and things to mend.
#[derive(Debug, Default)]
pub struct Findings {
    data: serde_json::Map<String, Value>,
    facts: Vec<String>,
    faults: Vec<String>,
}

impl Findings {
    pub(crate) fn set(&mut self, field: &str, value: Value) {
        self.data.insert(field.to_owned(), value);
    }

    pub(crate) fn fact(&mut self, fact: String) {
        self.facts.push(fact);
    }

    pub(crate) fn fault(&mut self, fault: impl std::fmt::Display, remedy: impl std::fmt::Display) {
        self.faults.push(format!("{fault}: {remedy}"));
    }
}

/// With `is_deep`, the search index is compared with all of the text.
pub fn doctor(cx: &Context, with_hubs: bool, is_deep: bool) -> Result<Report> {
    let database = cx.settings.data_dir.join(FILE_NAME).display().to_string();
    let head = json!({"profile": "line", "database": database, "initialised": cx.has_record()});
    let mut findings = Findings::default();
    let mut is_damaged = false;
    if cx.has_record() {
        match cx.read(|reader| {
            Ok(reader
                .check_integrity()
                .and_then(|()| if is_deep { reader.check_index() } else { Ok(()) })
                .and_then(|()| reader.counts())?)
        }) {
            Ok(counts) => sound(cx, &mut findings, &database, &counts, with_hubs)?,
            Err(error @ Error::Store(rigger_store::Error::Damaged(_) | rigger_store::Error::Foreign(_))) => {
                is_damaged = true;
                findings.fault(&error, error.hint().unwrap_or_default());
            }
            Err(error) => return Err(error),
        }
        findings.set("integrity", json!(if is_damaged { "damaged" } else { "ok" }));
        check_backups(cx, &mut findings, is_damaged);
    } else {
        findings.fact(format!("There is no record at {database} yet. `rigger context` in a repository starts it."));
    }
    crate::assistant::setup::check(cx, &mut findings);
    let Findings { mut data, facts: mut lines, faults } = findings;
    data.insert("findings".into(), json!(faults));
    lines.extend(faults.is_empty().then(|| "\nNothing needs mending.".to_owned()));
    section(&mut lines, "To mend", faults);
    Ok(Report::of_lines(merged(head, data.into()), lines, "").failing(is_damaged))
}

fn sound(cx: &Context, findings: &mut Findings, database: &str, held: &Counts, with_hubs: bool) -> Result<()> {
    let rows = counts(&[
        (held.projects, "project"),
        (held.versions, "version"),
        (held.tasks, "task"),
        (held.sessions, "sitting"),
        (held.events, "event"),
    ]);
    findings.fact(format!("The record at {database} is sound{}{rows}.", if rows.is_empty() { "" } else { ": " }));
    findings.set("schema_version", json!(SCHEMA));
    findings.set("counts", json!(held));
    let places = cx.named_or_all(None)?;
    crate::forget::finish(cx)?;
    crate::share::check(cx, findings, &places)?;
    if with_hubs {
        crate::hub::check(cx, findings, &places)?;
    }
    check_projects(cx, findings, &places)
}

fn check_backups(cx: &Context, findings: &mut Findings, is_damaged: bool) {
    let copies = backups(&cx.settings.data_dir);
    let newest = copies.first().map(|backup| backup.taken_at);
    let age = newest.map(|at| cx.days_since(at));
    let state = match age {
        None => "none",
        Some(0) => "fresh",
        Some(1..7) => "stale",
        Some(_) => "old",
    };
    findings.set("backup", json!({"newest_at": newest, "age_days": age, "copies": copies.len(), "state": state}));
    if let Some(newest) = newest {
        findings.fact(format!("{}, the newest of {}.", count(copies.len(), "backup"), cx.day(newest)));
    }
    match age {
        _ if is_damaged => {}
        None => findings.fault("there is no backup", "`rigger backup` takes one"),
        Some(days @ 7..) => {
            findings.fault(format!("the newest backup is {days} days old"), "`rigger backup` takes one")
        }
        Some(_) => {}
    }
}

fn check_projects(cx: &Context, findings: &mut Findings, places: &[Place]) -> Result<()> {
    let (mut missing, mut untagged, mut never_synced) = (Vec::new(), Vec::new(), Vec::new());
    for place in places.iter().filter(|place| place.project.kind != ProjectKind::Service) {
        let (name, word) = (place.name(), place.word());
        if !Path::new(&place.project.path).is_dir() {
            findings.fault(
                format!("{name} is not at {}", place.project.path),
                format!("`rigger project set {word} --path DIR` says where it is"),
            );
            missing.push(json!({"project": name, "path": place.project.path}));
        }
        if place.project.kind != ProjectKind::Repo {
            continue;
        }
        let (versions, worktrees) =
            cx.read(|reader| Ok((reader.versions(place.id())?, reader.worktrees(place.id())?)))?;
        if worktrees.iter().all(|worktree| worktree.fingerprint.is_none()) {
            findings.fault(format!("git has never been read for {name}"), format!("`rigger sync {word}` reads it"));
            never_synced.push(name);
        }
        for version in versions.iter().filter(|it| it.status() == VersionStatus::Shipped && it.tag.is_none()) {
            let remedy = format!("tag its commit with `git tag {}`, then `rigger sync {word}`", version.name);
            findings.fault(format!("{name} {} is closed without a tag", version.name), remedy);
            untagged.push(json!({"project": name, "version": version.name}));
        }
    }
    findings.set("missing_paths", missing.into());
    findings.set("closed_without_a_tag", untagged.into());
    findings.set("never_synced", json!(never_synced));
    Ok(())
}
