//! Which of the files that a commit added are files that it deleted.

use crate::packs::Objects;
use std::hash::BuildHasher;

use foldhash::{HashMap, HashSet};
use gix::ObjectId;
use gix::bstr::ByteSlice;

use crate::changes::File;

/// With more pairs than this, a file is compared only with those of its own name.
const MOST_PAIRS: usize = 40_000;
/// A larger file is renamed only if it is unchanged.
const MOST_COMPARED_BYTES: u64 = 2 << 20;
/// As in git, a file was renamed if half of it is the same.
const LEAST_LIKENESS: f64 = 0.5;

/// How many bytes a file has in each distinct line, sorted by the lines' hashes.
struct Profile {
    lines: Vec<(u64, usize)>,
    bytes: usize,
}

impl Profile {
    fn read(objects: &mut Objects, blob: ObjectId) -> Option<Self> {
        let size = objects.repository.find_header(blob).ok()?.size();
        if size > MOST_COMPARED_BYTES {
            return None;
        }
        let data = objects.read(blob)?;
        let hasher = foldhash::fast::FixedState::default();
        let measure = |line: &[u8]| (hasher.hash_one(line), line.len() + 1);
        let mut lines: Vec<_> = data.lines().map(measure).collect();
        lines.sort_unstable();
        Some(Self {
            lines,
            bytes: data.len(),
        })
    }

    /// The share of the larger file that the other has too.
    fn likeness(&self, other: &Self) -> f64 {
        let larger = self.bytes.max(other.bytes).max(1) as f64;
        if (self.bytes.min(other.bytes) as f64) < larger * LEAST_LIKENESS {
            return 0.0;
        }
        let mut others = other.lines.iter().peekable();
        let mut common = 0;
        for line in &self.lines {
            while others.next_if(|other| *other < line).is_some() {}
            common += others.next_if_eq(&line).map_or(0, |(_, bytes)| *bytes);
        }
        common as f64 / larger
    }
}

fn name_of(file: &File) -> &[u8] {
    file.path.rsplit_str("/").next().unwrap_or_default()
}

/// Pairs of indexes into `added` and `deleted` that are one file, each index at most once.
pub(crate) fn renames(
    objects: &mut Objects,
    added: &[File],
    deleted: &[File],
) -> Vec<(usize, usize)> {
    let mut pairs = unchanged(added, deleted);
    let mut taken_new: HashSet<usize> = pairs.iter().map(|pair| pair.0).collect();
    let mut taken_old: HashSet<usize> = pairs.iter().map(|pair| pair.1).collect();
    let new_left: Vec<usize> = (0..added.len())
        .filter(|at| !taken_new.contains(at))
        .collect();
    let old_left: Vec<usize> = (0..deleted.len())
        .filter(|at| !taken_old.contains(at))
        .collect();
    let are_many = new_left.len() * old_left.len() > MOST_PAIRS;
    let group_of = |file| if are_many { name_of(file) } else { &[] };
    let mut groups = HashMap::<&[u8], (Vec<usize>, Vec<usize>)>::default();
    for at in new_left {
        groups.entry(group_of(&added[at])).or_default().0.push(at);
    }
    for at in old_left {
        groups.entry(group_of(&deleted[at])).or_default().1.push(at);
    }

    let mut alike = Vec::new();
    for (new, old) in groups.values() {
        if !(1..=MOST_PAIRS).contains(&(new.len() * old.len())) {
            continue;
        }
        let mut profile =
            |files: &[File], at: usize| Some((at, Profile::read(objects, files[at].blob)?));
        let old: Vec<_> = old.iter().filter_map(|at| profile(deleted, *at)).collect();
        for (new, own) in new.iter().filter_map(|at| profile(added, *at)) {
            let scored = old
                .iter()
                .map(|(old, other)| (own.likeness(other), new, *old));
            alike.extend(scored.filter(|(likeness, ..)| *likeness >= LEAST_LIKENESS));
        }
    }
    alike.sort_by(|a, b| b.0.total_cmp(&a.0).then((a.1, a.2).cmp(&(b.1, b.2))));
    for (_, new, old) in alike {
        if !taken_new.contains(&new) && taken_old.insert(old) {
            taken_new.insert(new);
            pairs.push((new, old));
        }
    }
    pairs
}

/// The files that moved and kept their content. Among copies, one of the same name goes first.
fn unchanged(added: &[File], deleted: &[File]) -> Vec<(usize, usize)> {
    let mut by_blob = HashMap::<ObjectId, Vec<usize>>::default();
    for (at, file) in deleted.iter().enumerate() {
        by_blob.entry(file.blob).or_default().push(at);
    }
    let mut pairs = Vec::new();
    for (new, file) in added.iter().enumerate() {
        if let Some(copies) = by_blob
            .get_mut(&file.blob)
            .filter(|copies| !copies.is_empty())
        {
            let namesake = copies
                .iter()
                .position(|old| name_of(&deleted[*old]) == name_of(file));
            pairs.push((new, copies.remove(namesake.unwrap_or(0))));
        }
    }
    pairs
}
