//! What a file's edits are measured from.

use foldhash::{HashMap, HashSet};
use rigger_core::{Number, Uid};

use crate::{Item, Known, Sort, bind, digest};

/// The items that a file listed. After a merge it may hold several states of one.
#[derive(Debug, Default)]
pub struct Base {
    known: Vec<Known>,
    places: HashMap<Uid, Vec<usize>>,
}

impl FromIterator<Known> for Base {
    fn from_iter<I: IntoIterator<Item = Known>>(known: I) -> Self {
        let known: Vec<Known> = known.into_iter().collect();
        let mut places = HashMap::<_, Vec<_>>::default();
        for (at, known) in known
            .iter()
            .enumerate()
            .filter(|(_, known)| known.is_listed())
        {
            places.entry(known.uid).or_default().push(at);
        }
        Self { known, places }
    }
}

impl Base {
    pub fn all(&self) -> &[Known] {
        &self.known
    }

    /// Says which row each of `items` is, as far as the base knows.
    pub fn bind(&self, items: &mut [Item]) {
        bind(items, self.known.iter().filter(|known| !known.is_closed));
    }

    /// Takes from `items` the lines that only repeat another line's item, as a merge leaves them.
    pub fn take_repeats(&self, items: &mut Vec<Item>) -> Vec<Item> {
        if items.iter().all(|item| item.uid.is_some()) {
            return Vec::new();
        }
        let listed = self.known.iter().filter(|known| known.is_listed());
        let texts: HashSet<_> = listed
            .map(|it| {
                (
                    it.sort,
                    it.stage,
                    it.title,
                    if it.sort == Sort::Task { 0 } else { it.body },
                )
            })
            .collect();
        let repeats = |it: &mut Item| {
            // A merge may leave a task's description under either of its lines.
            let body = if it.sort == Sort::Task {
                0
            } else {
                digest(&it.body)
            };
            it.uid.is_none() && texts.contains(&(it.sort, it.stage, digest(&it.title), body))
        };
        items.extract_if(.., repeats).collect()
    }

    /// What `item` was: the state that it shows, else the latest.
    pub fn of(&self, item: &Item) -> Option<&Known> {
        let states = self
            .places
            .get(&item.uid?)?
            .iter()
            .map(|at| &self.known[*at]);
        states.max_by_key(|known| {
            (
                known.is_shown_by(item),
                known.part == item.part,
                known.clocks,
            )
        })
    }

    pub fn is_unedited(&self, item: &Item) -> bool {
        self.of(item).is_some_and(|known| known.is_shown_by(item))
    }

    /// What has no line among `items`.
    pub fn missing_from(&self, items: &[Item]) -> Vec<&Known> {
        let mut seen: HashSet<Uid> = items.iter().filter_map(|item| item.uid).collect();
        self.known
            .iter()
            .rev()
            .filter(|known| seen.insert(known.uid))
            .collect()
    }

    /// The stages whose tasks `items` has in another order, or with a new one among them.
    pub fn reordered_in(&self, items: &[Item]) -> Vec<Number> {
        let shown: HashSet<_> = items.iter().map(|item| (item.stage, item.uid)).collect();
        let listed = self
            .known
            .iter()
            .filter(|it| it.is_listed() && shown.contains(&(it.stage, Some(it.uid))));
        let before = task_order(listed.map(|it| (it.sort, it.stage, Some(it.uid))));
        let after = task_order(items.iter().map(|it| (it.sort, it.stage, it.uid)));
        after
            .iter()
            .filter(|(stage, order)| before.get(stage) != Some(order))
            .map(|(stage, _)| *stage)
            .collect()
    }

    /// Whether bound `items` hold anything that the record has not been given.
    pub fn is_edited_in(&self, items: &[Item]) -> bool {
        !items.iter().all(|item| self.is_unedited(item))
            || self
                .missing_from(items)
                .iter()
                .any(|known| known.is_listed())
            || !self.reordered_in(items).is_empty()
    }
}

fn task_order(
    items: impl Iterator<Item = (Sort, Option<Number>, Option<Uid>)>,
) -> HashMap<Number, Vec<Option<Uid>>> {
    let mut order = HashMap::<_, Vec<_>>::default();
    let mut seen = HashSet::default();
    for (_, stage, uid) in
        items.filter(|(sort, _, uid)| *sort == Sort::Task && (uid.is_none() || seen.insert(*uid)))
    {
        order
            .entry(stage.unwrap_or_default())
            .or_default()
            .push(uid);
    }
    order
}
