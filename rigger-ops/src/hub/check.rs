//! What `doctor --hubs` finds.

use rigger_core::text::count;
use rigger_hub::Part;
use rigger_store::secrets;
use serde_json::json;

use super::file::File;
use super::folder::Folder;
use super::items::filter;
use super::render::{as_they_stand, is_ours, render};
use crate::doctor::Findings;
use crate::{Context, Place, Result};

pub(crate) fn check(cx: &Context, findings: &mut Findings, places: &[Place]) -> Result<()> {
    let (mut hubs, mut behind) = (Vec::new(), Vec::new());
    for place in places {
        let (name, word) = (place.name(), place.word());
        let Ok(folder) = Folder::of(cx, place, None) else {
            hubs.push(json!({"project": name, "file": null, "state": "no-hub", "why": "it has no hub"}));
            continue;
        };
        let mut note = |file: &str, state: &str, why: String, remedy: String| {
            findings.fault(format!("{name}: {why}"), remedy);
            hubs.push(json!({"project": name, "file": file, "state": state, "why": why}));
        };
        if !folder.dir.is_dir() {
            let dir = folder.dir.to_string_lossy();
            note(
                &dir,
                "hub-missing",
                format!("its hub is not at {dir}"),
                format!("`rigger export {word} --docs` writes it again"),
            );
            continue;
        }
        let parts = [&Part::GENERATED[..], &[Part::Decisions, Part::Wishes]].concat();
        let (files, unreadable) = folder.files(cx, place, &parts)?;
        for error in unreadable {
            note(
                &error.path.file_name().unwrap_or_default().to_string_lossy(),
                "not-held",
                error.to_string(),
                "mend the file, then import it".into(),
            );
        }
        let import = format!("`rigger import {word}` takes it in");
        for file in files.iter().filter(|file| file.text.is_some() && is_ours(file)) {
            let file_name = &file.name;
            match (file.is_generated(), file.has_state() || file.remembered.is_some()) {
                (false, _) if Part::GENERATED.contains(&file.part) => {
                    note(
                        file_name,
                        "by-hand",
                        format!("{file_name} is kept by hand"),
                        format!("`rigger export {word} --adopt` keeps it up"),
                    );
                }
                _ if !file.is_edited(&filter(cx)) => {}
                (_, true) => note(
                    file_name,
                    "edited",
                    format!("{file_name} holds edits that the record has not seen"),
                    import.clone(),
                ),
                (_, false) => {
                    note(file_name, "unaccounted", format!("the record has no note of {file_name}"), import.clone())
                }
            }
        }
        let (present, mut sheets) = as_they_stand(cx, &files);
        render(cx, place, &folder, &mut sheets, &files.iter().flat_map(File::base).collect())?;
        for (file, _) in present
            .iter()
            .zip(&sheets)
            .filter(|(file, sheet)| sheet.is_writable && file.text.as_ref().is_some_and(|old| old.text != sheet.text))
        {
            findings.fault(
                format!("{name}: {} is behind the record", file.name),
                format!("`rigger export {word}` writes it"),
            );
            behind.push(json!({"project": name, "file": file.name}));
        }
    }
    let loses_nothing = hubs.iter().all(|hub| ["no-hub", "hub-missing"].iter().any(|state| hub["state"] == *state));
    findings.set("hubs", hubs.into());
    findings.set("hubs_behind", behind.into());
    findings.set("hubs_verdict", json!({"root": null, "loses_nothing": loses_nothing}));
    Ok(())
}

/// Counts the wishes that the hub lists and the record has not taken in.
pub(crate) fn check_wishes(cx: &Context, findings: &mut Findings, place: &Place) -> Result<()> {
    let Ok(folder) = Folder::of(cx, place, None) else { return Ok(()) };
    for file in folder.files(cx, place, &[Part::Wishes])?.0.iter().filter(|file| !file.is_as_based) {
        let mut wishes = rigger_hub::read(&Vec::from_iter(file.sheet()), &|text| drop(secrets::redact(text)));
        rigger_hub::bind(&mut wishes, &file.base());
        let (name, new) = (place.name(), wishes.iter().filter(|wish| wish.uid.is_none()).count());
        if new > 0 {
            let fault = format!("{name}: {} has {} that the record has not", file.name, count(new, "wish"));
            findings.fault(fault, format!("`rigger import {}` takes it in", place.word()));
            findings.add("wishes_left_in_the_hub", json!({"project": name, "wishes": new}));
        }
    }
    Ok(())
}
