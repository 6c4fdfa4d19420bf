//! Tags and history, read through gix. Commits are named by their hexadecimal ids.

use std::cell::OnceCell;
use std::collections::{BTreeSet, HashSet};

use gix::ObjectId;
use gix::bstr::ByteSlice;
use gix::odb::pack::cache::lru::StaticLinkedList;
use gix::revision::Walk;
use gix::revision::walk::{Info, Sorting};
use rigger_core::{Commit, Timestamp};

use crate::commit::{commit_of, moment};
use crate::reftable::Reftable;
use crate::{Checkout, Error, Result, without_credentials};

pub struct Repository {
    pub(crate) git: gix::Repository,
    pub(crate) reftable: OnceCell<Reftable>,
}

/// The newest part of a history.
#[derive(Debug, Default)]
pub struct Stretch {
    /// Oldest first.
    pub commits: Vec<Commit>,
    /// The tips of the part that is left.
    pub rest: Vec<String>,
}

impl Repository {
    pub fn open(checkout: &Checkout) -> Result<Self> {
        // Nothing that the configuration names is ever run, so another user's repository is safe to read.
        let options = gix::open::Options::isolated().with_trust(gix::sec::Trust::Full);
        let mut repository = gix::open_opts(&checkout.root, options)?;
        // A walk reads each commit for its parents just before we read it for its message.
        repository.object_cache_size(1 << 20);
        // Some commits are stored as changes to others.
        repository
            .objects
            .set_pack_cache(|| Box::new(StaticLinkedList::<64>::new(4 << 20)));
        Ok(Self {
            git: repository,
            reftable: OnceCell::new(),
        })
    }

    /// The URL that `origin` is fetched from, without credentials.
    pub fn remote(&self) -> Option<String> {
        without_credentials(
            &self
                .git
                .config_snapshot()
                .plumbing()
                .strings("remote.origin.url")?
                .first()?
                .to_str_lossy(),
        )
    }

    /// Changes when a shallow clone is deepened; `None` for a whole history.
    pub fn boundary(&self) -> Result<Option<String>> {
        Ok(self
            .git
            .shallow_commits()?
            .map(|commits| rigger_core::text::joined(commits.iter(), " ")))
    }

    /// The commits at which a shallow clone ends.
    pub(crate) fn shallow(&self) -> Vec<ObjectId> {
        let commits = self.git.shallow_commits().ok().flatten();
        commits.iter().flat_map(|all| all.iter().copied()).collect()
    }

    pub(crate) fn find(&self, id: &str) -> Option<ObjectId> {
        ObjectId::from_hex(id.as_bytes())
            .ok()
            .filter(|id| id.kind() == self.git.object_hash() && self.git.has_object(id))
    }

    pub fn has(&self, id: &str) -> bool {
        self.find(id).is_some()
    }

    /// When a commit was made.
    pub fn moment_of(&self, id: &str) -> Option<Timestamp> {
        Some(moment(
            self.git
                .find_commit(self.find(id)?)
                .ok()?
                .committer()
                .ok()?
                .seconds(),
        ))
    }

    /// The first commit on HEAD's first-parent line, if it is within `most` commits.
    pub fn root(&self, most: usize) -> Option<String> {
        let head = self.find(&self.head().ok()??)?;
        let walk = self.git.rev_walk([head]).first_parent_only().all().ok()?;
        let (depth, root) = walk
            .map_while(std::result::Result::ok)
            .take(most)
            .enumerate()
            .last()?;
        (depth + 1 < most).then(|| root.id.to_string())
    }

    /// What `read` makes of the newest `most` commits that `tips` have and none of `known` has.
    fn walk<T>(
        &self,
        tips: &[&str],
        known: &[&str],
        most: usize,
        mut read: impl FnMut(Info) -> Result<T>,
    ) -> Result<Vec<T>> {
        let from = || {
            let tips = tips.iter().filter_map(|tip| self.find(tip));
            self.git
                .rev_walk(tips)
                .sorting(Sorting::ByCommitTime(Default::default()))
        };
        let known = || known.iter().filter_map(|id| self.find(id));
        let mut along = |walk: Walk| {
            walk.take(most)
                .map(|step| read(step?))
                .collect::<Result<Vec<T>>>()
        };
        let by_dates = from().with_hidden(known()).all().map_err(Error::from);
        by_dates.and_then(&mut along).or_else(|_| {
            // Hiding goes by dates, which some old commits lack. The long way round needs only parents.
            let hidden = self.git.rev_walk(known()).all()?.map(|step| Ok(step?.id));
            let hidden = hidden.collect::<Result<HashSet<_>>>()?;
            along(
                from()
                    .sorting(Sorting::BreadthFirst)
                    .selected(move |id| !hidden.contains(id))?,
            )
        })
    }

    /// How many commits `tip` has that none of `known` has.
    pub fn count(&self, tip: &str, known: &[&str]) -> Result<usize> {
        Ok(self.walk(&[tip], known, usize::MAX, |_| Ok(()))?.len())
    }

    /// The commits that `tip` has and none of `known` has, oldest first.
    pub fn commits(&self, tip: &str, known: &[&str]) -> Result<Vec<Commit>> {
        Ok(self
            .newest_commits(&[tip], known, usize::MAX, || ())?
            .commits)
    }

    /// The same for several tips, as far as the newest `most`.
    pub fn newest_commits(
        &self,
        tips: &[&str],
        known: &[&str],
        most: usize,
        mut on_each: impl FnMut(),
    ) -> Result<Stretch> {
        let steps = self.walk(tips, known, most, |step| {
            on_each();
            // A commit that git reads and gix does not still counts, and leaves no line.
            let read = step
                .object()?
                .decode()
                .map(|commit| commit_of(&commit))
                .unwrap_or_default();
            Ok((
                Commit {
                    id: step.id.to_string(),
                    ..read
                },
                step.parent_ids,
            ))
        })?;
        let mut rest = BTreeSet::new();
        if steps.len() == most {
            rest.extend(
                steps
                    .iter()
                    .flat_map(|(_, parents)| parents)
                    .map(ToString::to_string),
            );
            for (commit, _) in &steps {
                rest.remove(&commit.id);
            }
        }
        let mut commits: Vec<Commit> = steps.into_iter().rev().map(|(commit, _)| commit).collect();
        commits.sort_by_key(|commit| commit.at);
        Ok(Stretch {
            commits,
            rest: Vec::from_iter(rest),
        })
    }

    pub fn is_ancestor(&self, ancestor: &str, of: &str) -> bool {
        self.find(ancestor)
            .zip(self.find(of))
            .is_some_and(|(ancestor, of)| self.git.is_ancestor(ancestor, of).unwrap_or(false))
    }
}
