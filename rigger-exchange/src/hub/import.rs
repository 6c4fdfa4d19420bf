//! `import`: taking a hub in.

use std::path::{Path, PathBuf};

use rigger_core::Language;
use rigger_core::text::joined;
use rigger_domain::hub::Imported;
use rigger_hub::Part;
use rigger_workspace::{Context, Error, Mode, Result};
use schemars::JsonSchema;
use serde::Serialize;

use super::documents;
use super::file::File;
use super::folder::{self, Folder};
use super::intake::{Intake, Taking};

const LISTS: [Part; 6] = [
    Part::Plan,
    Part::Changelog,
    Part::Diary,
    Part::Decisions,
    Part::Wishes,
    Part::Readme,
];

#[derive(Debug, Default, Serialize, JsonSchema)]
#[serde(transparent)]
pub struct HubImport {
    pub imported: Imported,
    #[serde(skip)]
    pub project: String,
    #[serde(skip)]
    pub dir: PathBuf,
    /// The warnings that are no conflicts.
    #[serde(skip)]
    pub plain_warnings: Vec<String>,
    #[serde(skip)]
    pub has_unreadable_files: bool,
    #[serde(skip)]
    pub mode: Mode,
}

pub fn import(
    cx: &Context,
    project: Option<&str>,
    dir: Option<&Path>,
    mode: Mode,
) -> Result<HubImport> {
    let place = if mode.is_dry() {
        cx.place_to_rehearse(project)?
    } else {
        cx.place_or_record(project)?
    };
    let folder = Folder::of(cx, &place, dir)?;
    if !folder.is_hub() {
        let names = |language| {
            joined(
                Part::ALL
                    .iter()
                    .filter(|it| **it != Part::Readme)
                    .map(|it| it.name(language)),
                ", ",
            )
        };
        let is = if folder.dir.is_dir() {
            "is no hub"
        } else {
            "is not a directory"
        };
        let why = format!(
            "{} {is}: looked for {} (or {})",
            folder.dir.display(),
            names(Language::English),
            names(Language::Russian)
        );
        return Err(Error::missing(why, "`rigger export --hub DIR` starts one"));
    }
    let texts_only = place.project.retired_at.is_some();
    let _turn = if mode.is_dry() {
        None
    } else {
        Some(folder::lock(cx, &place)?)
    };
    let (files, unreadable) = folder.files(cx, &place, if texts_only { &[] } else { &LISTS })?;
    let mut imported = Imported {
        texts_only,
        ..Imported::default()
    };
    // A hub that rigger keeps up is whole without the files that only people write.
    let is_kept_up = files.iter().any(File::is_generated);
    let is_missed = |part| part != Part::Readme && (Part::GENERATED.contains(&part) || !is_kept_up);
    let absent = files
        .iter()
        .filter(|file| file.text.is_none() && is_missed(file.part));
    imported
        .warnings
        .extend(absent.map(|file| format!("there is no {}", file.name)));
    let emptied = files
        .iter()
        .filter(|file| file.text.is_some() && file.own.trim().is_empty());
    let emptied =
        emptied.filter(|file| Part::GENERATED.contains(&file.part) && file.remembered.is_some());
    imported.warnings.extend(
        emptied.map(|file| format!("{} is empty; `rigger export` writes it again", file.name)),
    );
    imported.warnings.extend(
        unreadable
            .iter()
            .map(|error| format!("{error}; it was passed over")),
    );
    let loose = documents::loose(cx, &place, &folder, &mut imported)?;
    let intake = Intake {
        cx,
        place: &place,
        folder: &folder,
        taking: Taking::All,
        mode,
    };
    intake.run(&Vec::from_iter(&files), loose, &mut imported)?;

    let plain_warnings = imported.warnings.clone();
    imported.warnings.extend(
        imported
            .conflicts
            .iter()
            .map(|conflict| format!("conflict: {conflict}")),
    );
    Ok(HubImport {
        imported,
        project: place.project.name,
        dir: folder.dir,
        plain_warnings,
        has_unreadable_files: !unreadable.is_empty(),
        mode,
    })
}
