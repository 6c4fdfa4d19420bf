//! What other use cases write into a hub: the close of a sitting, and an erasure.

use std::path::{Path, PathBuf};

use rigger_core::{Document, limits};
use rigger_domain::hub::{Imported, Source, entry_item};
use rigger_hub::{Part, Sheet, is_generated, state};
use rigger_os::file;
use rigger_workspace::{Context, Mode, Place, Result};
use schemars::JsonSchema;
use serde::Serialize;

use super::base::Agreed;
use super::file::File;
use super::folder::{self, Folder};
use super::intake::{Intake, Taking};
use super::render::{as_they_stand, put, render};

/// The files outside the hub that diary entries were written to, which `forget` must find again.
pub(crate) const DIARIES: &str = "diaries";

/// What bringing a hub up to date did.
#[derive(Debug, Clone, Default, Serialize, JsonSchema)]
pub struct Upkeep {
    pub written: Vec<String>,
    pub edited: Vec<String>,
}

/// Rewrites the generated files that nobody has edited, and names the others.
pub fn keep_up(cx: &Context, place: &Place) -> Result<Upkeep> {
    let _turn = folder::lock(cx, place)?;
    let folder = Folder::of(cx, place, None)?;
    let (files, unreadable) = folder.files(cx, place, &Part::GENERATED)?;
    for error in &unreadable {
        cx.notice(format!("the hub was left as it is at {error}"));
    }
    let (present, mut sheets) = as_they_stand(cx, &files);
    let generated = || {
        present
            .iter()
            .copied()
            .zip(&sheets)
            .filter(|(file, _)| file.is_generated())
    };
    let edited = generated().filter(|(file, sheet)| {
        !sheet.is_writable && (file.has_state() || file.remembered.is_some())
    });
    let mut upkeep = Upkeep {
        edited: edited.map(|(file, _)| file.name.clone()).collect(),
        ..Upkeep::default()
    };
    let writable: Vec<&File> = generated()
        .filter(|(_, sheet)| sheet.is_writable)
        .map(|(file, _)| file)
        .collect();
    if writable.is_empty() {
        return Ok(upkeep);
    }
    let intake = Intake {
        cx,
        place,
        folder: &folder,
        taking: Taking::News,
        mode: Mode::Apply,
    };
    intake.run(&writable, Vec::new(), &mut Imported::default())?;
    let known = render(
        cx,
        place,
        &folder,
        &mut sheets,
        &files.iter().flat_map(File::base).collect(),
    )?;
    // The changelog first, so that a stage that is moving is never in neither file.
    for (file, sheet) in present.iter().zip(&sheets).rev() {
        if sheet.is_writable && file.text.as_ref().is_some_and(|old| old.text != sheet.text) {
            put(cx, place, file, Agreed::Wholly(&sheet.text), &known)?;
            upkeep.written.insert(0, file.name.clone());
        }
    }
    Ok(upkeep)
}

/// Puts a sitting's entry into a diary file. The hub's own generated diary is left to its upkeep.
pub fn write_diary(cx: &Context, place: &Place, path: &Path, entry: Document) -> Result<()> {
    let _turn = folder::lock(cx, place)?;
    let old = file::read_if_present(path, limits::DOCUMENT)?.unwrap_or_default();
    let hub = folder::own_dir(place).map(Folder::open);
    let text = if !is_generated(&old.text) {
        rigger_hub::with_entry(
            &old.text,
            &cx.read(|reader| Ok(entry_item(reader, entry)?))?,
        )
    } else if hub.is_some_and(|hub| hub.dir.join(hub.name(Part::Diary, place.project.lang)) == path)
    {
        return Ok(());
    } else {
        let (text, known) = state::split(Part::Diary, &old.text);
        let mut sheets = [Sheet {
            part: Part::Diary,
            text,
            is_writable: true,
        }];
        render(
            cx,
            place,
            &Folder::open(PathBuf::new()),
            &mut sheets,
            &known.into_iter().flatten().collect(),
        )?;
        let [Sheet { text, .. }] = sheets;
        text
    };
    cx.write(|writer| {
        let mut diaries: std::collections::BTreeSet<String> =
            writer.setting(place.id(), DIARIES)?;
        diaries.insert(path.to_string_lossy().into_owned());
        Ok(writer.set_setting(place.id(), DIARIES, &diaries)?)
    })?;
    Ok(file::replace(path, &old.encode(&text))?)
}

/// The files that the record writes, in every worktree's copy of the hub.
pub(crate) fn generated_files(cx: &Context, place: &Place) -> Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    for folder in folder::all_dirs(place).into_iter().map(Folder::open) {
        let (files, _) = folder.files(cx, place, &Part::GENERATED)?;
        paths.extend(
            files
                .into_iter()
                .filter(File::is_generated)
                .map(|file| file.path),
        );
    }
    Ok(paths)
}

/// Has `clean` rewrite one of those. If it held nothing to import, it still does not.
pub fn rewrite(
    cx: &Context,
    place: &Place,
    path: &Path,
    clean: impl Fn(&str) -> String,
) -> Result<()> {
    let _turn = folder::lock(cx, place)?;
    let folder = Folder::open(path.parent().unwrap_or(path).to_owned());
    for file in folder
        .files(cx, place, &Part::GENERATED)?
        .0
        .iter()
        .filter(|file| file.path == path)
    {
        if !file.is_as_based {
            file.replace(&clean(&file.text.clone().unwrap_or_default().text))?;
            continue;
        }
        let text = clean(&state::join(&file.own, &file.base()));
        let known = state::split(file.part, &text).1.unwrap_or_default();
        put(cx, place, file, Agreed::Wholly(&text), &known)?;
    }
    Ok(())
}
