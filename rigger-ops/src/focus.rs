//! What the repository itself has on the work that a packet is for.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use rigger_domain::packet::Focus;
use rigger_packet::Passage;
use rigger_store::search::{Found, Query};
use rigger_workspace::history::{self, Haste, Lines, WorkingFile};
use rigger_workspace::typed::Spot;

use crate::{Context, Place, Result};

const MOST_PASSAGES: usize = 4;
/// A section must hold this share of the words.
const LEAST_SHARE: f64 = 0.5;
/// Assistants load these themselves.
const LOADED_ANYWAY: &[&str] = &[
    "AGENTS.md",
    "CLAUDE.md",
    "GEMINI.md",
    "copilot-instructions.md",
    "SKILL.md",
];
/// The newest commits are found first, so the time that is cut off costs only the oldest.
const TIME_FOR_LINES: Duration = Duration::from_millis(1500);
const TIME_WHILE_READING: Duration = Duration::from_millis(200);

/// The sections that name one of the files, or hold most of the words.
pub(crate) fn passages(
    cx: &Context,
    place: &Place,
    focus: &Focus,
    haste: Haste,
) -> Result<Vec<Passage>> {
    history::shelve(cx, place, haste)?;
    let Some(index) = cx.history_if_any()? else {
        return Ok(Vec::new());
    };
    let names = focus
        .files
        .iter()
        .filter(|path| path.contains('.'))
        .map(|path| format!("\"{path}\""));
    let mut passages = Vec::<Passage>::new();
    for query in focus.about.clone().into_iter().chain(names) {
        let root = place.root.to_string_lossy();
        for hit in index.find_sections(&place.project, &root, &Query::parse(&query), 20)? {
            let Found::Section(_, section) = hit.found else {
                continue;
            };
            let is_loaded = LOADED_ANYWAY
                .iter()
                .any(|name| section.path.rsplit('/').next() == Some(name));
            let is_new = passages
                .iter()
                .all(|it| (&it.path, it.line) != (&section.path, section.line));
            let is_wanted =
                hit.share >= LEAST_SHARE && !is_loaded && is_new && passages.len() < MOST_PASSAGES;
            if is_wanted && history::is_current(cx, place, &section)? {
                passages.push(Passage {
                    path: section.path,
                    line: section.line,
                    text: hit.snippet,
                });
            }
        }
    }
    Ok(passages)
}

/// Adds the authors of the lines that `spots` name.
pub(crate) fn add_lines(
    cx: &Context,
    place: &Place,
    spots: &[Spot],
    focus: &mut Focus,
) -> Result<()> {
    let mut ranges = BTreeMap::<&str, Vec<_>>::new();
    for spot in spots {
        if let Some(lines) = &spot.lines {
            ranges.entry(&spot.path).or_default().push(lines);
        }
    }
    let mut files = Vec::new();
    for (path, ranges) in ranges {
        let file = WorkingFile::read(place, path)?;
        let ranges = ranges.into_iter().map(|lines| file.within(lines));
        let ranges: Vec<_> = ranges.collect::<Result<_>>()?;
        files.push((file, ranges));
    }
    let Some(lineage) = focus.lineage.filter(|_| !files.is_empty()) else {
        return Ok(());
    };
    focus.authorships = history::or_without(cx, || {
        let mut authorships = Vec::new();
        if let Some(mut lines) = Lines::open(place, lineage)? {
            let time = if lineage.unread.is_empty() {
                TIME_FOR_LINES
            } else {
                TIME_WHILE_READING
            };
            for (file, ranges) in &files {
                lines.deadline = Some(Instant::now() + time.div_f64(files.len() as f64));
                authorships.extend(lines.authorships(file, ranges)?);
            }
        }
        Ok(authorships)
    });
    Ok(())
}
