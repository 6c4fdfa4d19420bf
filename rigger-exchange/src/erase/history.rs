//! Erasing from the index of git's history. Git itself keeps what it has, and that is only named.

use std::fs::File;

use rigger_core::Worktree;
use rigger_core::erasure::{Erasure, Needle};
use rigger_core::text::count;
use rigger_store::history::Holders;
use rigger_workspace::Result;
use rigger_workspace::history::{self, Haste};

use super::cleaner::Cleaner;

const MOST_NAMED: usize = 20;

/// What the index has of an erasure. Nothing is added to the index while this lives.
pub(super) struct InHistory {
    needle: Needle,
    holders: Holders,
    has_erased_commit: bool,
    _lock: Option<File>,
}

impl InHistory {
    pub fn look(cleaner: &Cleaner) -> Result<Self> {
        let Cleaner {
            cx,
            place,
            erasure,
            traces,
        } = *cleaner;
        let needle = match erasure {
            Erasure::Text(needle) => needle.clone(),
            // An imported event has its twin in the document that it came from.
            Erasure::Events(_) => {
                let imported = traces
                    .events
                    .iter()
                    .filter(|it| it.source.is_some() && it.commit_hash.is_none());
                Needle::lines_of(imported.map(|event| event.body.as_str()))
            }
        };
        let lock = history::lock(cx, place, Haste::None)?;
        let mut holders = history::or_without(cx, || {
            let mut holders = Holders::default();
            if let Some(index) = cx.history_if_any()?.filter(|_| !needle.forms().is_empty()) {
                index.sections_holding(place.project.uid, &needle, &mut holders)?;
                if let Erasure::Text(_) = erasure {
                    index.commits_holding(place.project.uid, &needle, &mut holders)?;
                }
            }
            Ok(holders)
        });
        let mut introduced = rigger_packet::Record::default();
        history::introduce(place, &mut introduced);
        holders.take(
            &needle,
            history::quotations(&mut introduced).map(|text| &*text),
        );
        let has_erased_commit = traces
            .events
            .iter()
            .any(|event| event.commit_hash.is_some());
        Ok(Self {
            needle,
            holders,
            has_erased_commit,
            _lock: lock,
        })
    }

    pub fn is_there(&self) -> bool {
        self.has_erased_commit || !self.holders.texts.is_empty()
    }

    /// The places in the repository that hold it.
    pub fn in_git(&self) -> Vec<String> {
        let commits = self
            .holders
            .commits
            .iter()
            .map(|hash| format!("the message of commit {hash}"));
        let files = self
            .holders
            .files
            .iter()
            .map(|path| format!("{path} in the repository"));
        let mut places: Vec<String> = commits.chain(files).collect();
        if places.len() > MOST_NAMED {
            let more = places.split_off(MOST_NAMED).len();
            places.push(format!("{} in the repository", count(more, "more place")));
        }
        places
    }

    /// Empties the project's index, which is then read again without what was erased.
    pub fn erase(&self, cleaner: &Cleaner) -> Result<()> {
        let Cleaner { cx, place, .. } = *cleaner;
        if !self.holders.texts.is_empty() {
            cx.write(|writer| {
                Ok(writer.erase_from_git(place.id(), &self.needle, &self.holders.texts)?)
            })?;
        }
        let Some(index) = cx.history_if_any()? else {
            return Ok(());
        };
        if self.holders.commits.is_empty() && !self.has_erased_commit {
            return Ok(index.purge_sections(place.project.uid)?);
        }
        cx.write(|writer| {
            for worktree in writer.worktrees(place.id())? {
                writer.save_worktree(&mut Worktree {
                    indexed: false,
                    ..worktree
                })?;
            }
            Ok(())
        })?;
        Ok(index.purge(place.project.uid)?)
    }
}
