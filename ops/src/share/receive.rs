//! Lines from elsewhere: all are checked before any is merged.

use std::collections::BTreeMap;
use std::fmt;

use rigger_core::text::counts;
use rigger_store::exchange::{Entity, Line};

use crate::{Context, Error, Place, Result, forget};

/// How many rows of each sort came or went.
#[derive(Debug, Default)]
pub(super) struct Tally(BTreeMap<Entity, usize>);

impl Tally {
    pub fn add(&mut self, entity: Entity) {
        *self.0.entry(entity).or_default() += 1;
    }

    pub fn total(&self) -> usize {
        self.0.values().sum()
    }

    pub fn has(&self, entity: Entity) -> bool {
        self.0.contains_key(&entity)
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let noun = |entity: Entity| if entity == Entity::Project { "set of settings" } else { entity.as_str() };
        f.write_str(&counts(&self.0.iter().map(|(entity, number)| (*number, noun(*entity))).collect::<Vec<_>>()))
    }
}

pub(super) fn damaged(source: &str, why: impl fmt::Display) -> Error {
    Error::refused(format!("{source} is damaged: {why}"), "nothing was changed")
}

pub(super) fn check_format(source: &str, format: Option<u64>) -> Result<()> {
    match format {
        Some(format) if format == u64::from(super::FORMAT) => Ok(()),
        Some(format) if format > 0 => Err(Error::refused(
            format!("{source} has format {format}, which is newer than this rigger reads"),
            "install a newer rigger; nothing was changed",
        )),
        _ => Err(damaged(source, "it does not state its format")),
    }
}

/// Reads one line, and passes it through the limits and the secret filter.
pub(super) fn parse(reader: &rigger_store::Reader, source: &str, text: &[u8]) -> Result<Line> {
    let mut line: Line = serde_json::from_slice(text).map_err(|error| damaged(source, error))?;
    reader.check_line(&line).map_err(|error| damaged(source, error))?;
    line.filter();
    Ok(line)
}

pub(super) enum Origin {
    Remote,
    Dump { check: bool },
}

pub(super) fn merge(
    cx: &Context,
    place: &Place,
    mut lines: Vec<Line>,
    me: &str,
    origin: &Origin,
    tally: &mut Tally,
) -> Result<()> {
    let (project, check) = (place.id(), matches!(origin, Origin::Dump { check: true }));
    lines.sort_by_cached_key(Line::order);
    let graves = || lines.iter().filter(|line| line.entity == Entity::Tombstone).map(|line| line.uid);
    let doomed = cx.read(|reader| {
        Ok(graves().filter_map(|uid| reader.event_by_uid(project, uid).transpose()).collect::<Result<Vec<_>, _>>()?)
    })?;
    let mut early = Vec::new();
    let merge = |lines: Vec<&Line>, early: &mut Vec<Line>, tally: &mut Tally| {
        cx.apply("merging", check, lines, |writer, line| {
            let merged = writer.merge_line(project, line, me, matches!(origin, Origin::Remote))?;
            early.extend(merged.is_early.then(|| line.clone()));
            merged.changed.then(|| tally.add(line.entity));
            Ok(())
        })
    };
    merge(lines.iter().collect(), &mut early, tally)?;
    merge(early.iter().collect(), &mut Vec::new(), &mut Tally::default())?;
    if !doomed.is_empty() && !check {
        for left in forget::erase(cx, place, &doomed)? {
            cx.notice(format!("an event was forgotten elsewhere, and is not cleaned from {left}"));
        }
    }
    Ok(())
}
