//! Writing a hub from the record.

use std::path::{Path, PathBuf};

use rigger_domain::hub::{Imported, Source};
use rigger_hub::{Known, Part, Sheet, state};
use rigger_workspace::{Context, Error, Mode, Place, Result};
use schemars::JsonSchema;
use serde::Serialize;

use super::base::{Agreed, base, known};
use super::export_documents::write_documents;
use super::file::{File, filter};
use super::folder::{self, Folder, lasting_path};
use super::intake::{Intake, Taking, remember};
use super::render::{is_ours, put, render};
use super::written::{Written, keep_copy, written};

#[derive(Debug, Clone, Copy, Default)]
pub struct Export {
    pub mode: Mode,
    /// Take over files that are kept by hand.
    pub adopt: bool,
    /// Also write documents and attachments.
    pub docs: bool,
}

/// The files that the record writes. One that cannot be read is never written over.
fn read(cx: &Context, place: &Place, folder: &Folder) -> Result<Vec<File>> {
    let (files, unreadable) = folder.files(cx, place, &Part::GENERATED)?;
    match unreadable.into_iter().next() {
        Some(error) => Err(error.into()),
        None => Ok(files.into_iter().filter(is_ours).collect()),
    }
}

fn is_by_hand(file: &File) -> bool {
    !file.is_generated() && !file.own.trim().is_empty()
}

/// Takes in what would otherwise be written over unseen: all of a file that the record has never
/// met, and what another record wrote into the others.
fn take_in_first(cx: &Context, place: &Place, folder: &Folder, files: &[File]) -> Result<()> {
    let is_unseen = |file: &File| {
        !file.is_as_based && (is_by_hand(file) || (!file.has_state() && file.remembered.is_none()))
    };
    let mut imported = Imported::default();
    let (unseen, seen): (Vec<&File>, Vec<&File>) = files
        .iter()
        .filter(|it| it.text.is_some())
        .partition(|it| is_unseen(it));
    if seen.iter().any(|file| file.has_conflict()) {
        let (ours, theirs): (Vec<File>, Vec<File>) =
            seen.iter().map(|file| file.sides().into()).unzip();
        for side in [ours, theirs] {
            let intake = Intake {
                cx,
                place,
                folder,
                taking: Taking::Lines,
                mode: Mode::Apply,
            };
            intake.run(&Vec::from_iter(&side), Vec::new(), &mut imported)?;
        }
    } else {
        Intake {
            cx,
            place,
            folder,
            taking: Taking::News,
            mode: Mode::Apply,
        }
        .run(&seen, Vec::new(), &mut imported)?;
    }
    if !unseen.is_empty() {
        let beside = seen.into_iter().filter(|file| file.is_as_based);
        let mut files: Vec<&File> = unseen.into_iter().chain(beside).collect();
        files.sort_by_key(|file| file.part);
        Intake {
            cx,
            place,
            folder,
            taking: Taking::All,
            mode: Mode::Apply,
        }
        .run(&files, Vec::new(), &mut imported)?;
    }
    for remark in imported.conflicts.iter().chain(&imported.warnings) {
        cx.notice(remark);
    }
    Ok(())
}

/// The text that a file is written from, and its base. A missing file starts from what it last was,
/// here or in `old_folder`.
fn starting_point(
    cx: &Context,
    place: &Place,
    file: &File,
    old_folder: Option<&Folder>,
) -> Result<(String, Vec<Known>)> {
    if let Some(whole) = file.text.as_ref().filter(|_| file.has_conflict()) {
        return Ok((
            rigger_hub::with_both_sides(file.part, &whole.text),
            file.base(),
        ));
    } else if !file.own.trim().is_empty() {
        return Ok((file.own.clone(), file.base()));
    }
    let elsewhere = old_folder.map(|old_folder| {
        old_folder
            .dir
            .join(old_folder.name(file.part, place.project.lang))
    });
    let path = elsewhere
        .filter(|_| file.remembered.is_none())
        .unwrap_or(file.path.clone());
    cx.read(|reader| {
        let text = reader
            .hub_text(place.id(), &path.to_string_lossy())?
            .unwrap_or_default();
        let items = base(reader, place.id(), &path)?
            .iter()
            .flat_map(|base| known(&base.items))
            .collect();
        Ok((state::split(file.part, &text).0, items))
    })
}

fn write_hub(cx: &Context, place: &Place, folder: &Folder, how: Export) -> Result<Vec<Written>> {
    let _turn = folder::lock(cx, place)?;
    let mut files = read(cx, place, folder)?;
    let by_hand: Vec<&str> = files
        .iter()
        .filter(|file| is_by_hand(file))
        .map(|file| file.name.as_str())
        .collect();
    if !by_hand.is_empty() && !how.adopt && !how.mode.is_dry() {
        let hint = "`--adopt` takes them in and keeps them up from then on, with all their prose";
        return Err(Error::refused(
            format!(
                "kept by hand in {}: {}",
                folder.dir.display(),
                by_hand.join(", ")
            ),
            hint,
        ));
    }
    if !how.mode.is_dry()
        && files
            .iter()
            .any(|file| file.text.is_some() && !file.is_as_based)
    {
        take_in_first(cx, place, folder, &files)?;
        files = read(cx, place, folder)?;
    }
    let old_folder = folder::own_dir(place).map(Folder::open);
    let mut sheets = Vec::new();
    let mut bases = Vec::new();
    for file in &files {
        let (mut text, known) = starting_point(cx, place, file, old_folder.as_ref())?;
        if text.trim().is_empty() {
            text = file
                .part
                .blank(place.name(), folder.language.unwrap_or(place.project.lang));
        }
        sheets.push(Sheet {
            part: file.part,
            text,
            is_writable: true,
        });
        bases.extend(known);
    }
    let known = render(cx, place, folder, &mut sheets, &bases.into_iter().collect())?;
    let mut all_written = Vec::new();
    // The changelog first, so that a stage that is moving is never in neither file.
    for (file, sheet) in files.iter().zip(&sheets).rev() {
        let is_wanted = file.text.is_some()
            || known.iter().any(|it| it.part == file.part)
            || (!folder.is_hub() && file.part != Part::Readme);
        if is_wanted {
            let mut entry = written(&file.name, file.text.as_ref(), &sheet.text, how.mode);
            if !how.mode.is_dry() {
                entry.kept = write_file(cx, place, file, &sheet.text, &known)?;
            }
            all_written.insert(0, entry);
        }
    }
    if how.docs {
        all_written.extend(write_documents(cx, place, folder, how.mode)?);
    }
    if !how.mode.is_dry() {
        cx.write(|writer| remember(writer, place, folder, true))?;
        if let Some(old_folder) = old_folder.filter(|old_folder| {
            lasting_path(place, &old_folder.dir) != lasting_path(place, &folder.dir)
        }) {
            cx.notice(format!(
                "the hub of {} is now {}, and no longer {}",
                place.name(),
                folder.dir.display(),
                old_folder.dir.display()
            ));
        }
    }
    Ok(all_written)
}

/// Writes one file, and says where a copy is if that has undone edits.
fn write_file(
    cx: &Context,
    place: &Place,
    file: &File,
    text: &str,
    known: &[Known],
) -> Result<Option<String>> {
    let was_edited = !file.own.trim().is_empty() && file.is_edited(&filter(cx));
    let new = File::new(
        file.part,
        file.name.clone(),
        file.path.clone(),
        Some(text.into()),
        None,
    );
    let kept = if was_edited && new.own != file.own {
        Some(keep_copy(cx, place, &file.path)?)
    } else {
        None
    };
    let agreed = if was_edited && new.is_edited(&filter(cx)) {
        cx.notice(format!(
            "{} has lines that the record has not; `rigger import` takes them in",
            file.name
        ));
        Agreed::Partly(text)
    } else {
        Agreed::Wholly(text)
    };
    put(cx, place, file, agreed, known).map(|()| kept)
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Exported {
    pub project: String,
    pub files: Vec<Written>,
    #[serde(skip)]
    pub dir: PathBuf,
    #[serde(skip)]
    pub mode: Mode,
}

pub fn export(
    cx: &Context,
    project: Option<&str>,
    dir: Option<&Path>,
    how: Export,
) -> Result<Exported> {
    let place = if how.mode.is_dry() {
        cx.place(project)?
    } else {
        cx.place_or_record(project)?
    };
    export_to(cx, &place, Folder::of(cx, &place, dir)?, how)
}

fn export_to(cx: &Context, place: &Place, folder: Folder, how: Export) -> Result<Exported> {
    Ok(Exported {
        project: place.name().to_owned(),
        files: write_hub(cx, place, &folder, how)?,
        dir: folder.dir,
        mode: how.mode,
    })
}

#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct ExportedAll {
    pub hubs: Vec<ExportedHub>,
    #[serde(skip)]
    pub has_failed: bool,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct ExportedHub {
    #[serde(flatten)]
    pub exported: Exported,
    pub hub: Option<String>,
    /// Whether its folder was missing.
    pub made: bool,
}

/// Every hub that a project remembers. One that fails does not hold up the others.
pub fn export_all(cx: &Context, how: Export) -> Result<ExportedAll> {
    let mut all = ExportedAll::default();
    for place in cx
        .all_places()?
        .into_iter()
        .filter(|place| place.project.hub_path.is_some())
    {
        let folder = Folder::of(cx, &place, None)?;
        let made = !folder.dir.exists();
        match export_to(cx, &place, folder, how) {
            Ok(exported) => all.hubs.push(ExportedHub {
                exported,
                hub: place.project.hub_path,
                made,
            }),
            Err(error) => {
                all.has_failed = true;
                cx.notice(format!("error: {}: {}", place.name(), error.explained()));
            }
        }
    }
    Ok(all)
}
