//! Ties between events and the files that they are about.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::path::Path;

use globset::{GlobBuilder, GlobMatcher};
use rigger_core::{Event, Invalid, Kind, glob_stem};
use rigger_store::Reader;

use crate::{Caller, Place, Result};

/// The most events of one kind that are read for one path.
const MOST_TIED: usize = 200;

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
    let matches = |glob: GlobMatcher| {
        let name = path.rsplit('/').next().filter(|_| !pattern.contains('/'));
        name.is_some_and(|name| glob.is_match(name))
            || Path::new(path)
                .ancestors()
                .any(|it| it != Path::new("") && glob.is_match(it))
    };
    holds(pattern.trim_end_matches('/'), path)
        || (glob_stem(pattern) != pattern && glob(pattern).is_ok_and(matches))
}

/// The live events of `kinds` that are tied to `path` or to something under it, in the order of
/// those kinds. Within a kind the ties that name more of the path come first, and then the newer
/// ones.
pub fn tied_to(reader: &Reader, place: &Place, path: &str, kinds: &[Kind]) -> Result<Vec<Event>> {
    let mut patterns = reader.patterns_near(place.id(), glob_stem(path))?;
    patterns.retain(|tie| covers(tie, path) || covers(path, tie));
    let mut events = Vec::new();
    for kind in kinds {
        let mut ties = Vec::new();
        for pattern in &patterns {
            let closeness = glob_stem(pattern).len().min(path.len());
            let ids = reader.tied_by(place.id(), pattern, *kind, MOST_TIED)?;
            ties.extend(ids.into_iter().map(|id| Reverse((closeness, id))));
        }
        ties.sort();
        let mut seen = HashSet::new();
        ties.retain(|Reverse((_, id))| seen.insert(*id));
        for Reverse((_, id)) in ties.into_iter().take(MOST_TIED) {
            events.extend(reader.get::<Event>(id)?);
        }
    }
    Ok(events)
}

pub fn any_gone(caller: &dyn Caller, place: &Place, event: &Event) -> bool {
    event
        .files
        .iter()
        .any(|tie| caller.lacks_file(place, glob_stem(tie)))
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
