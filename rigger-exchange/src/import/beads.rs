//! Beads' issues become tasks, and its memories findings.

use std::path::Path;

use rigger_core::text::tidy;
use rigger_core::{Author, Event, Kind, limits};
use rigger_domain::importing::{self, Earlier, Taken};
use rigger_formats::beads::{self, Memory};
use rigger_os::file;
use rigger_store::{derived_uid, secrets};
use rigger_workspace::{Clock, Context, Error, Mode, Place, Result};

use super::outcome::{Import, target};
use super::tracker;

pub fn beads(cx: &Context, project: Option<&str>, path: &Path, mode: Mode) -> Result<Import> {
    let text = file::read(&cx.path(path), limits::DOCUMENT)?.text;
    let unfit = |error| {
        Error::refused(
            format!("{} is not an export of Beads: {error}", path.display()),
            "nothing was imported",
        )
    };
    let (export, memories) = beads::read(&text, &|at| cx.day(at)).map_err(unfit)?;
    let place = target(cx, project, mode)?;
    let mut import = tracker::take(cx, &place, "beads", export, mode)?;
    if !memories.is_empty() {
        import.beside.push(remember(cx, &place, memories, mode)?);
    }
    Ok(import)
}

fn remember(cx: &Context, place: &Place, memories: Vec<Memory>, mode: Mode) -> Result<Import> {
    let mut taken = Taken::default();
    cx.apply("importing", mode, memories, |writer, memory| {
        let body = tidy(&memory.value);
        if let Err(error) = limits::EVENT.check(&body) {
            taken.pass_over(format!("the memory {}", memory.key), error);
            return Ok(());
        }
        let source = format!("beads-memory:{:.16}", derived_uid(&[&memory.key]));
        let event = Event {
            uid: derived_uid(&[&source, &secrets::redacted(&body)]),
            project: place.id(),
            kind: Kind::Finding,
            at: writer.now,
            author: Author::Assistant,
            source: Some(source),
            body,
            ..Event::default()
        };
        taken.count(&importing::admit(writer, event, Earlier::SameSource)?);
        Ok(())
    })?;
    Ok(Import::new(place, taken, "finding", mode))
}
