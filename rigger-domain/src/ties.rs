//! Ties between events and the files that they are about.

use std::cell::LazyCell;
use std::cmp::Reverse;
use std::collections::HashSet;
use std::ops::RangeInclusive;
use std::path::Path;

use globset::{GlobBuilder, GlobMatcher};
use rigger_core::{Event, Invalid, Kind, Timestamp, glob_stem};
use rigger_store::Reader;

use crate::{Caller, Place, Result};

/// The most events of one kind that are read for one path.
const MOST_TIED: usize = 200;
/// How many renames of one file are followed.
const MOST_RENAMES: usize = 20;

pub fn glob(pattern: &str) -> Result<GlobMatcher, Invalid> {
    let glob = GlobBuilder::new(pattern).literal_separator(true).build();
    glob.map(|glob| glob.compile_matcher())
        .map_err(|_| Invalid::form(pattern, "a glob", "a pattern such as src/**/*.rs"))
}

fn holds(folder: &str, path: &str) -> bool {
    path.strip_prefix(folder)
        .is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

/// Whether `pattern` names `path` or a folder above it. A glob with no folder, such as `*.sql`,
/// applies at any depth.
pub fn covers(pattern: &str, path: &str) -> bool {
    coverage(pattern)(path)
}

/// [`covers`] for many paths.
pub fn coverage(pattern: &str) -> impl Fn(&str) -> bool {
    let is_glob = glob_stem(pattern) != pattern;
    let glob = LazyCell::new(move || glob(pattern).ok());
    move |path| {
        let matches = |glob: &GlobMatcher| {
            let name = path.rsplit('/').next().filter(|_| !pattern.contains('/'));
            let mut folders = Path::new(path)
                .ancestors()
                .filter(|it| *it != Path::new(""));
            name.is_some_and(|name| glob.is_match(name)) || folders.any(|it| glob.is_match(it))
        };
        holds(pattern.trim_end_matches('/'), path)
            || (is_glob && glob.as_ref().is_some_and(matches))
    }
}

/// A pattern that applies to a file, for the events that were written in some period.
struct Tie {
    pattern: String,
    period: RangeInclusive<Timestamp>,
}

fn patterns_of(reader: &Reader, place: &Place, path: &str) -> Result<Vec<String>> {
    let mut patterns = reader.patterns_near(place.id(), glob_stem(path))?;
    let is_under_path = coverage(path);
    patterns.retain(|tie| covers(tie, path) || is_under_path(tie));
    Ok(patterns)
}

/// When another file last took leave of `name`, before `until`. The notes of before went with it.
fn vacated_at(
    caller: &dyn Caller,
    place: &Place,
    name: &str,
    until: Timestamp,
) -> Option<Timestamp> {
    let mut departures = caller.renames_from(place, name).into_iter();
    // A rename on another branch has left nothing here.
    let last =
        departures.find(|it| it.old == name && it.at < until && !is_gone(caller, place, &it.new));
    last.map(|it| it.at)
}

/// The ties of `path`, and those of the names that it had before.
fn ties_of(caller: &dyn Caller, reader: &Reader, place: &Place, path: &str) -> Result<Vec<Tie>> {
    let mut ties = Vec::new();
    if !reader.has_ties(place.id())? {
        return Ok(ties);
    }
    let always = || Timestamp::MIN..=Timestamp::MAX;
    let mut name = path.to_owned();
    let mut until = Timestamp::MAX;
    for turn in 0..MOST_RENAMES {
        let mut vacated = None;
        for pattern in patterns_of(reader, place, &name)? {
            let is_there = || !caller.lacks_file(place, glob_stem(&pattern));
            if pattern == name && is_there() {
                vacated = vacated_at(caller, place, &name, until);
                // A note from the very second of the rename may be about either file, so both keep it.
                let from = vacated.unwrap_or(Timestamp::MIN);
                ties.push(Tie {
                    pattern,
                    period: from..=until,
                });
            // A folder that is still there keeps its notes when a file leaves it.
            } else if turn == 0 || !is_there() {
                ties.push(Tie {
                    pattern,
                    period: always(),
                });
            }
        }
        let mut arrivals = caller.renames_to(place, &name).into_iter();
        let Some(arrival) = arrivals.find(|it| it.at <= until && Some(it.at) >= vacated) else {
            break;
        };
        name = arrival.old;
        until = arrival.at;
    }
    Ok(ties)
}

/// The live events of `kinds` that are tied to `path` or to something under it, in the order of
/// those kinds. Within a kind the ties that name more of the path come first, and then the newer
/// ones.
pub fn tied_to(
    caller: &dyn Caller,
    reader: &Reader,
    place: &Place,
    path: &str,
    kinds: &[Kind],
) -> Result<Vec<Event>> {
    let ties = ties_of(caller, reader, place, path)?;
    let mut events = Vec::new();
    for kind in kinds {
        let mut tied = Vec::new();
        for tie in &ties {
            let closeness = glob_stem(&tie.pattern).len().min(path.len());
            let ids = reader.tied_by(place.id(), &tie.pattern, *kind, MOST_TIED)?;
            tied.extend(
                ids.into_iter()
                    .map(|id| (Reverse((closeness, id)), &tie.period)),
            );
        }
        tied.sort_by_key(|(order, _)| *order);
        let mut seen = HashSet::new();
        for (Reverse((_, id)), period) in tied {
            if seen.len() < MOST_TIED
                && !seen.contains(&id)
                && let Some(event) = reader
                    .get::<Event>(id)?
                    .filter(|it| period.contains(&it.at))
            {
                seen.insert(id);
                events.push(event);
            }
        }
    }
    Ok(events)
}

/// The name under which it is there: its own, or one that it was given since.
pub(crate) fn present_name(caller: &dyn Caller, place: &Place, path: &str) -> Option<String> {
    let mut names = vec![path.to_owned()];
    for _ in 0..MOST_RENAMES {
        let name = names.pop()?;
        if !caller.lacks_file(place, &name) {
            return Some(name);
        }
        names.extend(
            caller
                .renames_from(place, &name)
                .into_iter()
                .rev()
                .map(|it| it.new),
        );
    }
    None
}

fn is_gone(caller: &dyn Caller, place: &Place, path: &str) -> bool {
    present_name(caller, place, path).is_none()
}

pub fn any_gone(caller: &dyn Caller, place: &Place, event: &Event) -> bool {
    event
        .files
        .iter()
        .any(|tie| is_gone(caller, place, glob_stem(tie)))
}

#[cfg(test)]
mod tests {
    use super::covers;

    #[test]
    fn a_tie_covers_files_folders_and_globs() {
        for pattern in [
            "src/db/pool.rs",
            "src",
            "src/db/",
            "src/**/*.rs",
            "*.rs",
            "src/*",
        ] {
            assert!(covers(pattern, "src/db/pool.rs"), "{pattern}");
        }
        for pattern in ["src/d", "src/*.rs", "*.sql", "lib/**"] {
            assert!(!covers(pattern, "src/db/pool.rs"), "{pattern}");
        }
        assert!(covers("app/[id]/page.tsx", "app/[id]/page.tsx"));
    }
}
