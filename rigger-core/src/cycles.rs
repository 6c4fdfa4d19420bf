//! Tasks that wait for each other.
//!
//! A task has a start and an end. Its start waits for the end of each task that it comes after, and
//! for its parent's start. Its end waits for its own start, and for the end of each of its children.

use std::collections::{HashMap, HashSet};

use crate::Uid;

/// All that one task waits for.
#[derive(Debug, Clone)]
pub struct Waiter {
    pub uid: Uid,
    pub after: Vec<Uid>,
    pub parent: Option<Uid>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Bond {
    After(Uid),
    Parent(Uid),
}

/// A bond that `task` must give up.
#[derive(Debug, PartialEq)]
pub struct Cut {
    pub task: Uid,
    pub bond: Bond,
    /// The tasks whose bonds made the cycle.
    pub cycle: Vec<Uid>,
}

/// A bond, with the place of the task that has it.
type Held = (usize, Bond);

#[derive(Clone, Copy)]
struct Wait {
    moment: usize,
    /// None leads from a task's end to its start.
    by: Option<Held>,
}

fn start(task: usize) -> usize {
    2 * task
}

fn end(task: usize) -> usize {
    2 * task + 1
}

/// What each start and each end waits for.
fn waits(tasks: &[Waiter]) -> Vec<Vec<Wait>> {
    let places: HashMap<Uid, usize> = tasks.iter().map(|task| task.uid).zip(0..).collect();
    let mut waits = vec![Vec::new(); 2 * tasks.len()];
    for (at, task) in tasks.iter().enumerate() {
        let mut add = |from: usize, moment, bond: Option<Bond>| {
            let by = bond.map(|bond| (at, bond));
            waits[from].push(Wait { moment, by });
        };
        add(end(at), start(at), None);
        for uid in &task.after {
            if let Some(&first) = places.get(uid) {
                add(start(at), end(first), Some(Bond::After(*uid)));
            }
        }
        if let Some(uid) = task.parent
            && let Some(&parent) = places.get(&uid)
        {
            add(start(at), start(parent), Some(Bond::Parent(uid)));
            add(end(parent), end(at), Some(Bond::Parent(uid)));
        }
    }
    waits
}

/// The cuts that leave no cycle among `tasks`, which are given oldest first. In each cycle the
/// oldest task that comes after another stops waiting for it. A parent is lost only in a cycle of parents.
pub fn cuts(tasks: &[Waiter]) -> Vec<Cut> {
    let waits = waits(tasks);
    let mut is_clear = vec![false; waits.len()];
    let mut is_on_path = vec![false; waits.len()];
    let mut given_up = HashSet::<Held>::new();
    let mut cuts = Vec::new();
    for root in 0..waits.len() {
        // Each moment on the way, with how many of its waits are dealt with.
        let mut path = vec![(root, 0)];
        while let Some((moment, done)) = path.last_mut() {
            let moment = *moment;
            is_on_path[moment] = true;
            let Some(wait) = waits[moment].get(*done).filter(|_| !is_clear[moment]) else {
                is_clear[moment] = true;
                is_on_path[moment] = false;
                path.pop();
                continue;
            };
            if is_clear[wait.moment] || wait.by.is_some_and(|held| given_up.contains(&held)) {
                *done += 1;
                continue;
            } else if !is_on_path[wait.moment] {
                path.push((wait.moment, 0));
                continue;
            }
            let bond_of = |&(moment, done): &(usize, usize)| waits[moment][done].by;
            let first = path
                .iter()
                .rposition(|step| step.0 == wait.moment)
                .unwrap_or_default();
            let cycle: Vec<Held> = path[first..].iter().filter_map(bond_of).collect();
            let Some(&weakest) = cycle
                .iter()
                .min_by_key(|(task, bond)| (matches!(bond, Bond::Parent(_)), *task))
            else {
                break;
            };
            given_up.insert(weakest);
            cuts.push(Cut {
                task: tasks[weakest.0].uid,
                bond: weakest.1,
                cycle: cycle.iter().map(|(task, _)| tasks[*task].uid).collect(),
            });
            let before_cut = path
                .iter()
                .take_while(|step| bond_of(step) != Some(weakest))
                .count();
            for (moment, _) in path.drain(before_cut + 1..) {
                is_on_path[moment] = false;
            }
        }
    }
    cuts
}

impl Bond {
    /// Takes it from what a task waits for.
    pub fn undo(self, after: &mut Vec<Uid>, parent: &mut Option<Uid>) {
        match self {
            Self::After(first) => after.retain(|uid| *uid != first),
            Self::Parent(_) => *parent = None,
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    /// Whether all can be finished, when only ready tasks are.
    fn can_finish(mut open: Vec<Waiter>) -> bool {
        let is_ready = |task: &Waiter, open: &[Waiter]| {
            let find = |uid: Uid| open.iter().find(|it| it.uid == uid);
            let line = std::iter::successors(Some(task), |it| find(it.parent?));
            line.take(20)
                .flat_map(|it| &it.after)
                .all(|uid| find(*uid).is_none())
                && open.iter().all(|it| it.parent != Some(task.uid))
        };
        while let Some(at) = open.iter().position(|task| is_ready(task, &open)) {
            open.remove(at);
        }
        open.is_empty()
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn cuts_are_made_only_when_needed_and_free_every_task(
            bonds in prop::collection::vec((prop::collection::vec(0..14_u8, 0..2), prop::option::of(0..14_u8)), 0..8)
        ) {
            let uid = |number: u8| Uid([number; 16]);
            let mut tasks = Vec::new();
            for (number, (after, parent)) in (0..).zip(bonds) {
                tasks.push(Waiter { uid: uid(number), after: after.into_iter().map(uid).collect(), parent: parent.map(uid) });
            }
            let cuts = cuts(&tasks);
            prop_assert_eq!(cuts.is_empty(), can_finish(tasks.clone()));
            for cut in cuts {
                let task = tasks.iter_mut().find(|task| task.uid == cut.task).unwrap();
                cut.bond.undo(&mut task.after, &mut task.parent);
            }
            prop_assert!(can_finish(tasks));
        }
    }
}
