//! Past conversations become sittings.

use std::fs::File;
use std::io::{self, BufRead, Read};
use std::path::{Path, PathBuf};

use rigger_assistants::Archive;
use rigger_core::limits;
use rigger_domain::importing::Taken;
use rigger_domain::importing::past::{self, Past};
use rigger_domain::sittings::capture::{self, Captured};
use rigger_formats::transcript::{self, Conversation};
use rigger_os::file;
use rigger_workspace::{Context, Error, Mode, Place, Result, sync, typed};

use super::outcome::{Import, target};
use super::territory::{Territory, archives};

/// Reads until it is clear that the conversation was held elsewhere.
fn read(
    path: &Path,
    archive: Archive,
    dir: Option<PathBuf>,
    is_ours: impl Fn(&str) -> bool,
) -> io::Result<Option<Conversation>> {
    let form = match archive {
        Archive::Claude => transcript::CLAUDE,
        Archive::Codex => transcript::CODEX,
        Archive::Gemini => transcript::GEMINI,
    };
    let mut conversation = Conversation {
        dir: dir.map(|it| it.to_string_lossy().into_owned()),
        ..Conversation::default()
    };
    let mut lines = file::decoding(File::open(path)?);
    let mut is_placed = false;
    loop {
        // The pieces of a longer line are no JSON, and are passed over.
        let mut line = Vec::new();
        if (&mut lines)
            .take(limits::MESSAGE.bytes as u64)
            .read_until(b'\n', &mut line)?
            == 0
        {
            return Ok(is_placed.then_some(conversation));
        }
        conversation.take(form, &String::from_utf8_lossy(&line));
        if let Some(dir) = conversation.dir.as_deref().filter(|_| !is_placed) {
            if !is_ours(dir) {
                return Ok(None);
            }
            is_placed = true;
        }
    }
}

/// `None` for one that has no prompt or no date.
fn as_past(
    cx: &Context,
    place: &Place,
    territory: &Territory,
    path: &Path,
    read: Conversation,
) -> Option<Past> {
    let dir = cx.path(read.dir?);
    let there = Place {
        root: territory.root_of(&dir)?.to_owned(),
        ..place.clone()
    };
    let inside = |file: &String| typed::pattern(cx, &there, &dir.join(file).to_string_lossy()).ok();
    let edited: Vec<String> = read.edited.iter().filter_map(inside).collect();
    let mut captured = vec![Captured::prompt(&read.prompt?), Captured::edited(&edited)];
    captured.extend(read.message.as_deref().map(Captured::message));
    Some(Past {
        key: read
            .id
            .or(path.file_stem().map(|it| it.to_string_lossy().into_owned()))?,
        place: there,
        branch: read.branch,
        period: read.started_at?..=read.ended_at?,
        captured,
    })
}

pub fn transcripts(cx: &Context, project: Option<&str>, mode: Mode) -> Result<Import> {
    let mut place = target(cx, project, mode)?;
    if !mode.is_dry() {
        sync::catch_up(cx, &mut place);
    }
    if cx.has_record() && !cx.read(|reader| Ok(capture::is_on(reader, place.id())?))? {
        let why = format!("{} keeps no prompts or messages", place.name());
        return Err(Error::refused(
            why,
            "`rigger project set --capture on` lets it",
        ));
    }
    let territory = Territory::of(cx, &place)?;
    let mut taken = Taken::default();
    let mut found = Vec::new();
    for (assistant, archive, home) in archives(cx) {
        let all = home.transcripts(archive);
        let total = all.len();
        for (done, (path, dir)) in all.into_iter().enumerate() {
            cx.progress("reading transcripts", done, Some(total));
            let is_ours = |dir: &str| {
                Path::new(dir).is_absolute() && territory.root_of(&cx.path(dir)).is_some()
            };
            match read(&path, archive, dir, is_ours) {
                Err(error) => taken.pass_over(path.display(), error),
                Ok(None) => {}
                Ok(Some(read)) if read.is_subagent => {
                    taken.pass_over(path.display(), "it is a subagent's")
                }
                Ok(Some(read)) => match as_past(cx, &place, &territory, &path, read) {
                    Some(past) => found.push((assistant, past)),
                    None => taken.pass_over(path.display(), "no dated prompt was found in it"),
                },
            }
        }
    }
    found.sort_by_key(|(_, past)| *past.period.start());
    let mut known = cx.read_about(std::slice::from_ref(&place), |reader| {
        past::Known::read(reader, place.id())
    })?;
    cx.apply("importing", mode, found, |writer, (assistant, past)| {
        Ok(known.take(writer, assistant, past, &mut taken)?)
    })?;
    Ok(Import::new(&place, taken, "sitting", mode))
}
