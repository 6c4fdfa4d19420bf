//! One exchange with the remote. Its ref holds `format` and files of lines, sharded and sorted by uid.

use std::collections::{BTreeMap, HashSet};
use std::time::Duration;

use rigger_core::{Uid, limits};
use rigger_git::{Blob, Mirror};
use rigger_store::Reader;
use rigger_store::exchange::{Entity, Line, SHARE};

use super::receive::{self, Origin, Tally, check_format, damaged};
use super::{FORMAT, Sharing, cache_dir, consent};
use crate::{Context, Error, Place, Result};

const FORMAT_FILE: &str = "format";
const ATTEMPTS: u32 = 12;
/// Room for a few of the largest documents in one shard.
const LARGEST_SHARD: usize = 4 * limits::DOCUMENT.bytes;

#[derive(Debug, Default)]
pub(super) struct Outcome {
    pub received: Tally,
    pub sent: Tally,
    /// The other projects on a remote where this one was new.
    pub neighbours: Vec<String>,
}

/// 4,096 shards keep the one that a new row changes small.
fn shard(uid: Uid) -> String {
    let digits = uid.to_string();
    format!("{}/{}.jsonl", &digits[..2], &digits[2..3])
}

/// The start of a line, which holds its uid and type and so names it.
fn key(line: &[u8]) -> &[u8] {
    let mut commas = line.iter().enumerate().filter(|(_, byte)| matches!(byte, b',' | b'}'));
    &line[..commas.nth(1).map_or(line.len(), |(at, _)| at)]
}

fn lines_of(bytes: &[u8]) -> impl Iterator<Item = &[u8]> {
    bytes.split(|byte| *byte == b'\n').filter(|line| !line.trim_ascii().is_empty())
}

fn each_outgoing(
    reader: &Reader,
    place: &Place,
    sharing: &Sharing,
    everything: bool,
    mut take: impl FnMut(Line),
) -> Result<()> {
    let rows = if everything { reader.shared_rows(place.id())? } else { reader.unsent(place.id())?.rows };
    for row in rows {
        if let Some(mut line) = reader.line(row, &sharing.me)?.filter(|line| !line.quotes_a_command()) {
            line.filter();
            take(line);
        }
    }
    if everything || reader.unsent(place.id())?.has_erasure {
        reader.tombstones(place.id())?.into_iter().for_each(take);
    }
    Ok(())
}

pub(super) fn unsent(cx: &Context, place: &Place, sharing: &Sharing) -> Result<Vec<Line>> {
    let mut lines = Vec::new();
    cx.read(|reader| each_outgoing(reader, place, sharing, !sharing.is_seeded, |line| lines.push(line)))?;
    Ok(lines)
}

pub(super) fn run(cx: &Context, place: &Place, mut sharing: Sharing) -> Result<Outcome> {
    let (dir, mut outcome) = (cache_dir(cx, place), Outcome::default());
    let mut is_fresh = !dir.exists();
    for attempt in 1..=ATTEMPTS {
        let mirror = Mirror::open(&dir, &sharing.remote, &sharing.reference)?;
        match (Exchange { cx, place, mirror: &mirror, sharing: &mut sharing }).run(&mut outcome) {
            Ok(true) => return Ok(outcome),
            // Machines that lost the same race must not all come back at the same moment.
            Ok(false) => std::thread::sleep(Duration::from_millis(fastrand::u64(..40 * u64::from(attempt)))),
            Err(Error::Git(error)) if !is_fresh && mirror.may_have_caused(&error) => {
                Mirror::clear(&dir);
                is_fresh = true;
            }
            Err(error) => return Err(error),
        }
    }
    Err(Error::refused(
        "the remote's ref kept moving or is locked, so nothing was sent",
        "nothing is lost; run it again",
    ))
}

struct Exchange<'a> {
    cx: &'a Context,
    place: &'a Place,
    mirror: &'a Mirror,
    sharing: &'a mut Sharing,
}

impl Exchange<'_> {
    /// Says `false` if the push lost a race.
    fn run(mut self, outcome: &mut Outcome) -> Result<bool> {
        let theirs = self.mirror.fetch()?;
        if theirs.is_none() {
            outcome.neighbours = self.mirror.neighbours()?;
        }
        if theirs != self.sharing.merged {
            let (lines, has_lost_lines) = self.incoming(theirs.as_deref())?;
            receive::merge(self.cx, self.place, lines, &self.sharing.me, &Origin::Remote, &mut outcome.received)?;
            self.sharing.is_seeded &= !has_lost_lines;
            self.sharing.merged = theirs;
        }
        // Saved before reading what to send, since only from then on are new rows queued.
        self.save(0)?;
        let is_sent = self.send(&mut outcome.sent)?;
        if is_sent && (outcome.received.has(Entity::Tombstone) || outcome.sent.has(Entity::Tombstone)) {
            self.mirror.prune()?;
        }
        Ok(is_sent)
    }

    fn save(&self, sent: i64) -> Result<()> {
        consent::give(self.cx, self.place, Some(self.sharing))?;
        self.cx.write(|writer| {
            if writer.setting::<Option<Sharing>>(self.place.id(), SHARE)?.as_ref() != Some(self.sharing) {
                writer.set_setting(self.place.id(), SHARE, &Some(self.sharing.clone()))?;
            }
            Ok(writer.mark_sent(self.place.id(), sent)?)
        })
    }

    fn read(&self, path: &str, blob: Option<Blob>) -> Result<Vec<u8>> {
        self.mirror
            .read(blob, LARGEST_SHARD)?
            .ok_or_else(|| damaged(&self.sharing.reference, format!("{path} is over 256 MiB")))
    }

    /// The lines that are new since the last merge, and whether any that the remote had may be gone.
    fn incoming(&self, theirs: Option<&str>) -> Result<(Vec<Line>, bool)> {
        let reference = &self.sharing.reference;
        if theirs.is_some() {
            let format = self.read(FORMAT_FILE, self.mirror.find(theirs, FORMAT_FILE)?)?;
            check_format(reference, String::from_utf8_lossy(&format).trim().parse().ok())?;
        }
        let base = self.sharing.merged.as_deref().filter(|merged| self.mirror.has(merged));
        let (mut lines, mut has_lost_lines) = (Vec::new(), base.is_none());
        let differences = self.mirror.differences(base, theirs)?;
        self.cx.read(|reader| {
            for (done, difference) in differences.iter().enumerate().filter(|(_, it)| it.path != FORMAT_FILE) {
                self.cx.progress("reading", done, Some(differences.len()));
                let (old, new) =
                    (self.read(&difference.path, difference.old)?, self.read(&difference.path, difference.new)?);
                let (known, kept): (HashSet<_>, HashSet<_>) =
                    (lines_of(&old).collect(), lines_of(&new).map(key).collect());
                has_lost_lines |= known.iter().any(|line| !kept.contains(key(line)));
                for text in lines_of(&new).filter(|line| !known.contains(line)) {
                    lines.push(receive::parse(reader, &format!("{reference}:{}", difference.path), text)?);
                }
            }
            Ok(())
        })?;
        Ok((lines, has_lost_lines))
    }

    fn send(&mut self, sent: &mut Tally) -> Result<bool> {
        let mut shards = BTreeMap::<String, Vec<(Entity, Vec<u8>)>>::new();
        let unsent = self.cx.read(|reader| {
            let unsent = reader.unsent(self.place.id())?;
            let take = |line: Line| {
                shards
                    .entry(shard(line.uid))
                    .or_default()
                    .extend(serde_json::to_vec(&line).map(|text| (line.entity, text)))
            };
            each_outgoing(reader, self.place, self.sharing, unsent.has_erasure || !self.sharing.is_seeded, take)?;
            Ok(unsent)
        })?;
        let theirs = self.sharing.merged.clone();
        let (mut files, mut tally, total) = (BTreeMap::new(), Tally::default(), shards.len());
        for (done, (path, ours)) in shards.into_iter().enumerate() {
            self.cx.progress("sending", done, Some(total));
            let old = self.read(&path, self.mirror.find(theirs.as_deref(), &path)?)?;
            let held: BTreeMap<&[u8], &[u8]> = lines_of(&old).map(|line| (key(line), line)).collect();
            let mut lines = if unsent.has_erasure { BTreeMap::new() } else { held.clone() };
            for (entity, line) in &ours {
                (held.get(key(line)) != Some(&&line[..])).then(|| tally.add(*entity));
                lines.insert(key(line), line);
            }
            if lines != held || unsent.has_erasure {
                files.insert(
                    path,
                    self.mirror
                        .write(&lines.into_values().flat_map(|line| [line, b"\n"]).collect::<Vec<_>>().concat())?,
                );
            }
        }
        if !files.is_empty() {
            files.insert(FORMAT_FILE.to_owned(), self.mirror.write(format!("{FORMAT}\n").as_bytes())?);
            let parent = theirs.as_deref().filter(|_| !unsent.has_erasure);
            let commit = self.mirror.commit(parent, &files, &self.sharing.me, self.cx.now())?;
            if !self.mirror.push(&commit, theirs.as_deref())? {
                return Ok(false);
            }
            self.sharing.merged = Some(commit);
        }
        if unsent.has_erasure && !tally.has(Entity::Tombstone) {
            self.mirror.prune()?;
        }
        (self.sharing.is_seeded, *sent) = (true, tally);
        self.save(unsent.mark).map(|()| true)
    }
}
