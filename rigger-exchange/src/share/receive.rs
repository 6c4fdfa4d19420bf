//! Lines from elsewhere: all are checked before any is merged.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fmt;

use rigger_core::Fate;
use rigger_core::erasure::{Erasure, Needle, Traces};
use rigger_core::text::counts;
use rigger_store::exchange::{Entity, Line};
use rigger_store::{Reader, Writer};
use rigger_workspace::{Context, Mode, Place, Result, sync};
use serde::Serialize;

use super::format::damaged;
use crate::erase;

/// How many rows of each sort came or went.
#[derive(Debug, Default)]
pub struct Tally(BTreeMap<Entity, usize>);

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

/// In JSON it is the total.
impl Serialize for Tally {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.total().serialize(serializer)
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let noun = |entity: Entity| match entity {
            Entity::Project => "set of settings",
            Entity::Unknown => "unknown row",
            entity => entity.as_str(),
        };
        f.write_str(&counts(
            &self
                .0
                .iter()
                .map(|(entity, number)| (*number, noun(*entity)))
                .collect::<Vec<_>>(),
        ))
    }
}

/// Reads one line, and passes it through the secret filter and the limits.
pub(super) fn parse(reader: &Reader, source: &str, text: &[u8]) -> Result<Line> {
    let mut line = Line::decode(text).map_err(|error| damaged(source, error))?;
    line.filter();
    reader
        .check_line(&line)
        .map_err(|error| damaged(source, error))?;
    Ok(line)
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Origin {
    Remote,
    Dump(Mode),
}

/// One project's lines from elsewhere.
#[derive(Debug, Default)]
pub(super) struct Arrival {
    pub format: u64,
    pub lines: Vec<Line>,
    /// What the remote had before, for those of the lines that a string was erased from.
    pub earlier: Vec<Line>,
}

pub(super) fn merge(
    cx: &Context,
    place: &Place,
    mut arrival: Arrival,
    me: &str,
    origin: Origin,
    tally: &mut Tally,
) -> Result<()> {
    let mode = if let Origin::Dump(mode) = origin {
        mode
    } else {
        Mode::Apply
    };
    arrival.lines.sort_by_cached_key(Line::order);
    if !mode.is_dry() {
        follow_erasures(cx, place, &arrival, me, tally)?;
        if cx.read(|reader| erases_from_our_rows(reader, place, &arrival, me))? {
            erase::begin(cx)?;
        }
    }
    let merge = |lines: Vec<&Line>, early: &mut Vec<Line>, tally: &mut Tally| {
        cx.apply("merging", mode, lines, |writer, line| {
            let merged = writer.merge_line(place.id(), line, me, origin == Origin::Remote)?;
            if merged.is_early {
                early.push(line.clone());
            }
            if merged.changed {
                tally.add(line.entity);
            }
            Ok(())
        })
    };
    let mut early = Vec::new();
    merge(arrival.lines.iter().collect(), &mut early, tally)?;
    merge(
        early.iter().collect(),
        &mut Vec::new(),
        &mut Tally::default(),
    )?;
    if arrival.format == 1 && !mode.is_dry() {
        cx.write(|writer| Ok(writer.infer_provenance(place.id())?))?;
    }
    if mode.is_dry() {
        return Ok(());
    }
    if arrival.lines.iter().any(|line| line.entity == Entity::Task) {
        cx.write(|writer| Ok(writer.break_cycles(place.id())?))?;
    }
    if tally.has(Entity::Document) || tally.has(Entity::Revision) {
        cx.write(|writer| Ok(writer.revive_documents(place.id())?))?;
        let entries = arrival
            .lines
            .iter()
            .filter(|line| line.entity == Entity::Document && line.text("day").is_some());
        let remove_copy = |writer: &Writer, line: &Line| {
            Ok(rigger_domain::hub::remove_copy_of(
                writer,
                place.id(),
                line.uid,
            )?)
        };
        cx.apply("merging", Mode::Apply, entries.collect(), remove_copy)?;
    }
    let is_set_aside = |line: &&Line| line.text("fate") == Some(Fate::Rewritten.as_str());
    let set_aside = arrival
        .lines
        .iter()
        .filter(is_set_aside)
        .map(|line| line.uid)
        .collect();
    sync::reassert(cx, place, tally.has(Entity::Version), set_aside)?;
    if arrival.lines.iter().any(|line| line.text("side").is_some()) {
        sync::branches::look_again(cx, place, None);
    }
    erase::finish(cx)
}

/// Whether the merge itself will take erased text out of a row, which then lies in free space.
fn erases_from_our_rows(
    reader: &Reader,
    place: &Place,
    arrival: &Arrival,
    me: &str,
) -> Result<bool> {
    for line in arrival
        .lines
        .iter()
        .filter(|line| line.stamps.values().any(|stamp| stamp.is_erasure()))
    {
        if reader
            .line_like(place.id(), line, me)?
            .is_some_and(|own| line.has_erased_from(&own))
        {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Erases here what was erased elsewhere. It comes before the merge, which would take away what
/// tells of it.
fn follow_erasures(
    cx: &Context,
    place: &Place,
    arrival: &Arrival,
    me: &str,
    tally: &mut Tally,
) -> Result<()> {
    let graves = cx.read(|reader| {
        let mut graves = BTreeSet::new();
        for line in arrival
            .lines
            .iter()
            .filter(|line| line.entity == Entity::Tombstone)
        {
            if !reader.has_tombstone(place.id(), line.uid)? {
                graves.insert(line.uid);
            }
        }
        Ok(graves)
    })?;
    if graves.is_empty() && !arrival.lines.iter().any(Line::is_scrubbed) {
        return Ok(());
    }
    let traces = cx
        .read(|reader| Ok(reader.reach(place.id(), &Erasure::Events(graves.clone()))?))?
        .traces;
    for needle in cx.read(|reader| scrubbed_strings(reader, place, arrival, me, &traces))? {
        erase::follow(cx, place, &Erasure::Text(needle))?;
    }
    if erase::follow(cx, place, &Erasure::Events(graves.clone()))? {
        for _ in &graves {
            tally.add(Entity::Tombstone);
        }
    }
    Ok(())
}

/// The strings that a teammate has erased. None is sent, but each shows where a row lacks what it
/// had.
fn scrubbed_strings(
    reader: &Reader,
    place: &Place,
    arrival: &Arrival,
    me: &str,
    traces: &Traces,
) -> Result<BTreeSet<Needle>> {
    let earlier: HashMap<_, _> = arrival
        .earlier
        .iter()
        .map(|line| ((line.entity, line.uid), line))
        .collect();
    let mut needles = BTreeSet::new();
    for line in arrival.lines.iter().filter(|line| line.is_scrubbed()) {
        let own = reader.line_like(place.id(), line, me)?;
        let with_ids = |line: &Line| {
            reader
                .with_ids(place.id(), line.clone())
                .map(|localised| localised.line)
        };
        let remote = earlier
            .get(&(line.entity, line.uid))
            .map(|line| with_ids(line))
            .transpose()?;
        let line = with_ids(line)?;
        let prepared = |mut before: Line| {
            before.blank(traces);
            before
        };
        for before in own
            .map(prepared)
            .map(Line::without_doubtful_texts)
            .into_iter()
            .chain(remote.map(prepared))
        {
            needles.extend(line.scrubbed_from(&before));
        }
    }
    Ok(needles)
}
