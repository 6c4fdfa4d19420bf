//! Ties between projects, and pairs that have parted.

use rigger_core::oversight::{self, Release};
use rigger_core::{Link, LinkKind, Project, ProjectId, Version, VersionId};
use rigger_domain::versions;
use rigger_store::Reader;
use serde::Serialize;
use serde_json::json;

use crate::{Context, Error, Report, Result, table};

#[derive(Debug, Clone, Serialize)]
pub struct End {
    project: String,
    version: Option<String>,
    shipped: Option<bool>,
}

#[derive(Debug, Clone, Serialize)]
pub struct Seen {
    id: i64,
    kind: LinkKind,
    near: End,
    far: End,
    note: Option<String>,
}

#[derive(Debug, Clone, Serialize)]
pub struct Parted {
    drift: &'static str,
    ahead: End,
    behind: End,
    versions: Option<usize>,
    note: Option<String>,
}

impl std::fmt::Display for End {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}{}", self.project, self.version.as_ref().map(|version| format!("@{version}")).unwrap_or_default())
    }
}

impl std::fmt::Display for Parted {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.versions {
            Some(versions) => write!(f, "{} has run {versions} releases ahead of {}", self.ahead, self.behind),
            None => write!(f, "{} shipped without {}", self.ahead, self.behind),
        }
    }
}

impl Seen {
    pub(super) fn row(&self) -> [String; 3] {
        let verb = ["ships with", "depends on", "is depended on by"][self.kind as usize];
        [format!("[{}]", self.id), format!("{} {verb} {}", self.near, self.far), self.note.clone().unwrap_or_default()]
    }
}

fn end(reader: &Reader, project: ProjectId, version: Option<VersionId>) -> Result<End> {
    let version: Option<Version> = version.map(|id| reader.get(id)).transpose()?.flatten();
    let project = reader.project(project)?.map(|project: Project| project.name).unwrap_or_default();
    Ok(End {
        project,
        shipped: version.as_ref().map(|it| it.shipped_at().is_some()),
        version: version.map(|it| it.name),
    })
}

fn seen(reader: &Reader, link: Link, from: Option<ProjectId>) -> Result<Seen> {
    let (near, far) = (end(reader, link.project, link.version)?, end(reader, link.other, link.other_version)?);
    let (kind, near, far) =
        if from == Some(link.other) { (link.kind.reversed(), far, near) } else { (link.kind, near, far) };
    Ok(Seen { id: link.id, kind, near, far, note: link.note })
}

pub(super) fn of(reader: &Reader, project: Option<ProjectId>) -> Result<Vec<Seen>> {
    let links = reader
        .links()?
        .into_iter()
        .filter(|link| project.is_none_or(|project| [link.project, link.other].contains(&project)));
    links.map(|link| seen(reader, link, project)).collect()
}

/// Each end is `PROJECT` or `PROJECT@VERSION`.
pub fn add(cx: &Context, from: &str, to: &str, kind: LinkKind, note: Option<&str>) -> Result<Report> {
    let read = |typed: &str| {
        let (name, version) = typed
            .rsplit_once('@')
            .filter(|_| !cx.is_project(typed).unwrap_or_default())
            .map_or((typed, None), |(name, it)| (name, Some(it)));
        let mut place = cx.place_to_write(Some(name))?;
        crate::sync::catch_up(cx, &mut place);
        Ok::<_, Error>((
            place.id(),
            version
                .map(|name| cx.read(|reader| Ok(versions::named(reader, &place, name)?)))
                .transpose()?
                .map(|it| it.id),
        ))
    };
    let ((project, version), (other, other_version)) = (read(from)?, read(to)?);
    if project == other {
        return Err(Error::refused("a project cannot be linked to itself", ""));
    }
    cx.write(|writer| {
        let note = note.map(rigger_core::text::one_line);
        let (link, changed) =
            writer.link(Link { id: 0, kind, project, version, other, other_version, note, created_at: writer.now })?;
        let link = seen(writer, link, Some(project))?;
        Ok(Report::new(json!({"link": link, "changed": changed}), link.row().join(" ").trim_end()))
    })
}

pub fn list(cx: &Context, project: Option<&str>) -> Result<Report> {
    let project = project.map(|name| cx.place(Some(name))).transpose()?.map(|place| place.id());
    let links = cx.read(|reader| of(reader, project))?;
    Ok(Report::of_lines(
        json!(links),
        table(links.iter().map(Seen::row), cx.settings.width),
        "No links. `rigger link add FROM TO` makes one.",
    ))
}

pub fn remove(cx: &Context, id: i64) -> Result<Report> {
    match cx.write(|writer| Ok(writer.unlink(id)?))? {
        true => Ok(Report::new(json!({"removed": id}), format!("Removed link [{id}]."))),
        false => Err(Error::missing(format!("there is no link {id}"), "`rigger link list` shows them")),
    }
}

pub(super) fn parted(cx: &Context) -> Result<Vec<Parted>> {
    cx.read(|reader| {
        let mut parted = Vec::new();
        for link in reader.links()?.into_iter().filter(|link| link.kind == LinkKind::Pair) {
            let side = |project, version| -> Result<Option<(Vec<Release>, usize)>> {
                let versions = reader.versions(project)?;
                let at = versions.iter().position(|it| Some(it.id) == version);
                Ok(at.map(|at| (versions.into_iter().map(|version| super::release(cx, version)).collect(), at)))
            };
            let Some((near, far)) = side(link.project, link.version)?.zip(side(link.other, link.other_version)?) else {
                continue;
            };
            if let Some((is_near_ahead, versions)) = oversight::drift([(&near.0, near.1), (&far.0, far.1)]) {
                let Seen { near, far, note, .. } = seen(reader, link, None)?;
                let (ahead, behind) = if is_near_ahead { (near, far) } else { (far, near) };
                parted.push(Parted {
                    drift: if versions.is_some() { "run-ahead" } else { "shipped-alone" },
                    ahead,
                    behind,
                    versions,
                    note,
                });
            }
        }
        Ok(parted)
    })
}

pub fn drift(cx: &Context) -> Result<Report> {
    let parted = parted(cx)?;
    Ok(Report::of_lines(json!(parted), parted.iter().map(Parted::to_string).collect(), "No pair has parted."))
}
