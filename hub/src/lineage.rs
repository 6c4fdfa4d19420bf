//! A file's earlier bases. After git has swapped the file, its edits are measured from the one that it is closest to.

use foldhash::{HashMap, HashSet};
use rigger_core::Uid;
use serde::{Deserialize, Serialize};

use crate::{Item, Known, bind};

/// How a base differed from the one after it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Earlier {
    /// Of the file's text.
    pub digest: i64,
    had: Vec<Known>,
    lacked: Vec<Uid>,
}

impl Earlier {
    pub fn between(digest: i64, old: &[Known], new: &[Known]) -> Self {
        let (before, after): (HashSet<_>, HashMap<_, _>) =
            (old.iter().map(|it| it.uid).collect(), new.iter().map(|it| (it.uid, it)).collect());
        let had = old.iter().filter(|it| after.get(&it.uid) != Some(it)).cloned().collect();
        Self { digest, had, lacked: new.iter().map(|it| it.uid).filter(|uid| !before.contains(uid)).collect() }
    }

    fn undo(&self, mut base: Vec<Known>) -> Vec<Known> {
        let lacked: HashSet<_> = self.lacked.iter().collect();
        let mut had: HashMap<_, _> = self.had.iter().map(|it| (it.uid, it)).collect();
        base.retain(|it| !lacked.contains(&it.uid));
        for known in &mut base {
            if let Some(old) = had.remove(&known.uid) {
                known.clone_from(old);
            }
        }
        base.extend(self.had.iter().filter(|it| had.contains_key(&it.uid)).cloned());
        base
    }
}

/// Of `base` and those before it, newest first, the newest from which `items` differ least.
pub fn closest(mut items: Vec<Item>, base: Vec<Known>, earlier: &[Earlier]) -> Vec<Known> {
    bind(&mut items, &base);
    earlier.iter().for_each(|earlier| bind(&mut items, &earlier.had));
    let listed: HashMap<Uid, Known> = items.iter().filter_map(Known::of).map(|it| (it.uid, it)).collect();
    let distance = |base: &Vec<Known>| {
        let present = || base.iter().filter(|it| !it.is_gone);
        let shared = present().filter(|it| listed.contains_key(&it.uid)).count();
        present().filter(|it| listed.get(&it.uid) != Some(it)).count() + listed.len().saturating_sub(shared)
    };
    let mut steps = earlier.iter();
    std::iter::successors(Some(base), |base| Some(steps.next()?.undo(base.clone())))
        .min_by_key(distance)
        .unwrap_or_default()
}
