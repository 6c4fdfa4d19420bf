//! `import`: taking a hub in.

use std::path::Path;

use rigger_core::Language;
use rigger_core::text::joined;
use rigger_hub::Part;

use super::file::File;
use super::folder::{self, Folder};
use super::intake::{Intake, Taking};
use super::{Imported, documents};
use crate::{Context, Error, Report, Result};

const LISTS: [Part; 6] = [Part::Plan, Part::Changelog, Part::Diary, Part::Decisions, Part::Wishes, Part::Readme];

pub fn import(cx: &Context, project: Option<&str>, dir: Option<&Path>, check: bool) -> Result<Report<Imported>> {
    let place = if check { cx.place_to_rehearse(project)? } else { cx.place_or_record(project)? };
    let folder = Folder::of(cx, &place, dir)?;
    if !folder.is_hub() {
        let names =
            |language| joined(Part::ALL.iter().filter(|it| **it != Part::Readme).map(|it| it.name(language)), ", ");
        let is = if folder.dir.is_dir() { "is no hub" } else { "is not a directory" };
        let why = format!(
            "{} {is}: looked for {} (or {})",
            folder.dir.display(),
            names(Language::English),
            names(Language::Russian)
        );
        return Err(Error::missing(why, "`rigger export --hub DIR` starts one"));
    }
    let texts_only = place.project.retired_at.is_some();
    let _turn = (!check).then(|| folder::lock(cx, &place)).transpose()?;
    let (files, unreadable) = folder.files(cx, &place, if texts_only { &[] } else { &LISTS })?;
    let mut imported = Imported { texts_only, ..Imported::default() };
    // A hub that rigger keeps up is whole without the files that only people write.
    let is_kept_up = files.iter().any(File::is_generated);
    let is_missed = |part| part != Part::Readme && (Part::GENERATED.contains(&part) || !is_kept_up);
    let absent = files.iter().filter(|file| file.text.is_none() && is_missed(file.part));
    imported.warnings.extend(absent.map(|file| format!("there is no {}", file.name)));
    let emptied = files.iter().filter(|file| file.text.is_some() && file.own.trim().is_empty());
    let emptied = emptied.filter(|file| Part::GENERATED.contains(&file.part) && file.remembered.is_some());
    imported.warnings.extend(emptied.map(|file| format!("{} is empty; `rigger export` writes it again", file.name)));
    imported.warnings.extend(unreadable.iter().map(|error| format!("{error}; it was passed over")));
    let loose = documents::loose(cx, &place, &folder, &mut imported)?;
    let intake = Intake { cx, place: &place, folder: &folder, taking: Taking::All, check };
    intake.run(&Vec::from_iter(&files), loose, &mut imported)?;

    let verb = if check { "Would import" } else { "Imported" };
    let mut lines = vec![format!("{verb} {} into {}: {}.", folder.dir.display(), place.name(), imported.summary())];
    lines.extend(imported.dropped.iter().map(|what| format!("dropped {what}")));
    lines.extend(imported.conflicts.iter().map(|conflict| format!("conflict: {conflict}")));
    lines.extend(imported.passed_over.iter().map(|what| format!("passed over {what}")));
    lines.extend(imported.warnings.iter().map(|warning| format!("warning: {warning}")));
    imported.warnings.extend(imported.conflicts.iter().map(|conflict| format!("conflict: {conflict}")));
    Ok(Report::of_lines(imported, lines, "").failing(!unreadable.is_empty()))
}
