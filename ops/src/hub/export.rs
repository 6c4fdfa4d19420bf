//! Writing a hub from the record.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use rigger_core::{Document, limits};
use rigger_hub::{Known, Part, Sheet, Wanted, digest, is_generated};
use rigger_os::file::{self, Text};
use rigger_store::secrets;
use serde::Serialize;
use serde_json::json;
use unicode_normalization::UnicodeNormalization;

use super::documents::{home, is_inside, save_document_base, sources};
use super::folder::{File, Folder, base, known, save_base, text_digest};
use super::import::{Imported, remember, take_in};
use super::items::{self, recorded};
use crate::{Context, Error, Place, Report, Result};

/// The files outside the hub that diary entries were written to, which `forget` must find again.
pub(crate) const DIARIES: &str = "diaries";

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

/// What bringing a hub up to date did.
#[derive(Debug, Clone, Default, Serialize)]
pub(crate) struct Upkeep {
    pub written: Vec<String>,
    pub edited: Vec<String>,
}

/// Whether the record has anything to say in this file. A README is ours only under its state heading.
pub(super) fn is_ours(file: &File) -> bool {
    file.part != Part::Readme || file.text.as_ref().is_none_or(|it| rigger_hub::has_list(Part::Readme, &it.text))
}

/// The new text of each writable sheet, and the base that they make.
pub(super) fn render(
    cx: &Context,
    place: &Place,
    folder: &Folder,
    sheets: &mut [Sheet],
    base: &[Known],
) -> Result<Vec<Known>> {
    let parts: Vec<Part> = sheets.iter().map(|sheet| sheet.part).collect();
    let record = cx.read(|reader| recorded(cx, reader, place.id(), &parts))?;
    let language = folder.language.unwrap_or(place.project.lang);
    // Nothing is stored here, so nobody needs telling of a secret. The record may hold one that was let in.
    let held: String = record
        .iter()
        .flat_map(|row| [&row.title, &row.body])
        .map(String::as_str)
        .filter(|text| secrets::redacted(text) != *text)
        .collect();
    let filter = |text: &mut String| drop((!held.contains(&**text)).then(|| secrets::redact(text)));
    Ok(rigger_hub::write(sheets, &Wanted { record: &record, base, language, today: cx.today(), filter: &filter }))
}

/// The files of a hub as session end may treat them: only one that is still as the record wrote it is writable.
pub(super) fn as_they_stand(files: &[File]) -> (Vec<&File>, Vec<Sheet>) {
    let sheet = |file: &File| Some(Sheet { is_writable: file.is_generated() && file.is_as_based(), ..file.sheet()? });
    files.iter().filter_map(|file| Some((file, sheet(file)?))).unzip()
}

/// Rewrites the generated files that nobody has edited, and names the others.
pub(crate) fn keep_up(cx: &Context, place: &Place) -> Result<Upkeep> {
    let _turn = cx.lock(&format!("hub-{}", place.id()))?;
    let folder = Folder::of(cx, place, None)?;
    let (files, unreadable) = folder.files(cx, place, &Part::GENERATED)?;
    unreadable.iter().for_each(|error| cx.notice(format!("the hub was left as it is at {error}")));
    let (present, mut sheets) = as_they_stand(&files);
    if let Some(earlier) = present.iter().find(|file| file.is_earlier) {
        cx.notice(format!(
            "the hub was left as it is: this branch has an earlier {}, which `rigger export` brings up to date",
            earlier.name
        ));
        return Ok(Upkeep::default());
    }
    let edited = present.iter().filter(|file| file.is_generated() && file.base.is_some() && !file.is_as_based());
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

fn put(cx: &Context, place: &Place, file: &File, text: &str, known: &[Known]) -> Result<()> {
    if file.text.as_ref().is_none_or(|old| old.text != text) {
        // Somebody may have saved it while it was being rendered.
        if file::read_if_present(&file.path, limits::DOCUMENT)? != file.text {
            return Err(Error::refused(
                format!("{} changed just now, and was left as it is", file.name),
                "run the command again",
            ));
        }
        file::replace(&file.path, &file.text.as_ref().unwrap_or(&Text::default()).encode(text))?;
    }
    cx.write(|writer| save_base(writer, place.id(), &file.path, file.part, text, known))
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

fn write_hub(cx: &Context, place: &Place, folder: &Folder, how: Export) -> Result<Vec<Written>> {
    let _turn = cx.lock(&format!("hub-{}", place.id()))?;
    let read = || match folder.files(cx, place, &Part::GENERATED)? {
        (_, mut unreadable) if !unreadable.is_empty() => Err(Error::from(unreadable.remove(0))),
        (files, _) => Ok(files.into_iter().filter(is_ours).collect::<Vec<_>>()),
    };
    let mut files = read()?;
    let is_by_hand =
        |file: &File| !file.is_generated() && file.text.as_ref().is_some_and(|it| !it.text.trim().is_empty());
    let by_hand: Vec<&str> = files.iter().filter(|file| is_by_hand(file)).map(|file| file.name.as_str()).collect();
    if !by_hand.is_empty() && !how.adopt && !how.check {
        let hint = "`--adopt` takes them in and keeps them up from then on, with all their prose";
        return Err(Error::refused(format!("kept by hand in {}: {}", folder.dir.display(), by_hand.join(", ")), hint));
    }
    // What the record has never seen is taken in, not written over.
    let is_unseen = |file: &File| {
        file.text.is_some() && !file.is_as_based() && !file.is_earlier && (is_by_hand(file) || file.base.is_none())
    };
    if !how.check && files.iter().any(is_unseen) {
        files.retain(|file| is_unseen(file) || file.is_as_based());
        let mut imported = Imported::default();
        take_in(cx, place, folder, &files, Vec::new(), false, &mut imported)?;
        imported.conflicts.iter().chain(&imported.warnings).for_each(|remark| cx.notice(remark));
        files = read()?;
    }

    let former = place.project.hub_path.clone().map(|dir| Folder::open(dir.into()));
    let (mut sheets, mut bases) = (Vec::new(), Vec::new());
    for file in &files {
        let elsewhere = former.as_ref().map(|former| former.dir.join(former.name(file.part, place.project.lang)));
        let based = elsewhere.filter(|_| file.base.is_none() && file.text.is_none()).unwrap_or(file.path.clone());
        let own = file.text.as_ref().filter(|_| file.is_as_based() || is_unseen(file)).map(|it| it.text.clone());
        let text = cx.read(|reader| {
            bases.extend(base(reader, place.id(), &based)?.iter().flat_map(|base| known(&base.items)));
            Ok(if own.is_some() { own } else { reader.hub_text(place.id(), &based.to_string_lossy())? })
        })?;
        let text = text.filter(|text| !text.trim().is_empty());
        let blank = || file.part.blank(place.name(), folder.language.unwrap_or(place.project.lang));
        sheets.push(Sheet { part: file.part, text: text.unwrap_or_else(blank), is_writable: true });
    }
    let known = render(cx, place, folder, &mut sheets, &bases)?;
    let mut report = Vec::new();
    for (file, sheet) in files.iter().zip(&sheets).rev() {
        let is_wanted = file.text.is_some()
            || known.iter().any(|it| it.part == file.part)
            || (!folder.is_hub() && file.part != Part::Readme);
        if is_wanted {
            let mut entry = written(&file.name, file.text.as_ref(), &sheet.text, how);
            if !how.check {
                let loses_edits = !entry.unchanged
                    && file.text.as_ref().is_some_and(|it| !it.text.trim().is_empty())
                    && !file.is_as_based();
                entry.kept = loses_edits.then(|| keep_copy(cx, place, &file.path)).transpose()?;
                put(cx, place, file, &sheet.text, &known)?;
            }
            report.insert(0, entry);
        }
    }
    if how.docs {
        report.extend(write_documents(cx, place, folder, former.as_ref(), how)?);
    }
    if !how.check {
        cx.write(|writer| remember(writer, place, folder, true))?;
        if let Some(former) = former.filter(|former| former.dir != folder.dir) {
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

fn write_documents(
    cx: &Context,
    place: &Place,
    folder: &Folder,
    former: Option<&Folder>,
    how: Export,
) -> Result<Vec<Written>> {
    let (documents, attachments, paths) = cx.read(|reader| {
        let mut paths = former.map(|former| sources(reader, place, &former.dir)).transpose()?.unwrap_or_default();
        paths.extend(sources(reader, place, &folder.dir)?);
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
        cx.read(|reader| Ok((crate::document::whole_text(reader, document)?, base(reader, place.id(), &path)?)))?;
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

/// Puts a sitting's entry into a diary file. The hub's own generated diary is left to its upkeep.
pub(crate) fn write_diary(cx: &Context, place: &Place, path: &Path, entry: Document) -> Result<()> {
    let _turn = cx.lock(&format!("hub-{}", place.id()))?;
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

/// Takes erased text out of the generated files. One that was as the record wrote it stays so.
/// Names where else those files may be.
pub(crate) fn scrub(cx: &Context, place: &Place, quotes: &rigger_store::Quotes) -> Result<Option<String>> {
    let Ok(folder) = Folder::of(cx, place, None) else { return Ok(None) };
    let (_turn, mut committed) = (cx.lock(&format!("hub-{}", place.id()))?, Vec::new());
    for file in folder.files(cx, place, &Part::GENERATED)?.0.iter().filter(|file| file.is_generated()) {
        let old = file.text.clone().unwrap_or_default();
        let text = quotes.scrub(&old.text);
        if text == old.text {
            continue;
        } else if file.is_as_based() {
            put(cx, place, file, &text, &file.known())?;
        } else {
            file::replace(&file.path, &old.encode(&text))?;
        }
        committed.extend(rigger_git::was_committed(&file.path).then(|| file.name.clone()));
    }
    Ok((!committed.is_empty())
        .then(|| format!("the commits and other worktrees that may have it in {}", committed.join(", "))))
}
