//! The record as the text of a hub's files.

use rigger_domain::hub::{closed, recorded};
use rigger_hub::{Base, Known, Part, Sheet, Wanted, state};
use rigger_store::secrets;
use rigger_workspace::{Clock, Context, Place, Result};

use super::base::{Agreed, save_base};
use super::file::{File, filter};
use super::folder::Folder;

/// Whether the record has anything to say in this file. A README is ours only under its state
/// heading.
pub(super) fn is_ours(file: &File) -> bool {
    file.part != Part::Readme
        || file.text.is_none()
        || rigger_hub::has_list(Part::Readme, &file.own)
}

/// Gives each writable sheet its new text, state and all, and returns the base that they make.
pub(super) fn render(
    cx: &Context,
    place: &Place,
    folder: &Folder,
    sheets: &mut [Sheet],
    base: &Base,
) -> Result<Vec<Known>> {
    let parts: Vec<Part> = sheets.iter().map(|sheet| sheet.part).collect();
    let record = cx.read(|reader| Ok(recorded(cx, reader, place.id(), &parts)?))?;
    let language = folder.language.unwrap_or(place.project.lang);
    // Nothing is stored here, so nobody needs telling of a secret. The record may hold one that was
    // let in.
    let texts = record
        .iter()
        .flat_map(|row| [row.title.as_str(), &row.body]);
    let held: String = texts
        .filter(|text| secrets::redacted(text) != *text)
        .collect();
    let filter = |text: &mut String| drop((!held.contains(&**text)).then(|| secrets::redact(text)));
    let mut known = rigger_hub::write(
        sheets,
        &Wanted {
            record: &record,
            base,
            language,
            today: cx.today(),
            filter: &filter,
        },
    );
    known.extend(cx.read(|reader| Ok(closed(reader, place, base, &known)?))?);
    for sheet in sheets.iter_mut().filter(|sheet| sheet.is_writable) {
        sheet.text = state::join(&sheet.text, known.iter().filter(|it| it.part == sheet.part));
    }
    Ok(known)
}

/// The files of a hub as session end may treat them: a generated one that holds no edits is
/// writable.
pub(super) fn as_they_stand<'a>(cx: &Context, files: &'a [File]) -> (Vec<&'a File>, Vec<Sheet>) {
    let sheet = |file: &File| {
        Some(Sheet {
            is_writable: file.is_generated() && !file.is_edited(&filter(cx)),
            ..file.sheet()?
        })
    };
    files
        .iter()
        .filter_map(|file| Some((file, sheet(file)?)))
        .unzip()
}

pub(super) fn put(
    cx: &Context,
    place: &Place,
    file: &File,
    agreed: Agreed,
    known: &[Known],
) -> Result<()> {
    let (Agreed::Wholly(text) | Agreed::Partly(text)) = agreed;
    file.replace(text)?;
    cx.write(|writer| save_base(writer, place.id(), &file.path, file.part, agreed, known))
}
