//! Writing a hub's documents and attachments.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use rigger_core::{Document, limits};
use rigger_domain::documents;
use rigger_hub::digest;
use rigger_os::file;
use rigger_workspace::{Context, Mode, Place, Result};
use unicode_normalization::UnicodeNormalization;

use super::base::{base, known, text_digest};
use super::documents::{home, is_inside, save_document_base, sources};
use super::folder::{self, Folder};
use super::written::{Written, keep_copy, written};

pub(super) fn write_documents(
    cx: &Context,
    place: &Place,
    folder: &Folder,
    mode: Mode,
) -> Result<Vec<Written>> {
    let (documents, attachments, paths) = cx.read(|reader| {
        let mut paths = HashMap::new();
        for dir in folder::all_dirs(place).iter().chain([&folder.dir]) {
            paths.extend(sources(reader, place, dir)?);
        }
        Ok((
            reader.documents(place.id())?,
            reader.attachments(place.id())?,
            paths,
        ))
    })?;
    let mut files = Vec::new();
    let mut taken = paths.values().cloned().collect::<HashSet<PathBuf>>();
    for document in documents {
        let new_home = || {
            let home = home(folder, place, &document)?;
            Some(if taken.insert(home.clone()) {
                home
            } else {
                home.with_extension(format!("{}.md", document.id))
            })
        };
        if let Some(relative) = paths
            .get(&document.uid)
            .cloned()
            .or_else(new_home)
            .filter(|relative| is_inside(relative))
        {
            files.push(write_document(
                cx,
                place,
                &document,
                &folder.dir,
                &relative,
                mode,
            )?);
        }
    }
    for (relative, bytes, _) in attachments
        .into_iter()
        .filter(|(relative, ..)| is_inside(relative.as_ref()))
    {
        // The record never changes an attachment, so a file that is there is as new as ours, or
        // newer.
        let unchanged = [relative.clone(), relative.nfd().collect()]
            .iter()
            .any(|name| folder.dir.join(name).exists());
        if !unchanged && !mode.is_dry() {
            file::replace(
                &folder.dir.join(&relative),
                &cx.read(|reader| Ok(reader.attachment(place.id(), &relative)?))?
                    .unwrap_or_default(),
            )?;
        }
        files.push(Written {
            file: relative,
            bytes,
            unchanged,
            kept: None,
            difference: String::new(),
        });
    }
    Ok(files)
}

fn write_document(
    cx: &Context,
    place: &Place,
    document: &Document,
    dir: &Path,
    relative: &Path,
    mode: Mode,
) -> Result<Written> {
    let path = dir.join(relative);
    let (body, base) = cx.read(|reader| {
        Ok((
            documents::whole_text(reader, document)?,
            base(reader, place.id(), &path)?,
        ))
    })?;
    let old = file::read_if_present(&path, limits::DOCUMENT)?;
    let is_record_as_based = base
        .as_ref()
        .and_then(|base| known(&base.items).pop())
        .is_some_and(|known| known.body == digest(&body));
    let text = match &old {
        Some(old) if is_record_as_based => old.text.clone(),
        Some(old) if old.text.contains("\r\n") => body.replace("\r\n", "\n").replace('\n', "\r\n"),
        _ => body.clone(),
    };
    let mut entry = written(&relative.to_string_lossy(), old.as_ref(), &text, mode);
    if !entry.unchanged && !mode.is_dry() {
        let is_edited = old
            .as_ref()
            .is_some_and(|old| base.is_none_or(|base| base.digest != text_digest(&old.text)));
        if is_edited {
            entry.kept = Some(keep_copy(cx, place, &path)?);
        }
        file::replace(&path, &old.unwrap_or_default().encode(&text))?;
        cx.write(|writer| save_document_base(writer, document, &path, &text, &body))?;
    }
    Ok(entry)
}
