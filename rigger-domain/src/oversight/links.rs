//! Ties between projects, and pairs that have parted.

use rigger_core::oversight::Release;
use rigger_core::{Link, LinkKind, Project, ProjectId, Version, VersionId};
use rigger_store::Reader;
use schemars::JsonSchema;
use serde::Serialize;

use super::profile::release;
use crate::{Clock, Result};

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct End {
    pub project: String,
    pub version: Option<String>,
    pub shipped: Option<bool>,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
#[schemars(rename = "Link")]
pub struct Seen {
    pub id: i64,
    pub kind: LinkKind,
    pub near: End,
    pub far: End,
    pub note: Option<String>,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Parted {
    pub drift: &'static str,
    pub ahead: End,
    pub behind: End,
    pub versions: Option<usize>,
    pub note: Option<String>,
}

fn end(reader: &Reader, project: ProjectId, version: Option<VersionId>) -> Result<End> {
    let version: Option<Version> = version.map(|id| reader.get(id)).transpose()?.flatten();
    let project = reader
        .project(project)?
        .map(|project: Project| project.name)
        .unwrap_or_default();
    Ok(End {
        project,
        shipped: version.as_ref().map(|it| it.shipped_at().is_some()),
        version: version.map(|it| it.name),
    })
}

pub fn seen(reader: &Reader, link: Link, from: Option<ProjectId>) -> Result<Seen> {
    let near = end(reader, link.project, link.version)?;
    let far = end(reader, link.other, link.other_version)?;
    let (kind, near, far) = if from == Some(link.other) {
        (link.kind.reversed(), far, near)
    } else {
        (link.kind, near, far)
    };
    Ok(Seen {
        id: link.id,
        kind,
        near,
        far,
        note: link.note,
    })
}

pub fn of(reader: &Reader, project: Option<ProjectId>) -> Result<Vec<Seen>> {
    let links = reader
        .links()?
        .into_iter()
        .filter(|link| project.is_none_or(|project| [link.project, link.other].contains(&project)));
    links.map(|link| seen(reader, link, project)).collect()
}

pub fn parted(clock: &dyn Clock, reader: &Reader) -> Result<Vec<Parted>> {
    let side = |project, version| -> Result<Option<(Vec<Release>, usize)>> {
        let versions = reader.versions(project)?;
        let at = versions.iter().position(|it| Some(it.id) == version);
        Ok(at.map(|at| {
            (
                versions
                    .into_iter()
                    .map(|version| release(clock, version))
                    .collect(),
                at,
            )
        }))
    };
    let mut parted = Vec::new();
    for link in reader
        .links()?
        .into_iter()
        .filter(|link| link.kind == LinkKind::Pair)
    {
        let Some(near) = side(link.project, link.version)? else {
            continue;
        };
        let Some(far) = side(link.other, link.other_version)? else {
            continue;
        };
        let drift = rigger_core::oversight::drift([(&near.0, near.1), (&far.0, far.1)]);
        let Some((is_near_ahead, versions)) = drift else {
            continue;
        };
        let Seen {
            near, far, note, ..
        } = seen(reader, link, None)?;
        let (ahead, behind) = if is_near_ahead {
            (near, far)
        } else {
            (far, near)
        };
        let drift = if versions.is_some() {
            "run-ahead"
        } else {
            "shipped-alone"
        };
        parted.push(Parted {
            drift,
            ahead,
            behind,
            versions,
            note,
        });
    }
    Ok(parted)
}
