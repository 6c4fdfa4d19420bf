//! Reading the commits that the index lacks, newest first.

use std::fs::File;
use std::process::Command;
use std::time::{Duration, Instant};

use rigger_core::Worktree;
use rigger_domain::history::sequel;
use rigger_git::{Checkout, Repository};
use rigger_os::file;
use rigger_store::history::{History, Lineage};

use crate::{Context, Error, OnDisk, Place, Result, sync};

const FIRST_BATCH: usize = 64;
const LARGEST_BATCH: usize = 6000;
/// The pages of a pack count as memory for as long as it is open, so it is opened again now and then.
const BATCHES_AN_OPENING: usize = 5;

/// How long the caller can wait. What is left then is read in the background.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Haste {
    /// For one small batch.
    Hook,
    /// For as long as it takes to answer within a second.
    Command,
    /// To the end.
    None,
}

impl Haste {
    /// When the last piece of work may be begun.
    pub fn deadline(self) -> Option<Instant> {
        match self {
            Self::Hook => Some(Instant::now()),
            Self::Command => Some(Instant::now() + Duration::from_millis(120)),
            Self::None => None,
        }
    }
}

/// One process at a time adds to a project's index. `None` if another does, and there is haste.
pub fn lock(cx: &Context, place: &Place, haste: Haste) -> Result<Option<File>> {
    let path = cx.lock_path(&format!("history-{}", place.project.uid));
    let deadline = haste.deadline();
    loop {
        let lock = file::try_lock(&path)?;
        if lock.is_some() || deadline.is_some_and(|deadline| Instant::now() >= deadline) {
            return Ok(lock);
        }
        cx.progress(
            "reading history",
            cx.history()?.commits_read(place.project.uid)?,
            None,
        );
        std::thread::sleep(Duration::from_millis(10));
    }
}

/// What `work` gives, or nothing and a notice. The index is an extra, and no command fails for it.
pub fn or_without<T: Default>(cx: &Context, work: impl FnOnce() -> Result<T>) -> T {
    work().unwrap_or_else(|error| {
        if matches!(error, Error::Store(rigger_store::Error::Damaged(_))) {
            let _ = History::discard(&cx.settings.data_dir);
            cx.notice("the index of git's history was damaged, and will be made again");
        } else if !error.is_busy() {
            cx.notice(format!("git's history was not read: {error}"));
        }
        T::default()
    })
}

fn worktree(cx: &Context, place: &Place) -> Result<Option<Worktree>> {
    let worktree = cx.read(|reader| Ok(place.known_worktree(reader)?))?;
    Ok(worktree.filter(|it| it.head.is_some()))
}

/// Reads history only if the record has noted that it must be. Says how many commits are known, while
/// some are not.
pub fn refresh(cx: &Context, place: &Place, haste: Haste) -> Result<Option<usize>> {
    if worktree(cx, place)?.is_none_or(|it| it.indexed) {
        return Ok(None);
    }
    Ok(lineage(cx, place, haste)?.and_then(|it| it.size_while_partial()))
}

/// The same, and it also reads any new commits.
pub fn keep_up(cx: &Context, place: &Place, haste: Haste) -> Result<Option<usize>> {
    let Some(Worktree {
        head: Some(head),
        indexed,
        ..
    }) = worktree(cx, place)?
    else {
        return Ok(None);
    };
    if indexed && cx.history()?.knows(place.project.uid)?(&head) {
        return Ok(None);
    }
    Ok(lineage(cx, place, haste)?.and_then(|it| it.size_while_partial()))
}

/// The commits of the checkout, after reading those that are new.
pub fn lineage<'a>(cx: &'a Context, place: &Place, haste: Haste) -> Result<Option<Lineage<'a>>> {
    let Some(worktree) = worktree(cx, place)? else {
        return Ok(None);
    };
    let head = worktree.head.as_deref().unwrap_or_default();
    let known = || Ok::<_, Error>(cx.history()?.lineage(place.project.uid, &[head])?);
    if worktree.indexed {
        let lineage = known()?;
        if lineage.unread.is_empty() {
            return Ok(Some(lineage));
        }
    }
    let Some(checkout) = place.checkout() else {
        return known().map(Some);
    };
    let Some(lock) = lock(cx, place, haste)? else {
        return known().map(Some);
    };
    let is_done = read(cx, place, &checkout, &worktree, haste)?;
    drop(lock);

    let lineage = known()?;
    let is_done = is_done && !sync::has_backlog(cx, place)?;
    let new = Worktree {
        indexed: is_done,
        reverted: sequel::lately_reverted(&lineage)?,
        ..worktree.clone()
    };
    if new != worktree {
        note(cx, place, new)?;
    }
    if !is_done && haste != Haste::None {
        let mut command = Command::new(cx.settings.program());
        cx.detach(command.args(["follow-up", "history", "--", place.name()]))?;
    }
    Ok(Some(lineage))
}

/// Saves how far reading has got, unless HEAD has moved meanwhile.
fn note(cx: &Context, place: &Place, read: Worktree) -> Result<()> {
    let noted = cx.write(|writer| {
        let stored = place.worktree(writer)?;
        if stored.head == read.head {
            writer.save_worktree(&mut Worktree {
                indexed: read.indexed,
                reverted: read.reverted,
                ..stored
            })?;
        }
        Ok(())
    });
    // The next command does it again.
    noted.or_else(|error| if error.is_busy() { Ok(()) } else { Err(error) })
}

/// Says whether it got to the end.
fn read(
    cx: &Context,
    place: &Place,
    checkout: &Checkout,
    worktree: &Worktree,
    haste: Haste,
) -> Result<bool> {
    let history = cx.history()?;
    let project = place.project.uid;
    let deadline = haste.deadline();
    let cleaning = cx.read(|reader| Ok(reader.cleaning(place.id())?))?;
    history.set_boundary(project, worktree.boundary.as_deref().unwrap_or_default())?;
    let store = |commits: Vec<rigger_core::Logged>| -> Result<()> {
        if !commits.is_empty() {
            history.add_commits(project, commits, &cleaning)?;
            cx.progress("reading history", history.commits_read(project)?, None);
        }
        Ok(())
    };
    let mut batch = if haste == Haste::None {
        8 * FIRST_BATCH
    } else {
        FIRST_BATCH
    };
    loop {
        let unread = history
            .lineage(project, &Vec::from_iter(worktree.head.as_deref()))?
            .unread;
        let repository = Repository::open(checkout)?;
        let mut log = repository.log(&unread);
        if log.is_done() {
            return Ok(true);
        }
        let is_known = history.knows(project)?;
        let mut waiting = Vec::new();
        let mut is_late = false;
        for _ in 0..BATCHES_AN_OPENING {
            if log.is_done() || is_late {
                break;
            }
            let mut stored = Ok(());
            let earlier = waiting;
            waiting = log.next_batch(batch, &is_known, || stored = store(earlier));
            stored?;
            is_late = deadline.is_some_and(|deadline| Instant::now() >= deadline);
            batch = (batch * 2).min(LARGEST_BATCH);
        }
        store(waiting)?;
        if is_late && !log.is_done() {
            return Ok(false);
        }
    }
}
