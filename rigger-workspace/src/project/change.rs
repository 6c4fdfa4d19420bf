//! Changing a project.

use std::path::PathBuf;

use rigger_core::text::{one_line, tidy};
use rigger_core::{EventId, Language, Project, ProjectId, Tier, limits};
use rigger_domain::{Clock, projects, sittings};
use rigger_store::Writer;
use schemars::JsonSchema;
use serde::Serialize;

use super::add::directory;
use crate::{Context, Error, Result};

/// The changes that `project set` makes. An inner `None` clears the field.
#[derive(Debug, Default)]
pub struct Changes {
    pub path: Option<PathBuf>,
    pub gate: Option<Option<String>>,
    pub on_session_end: Option<Option<String>>,
    pub about: Option<Option<String>>,
    pub tag_prefix: Option<Option<String>>,
    pub lang: Option<Language>,
    pub time_limit: Option<u32>,
    /// Whether sittings keep prompts and messages.
    pub capture: Option<bool>,
}

/// A marker in place of a secret would break a command, so one that holds a secret is refused.
pub fn check_command(cx: &Context, line: &str) -> Result<()> {
    match rigger_store::secrets::redact(&mut line.to_owned())
        .first()
        .filter(|_| !cx.settings.keep_secrets)
    {
        Some(kind) => Err(Error::refused(
            format!("the command holds what looks like a secret ({kind})"),
            "read it from a variable; `--no-redact` is for a false alarm",
        )),
        None => Ok(()),
    }
}

/// `also` stores another feature's settings in the same transaction.
pub fn set(
    cx: &Context,
    name: Option<&str>,
    changes: Changes,
    also: impl FnOnce(&Writer, ProjectId) -> Result<()>,
) -> Result<Project> {
    let place = cx.place_or_record(name)?;
    let there = changes.path.map(|path| directory(cx, &path)).transpose()?;
    let project = cx.change_project(&place, |writer, project| {
        for (field, value, limit) in [
            (&mut project.gate, changes.gate, limits::EVENT),
            (
                &mut project.on_session_end,
                changes.on_session_end,
                limits::EVENT,
            ),
            (
                &mut project.about,
                changes.about.map(|about| about.as_deref().map(one_line)),
                limits::TITLE,
            ),
            (&mut project.tag_prefix, changes.tag_prefix, limits::NAME),
        ] {
            if let Some(value) = value {
                *field = value.as_deref().map(tidy);
                field.iter().try_for_each(|text| limit.check(text))?;
            }
        }
        let old = [&place.project.gate, &place.project.on_session_end];
        [&project.gate, &project.on_session_end]
            .into_iter()
            .filter(|it| !old.contains(it))
            .flatten()
            .try_for_each(|line| check_command(cx, line))?;
        project.lang = changes.lang.unwrap_or(project.lang);
        project.time_limit = changes.time_limit.unwrap_or(project.time_limit);
        if let Some(there) = there {
            projects::move_to(writer, project, there)?;
        }
        if let Some(on) = changes.capture {
            sittings::capture::turn(writer, project.id, on)?;
        }
        also(writer, project.id)
    })?;
    if changes.capture == Some(false) {
        crate::meaning::prune(cx)?;
        cx.store()?.compact(cx.now())?;
    }
    Ok(project)
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(transparent)]
pub struct Changed {
    pub project: Project,
    #[serde(skip)]
    pub change: Change,
}

#[derive(Debug)]
pub enum Change {
    Tier(Tier),
    Retired,
    Unretired { decision: EventId },
    Renamed { from: String },
}

pub fn tier(cx: &Context, name: Option<&str>, tier: &str, rhythm: Option<u32>) -> Result<Changed> {
    let tier: Tier = if tier.eq_ignore_ascii_case("none") {
        Tier::Out
    } else {
        tier.parse()?
    };
    let project = cx.change_project(&cx.place_or_record(name)?, |_, project| {
        project.tier = Some(tier);
        project.rhythm_weeks = rhythm.or(tier.rhythm());
        Ok(())
    })?;
    Ok(Changed {
        project,
        change: Change::Tier(tier),
    })
}

pub fn retire(cx: &Context, name: Option<&str>, why: &str) -> Result<Changed> {
    limits::EVENT.check(why)?;
    let place = cx.place_to_write(name)?;
    let project = cx.write(|writer| Ok(projects::retire(cx, writer, &place, why)?))?;
    Ok(Changed {
        project,
        change: Change::Retired,
    })
}

pub fn unretire(cx: &Context, name: Option<&str>, why: Option<&str>) -> Result<Changed> {
    let place = cx.place(name)?;
    let (project, decision) =
        cx.write(|writer| Ok(projects::unretire(cx, writer, &place, why)?))?;
    Ok(Changed {
        project,
        change: Change::Unretired { decision },
    })
}

pub fn rename(cx: &Context, name: Option<&str>, new_name: &str) -> Result<Changed> {
    let place = cx.place(name)?;
    let project = cx.write(|writer| Ok(projects::rename(writer, &place, new_name)?))?;
    Ok(Changed {
        project,
        change: Change::Renamed {
            from: place.project.name,
        },
    })
}
