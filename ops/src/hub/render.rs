//! The record as the text of a hub's files.

use rigger_core::limits;
use rigger_hub::{Known, Part, Sheet, Wanted};
use rigger_os::file::{self, Text};
use rigger_store::secrets;

use super::base::{Agreed, save_base};
use super::folder::{File, Folder};
use super::items::recorded;
use crate::{Context, Error, Place, Result};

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
    let sheet = |file: &File| Some(Sheet { is_writable: file.is_generated() && file.is_as_based, ..file.sheet()? });
    files.iter().filter_map(|file| Some((file, sheet(file)?))).unzip()
}

pub(super) fn put(cx: &Context, place: &Place, file: &File, text: &str, known: &[Known]) -> Result<()> {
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
    cx.write(|writer| save_base(writer, place.id(), &file.path, file.part, Agreed::Exported(text), known))
}
