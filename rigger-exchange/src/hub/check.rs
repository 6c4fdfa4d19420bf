//! How a hub and the record stand to each other.

use rigger_domain::hub::Source;
use rigger_hub::Part;
use rigger_store::secrets;
use rigger_workspace::{Context, Place, Result};
use schemars::JsonSchema;
use serde::Serialize;

use super::file::{File, filter};
use super::folder::Folder;
use super::render::{as_they_stand, is_ours, render};

rigger_core::words! {
    HubState, "a hub's state" {
        NoHub = "no-hub",
        Missing = "hub-missing",
        Unreadable = "not-held",
        ByHand = "by-hand",
        Edited = "edited",
        Unaccounted = "unaccounted",
    }
}

#[derive(Debug, Serialize, JsonSchema)]
#[schemars(rename = "HubNote")]
pub struct Note {
    pub project: String,
    pub file: Option<String>,
    pub state: HubState,
    pub why: String,
}

/// A file that an export would change.
#[derive(Debug, Serialize, JsonSchema)]
#[schemars(rename = "FileBehind")]
pub struct Behind {
    pub project: String,
    pub file: String,
}

#[derive(Debug, Default)]
pub struct Inspection {
    pub notes: Vec<Note>,
    pub behind: Vec<Behind>,
}

pub fn inspect(cx: &Context, place: &Place) -> Result<Inspection> {
    let note = |file: Option<&str>, state, why: String| Note {
        project: place.name().to_owned(),
        file: file.map(str::to_owned),
        state,
        why,
    };
    let mut found = Inspection::default();
    let Ok(folder) = Folder::of(cx, place, None) else {
        found
            .notes
            .push(note(None, HubState::NoHub, "it has no hub".to_owned()));
        return Ok(found);
    };
    if !folder.dir.is_dir() {
        let dir = folder.dir.to_string_lossy();
        found.notes.push(note(
            Some(&dir),
            HubState::Missing,
            format!("its hub is not at {dir}"),
        ));
        return Ok(found);
    }
    let parts = [&Part::GENERATED[..], &[Part::Decisions, Part::Wishes]].concat();
    let (files, unreadable) = folder.files(cx, place, &parts)?;
    for error in unreadable {
        let name = error.path.file_name().unwrap_or_default().to_string_lossy();
        found
            .notes
            .push(note(Some(&name), HubState::Unreadable, error.to_string()));
    }
    for file in files
        .iter()
        .filter(|file| file.text.is_some() && is_ours(file))
    {
        found
            .notes
            .extend(state_of(cx, file).map(|(state, why)| note(Some(&file.name), state, why)));
    }
    let (present, mut sheets) = as_they_stand(cx, &files);
    render(
        cx,
        place,
        &folder,
        &mut sheets,
        &files.iter().flat_map(File::base).collect(),
    )?;
    for (file, sheet) in present.iter().zip(&sheets) {
        if sheet.is_writable && file.text.as_ref().is_some_and(|old| old.text != sheet.text) {
            found.behind.push(Behind {
                project: place.name().to_owned(),
                file: file.name.clone(),
            });
        }
    }
    Ok(found)
}

fn state_of(cx: &Context, file: &File) -> Option<(HubState, String)> {
    let name = &file.name;
    if !file.is_generated() && Part::GENERATED.contains(&file.part) {
        Some((HubState::ByHand, format!("{name} is kept by hand")))
    } else if !file.is_edited(&filter(cx)) {
        None
    } else if file.has_state() || file.remembered.is_some() {
        Some((
            HubState::Edited,
            format!("{name} holds edits that the record has not seen"),
        ))
    } else {
        Some((
            HubState::Unaccounted,
            format!("the record has no note of {name}"),
        ))
    }
}

/// The name of the file of wishes, and how many it lists that the record has not taken in, if there
/// are any.
pub fn new_wishes(cx: &Context, place: &Place) -> Result<Option<(String, usize)>> {
    let Ok(folder) = Folder::of(cx, place, None) else {
        return Ok(None);
    };
    let (mut files, _) = folder.files(cx, place, &[Part::Wishes])?;
    let Some(file) = files.pop().filter(|file| !file.is_as_based) else {
        return Ok(None);
    };
    let mut wishes = rigger_hub::read(&Vec::from_iter(file.sheet()), &|text| {
        drop(secrets::redact(text))
    });
    rigger_hub::bind(&mut wishes, &file.base());
    let new = wishes.iter().filter(|wish| wish.uid.is_none()).count();
    Ok((new > 0).then_some((file.name, new)))
}
