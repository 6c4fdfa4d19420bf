//! `import` with no option: all that a repository has to give.

use rigger_workspace::history::{Importable, Source, importable};
use rigger_workspace::{Context, Error, Mode, Result};
use schemars::JsonSchema;
use serde::Serialize;

use super::outcome::{Import, Reader, target};
use super::{adr, backlog, beads, changelog, docs, plan};

#[derive(Debug, Serialize, JsonSchema)]
pub struct Survey {
    pub sources: Vec<Surveyed>,
    /// Whether they were taken, and not only looked at.
    pub taken: bool,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Surveyed {
    /// The option that takes it alone.
    pub option: &'static str,
    pub path: String,
    pub holds: Option<Import>,
    /// Why nothing can be taken from it.
    pub error: Option<String>,
}

/// Whether `import` with no option means the project's hub.
pub fn has_hub(cx: &Context, project: Option<&str>) -> Result<bool> {
    Ok(cx.place_to_rehearse(project)?.project.hub_path.is_some())
}

/// One source that cannot be read does not hold up the others.
pub fn survey(cx: &Context, project: Option<&str>, mode: Mode) -> Result<Survey> {
    let place = target(cx, project, mode)?;
    let mut sources = Vec::new();
    for Importable { source, path } in importable(&place) {
        let read: Reader = match source {
            Source::Beads => beads::beads,
            Source::Backlog => backlog::backlog,
            Source::Plan => plan::plan,
            Source::Adr => adr::adr,
            Source::Changelog => changelog::changelog,
            Source::Docs => docs::docs,
        };
        let (holds, error) = match read(cx, project, &place.root.join(&path), mode) {
            Ok(import) => (Some(import), None),
            Err(error @ Error::Store(_)) => return Err(error),
            Err(error) => (None, Some(error.to_string())),
        };
        sources.push(Surveyed {
            option: source.as_str(),
            path,
            holds,
            error,
        });
    }
    if sources.is_empty() {
        return Err(Error::missing(
            format!(
                "{} has no hub yet, and nothing else to import was found",
                place.name()
            ),
            "name a hub's folder with `--hub DIR`; `rigger import --help` lists the other sources",
        ));
    }
    Ok(Survey {
        sources,
        taken: !mode.is_dry(),
    })
}
