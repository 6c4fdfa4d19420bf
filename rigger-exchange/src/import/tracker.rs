//! Another tracker's issues become tasks.

use std::path::Path;

use rigger_core::{Issue, limits};
use rigger_domain::importing::{Taken, Tracker};
use rigger_formats::beads;
use rigger_os::file;
use rigger_workspace::{Context, Error, Mode, Place, Result};

use super::outcome::{Import, target};

pub fn mirror(
    cx: &Context,
    place: &Place,
    tracker: &str,
    issues: Vec<Issue>,
    mode: Mode,
) -> Result<Import> {
    let mut taken = Taken::default();
    let mut tracker = cx.read(|reader| Ok(Tracker::open(reader, place.id(), tracker)?))?;
    let steps = issues.into_iter().map(Some).chain([None]).collect();
    cx.apply("importing", mode, steps, |writer, issue| match issue {
        Some(issue) => Ok(tracker.take(writer, issue, &mut taken)?),
        None => Ok(tracker.finish(writer, &mut taken)?),
    })?;
    Ok(Import {
        project: place.name().to_owned(),
        taken,
        noun: "task",
        mode,
    })
}

pub fn beads(cx: &Context, project: Option<&str>, path: &Path, mode: Mode) -> Result<Import> {
    let text = file::read(&cx.path(path), limits::DOCUMENT)?.text;
    let unfit = |error| {
        Error::refused(
            format!("{} is not an export of Beads: {error}", path.display()),
            "nothing was imported",
        )
    };
    let export = beads::read(&text).map_err(unfit)?;
    let mut import = mirror(
        cx,
        &target(cx, project, mode)?,
        "beads",
        export.issues,
        mode,
    )?;
    for key in export.deleted {
        import.taken.pass_over(key, "it was deleted");
    }
    Ok(import)
}
