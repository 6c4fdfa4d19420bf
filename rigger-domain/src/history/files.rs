//! The commits of a file, a folder or a glob.

use rigger_core::glob_stem;
use rigger_store::history::{Lineage, Serial};

use crate::{Result, ties};

/// The commits that changed what `pattern` names, newest first. A file is followed through its
/// renames.
pub fn changing(lineage: &Lineage, pattern: &str) -> Result<Vec<Serial>> {
    let of_file = changing_file(lineage, pattern)?;
    if !of_file.is_empty() {
        return Ok(of_file);
    }
    Ok(lineage.changing_under(glob_stem(pattern), ties::coverage(pattern))?)
}

pub fn changing_file(lineage: &Lineage, path: &str) -> Result<Vec<Serial>> {
    let mut commits = Vec::new();
    let mut name = path.to_owned();
    let mut until = (i64::MAX, 0);
    loop {
        let renames = lineage.history.renames_to(lineage.project, &name)?;
        let arrival = renames
            .into_iter()
            .filter(|it| lineage.holds(it.commit) && lineage.order(it.commit) < until)
            .max_by_key(|it| lineage.order(it.commit));
        // Before it arrived, and after it left, the name was another file's.
        let from = arrival
            .as_ref()
            .map_or((i64::MIN, 0), |it| lineage.order(it.commit));
        let all = lineage.changing(&name)?.into_iter();
        let is_within = |it: &Serial| {
            let is_clear = (from.0 + 1..until.0).contains(&lineage.node(*it).seconds());
            is_clear || (from..until).contains(&lineage.order(*it))
        };
        commits.extend(all.filter(is_within));
        let Some(arrival) = arrival else {
            return Ok(commits);
        };
        name = arrival.old;
        until = from;
    }
}

/// At most `limit` of `commits`, which are newest first: the first one, and the newest that are not
/// routine.
pub fn worth_telling(lineage: &Lineage, commits: &[Serial], limit: usize) -> Vec<Serial> {
    let Some((first, later)) = commits.split_last().filter(|_| commits.len() > limit) else {
        return commits.to_vec();
    };
    let later = later.iter().filter(|it| !lineage.node(**it).is_routine());
    std::iter::once(first)
        .chain(later)
        .copied()
        .take(limit)
        .collect()
}
