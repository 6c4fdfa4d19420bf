//! History with each commit's files, newest first, a batch at a time.

use crate::packs::FOR_ALL_TREES;
use crate::packs::{Objects, Packs};
use crate::renames::renames;
use std::collections::BTreeMap;

use foldhash::HashMap;
use gix::ObjectId;
use gix::objs::FindExt;
use rigger_core::{Logged, Timestamp};

use crate::{Repository, changes, commit};

/// Fewer commits than this are not worth a thread.
const SHORTEST_RUN: usize = 64;
/// Each thread has its own caches, and more of them would cost more memory than they save time.
const MOST_THREADS: usize = 4;

/// A commit that has been reached, and whose files are not known yet.
struct Step {
    logged: Logged,
    tree: ObjectId,
    parent_tree: Option<ObjectId>,
}

pub struct Log<'a> {
    repository: &'a Repository,
    shallow: Vec<ObjectId>,
    reached: BTreeMap<(Timestamp, ObjectId), Step>,
    trees: HashMap<ObjectId, ObjectId>,
}

impl Repository {
    pub fn log(&self, tips: &[String]) -> Log<'_> {
        let mut log = Log {
            repository: self,
            shallow: self.shallow(),
            reached: BTreeMap::new(),
            trees: HashMap::default(),
        };
        for tip in tips.iter().filter_map(|tip| self.find(tip)) {
            log.reach(tip, &mut |_| false);
        }
        log
    }
}

impl Log<'_> {
    pub fn is_done(&self) -> bool {
        self.reached.is_empty()
    }

    /// Up to `most` further commits. The walk does not go past one that `is_known`. Other threads find their files, while this one does `meanwhile`.
    pub fn next_batch(
        &mut self,
        most: usize,
        mut is_known: impl FnMut(&str) -> bool,
        meanwhile: impl FnOnce(),
    ) -> Vec<Logged> {
        let mut steps = Vec::new();
        while steps.len() < most
            && let Some(((_, id), mut step)) = self.reached.pop_last()
        {
            if self.shallow.contains(&id) {
                step.logged.parents.clear();
            }
            let mut trees = Vec::new();
            // A parent that cannot be read ends the history there.
            step.logged.parents.retain(|parent| {
                let id = ObjectId::from_hex(parent.as_bytes()).ok();
                let tree = id.and_then(|id| self.reach(id, &mut is_known));
                trees.extend(tree);
                tree.is_some()
            });
            step.parent_tree = trees.first().copied();
            steps.push(step);
        }
        self.find_files(&mut steps, meanwhile);
        steps.into_iter().map(|step| step.logged).collect()
    }

    /// Gives a commit's tree, and queues the commit if it is new.
    fn reach(&mut self, id: ObjectId, is_known: &mut impl FnMut(&str) -> bool) -> Option<ObjectId> {
        if let Some(tree) = self.trees.get(&id) {
            return Some(*tree);
        }
        let mut bytes = Vec::new();
        let read = self
            .repository
            .git
            .objects
            .find_commit(&id, &mut bytes)
            .ok()?;
        let tree = read.tree();
        self.trees.insert(id, tree);
        let hash = id.to_string();
        if !is_known(&hash) {
            let logged = Logged {
                hash,
                ..commit::logged(&read)
            };
            self.reached.insert(
                (logged.at, id),
                Step {
                    logged,
                    tree,
                    parent_tree: None,
                },
            );
        }
        Some(tree)
    }

    fn find_files(&self, steps: &mut [Step], meanwhile: impl FnOnce()) {
        let packs = &Packs::open(&self.repository.git);
        let threads = std::thread::available_parallelism().map_or(1, usize::from);
        // A tree is stored as a change to its neighbour's, so each thread takes commits in a row.
        let length = steps
            .len()
            .div_ceil(threads.min(MOST_THREADS))
            .max(SHORTEST_RUN);
        std::thread::scope(|scope| {
            for run in steps.chunks_mut(length) {
                let repository = self.repository.git.clone();
                scope.spawn(move || {
                    let mut objects = Objects::new(&repository, packs, FOR_ALL_TREES);
                    for step in run {
                        step.find_files(&mut objects);
                    }
                });
            }
            meanwhile();
        });
    }
}

impl Step {
    fn find_files(&mut self, objects: &mut Objects) {
        let changes = changes::between(objects, self.parent_tree, self.tree);
        // What a merge brings in was renamed by the commits that it merges.
        let renames = if self.logged.is_merge() {
            Vec::new()
        } else {
            renames(objects, &changes.added, &changes.deleted)
        };
        self.logged.files = changes.listed(renames);
    }
}
