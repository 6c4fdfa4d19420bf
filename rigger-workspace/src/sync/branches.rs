//! Keeping each event's branch in step with git.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use rigger_core::{Event, Side};
use rigger_domain::branches::{self, Outcome};
use rigger_git::Repository;
use rigger_store::{Writer, derived_uid};

use super::watch::{Git, Watch};
use crate::{Caller, Clock, Context, Mode, OnDisk, Place, Result};

/// By a digest of the branch's name, which `forget` may have to erase.
type Watches = BTreeMap<String, Watch>;

const WATCHES: &str = "branches";
/// The branches that moved last are always looked at, and the others for as long as this lasts.
const ALWAYS_REVIEWED: usize = 8;
const TIME_FOR_MORE: Duration = Duration::from_millis(150);
/// How long a branch with no open event is remembered.
const REMEMBERED_HOURS: i64 = 30 * 24;

fn key(name: &str) -> String {
    format!("{:.12}", derived_uid(&["branch", name]))
}

/// Gives a note the branch that the caller is on. A repository that cannot be read gives none.
pub fn place_on_branch(cx: &Context, place: &Place, event: &mut Event) {
    if !branches::has_branch(event.kind) || !(place.is_inside || cx.settings.branch.is_some()) {
        return;
    }
    event.branch = cx.branch_at(place);
    if let Some(name) = event
        .branch
        .as_ref()
        .filter(|name| !rigger_git::is_usual_trunk(name))
        && let Some(repository) = open(place)
        && let Ok(trunks) = repository.trunks()
        && let Ok(Some(tip)) = repository.local_branch(name)
        && trunks.is_side(name)
    {
        event.side = Some(Side::Open);
        event.head = (!repository.is_in_trunk(&trunks, &tip)).then_some(tip);
    }
}

fn open(place: &Place) -> Option<Repository> {
    Repository::open(&place.checkout()?).ok()
}

/// Reviews the branches though HEAD has not moved. `written_on` has just been given a note.
pub fn look_again(cx: &Context, place: &Place, written_on: Option<&str>) {
    if let Some(repository) = open(place)
        && let Err(error) = review(cx, place, &repository, written_on)
    {
        cx.notice(format!(
            "the branches of {} were not read: {error}",
            place.name()
        ));
    }
}

/// What a new clone lacks has not been given up.
pub(super) fn forget_watches(writer: &Writer, place: &Place) -> Result<()> {
    Ok(writer.set_setting(place.id(), WATCHES, &Watches::new())?)
}

struct Review<'a> {
    cx: &'a Context,
    place: &'a Place,
    git: Git<'a>,
    watches: Watches,
    outcomes: Vec<(Event, Outcome)>,
}

/// Returns the open branches whose work HEAD has.
pub(super) fn review(
    cx: &Context,
    place: &Place,
    repository: &Repository,
    written_on: Option<&str>,
) -> Result<Vec<String>> {
    let names = |side| cx.read(|reader| Ok(reader.side_branches(place.id(), side)?));
    let mut open = names(Side::Open)?;
    let abandoned = names(Side::Abandoned)?;
    if open.is_empty() && abandoned.is_empty() {
        return Ok(Vec::new());
    }
    let before: Watches = cx.read(|reader| Ok(reader.setting(place.id(), WATCHES)?))?;
    let mut review = Review {
        cx,
        place,
        git: Git::read(repository)?,
        watches: before.clone(),
        outcomes: Vec::new(),
    };
    open.sort_by_cached_key(|name| {
        let moved_at = before
            .get(&key(name))
            .map_or(cx.now(), |watch| watch.moved_at);
        std::cmp::Reverse((Some(name.as_str()) == written_on, moved_at))
    });
    let deadline = Instant::now() + TIME_FOR_MORE;
    for (turn, name) in open.iter().enumerate() {
        if turn < ALWAYS_REVIEWED || Instant::now() < deadline {
            review.open_branch(name, written_on == Some(name))?;
        }
    }
    for name in &abandoned {
        review.abandoned_branch(name, open.contains(name))?;
    }
    let contained = review.contained(&open)?;
    review.store(&before, &open)?;
    Ok(contained)
}

impl Review<'_> {
    fn events(&self, side: Side, name: &str) -> Result<Vec<Event>> {
        self.cx
            .read(|reader| Ok(reader.events_of_branch(self.place.id(), side, name)?))
    }

    /// Its local tip, unless a remote's is ahead of that.
    fn tip_of(&self, name: &str) -> Result<Option<String>> {
        let repository = self.git.repository;
        let tips = repository.branches_named(name)?.into_iter();
        Ok(tips.reduce(|tip, other| {
            if tip != other && repository.is_ancestor(&tip, &other) {
                other
            } else {
                tip
            }
        }))
    }

    /// Settles the events of an earlier branch whose name the one at `tip` has taken.
    fn earlier_branch(
        &mut self,
        name: &str,
        mut watch: Watch,
        tip: &str,
        was_written_on: bool,
    ) -> Result<()> {
        let outcome = watch.outcome_when_gone(&self.git, name)?;
        let mut events = self.events(Side::Open, name)?;
        if was_written_on {
            events.pop();
        }
        let mut settled = Vec::new();
        for event in events {
            let is_of_new_branch = event
                .head
                .as_ref()
                .is_some_and(|head| head == tip || self.git.repository.is_ancestor(head, tip));
            let own = self
                .outcome_of(&event, &watch, outcome.as_ref())
                .filter(|_| !is_of_new_branch);
            settled.extend(own.map(|outcome| (event, outcome)));
        }
        self.outcomes.extend(settled);
        Ok(())
    }

    fn open_branch(&mut self, name: &str, was_written_on: bool) -> Result<()> {
        let mut watch = self.watches.remove(&key(name)).unwrap_or_default();
        let tip = self.tip_of(name)?;
        if let Some(tip) = tip
            .as_deref()
            .filter(|tip| watch.is_replaced_by(&self.git, name, tip))
        {
            self.earlier_branch(name, std::mem::take(&mut watch), tip, was_written_on)?;
        }
        watch.is_ours |= was_written_on;
        let git = &self.git;
        let outcome = match tip {
            _ if git.trunks.tips().next().is_none() => None,
            _ if !git.trunks.is_side(name) => Some(Outcome::Merged),
            Some(tip) => watch
                .has_landed_at(git, name, &tip, self.cx.now())
                .then_some(Outcome::Merged),
            None => {
                if watch.tip.is_none() {
                    watch.tip = self
                        .events(Side::Open, name)?
                        .into_iter()
                        .rev()
                        .find_map(|it| it.head);
                    watch.has_work = watch.tip.is_some();
                }
                watch.outcome_when_gone(git, name)?
            }
        };
        // No git outside its sandbox may look at a run's worktree.
        if was_written_on && !watch.has_work && self.cx.settings.branch.is_none() {
            watch.note_uncommitted(
                git,
                rigger_git::file::uncommitted(&self.place.root, &[]).unwrap_or_default(),
            );
        }
        if outcome.is_some() || watch.trunks != git.trunks_now() {
            let mut settled = Vec::new();
            let mut events = self.events(Side::Open, name)?;
            events.retain(|event| self.outcomes.iter().all(|(known, _)| known.id != event.id));
            for event in events {
                let own = self.outcome_of(&event, &watch, outcome.as_ref());
                settled.extend(own.map(|outcome| (event, outcome)));
            }
            self.outcomes.extend(settled);
        }
        watch.trunks = git.trunks_now();
        if let Some(Outcome::Became(new)) = &outcome {
            self.watches
                .entry(key(new))
                .or_insert(watch.clone())
                .is_ours |= watch.is_ours;
        } else {
            self.watches.insert(key(name), watch);
        }
        Ok(())
    }

    /// A part of a branch can be merged before the rest, and a teammate's can be further on than this clone's.
    fn outcome_of(
        &self,
        event: &Event,
        watch: &Watch,
        of_branch: Option<&Outcome>,
    ) -> Option<Outcome> {
        let Some(head) = &event.head else {
            let is_theirs = event.worktree.is_none();
            return of_branch
                .filter(|it| !(is_theirs && matches!(it, Outcome::Abandoned(_))))
                .cloned();
        };
        let repository = self.git.repository;
        let is_unseen = event.worktree.is_none()
            && !watch
                .tip
                .as_ref()
                .is_some_and(|tip| tip == head || repository.is_ancestor(head, tip));
        match of_branch {
            Some(Outcome::Merged) if !is_unseen => Some(Outcome::Merged),
            _ if self.git.is_in_trunk(head) => Some(Outcome::Merged),
            _ if is_unseen => None,
            other => other.cloned(),
        }
    }

    /// One comes back with a local branch that has its commits, or when it is merged after all.
    fn abandoned_branch(&mut self, name: &str, is_name_in_use: bool) -> Result<()> {
        let repository = self.git.repository;
        if let Some(tip) = repository.local_branch(name)? {
            let mut events = self.events(Side::Abandoned, name)?;
            events.retain(|event| {
                let head = event.head.as_deref();
                head.is_some_and(|head| head == tip || repository.is_ancestor(head, &tip))
            });
            if !events.is_empty() {
                let watch = self.watches.entry(key(name)).or_default();
                watch.is_ours = true;
                watch.has_landed_at(&self.git, name, &tip, self.cx.now());
            }
            self.outcomes
                .extend(events.into_iter().map(|event| (event, Outcome::Restored)));
        } else if !is_name_in_use
            && let Some(watch) = self
                .watches
                .get_mut(&key(name))
                .filter(|it| it.is_gone && it.has_work)
        {
            let outcome = watch.outcome_when_gone(&self.git, name)?;
            watch.trunks = self.git.trunks_now();
            if outcome == Some(Outcome::Merged) {
                let events = self.events(Side::Abandoned, name)?;
                self.outcomes
                    .extend(events.into_iter().map(|event| (event, Outcome::Merged)));
            }
        }
        Ok(())
    }

    fn contained(&self, open: &[String]) -> Result<Vec<String>> {
        let repository = self.git.repository;
        let own = self.place.checkout().and_then(|checkout| checkout.branch());
        let Some(head) = repository
            .head()?
            .filter(|_| own.as_ref().is_none_or(|own| self.git.trunks.is_side(own)))
        else {
            return Ok(Vec::new());
        };
        let is_contained = |name: &&String| {
            let watch = self
                .watches
                .get(&key(name))
                .filter(|watch| watch.has_work && Some(*name) != own.as_ref());
            let tip = watch.and_then(|watch| watch.tip.as_deref());
            tip.is_some_and(|tip| tip == head || repository.is_ancestor(tip, &head))
        };
        Ok(open
            .iter()
            .take(4 * ALWAYS_REVIEWED)
            .filter(is_contained)
            .cloned()
            .collect())
    }

    fn store(self, before: &Watches, open: &[String]) -> Result<()> {
        let Self {
            cx,
            place,
            watches,
            outcomes,
            ..
        } = self;
        cx.apply(
            "reading branches",
            Mode::Apply,
            outcomes,
            |writer, (event, outcome)| Ok(branches::settle(writer, &event, &outcome)?),
        )?;
        if watches == *before {
            return Ok(());
        }
        let open: Vec<String> = open.iter().map(|name| key(name)).collect();
        cx.write(|writer| {
            // Another worktree may have reviewed other branches meanwhile.
            let mut stored: Watches = writer.setting(place.id(), WATCHES)?;
            stored.retain(|key, _| watches.contains_key(key) || !before.contains_key(key));
            for (key, mut watch) in watches
                .into_iter()
                .filter(|(key, watch)| before.get(key) != Some(watch))
            {
                let was_ours = |all: &Watches| all.get(&key).is_some_and(|it| it.is_ours);
                watch.is_ours |= was_ours(&stored) && !was_ours(before);
                stored.insert(key, watch);
            }
            stored.retain(|key, watch| {
                open.contains(key)
                    || cx.now().duration_since(watch.moved_at).as_hours() < REMEMBERED_HOURS
            });
            Ok(writer.set_setting(place.id(), WATCHES, &stored)?)
        })
    }
}
