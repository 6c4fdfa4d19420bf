//! `import --hub`: a hub, and what its folder has in forms that are not a hub's.

use std::collections::HashSet;
use std::path::Path;

use rigger_core::limits;
use rigger_domain::hub::Imported;
use rigger_hub::{Part, Sheet, Sort};
use rigger_os::file;
use rigger_workspace::history::PLANS;
use rigger_workspace::{Context, Error, Mode, Place, Result};

use super::outcome::Import;
use super::{changelog, plan};
use crate::hub::{self, Folder, HubImport};

pub fn hub(
    cx: &Context,
    project: Option<&str>,
    dir: Option<&Path>,
    mode: Mode,
) -> Result<HubImport> {
    let folder = Folder::of(cx, &cx.place_to_rehearse(project)?, dir)?;
    let mut plans = Vec::new();
    for entry in std::fs::read_dir(&folder.dir)
        .into_iter()
        .flatten()
        .flatten()
    {
        let is_plan = PLANS
            .iter()
            .any(|stem| entry.file_name().eq_ignore_ascii_case(format!("{stem}.md")));
        if is_plan && !folder.names.contains_key(&Part::Plan) {
            plans.push(entry.path());
        }
    }
    plans.sort();
    let mut outcome = if folder.is_hub() || plans.is_empty() {
        hub::import(cx, project, dir, mode)?
    } else {
        HubImport {
            project: cx.place_to_rehearse(project)?.project.name,
            dir: folder.dir.clone(),
            mode,
            ..HubImport::default()
        }
    };
    if outcome.imported.texts_only {
        return Ok(outcome);
    }
    for path in plans {
        match plan::plan(cx, project, &path, mode) {
            Ok(import) => count_in(&mut outcome.imported, import),
            Err(error @ Error::Store(_)) => return Err(error),
            Err(error) => outcome.imported.passed_over.push(error.to_string()),
        }
    }
    if let Some(import) = other_releases(cx, &cx.place_to_rehearse(project)?, &folder, mode)? {
        count_in(&mut outcome.imported, import);
    }
    Ok(outcome)
}

/// Takes the releases of a changelog that is kept by hand, where their headings are no stages.
fn other_releases(
    cx: &Context,
    place: &Place,
    folder: &Folder,
    mode: Mode,
) -> Result<Option<Import>> {
    let read = |name| file::read(&folder.dir.join(name), limits::DOCUMENT).ok();
    let Some(file) = folder
        .names
        .get(&Part::Changelog)
        .and_then(read)
        .filter(|it| !rigger_hub::is_generated(&it.text))
    else {
        return Ok(None);
    };
    let mut listed = rigger_formats::changelog::read(&file.text);
    let sheet = Sheet {
        part: Part::Changelog,
        text: file.text,
        is_writable: false,
    };
    let items = rigger_hub::read(&[sheet], &|_| ());
    let stages: HashSet<_> = items
        .iter()
        .filter(|it| it.sort == Sort::Stage)
        .filter_map(|it| it.stage)
        .collect();
    listed
        .releases
        .retain(|release| !stages.contains(&release.number));
    if listed.releases.is_empty() {
        return Ok(None);
    }
    changelog::take(cx, place, listed, mode).map(Some)
}

fn count_in(imported: &mut Imported, import: Import) {
    let (added, updated) = match import.noun {
        "task" => (&mut imported.tasks_added, &mut imported.tasks_updated),
        _ => (&mut imported.versions_added, &mut imported.versions_updated),
    };
    *added += import.taken.added;
    *updated += import.taken.updated;
    imported.passed_over.extend(
        import
            .taken
            .passed_over
            .iter()
            .map(|it| format!("{}: {}", it.item, it.why)),
    );
    for other in import.beside {
        count_in(imported, other);
    }
}
