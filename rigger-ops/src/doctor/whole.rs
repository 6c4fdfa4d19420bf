//! All the checks together.

use rigger_core::text::counts;
use rigger_store::{FILE_NAME, SCHEMA};
use schemars::JsonSchema;
use serde::Serialize;

use super::backups::{self, Backups};
use super::findings::Findings;
use super::hubs::{self, Hubs};
use super::projects::{self, Projects};
use super::shared::{self, SharedProject};
use crate::assistant::{self, Connection};
use crate::{Clock, Context, Error, Result, erase, model};

#[derive(Debug, Clone, Copy, Default)]
pub struct Request {
    /// Compare each hub with the record.
    pub hubs: bool,
    /// Compare the search index with all of the text.
    pub deep: bool,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Diagnosis {
    /// For the scripts of rigger 0.33's users.
    pub profile: &'static str,
    pub database: String,
    pub initialised: bool,
    #[serde(flatten)]
    pub contents: Option<Contents>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub integrity: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub backup: Option<Backups>,
    pub assistants: Vec<Connection>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub model: Option<model::Status>,
    /// What needs mending, and how.
    pub findings: Vec<String>,
    /// The front end that has the server fills this in.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mcp: Option<Server>,
    #[serde(skip)]
    pub facts: Vec<String>,
    #[serde(skip)]
    pub is_damaged: bool,
}

/// What is checked of a record that is sound.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Contents {
    pub schema_version: usize,
    pub counts: Counts,
    pub shared: Vec<SharedProject>,
    #[serde(flatten)]
    pub hubs: Hubs,
    #[serde(flatten)]
    pub projects: Projects,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Counts {
    pub projects: usize,
    pub retired: usize,
    pub versions: usize,
    pub tasks: usize,
    pub sessions: usize,
    pub events: usize,
}

/// What the MCP server offers.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Server {
    pub protocol: String,
    pub version: &'static str,
    pub tools: usize,
    pub prompts: usize,
}

pub fn doctor(cx: &Context, request: Request) -> Result<Diagnosis> {
    let database = cx.settings.data_dir.join(FILE_NAME).display().to_string();
    let initialised = cx.has_record();
    let mut findings = Findings::default();
    let mut contents = None;
    let mut backup = None;
    if initialised {
        contents = check_record(cx, &mut findings, &database, request)?;
        backup = Some(backups::check(cx, &mut findings, contents.is_none()));
    } else {
        findings.facts.push(format!(
            "There is no record at {database} yet. `rigger context` in a repository starts it."
        ));
    }
    let model = contents
        .as_ref()
        .map(|_| check_model(cx, &mut findings))
        .transpose()?;
    let assistants = assistant::check(cx);
    for connection in &assistants {
        tell_of(connection, &mut findings);
    }
    let is_damaged = initialised && contents.is_none();
    Ok(Diagnosis {
        profile: rigger_domain::projects::LINE,
        database,
        initialised,
        contents,
        integrity: initialised.then_some(if is_damaged { "damaged" } else { "ok" }),
        backup,
        assistants,
        model,
        findings: findings.faults,
        mcp: None,
        facts: findings.facts,
        is_damaged,
    })
}

/// `None` if it is damaged.
fn check_record(
    cx: &Context,
    findings: &mut Findings,
    database: &str,
    request: Request,
) -> Result<Option<Contents>> {
    use rigger_store::Error::{Damaged, Foreign};
    let checked = cx.read(|reader| {
        reader.check_integrity()?;
        if request.deep {
            reader.check_index()?;
        }
        Ok(reader.counts()?)
    });
    let rigger_store::Counts {
        projects,
        retired,
        versions,
        tasks,
        sessions,
        events,
    } = match checked {
        Err(error @ Error::Store(Damaged(_) | Foreign(_))) => {
            findings.fault(&error, error.hint().unwrap_or_default());
            return Ok(None);
        }
        checked => checked?,
    };
    let rows = counts(&[
        (projects, "project"),
        (versions, "version"),
        (tasks, "task"),
        (sessions, "sitting"),
        (events, "event"),
    ]);
    let colon = if rows.is_empty() { "" } else { ": " };
    findings
        .facts
        .push(format!("The record at {database} is sound{colon}{rows}."));
    let places = cx.named_or_all(None)?;
    cx.store()?.finish_removals(cx.now())?;
    erase::finish(cx)?;
    Ok(Some(Contents {
        schema_version: SCHEMA,
        counts: Counts {
            projects,
            retired,
            versions,
            tasks,
            sessions,
            events,
        },
        shared: shared::check(cx, findings, &places)?,
        hubs: if request.hubs {
            hubs::check(cx, findings, &places)?
        } else {
            Hubs::default()
        },
        projects: projects::check(cx, findings, &places)?,
    }))
}

fn check_model(cx: &Context, findings: &mut Findings) -> Result<model::Status> {
    let status = model::status(cx)?;
    match &status.problem {
        Some(problem) => findings.fault(
            format!("only words are searched, since {problem}"),
            "`rigger model install` puts a whole one in its place",
        ),
        None => findings.facts.push(status.line()),
    }
    Ok(status)
}

fn tell_of(connection: &Connection, findings: &mut Findings) {
    let Connection {
        assistant,
        command,
        starts,
        hooks,
    } = connection;
    let hooks = if hooks.is_empty() {
        "no hooks".to_owned()
    } else {
        format!("hooks on {}", hooks.join(", "))
    };
    let state = if *starts { "starts" } else { "is registered" };
    findings
        .facts
        .push(format!("{assistant}: the server {state}, with {hooks}."));
    if !starts {
        findings.fault(
            format!("{assistant} cannot start {command}"),
            format!("`rigger setup {assistant}` registers this binary"),
        );
    }
}
