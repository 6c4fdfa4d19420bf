//! Another tracker's issues become tasks.

use rigger_core::Issue;
use rigger_domain::importing::{Taken, Tracker};
use rigger_formats::tracker::Export;
use rigger_workspace::{Context, Mode, Place, Result};

use super::outcome::Import;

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
    Ok(Import::new(place, taken, "task", mode))
}

/// Mirrors what a reader has found, with its account of the rest.
pub(super) fn take(
    cx: &Context,
    place: &Place,
    tracker: &str,
    mut export: Export,
    mode: Mode,
) -> Result<Import> {
    let warnings = export.account();
    let mut import = mirror(cx, place, tracker, export.issues, mode)?;
    import.taken.warnings.extend(warnings);
    for (item, why) in export.passed_over {
        import.taken.pass_over(item, why);
    }
    Ok(import)
}
