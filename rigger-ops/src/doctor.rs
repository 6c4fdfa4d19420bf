//! Checking the record and what it points at. Each finding says how to mend it.

use std::collections::HashSet;
use std::path::Path;

use rigger_core::text::{count, counts, joined};
use rigger_core::{ProjectKind, Version, VersionStatus};
use rigger_store::{Counts, FILE_NAME, Reader, SCHEMA, backups};
use serde_json::{Value, json};

use crate::report::merged;
use crate::{Clock, Context, Error, Place, Report, Result, section};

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

    pub(crate) fn add(&mut self, list: &str, item: Value) {
        self.data.get_mut(list).and_then(Value::as_array_mut).into_iter().for_each(|items| items.push(item.clone()));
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
    let connections = crate::assistant::check(cx);
    for crate::assistant::Connection { assistant, command, starts, hooks } in &connections {
        let hooks = if hooks.is_empty() { "no hooks".to_owned() } else { format!("hooks on {}", hooks.join(", ")) };
        let state = if *starts { "starts" } else { "is registered" };
        findings.fact(format!("{assistant}: the server {state}, with {hooks}."));
        if !starts {
            findings.fault(
                format!("{assistant} cannot start {command}"),
                format!("`rigger setup {assistant}` registers this binary"),
            );
        }
    }
    findings.set("assistants", json!(connections));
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
    cx.store()?.finish_removals(cx.now())?;
    crate::forget::finish(cx)?;
    crate::share::check(cx, findings, &places)?;
    ["hubs", "hubs_behind", "hubs_verdict"].into_iter().for_each(|field| findings.set(field, Value::Null));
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
    for field in ["missing_paths", "never_synced", "closed_without_a_tag", "one_step_apart", "wishes_left_in_the_hub"] {
        findings.set(field, json!([]));
    }
    for place in places.iter().filter(|place| place.project.kind != ProjectKind::Service) {
        let (name, word) = (place.name(), place.word());
        if !Path::new(&place.project.path).is_dir() {
            findings.fault(
                format!("{name} is not at {}", place.project.path),
                format!("`rigger project set {word} --path DIR` says where it is"),
            );
            findings.add("missing_paths", json!({"project": name, "path": place.project.path}));
        }
        crate::hub::check_wishes(cx, findings, place)?;
        if place.project.kind == ProjectKind::Repo {
            cx.read(|reader| check_releases(reader, findings, place))?;
        }
    }
    Ok(())
}

fn check_releases(reader: &Reader, findings: &mut Findings, place: &Place) -> Result<()> {
    let (name, word, mut shipped) = (place.name(), place.word(), reader.versions(place.id())?);
    if reader.worktrees(place.id())?.iter().all(|worktree| worktree.fingerprint.is_none()) {
        findings.fault(format!("git has never been read for {name}"), format!("`rigger sync {word}` reads it"));
        findings.add("never_synced", json!(name));
    }
    shipped.retain(|version| version.status() == VersionStatus::Shipped);
    let untagged: Vec<&Version> = shipped.iter().filter(|version| version.tag.is_none()).collect();
    match untagged[..] {
        [] => {}
        [only] => findings.fault(
            format!("{name} {} is closed without a tag", only.name),
            format!("`git tag {} COMMIT` tags it", only.name),
        ),
        [first, .., last] => findings.fault(
            format!(
                "{name} has {} versions closed without a tag, from {} to {}",
                untagged.len(),
                first.name,
                last.name
            ),
            "`git fetch --tags` brings the tags that this clone lacks, and `git tag VERSION COMMIT` makes one",
        ),
    }
    untagged.iter().for_each(|it| findings.add("closed_without_a_tag", json!({"project": name, "version": it.name})));
    // A version that was closed beside a tag that nobody planned is often one release under two numbers.
    for (closed, tagged) in shipped.windows(2).flat_map(|pair| [(&pair[0], &pair[1]), (&pair[1], &pair[0])]) {
        let steps =
            closed.number.0.iter().zip(tagged.number.0).fold(0u64, |steps, (a, b)| steps.saturating_add(a.abs_diff(b)));
        if closed.tag.is_none() && tagged.tag.is_some() && !tagged.planned && steps == 1 {
            findings.add("one_step_apart", json!({"project": name, "closed": closed.name, "tagged": tagged.name}));
        }
    }
    let ids: HashSet<_> = shipped.iter().map(|version| Some(version.id)).collect();
    let left: Vec<_> = reader.open_tasks(place.id())?.into_iter().filter(|task| ids.contains(&task.version)).collect();
    if !left.is_empty() {
        let some = joined(left.iter().take(5).map(|task| format!("[{}]", task.id)), ", ");
        findings.fault(
            format!("{name} has {} in versions that have shipped, such as {some}", count(left.len(), "open task")),
            "`rigger task move TASK VERSION` carries one over, and `rigger task close TASK` closes it",
        );
    }
    Ok(())
}
