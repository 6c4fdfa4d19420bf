//! What other use cases write into a hub: the close of a sitting, and an erasure.

use std::path::{Path, PathBuf};

use rigger_core::{Document, limits};
use rigger_hub::{Part, Sheet, is_generated};
use rigger_os::file;
use serde::Serialize;

use super::folder::{self, File, Folder};
use super::items;
use super::render::{as_they_stand, put, render};
use crate::{Context, Place, Result};

/// The files outside the hub that diary entries were written to, which `forget` must find again.
pub(crate) const DIARIES: &str = "diaries";

/// What bringing a hub up to date did.
#[derive(Debug, Clone, Default, Serialize)]
pub(crate) struct Upkeep {
    pub written: Vec<String>,
    pub edited: Vec<String>,
}

/// Rewrites the generated files that nobody has edited, and names the others.
pub(crate) fn keep_up(cx: &Context, place: &Place) -> Result<Upkeep> {
    let _turn = folder::lock(cx, place)?;
    let folder = Folder::of(cx, place, None)?;
    let (files, unreadable) = folder.files(cx, place, &Part::GENERATED)?;
    unreadable.iter().for_each(|error| cx.notice(format!("the hub was left as it is at {error}")));
    let (present, mut sheets) = as_they_stand(&files);
    if let Some(earlier) = present.iter().find(|file| file.is_earlier) {
        cx.notice(format!(
            "the hub was left as it is: git has put back an earlier {}, which `rigger export` brings up to date",
            earlier.name
        ));
        return Ok(Upkeep::default());
    }
    let edited = present.iter().filter(|file| file.is_generated() && file.base.is_some() && !file.is_as_based);
    let mut upkeep = Upkeep { edited: edited.map(|file| file.name.clone()).collect(), ..Upkeep::default() };
    if sheets.iter().any(|sheet| sheet.is_writable) {
        let known = render(cx, place, &folder, &mut sheets, &files.iter().flat_map(File::known).collect::<Vec<_>>())?;
        // The changelog first, so that a stage that is moving is never in neither file.
        for (file, sheet) in present.iter().zip(&sheets).rev() {
            if sheet.is_writable && file.text.as_ref().is_some_and(|old| old.text != sheet.text) {
                put(cx, place, file, &sheet.text, &known)?;
                upkeep.written.insert(0, file.name.clone());
            }
        }
    }
    Ok(upkeep)
}

/// Puts a sitting's entry into a diary file. The hub's own generated diary is left to its upkeep.
pub(crate) fn write_diary(cx: &Context, place: &Place, path: &Path, entry: Document) -> Result<()> {
    let _turn = folder::lock(cx, place)?;
    let old = file::read_if_present(path, limits::DOCUMENT)?.unwrap_or_default();
    let hub = place.project.hub_path.clone().map(|dir| Folder::open(dir.into()));
    let text = if !is_generated(&old.text) {
        rigger_hub::with_entry(&old.text, &cx.read(|reader| items::entry(reader, entry))?)
    } else if hub.is_some_and(|hub| hub.dir.join(hub.name(Part::Diary, place.project.lang)) == path) {
        return Ok(());
    } else {
        let mut sheets = [Sheet { part: Part::Diary, text: old.text.clone(), is_writable: true }];
        render(cx, place, &Folder::open(PathBuf::new()), &mut sheets, &[])?;
        let [Sheet { text, .. }] = sheets;
        text
    };
    cx.write(|writer| {
        let mut diaries: std::collections::BTreeSet<String> = writer.setting(place.id(), DIARIES)?;
        diaries.insert(path.to_string_lossy().into_owned());
        Ok(writer.set_setting(place.id(), DIARIES, &diaries)?)
    })?;
    Ok(file::replace(path, &old.encode(&text))?)
}

/// The hub's files that the record writes.
pub(crate) fn generated_files(cx: &Context, place: &Place) -> Result<Vec<PathBuf>> {
    let Ok(folder) = Folder::of(cx, place, None) else { return Ok(Vec::new()) };
    let (files, _) = folder.files(cx, place, &Part::GENERATED)?;
    Ok(files.into_iter().filter(File::is_generated).map(|file| file.path).collect())
}

/// Has `clean` rewrite one of those. If it was as the record wrote it, it stays so.
pub(crate) fn rewrite(cx: &Context, place: &Place, path: &Path, clean: impl Fn(&str) -> String) -> Result<()> {
    let _turn = folder::lock(cx, place)?;
    let (files, _) = Folder::of(cx, place, None)?.files(cx, place, &Part::GENERATED)?;
    for file in files.iter().filter(|file| file.path == path) {
        let old = file.text.clone().unwrap_or_default();
        let text = clean(&old.text);
        if file.is_as_based {
            put(cx, place, file, &text, &file.known())?;
        } else {
            file::replace(&file.path, &old.encode(&text))?;
        }
    }
    Ok(())
}
