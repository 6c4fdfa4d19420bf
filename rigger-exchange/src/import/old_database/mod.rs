//! A whole database of rigger 0.33. Each row's uid comes from its identity there, so a second
//! import adds only what is new.

mod importer;
mod prose;

use std::collections::BTreeMap;
use std::path::Path;

use importer::{Importer, Step};
use rigger_formats::old_database as rows;
use rigger_store::OldDatabase;
use rigger_workspace::{Context, Error, Mode, Result};
use schemars::JsonSchema;
use serde::Serialize;

/// Events are read in pages of this many, so that memory does not grow with the record.
const PAGE: i64 = 20_000;

#[derive(Debug, Serialize, JsonSchema)]
pub struct TakenOver {
    pub from: String,
    /// How many rows of each sort were new.
    pub added: BTreeMap<&'static str, usize>,
    pub warnings: Vec<String>,
    #[serde(skip)]
    pub mode: Mode,
}

pub fn from_rigger(cx: &Context, file: Option<&Path>, mode: Mode) -> Result<TakenOver> {
    let file = file
        .map(|file| cx.path(file))
        .or_else(|| cx.settings.old_database());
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
    let mut steps: Vec<Step> = database
        .all("projects")?
        .into_iter()
        .map(|row| Step::Project(Box::new(row)))
        .collect();
    steps.extend(database.all("versions")?.into_iter().map(Step::Version));
    steps.extend(database.all("tasks")?.into_iter().map(Step::Task));
    let mut sessions: Vec<rows::Session> = database.all("sessions")?;
    sessions.sort_by_key(|it| (std::cmp::Reverse(it.rank), it.started_at));
    steps.extend(sessions.into_iter().map(Step::Session));
    let mut after = i64::MIN;
    let mut failure = None;
    let pages = std::iter::from_fn(|| {
        let page: Vec<rows::Event> = database
            .rows("events", after, PAGE)
            .map_err(|error| failure = Some(error))
            .ok()?;
        after = page.last()?.id;
        Some(page)
    });
    let mut rest: Vec<Step> = database
        .all("state_lines")?
        .into_iter()
        .rev()
        .map(Step::State)
        .collect();
    rest.extend(database.all("documents")?.into_iter().map(Step::Document));
    rest.extend(
        database
            .all("attachments")?
            .into_iter()
            .map(Step::Attachment),
    );
    rest.extend(
        database
            .all("links")?
            .into_iter()
            .map(Step::Link)
            .chain([Step::Finish]),
    );
    let total = steps.len() + database.count("events")? + rest.len();
    let steps = steps
        .into_iter()
        .chain(pages.flatten().map(Step::Event))
        .chain(rest);
    cx.apply_each("importing", mode, steps, total, |writer, step| {
        importer.step(writer, step)
    })?;
    failure.map_or(Ok(()), Err)?;

    Ok(TakenOver {
        from: file.display().to_string(),
        added: importer.added,
        warnings: importer.warnings,
        mode,
    })
}
