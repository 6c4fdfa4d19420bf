//! Which of the open sittings is the caller's.

use jiff::SignedDuration;
use rigger_core::text::joined;
use rigger_core::{Author, ProjectId, Sitting, SittingId, TaskId, Version, Worktree, WorktreeId};
use rigger_store::{Reader, Writer};

use super::runs;
use crate::{Caller, Place, Result};

const IDLE: SignedDuration = SignedDuration::from_hours(12);
const RESUMED_AMONG: usize = 20;

/// The open sittings of a project, the most lately active first, as one caller sees them.
struct Open<'a> {
    sittings: Vec<Sitting>,
    key: Option<&'a str>,
    worktree: Option<WorktreeId>,
}

impl<'a> Open<'a> {
    fn read(caller: &'a dyn Caller, reader: &Reader, place: &Place) -> Result<Self> {
        let sittings = reader.open_sittings(place.id())?;
        let worktree = if sittings.is_empty() {
            None
        } else {
            place.known_worktree(reader)?.map(|it| it.id)
        };
        Ok(Self {
            sittings,
            key: caller.key(),
            worktree,
        })
    }

    fn here(&self) -> impl Iterator<Item = &Sitting> {
        self.sittings
            .iter()
            .filter(|sitting| sitting.worktree == self.worktree)
    }

    /// The one of this worktree and key, or of this worktree and no key if the caller has none.
    fn same_pair(&self) -> Option<&Sitting> {
        self.here()
            .find(|sitting| sitting.key.as_deref() == self.key)
    }

    fn keyed(&self) -> Option<&Sitting> {
        self.key?;
        self.same_pair().or_else(|| {
            self.sittings
                .iter()
                .find(|sitting| sitting.key.as_deref() == self.key)
        })
    }

    fn only(&self) -> Option<&Sitting> {
        // What the owner writes while a run is at work is no part of that run.
        self.sittings
            .first()
            .filter(|only| self.sittings.len() == 1 && runs::run_of(only).is_none())
    }

    /// The caller's own. Unlike a write, closing or claiming never falls to a sitting that is
    /// clearly another's.
    fn own(&self, caller: &dyn Caller, place: &Place) -> Option<&Sitting> {
        let is_anonymous = self.key.is_none() || caller.key_may_be_stale();
        let only_here = self.here().next().filter(|_| self.here().count() == 1);
        let guess = only_here
            .or(self.only().filter(|_| !place.is_inside))
            .filter(|_| is_anonymous);
        self.keyed()
            .or_else(|| self.here().find(|sitting| sitting.key.is_none()))
            .or(guess)
    }
}

/// The sitting that a write goes to: the one with its key, else the liveliest of this worktree,
/// else the only one.
pub fn for_writes(
    caller: &dyn Caller,
    reader: &Reader,
    place: &Place,
    worktree: Option<WorktreeId>,
) -> Result<Option<Sitting>> {
    let mut open = Open::read(caller, reader, place)?;
    open.worktree = worktree.or(open.worktree);
    Ok(open.keyed().or(open.here().next()).or(open.only()).cloned())
}

pub fn own(caller: &dyn Caller, reader: &Reader, place: &Place) -> Result<Option<Sitting>> {
    Ok(Open::read(caller, reader, place)?
        .own(caller, place)
        .cloned())
}

pub fn others(caller: &dyn Caller, reader: &Reader, place: &Place) -> Result<Vec<Sitting>> {
    let mut open = Open::read(caller, reader, place)?;
    let own = open.own(caller, place).map(|sitting| sitting.id);
    open.sittings
        .retain(|sitting| Some(sitting.id) != own && !is_abandoned(caller, sitting));
    Ok(open.sittings)
}

/// Marks the sitting that this write goes to as active.
pub fn touch(caller: &dyn Caller, writer: &Writer, place: &Place) -> Result<Option<SittingId>> {
    let Some(mut sitting) = for_writes(caller, writer, place, None)? else {
        return Ok(None);
    };
    sitting.active_at = writer.now;
    writer.save_sitting(&mut sitting)?;
    Ok(Some(sitting.id))
}

pub fn note_shipped(
    caller: &dyn Caller,
    writer: &Writer,
    place: &Place,
    version: &Version,
) -> Result<()> {
    // A lightweight tag has only its commit's date, so one that appears after a first reading
    // counts as made now.
    let was_read = place
        .known_worktree(writer)?
        .is_some_and(|worktree| worktree.fingerprint.is_some());
    if let Some(mut sitting) = for_writes(caller, writer, place, None)?
        && (was_read || version.shipped_at() >= Some(sitting.started_at))
    {
        sitting.shipped.push(version.name.clone());
        writer.save_sitting(&mut sitting)?;
    }
    Ok(())
}

pub(super) fn is_abandoned(caller: &dyn Caller, sitting: &Sitting) -> bool {
    runs::run_of(sitting).map_or(
        caller.now().duration_since(sitting.active_at) >= IDLE,
        |run| !caller.is_run_alive(run),
    )
}

/// Which sitting holds which task. An abandoned sitting holds none.
pub fn claims(
    caller: &dyn Caller,
    reader: &Reader,
    project: ProjectId,
) -> Result<Vec<(TaskId, SittingId)>> {
    let mut claims = reader.claims(project)?;
    if !claims.is_empty() {
        let open = reader.open_sittings(project)?;
        claims.retain(|(_, holder)| {
            open.iter()
                .any(|sitting| sitting.id == *holder && !is_abandoned(caller, sitting))
        });
    }
    Ok(claims)
}

/// "sitting 3 (key a1, on main, in /src/orchard)".
pub fn label(reader: &Reader, sitting: &Sitting) -> Result<String> {
    let parts = [
        ("key", sitting.key.clone()),
        ("on", sitting.branch.clone()),
        ("in", path_of(reader, sitting)?),
    ];
    let parts = parts
        .into_iter()
        .filter_map(|(word, value)| Some(format!("{word} {}", value?)));
    Ok(format!("sitting {} ({})", sitting.id, joined(parts, ", ")))
}

pub fn path_of(reader: &Reader, sitting: &Sitting) -> Result<Option<String>> {
    Ok(sitting
        .worktree
        .map(|id| reader.get::<Worktree>(id))
        .transpose()?
        .flatten()
        .map(|worktree| worktree.path))
}

/// Whether the caller is in some conversation, and cannot say for certain in which.
fn is_unnamed_assistant(caller: &dyn Caller) -> bool {
    caller.key_may_be_stale() || (caller.key().is_none() && caller.author() == Author::Assistant)
}

/// For such a caller among several conversations, the one that its writes go to. A new sitting
/// would be ended by no hook.
pub fn likeliest(caller: &dyn Caller, reader: &Reader, place: &Place) -> Result<Option<Sitting>> {
    if !is_unnamed_assistant(caller) || claimant(caller, reader, place)?.is_some() {
        return Ok(None);
    }
    Ok(Open::read(caller, reader, place)?
        .here()
        .find(|sitting| !is_abandoned(caller, sitting))
        .cloned())
}

/// The sitting in whose name the caller holds something. Two callers with different keys never
/// share one.
pub fn claimant(caller: &dyn Caller, reader: &Reader, place: &Place) -> Result<Option<Sitting>> {
    let open = Open::read(caller, reader, place)?;
    let known = if is_unnamed_assistant(caller) {
        open.own(caller, place)
    } else {
        open.keyed().or(open.same_pair())
    };
    Ok(known
        .filter(|sitting| !is_abandoned(caller, sitting))
        .cloned())
}

/// The ended sitting that had the same key, as a conversation that is resumed has.
pub fn resumed(reader: &Reader, sitting: &Sitting) -> Result<Option<Sitting>> {
    if sitting.key.is_none() {
        return Ok(None);
    }
    let mut ended = reader
        .ended_sittings(sitting.project, RESUMED_AMONG)?
        .into_iter();
    Ok(ended.find(|it| it.key == sitting.key))
}

/// The open sitting of the caller's worktree and key.
pub(super) fn of_same_pair(
    caller: &dyn Caller,
    reader: &Reader,
    place: &Place,
) -> Result<Option<Sitting>> {
    Ok(Open::read(caller, reader, place)?.same_pair().cloned())
}
