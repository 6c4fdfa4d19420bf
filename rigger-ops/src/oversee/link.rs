//! Ties between projects, and pairs that have parted.

use rigger_core::text::one_line;
use rigger_core::{Link, LinkKind, ProjectId, VersionId};
use rigger_domain::oversight::links;
use rigger_domain::versions;
use schemars::JsonSchema;
use serde::Serialize;

use crate::{Context, Error, Result, sync};

pub use rigger_domain::oversight::links::{Parted, Seen};

#[derive(Debug, Serialize, JsonSchema)]
pub struct Added {
    pub link: Seen,
    pub changed: bool,
}

/// `PROJECT` or `PROJECT@VERSION`.
fn end(cx: &Context, typed: &str) -> Result<(ProjectId, Option<VersionId>)> {
    let (name, version) = match typed.rsplit_once('@') {
        Some((name, version)) if !cx.is_project(typed)? => (name, Some(version)),
        _ => (typed, None),
    };
    let mut place = cx.place_to_write(Some(name))?;
    sync::catch_up(cx, &mut place);
    let version =
        version.map(|name| cx.read(|reader| Ok(versions::named(reader, &place, name)?.id)));
    Ok((place.id(), version.transpose()?))
}

pub fn add(
    cx: &Context,
    from: &str,
    to: &str,
    kind: LinkKind,
    note: Option<&str>,
) -> Result<Added> {
    let (project, version) = end(cx, from)?;
    let (other, other_version) = end(cx, to)?;
    if project == other {
        return Err(Error::refused("a project cannot be linked to itself", ""));
    }
    cx.write(|writer| {
        let new = Link {
            id: 0,
            kind,
            project,
            version,
            other,
            other_version,
            note: note.map(one_line),
            created_at: writer.now,
        };
        let (link, changed) = writer.link(new)?;
        Ok(Added {
            link: links::seen(writer, link, Some(project))?,
            changed,
        })
    })
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(transparent)]
pub struct Links(pub Vec<Seen>);

pub fn list(cx: &Context, project: Option<&str>) -> Result<Links> {
    let project = project
        .map(|name| cx.place(Some(name)))
        .transpose()?
        .map(|place| place.id());
    cx.read(|reader| Ok(Links(links::of(reader, project)?)))
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Removed {
    pub removed: i64,
}

pub fn remove(cx: &Context, id: i64) -> Result<Removed> {
    if !cx.write(|writer| Ok(writer.unlink(id)?))? {
        return Err(Error::missing(
            format!("there is no link {id}"),
            "`rigger link list` shows them",
        ));
    }
    Ok(Removed { removed: id })
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(transparent)]
pub struct Drift(pub Vec<Parted>);

pub fn drift(cx: &Context) -> Result<Drift> {
    cx.read(|reader| Ok(Drift(links::parted(cx, reader)?)))
}
