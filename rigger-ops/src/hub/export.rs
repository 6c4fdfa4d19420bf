//! Writing a hub from the record.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use rigger_core::{Document, limits};
use rigger_domain::documents;
use rigger_hub::{Known, Part, Sheet, digest, state};
use rigger_os::file::{self, Text};
use serde::Serialize;
use serde_json::json;
use unicode_normalization::UnicodeNormalization;

use super::Imported;
use super::base::{Agreed, base, known, text_digest};
use super::documents::{home, is_inside, save_document_base, sources};
use super::file::File;
use super::folder::{self, Folder, lasting_path};
use super::intake::{Intake, Taking, remember};
use super::items::filter;
use super::render::{is_ours, put, render};
use crate::{Clock, Context, Error, OnDisk, Place, Report, Result};

#[derive(Debug, Clone, Copy, Default)]
pub struct Export {
    pub check: bool,
    /// Take over files that are kept by hand.
    pub adopt: bool,
    /// Also write documents and attachments.
    pub docs: bool,
}

#[derive(Debug, Clone, Serialize)]
struct Written {
    file: String,
    bytes: usize,
    unchanged: bool,
    /// The copy of hand edits that this displaced.
    #[serde(skip_serializing_if = "Option::is_none")]
    kept: Option<String>,
    #[serde(skip)]
    difference: String,
}

/// Copies a file that is about to lose hand edits into the data directory.
fn keep_copy(cx: &Context, place: &Place, path: &Path) -> Result<String> {
    let dir = cx.settings.data_dir.join("displaced").join(place.id().to_string());
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let copies = (1..).map(|serial| dir.join(format!("{}-{serial}-{name}", cx.now().strftime("%Y%m%d-%H%M%S"))));
    let copy = { copies }.find(|copy| !copy.exists()).unwrap_or_default();
    file::create_private_dir(&dir)?;
    file::replace(&copy, &std::fs::read(path).map_err(Error::at(path))?)?;
    Ok(copy.to_string_lossy().into_owned())
}

fn written(name: &str, old: Option<&Text>, new: &str, how: Export) -> Written {
    let before = old.map_or("", |old| &old.text);
    let mut config = similar::TextDiff::configure();
    let difference = how.check.then(|| {
        config
            .timeout(std::time::Duration::from_secs(1))
            .diff_lines(before, new)
            .unified_diff()
            .context_radius(1)
            .to_string()
    });
    Written {
        file: name.nfc().collect(),
        bytes: new.len(),
        unchanged: old.is_some() && before == new,
        kept: None,
        difference: difference.unwrap_or_default(),
    }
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

/// Takes in what would otherwise be written over unseen: all of a file that the record has never met, and what
/// another record wrote into the others.
fn take_in_first(cx: &Context, place: &Place, folder: &Folder, files: &[File]) -> Result<()> {
    let is_unseen =
        |file: &File| !file.is_as_based && (is_by_hand(file) || (!file.has_state() && file.remembered.is_none()));
    let mut imported = Imported::default();
    let (unseen, seen): (Vec<&File>, Vec<&File>) =
        files.iter().filter(|it| it.text.is_some()).partition(|it| is_unseen(it));
    if seen.iter().any(|file| file.has_conflict()) {
        let (ours, theirs): (Vec<File>, Vec<File>) = seen.iter().map(|file| file.sides().into()).unzip();
        for side in [ours, theirs] {
            let intake = Intake { cx, place, folder, taking: Taking::Lines, check: false };
            intake.run(&Vec::from_iter(&side), Vec::new(), &mut imported)?;
        }
    } else {
        Intake { cx, place, folder, taking: Taking::News, check: false }.run(&seen, Vec::new(), &mut imported)?;
    }
    if !unseen.is_empty() {
        let beside = seen.into_iter().filter(|file| file.is_as_based);
        let mut files: Vec<&File> = unseen.into_iter().chain(beside).collect();
        files.sort_by_key(|file| file.part);
        Intake { cx, place, folder, taking: Taking::All, check: false }.run(&files, Vec::new(), &mut imported)?;
    }
    imported.conflicts.iter().chain(&imported.warnings).for_each(|remark| cx.notice(remark));
    Ok(())
}

/// The text that a file is written from, and its base. A missing file starts from what it last was, here or in `former`.
fn starting_point(cx: &Context, place: &Place, file: &File, former: Option<&Folder>) -> Result<(String, Vec<Known>)> {
    if let Some(whole) = file.text.as_ref().filter(|_| file.has_conflict()) {
        return Ok((rigger_hub::with_both_sides(file.part, &whole.text), file.base()));
    } else if !file.own.trim().is_empty() {
        return Ok((file.own.clone(), file.base()));
    }
    let elsewhere = former.map(|former| former.dir.join(former.name(file.part, place.project.lang)));
    let path = elsewhere.filter(|_| file.remembered.is_none()).unwrap_or(file.path.clone());
    cx.read(|reader| {
        let text = reader.hub_text(place.id(), &path.to_string_lossy())?.unwrap_or_default();
        let items = base(reader, place.id(), &path)?.iter().flat_map(|base| known(&base.items)).collect();
        Ok((state::split(file.part, &text).0, items))
    })
}

fn write_hub(cx: &Context, place: &Place, folder: &Folder, how: Export) -> Result<Vec<Written>> {
    let _turn = folder::lock(cx, place)?;
    let mut files = read(cx, place, folder)?;
    let by_hand: Vec<&str> = files.iter().filter(|file| is_by_hand(file)).map(|file| file.name.as_str()).collect();
    if !by_hand.is_empty() && !how.adopt && !how.check {
        let hint = "`--adopt` takes them in and keeps them up from then on, with all their prose";
        return Err(Error::refused(format!("kept by hand in {}: {}", folder.dir.display(), by_hand.join(", ")), hint));
    }
    if !how.check && files.iter().any(|file| file.text.is_some() && !file.is_as_based) {
        take_in_first(cx, place, folder, &files)?;
        files = read(cx, place, folder)?;
    }
    let former = folder::own_dir(place).map(Folder::open);
    let mut sheets = Vec::new();
    let mut bases = Vec::new();
    for file in &files {
        let (mut text, known) = starting_point(cx, place, file, former.as_ref())?;
        if text.trim().is_empty() {
            text = file.part.blank(place.name(), folder.language.unwrap_or(place.project.lang));
        }
        sheets.push(Sheet { part: file.part, text, is_writable: true });
        bases.extend(known);
    }
    let known = render(cx, place, folder, &mut sheets, &bases.into_iter().collect())?;
    let mut report = Vec::new();
    // The changelog first, so that a stage that is moving is never in neither file.
    for (file, sheet) in files.iter().zip(&sheets).rev() {
        let is_wanted = file.text.is_some()
            || known.iter().any(|it| it.part == file.part)
            || (!folder.is_hub() && file.part != Part::Readme);
        if is_wanted {
            let mut entry = written(&file.name, file.text.as_ref(), &sheet.text, how);
            if !how.check {
                entry.kept = write_file(cx, place, file, &sheet.text, &known)?;
            }
            report.insert(0, entry);
        }
    }
    if how.docs {
        report.extend(write_documents(cx, place, folder, how)?);
    }
    if !how.check {
        cx.write(|writer| remember(writer, place, folder, true))?;
        if let Some(former) =
            former.filter(|former| lasting_path(place, &former.dir) != lasting_path(place, &folder.dir))
        {
            cx.notice(format!(
                "the hub of {} is now {}, and no longer {}",
                place.name(),
                folder.dir.display(),
                former.dir.display()
            ));
        }
    }
    Ok(report)
}

/// Writes one file, and says where a copy is if that has undone edits.
fn write_file(cx: &Context, place: &Place, file: &File, text: &str, known: &[Known]) -> Result<Option<String>> {
    let was_edited = !file.own.trim().is_empty() && file.is_edited(&filter(cx));
    let new = File::new(file.part, file.name.clone(), file.path.clone(), Some(text.into()), None);
    let kept = (was_edited && new.own != file.own).then(|| keep_copy(cx, place, &file.path)).transpose()?;
    let agreed = if was_edited && new.is_edited(&filter(cx)) {
        cx.notice(format!("{} has lines that the record has not; `rigger import` takes them in", file.name));
        Agreed::Partly(text)
    } else {
        Agreed::Wholly(text)
    };
    put(cx, place, file, agreed, known).map(|()| kept)
}

fn write_documents(cx: &Context, place: &Place, folder: &Folder, how: Export) -> Result<Vec<Written>> {
    let (documents, attachments, paths) = cx.read(|reader| {
        let mut paths = HashMap::new();
        for dir in folder::all_dirs(place).iter().chain([&folder.dir]) {
            paths.extend(sources(reader, place, dir)?);
        }
        Ok((reader.documents(place.id())?, reader.attachments(place.id())?, paths))
    })?;
    let (mut report, mut taken) = (Vec::new(), paths.values().cloned().collect::<HashSet<PathBuf>>());
    for document in documents {
        let new_home = || {
            let home = home(folder, place, &document)?;
            Some(if taken.insert(home.clone()) { home } else { home.with_extension(format!("{}.md", document.id)) })
        };
        if let Some(relative) =
            paths.get(&document.uid).cloned().or_else(new_home).filter(|relative| is_inside(relative))
        {
            report.push(write_document(cx, place, &document, &folder.dir, &relative, how)?);
        }
    }
    for (relative, bytes, _) in attachments.into_iter().filter(|(relative, ..)| is_inside(relative.as_ref())) {
        // The record never changes an attachment, so a file that is there is as new as ours, or newer.
        let unchanged = [relative.clone(), relative.nfd().collect()].iter().any(|name| folder.dir.join(name).exists());
        if !unchanged && !how.check {
            file::replace(
                &folder.dir.join(&relative),
                &cx.read(|reader| Ok(reader.attachment(place.id(), &relative)?))?.unwrap_or_default(),
            )?;
        }
        report.push(Written { file: relative, bytes, unchanged, kept: None, difference: String::new() });
    }
    Ok(report)
}

fn write_document(
    cx: &Context,
    place: &Place,
    document: &Document,
    dir: &Path,
    relative: &Path,
    how: Export,
) -> Result<Written> {
    let path = dir.join(relative);
    let (body, base) =
        cx.read(|reader| Ok((documents::whole_text(reader, document)?, base(reader, place.id(), &path)?)))?;
    let old = file::read_if_present(&path, limits::DOCUMENT)?;
    let is_record_as_based =
        base.as_ref().and_then(|base| known(&base.items).pop()).is_some_and(|known| known.body == digest(&body));
    let text = match &old {
        Some(old) if is_record_as_based => old.text.clone(),
        Some(old) if old.text.contains("\r\n") => body.replace("\r\n", "\n").replace('\n', "\r\n"),
        _ => body.clone(),
    };
    let mut entry = written(&relative.to_string_lossy(), old.as_ref(), &text, how);
    if !entry.unchanged && !how.check {
        let is_edited = old.as_ref().is_some_and(|old| base.is_none_or(|base| base.digest != text_digest(&old.text)));
        entry.kept = is_edited.then(|| keep_copy(cx, place, &path)).transpose()?;
        file::replace(&path, &old.unwrap_or_default().encode(&text))?;
        cx.write(|writer| save_document_base(writer, document, &path, &text, &body))?;
    }
    Ok(entry)
}

fn describe(place: &Place, folder: &Folder, files: &[Written], how: Export) -> String {
    let mut text = format!("{} in {}", place.name(), folder.dir.display());
    for Written { file, unchanged, kept, difference, .. } in files {
        let verb = if *unchanged {
            "unchanged"
        } else if how.check {
            "would write"
        } else {
            "wrote"
        };
        text += &format!("\n  {verb} {file}");
        text.extend(kept.iter().map(|copy| format!("; its hand edits are kept in {copy}")));
        text.extend(difference.lines().map(|line| format!("\n    {line}")));
    }
    text
}

pub fn export(cx: &Context, project: Option<&str>, dir: Option<&Path>, how: Export) -> Result<Report> {
    let place = if how.check { cx.place(project)? } else { cx.place_or_record(project)? };
    let folder = Folder::of(cx, &place, dir)?;
    let files = write_hub(cx, &place, &folder, how)?;
    Ok(Report::new(json!({"project": place.name(), "files": files}), describe(&place, &folder, &files, how)))
}

/// Every hub that a project remembers. One that fails does not hold up the others.
pub fn export_all(cx: &Context, how: Export) -> Result<Report> {
    let (mut hubs, mut lines, mut failed) = (Vec::new(), Vec::new(), false);
    for place in cx.projects()?.into_iter().filter(|project| project.hub_path.is_some()).map(Place::of) {
        let folder = Folder::of(cx, &place, None)?;
        let made = !folder.dir.exists();
        match write_hub(cx, &place, &folder, how) {
            Ok(files) => {
                lines.push(describe(&place, &folder, &files, how));
                hubs.push(
                    json!({"project": place.name(), "hub": place.project.hub_path, "made": made, "files": files}),
                );
            }
            Err(error) => {
                failed = true;
                cx.notice(format!("error: {}: {}", place.name(), error.explained()));
            }
        }
    }
    Ok(Report::of_lines(json!({"hubs": hubs}), lines, "No hub was written.").failing(failed))
}
