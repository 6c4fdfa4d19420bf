//! A whole database of rigger 0.33. Each row's uid comes from its identity there, so a second import adds only what is new.

mod importer;
mod prose;
mod rows;

use std::path::Path;

use importer::{Importer, Step};
use rigger_core::text::counts;
use rigger_store::OldDatabase;
use serde_json::json;

use crate::{Context, Error, Report, Result};

/// Events are read in pages of this many, so that memory does not grow with the record.
const PAGE: i64 = 20_000;

pub fn from_rigger(cx: &Context, file: Option<&Path>, check: bool) -> Result<Report> {
    let file = file.map(|file| cx.path(file)).or_else(|| cx.settings.old_database());
    let file = file.ok_or_else(|| {
        Error::missing(
            "no database of rigger 0.33 is in its usual place",
            "name it: `rigger import --from-rigger FILE`",
        )
    })?;
    let database = OldDatabase::open(&file)?;
    // Opening a new record mentions this very command.
    cx.store().map(|_| cx.take_notices())?;
    let mut importer = Importer::new(cx, &database);
    let mut steps: Vec<Step> = database.all("projects")?.into_iter().map(|row| Step::Project(Box::new(row))).collect();
    steps.extend(database.all("versions")?.into_iter().map(Step::Version));
    steps.extend(database.all("tasks")?.into_iter().map(Step::Task));
    let mut sessions: Vec<rows::Session> = database.all("sessions")?;
    sessions.sort_by_key(|it| (std::cmp::Reverse(it.rank), it.started_at));
    steps.extend(sessions.into_iter().map(Step::Session));
    let (mut after, mut failure) = (i64::MIN, None);
    let pages = std::iter::from_fn(|| {
        let page: Vec<rows::Event> =
            database.rows("events", after, PAGE).map_err(|error| failure = Some(error)).ok()?;
        after = page.last()?.id;
        Some(page)
    });
    let mut rest: Vec<Step> = database.all("state_lines")?.into_iter().rev().map(Step::State).collect();
    rest.extend(database.all("documents")?.into_iter().map(Step::Document));
    rest.extend(database.all("attachments")?.into_iter().map(Step::Attachment));
    rest.extend(database.all("links")?.into_iter().map(Step::Link).chain([Step::Finish]));
    let total = steps.len() + database.count("events")? + rest.len();
    let steps = steps.into_iter().chain(pages.flatten().map(Step::Event)).chain(rest);
    cx.apply_each("importing", check, steps, total, |writer, step| importer.step(writer, step))?;
    failure.map_or(Ok(()), Err)?;

    let Importer { added, warnings, .. } = importer;
    let what = counts(&added.iter().map(|(noun, number)| (*number, *noun)).collect::<Vec<_>>());
    let verb = if check { "Would take" } else { "Took" };
    let mut lines =
        vec![format!("{verb} {} from {}", if what.is_empty() { "nothing new" } else { &what }, file.display())];
    lines.extend(warnings.iter().map(|warning| format!("warning: {warning}")));
    Ok(Report::of_lines(json!({"from": file.to_string_lossy(), "added": added, "warnings": warnings}), lines, ""))
}
