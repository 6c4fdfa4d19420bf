//! One exchange with the remote: fetch, merge, and push on top of what was fetched.

use std::collections::{BTreeMap, HashSet};
use std::time::Duration;

use rigger_git::Mirror;
use rigger_store::exchange::{Entity, Line, Unsent};
use rigger_workspace::sharing::{self, Sharing, cache_dir};
use rigger_workspace::{Clock, Context, Error, Place, Result};

use super::format::FORMAT;
use super::outgoing::Offer;
use super::receive::{self, Arrival, Origin, Tally};
use super::shards::{self, FORMAT_FILE, Tree};

const ATTEMPTS: u32 = 12;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Direction {
    In,
    Both,
}

#[derive(Debug, Default)]
pub(super) struct Outcome {
    pub received: Tally,
    pub sent: Tally,
    /// The other projects on a remote where this one was new.
    pub neighbours: Vec<String>,
}

/// Takes in what the remote has, if the project is shared. The caller holds the [`sharing::lock`].
pub fn receive(cx: &Context, place: &Place) -> Result<()> {
    exchange_if_shared(cx, place, Direction::In)
}

/// The same, and then sends.
pub fn receive_and_send(cx: &Context, place: &Place) -> Result<()> {
    exchange_if_shared(cx, place, Direction::Both)
}

fn exchange_if_shared(cx: &Context, place: &Place, direction: Direction) -> Result<()> {
    sharing::of(cx, place)?.map_or(Ok(()), |sharing| {
        run(cx, place, sharing, direction).map(drop)
    })
}

pub(super) fn run(
    cx: &Context,
    place: &Place,
    mut sharing: Sharing,
    direction: Direction,
) -> Result<Outcome> {
    let dir = cache_dir(cx, place);
    let mut outcome = Outcome::default();
    let mut is_fresh = !dir.exists();
    let mut has_switched = false;
    for attempt in 1..=ATTEMPTS {
        let mirror = Mirror::open(&dir, &sharing.remote, &sharing.reference)?;
        match (Exchange {
            cx,
            place,
            mirror: &mirror,
            sharing: &mut sharing,
        })
        .run(direction, &mut outcome)
        {
            Ok(true) => return Ok(outcome),
            // Machines that lost the same race must not all come back at the same moment.
            Ok(false) => std::thread::sleep(Duration::from_millis(fastrand::u64(
                ..40 * u64::from(attempt),
            ))),
            Err(Error::Git(error)) if !has_switched && mirror.switch_hash_for(&error)? => {
                has_switched = true
            }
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

/// Our lines, by the path of their shard.
type Shards = BTreeMap<String, Vec<Outgoing>>;

struct Outgoing {
    entity: Entity,
    text: Vec<u8>,
    /// The line itself, if it is a tombstone or something was erased from it.
    erasure: Option<Line>,
}

impl Exchange<'_> {
    /// Says `false` if the push lost a race.
    fn run(mut self, direction: Direction, outcome: &mut Outcome) -> Result<bool> {
        let theirs = self.mirror.fetch()?;
        if theirs.is_none() {
            outcome.neighbours = self.mirror.neighbours()?;
        }
        if theirs != self.sharing.merged {
            let (arrival, has_lost_lines) = self.incoming(theirs.as_deref())?;
            self.sharing.is_seeded &= !has_lost_lines;
            let may_be_restarted =
                self.sharing.merged.is_some() && arrival.lines.iter().any(tells_of_erasure);
            // Only from here on does the merge queue what the remote must be told.
            self.save(0)?;
            receive::merge(
                self.cx,
                self.place,
                arrival,
                &self.sharing.me,
                Origin::Remote,
                &mut outcome.received,
            )?;
            if may_be_restarted {
                self.mirror.prune()?;
            }
            self.sharing.merged = theirs;
        }
        self.save(0)?;
        Ok(direction == Direction::In || self.send(&mut outcome.sent)?)
    }

    fn save(&self, sent: i64) -> Result<()> {
        sharing::consent(self.cx, self.place, Some(self.sharing))?;
        self.cx.write(|writer| {
            sharing::store(writer, self.place, Some(self.sharing))?;
            Ok(writer.mark_sent(self.place.id(), sent)?)
        })
    }

    fn tree<'a>(&'a self, commit: Option<&'a str>) -> Tree<'a> {
        Tree {
            mirror: self.mirror,
            reference: &self.sharing.reference,
            commit,
        }
    }

    /// The lines that are new since the last merge, and whether any that the remote had may be
    /// gone.
    fn incoming(&self, theirs: Option<&str>) -> Result<(Arrival, bool)> {
        let tree = self.tree(theirs);
        let mut arrival = Arrival {
            format: tree.format()?,
            ..Arrival::default()
        };
        let base = self
            .sharing
            .merged
            .as_deref()
            .filter(|merged| self.mirror.has(merged));
        let mut has_lost_lines = base.is_none();
        let differences = self.mirror.differences(base, theirs)?;
        self.cx.read(|reader| {
            for (done, difference) in differences
                .iter()
                .enumerate()
                .filter(|(_, it)| it.path != FORMAT_FILE)
            {
                self.cx.progress("reading", done, Some(differences.len()));
                let source = format!("{}:{}", tree.reference, difference.path);
                let old = tree.blob(&difference.path, difference.old)?;
                let new = tree.blob(&difference.path, difference.new)?;
                let known = shards::by_key(&old);
                let kept: HashSet<_> = shards::lines_of(&new).map(shards::key).collect();
                has_lost_lines |= known.keys().any(|key| !kept.contains(key));
                for text in shards::lines_of(&new) {
                    let before = known.get(shards::key(text));
                    if before == Some(&text) {
                        continue;
                    }
                    let line = receive::parse(reader, &source, text)?;
                    let before = before.filter(|_| line.is_scrubbed());
                    arrival.earlier.extend(
                        before.and_then(|before| receive::parse(reader, &source, before).ok()),
                    );
                    arrival.lines.push(line);
                }
            }
            Ok(())
        })?;
        Ok((arrival, has_lost_lines))
    }

    fn outgoing(&self, remote: Tree, unsent: &Unsent, is_whole: bool) -> Result<Shards> {
        let offer = Offer {
            place: self.place,
            sharing: self.sharing,
            unsent,
            is_whole,
        };
        let withheld = self
            .cx
            .read(|reader| offer.withheld(reader, Some(remote)))?;
        if !withheld.is_empty() {
            let uids = withheld.iter().map(|(_, uid)| *uid).collect();
            self.cx
                .write(|writer| Ok(writer.bridge_revisions(self.place.id(), &uids)?))?;
        }
        let mut shards = Shards::new();
        let take = |line: Line| {
            let is_erasure = tells_of_erasure(&line);
            let shard = shards.entry(shards::path_of(line.uid)).or_default();
            shard.push(Outgoing {
                entity: line.entity,
                text: line.encode(),
                erasure: is_erasure.then_some(line),
            });
        };
        self.cx
            .read(|reader| offer.each_line(self.cx, reader, &withheld, take))?;
        Ok(shards)
    }

    fn send(&mut self, sent: &mut Tally) -> Result<bool> {
        let theirs = self.sharing.merged.clone();
        let remote = self.tree(theirs.as_deref());
        let unsent = self.cx.read(|reader| Ok(reader.unsent(self.place.id())?))?;
        // Rows of an earlier format have gained fields without being queued.
        let is_whole = !self.sharing.is_seeded || unsent.needs_restart || remote.format()? < FORMAT;
        let mut shards = self.outgoing(remote, &unsent, is_whole)?;
        let restarts =
            unsent.needs_restart || (theirs.is_some() && holds_what_is_erased(remote, &shards)?);
        if restarts && !is_whole {
            shards = self.outgoing(remote, &unsent, true)?;
        }
        let mut files = BTreeMap::new();
        let mut tally = Tally::default();
        for (done, (path, ours)) in shards.iter().enumerate() {
            self.cx.progress("sending", done, Some(shards.len()));
            let old = remote.file(path)?;
            let held = shards::by_key(&old);
            let mut lines = if restarts {
                BTreeMap::new()
            } else {
                held.clone()
            };
            for Outgoing { entity, text, .. } in ours {
                if held.get(shards::key(text)) != Some(&&text[..]) {
                    tally.add(*entity);
                }
                lines.insert(shards::key(text), text);
            }
            if lines != held || restarts {
                let bytes = lines
                    .into_values()
                    .flat_map(|line| [line, b"\n"])
                    .collect::<Vec<_>>()
                    .concat();
                files.insert(path.clone(), self.mirror.write(&bytes)?);
            }
        }
        if !files.is_empty() || remote.format()? < FORMAT {
            files.insert(
                FORMAT_FILE.to_owned(),
                self.mirror.write(format!("{FORMAT}\n").as_bytes())?,
            );
            let parent = theirs.as_deref().filter(|_| !restarts);
            let commit = self
                .mirror
                .commit(parent, &files, &self.sharing.me, self.cx.now())?;
            if !self.mirror.push(&commit, theirs.as_deref())? {
                return Ok(false);
            }
            self.sharing.merged = Some(commit);
        }
        if restarts {
            self.mirror.prune()?;
        }
        self.sharing.is_seeded = true;
        *sent = tally;
        self.save(unsent.mark).map(|()| true)
    }
}

fn tells_of_erasure(line: &Line) -> bool {
    line.entity == Entity::Tombstone || line.stamps.values().any(|stamp| stamp.is_erasure())
}

/// Whether the remote has not heard of an erasure. Its history may then hold the text, even if its
/// files do not.
fn holds_what_is_erased(remote: Tree, shards: &Shards) -> Result<bool> {
    for (path, ours) in shards
        .iter()
        .filter(|(_, ours)| ours.iter().any(|it| it.erasure.is_some()))
    {
        let file = remote.file(path)?;
        let held = shards::by_key(&file);
        for (line, text) in ours
            .iter()
            .filter_map(|it| Some((it.erasure.as_ref()?, &it.text)))
        {
            let theirs = held
                .get(shards::key(text))
                .and_then(|theirs| Line::decode(theirs).ok());
            if theirs.map_or(line.entity == Entity::Tombstone, |theirs| {
                line.has_erased_from(&theirs)
            }) {
                return Ok(true);
            }
        }
    }
    Ok(false)
}
