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
    let covers = ties::coverage(pattern);
    let mut commits = lineage.changing_under(glob_stem(pattern), &covers)?;
    for rename in lineage
        .history
        .renames_into(lineage.project, glob_stem(pattern))?
    {
        if lineage.holds(rename.commit) && covers(&rename.new) && !covers(&rename.old) {
            commits.extend(changing_file(lineage, &rename.new)?);
        }
    }
    Ok(lineage.newest_first(commits))
}

pub fn changing_file(lineage: &Lineage, path: &str) -> Result<Vec<Serial>> {
    let mut commits = Vec::new();
    let mut name = path.to_owned();
    let mut until = (i64::MAX, 0);
    loop {
        let is_before = |serial: &Serial| {
            lineage.node(*serial).seconds() < until.0 || lineage.order(*serial) < until
        };
        let mut own = lineage.changing(&name)?;
        own.retain(is_before);
        let arrivals = lineage.history.renames_to(lineage.project, &name)?;
        let departures = lineage.history.renames_from(lineage.project, &name)?;
        // Before it arrived, or another file left, the name was not its own.
        let mut former = None;
        for (place, serial) in own.into_iter().enumerate() {
            let has_left = departures
                .iter()
                .any(|it| it.commit == serial && it.old == name);
            former = arrivals.iter().find(|it| it.commit == serial);
            if has_left && former.is_none() && (place > 0 || !commits.is_empty()) {
                break;
            }
            commits.push(serial);
            if former.is_some() {
                break;
            }
        }
        let Some(arrival) = former else {
            return Ok(commits);
        };
        until = lineage.order(arrival.commit);
        name = arrival.old.clone();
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
