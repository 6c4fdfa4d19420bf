//! Ties between events and the files that they are about.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::path::{Component, Path};

use globset::{GlobBuilder, GlobMatcher};
use rigger_core::text::joined;
use rigger_core::{Event, Invalid, Kind, glob_stem};
use rigger_store::Reader;
use unicode_normalization::UnicodeNormalization;

use crate::{Context, Error, Place, Result};

/// The most events of one kind that are read for one path.
const MOST_TIED: usize = 200;

/// A file, folder or glob as it was typed, relative to the top of the worktree and with `/` between its parts.
pub(crate) fn pattern(cx: &Context, place: &Place, typed: &str) -> Result<String> {
    let from_here = cx.path(typed);
    let from_top = cx.path(place.root.join(typed));
    // People and assistants give paths from the top of the repository wherever they stand.
    let path = if !place.is_inside && !from_here.starts_with(&place.root) || !from_here.exists() && from_top.exists() {
        from_top
    } else {
        from_here
    };
    let inside =
        path.strip_prefix(&place.root).ok().filter(|it| !it.components().any(|part| part == Component::ParentDir));
    let inside = inside.filter(|inside| *inside != Path::new("")).ok_or_else(|| {
        Error::refused(
            format!("{typed} is not inside {}", place.root.display()),
            "name a file, a folder or a glob of the project",
        )
    })?;
    Ok(joined(inside.iter().map(|part| part.to_string_lossy()), "/").nfc().collect())
}

pub fn glob(pattern: &str) -> Result<GlobMatcher, Invalid> {
    let glob = GlobBuilder::new(pattern).literal_separator(true).build();
    glob.map(|glob| glob.compile_matcher())
        .map_err(|_| Invalid::form(pattern, "a glob", "a pattern such as src/**/*.rs"))
}

fn holds(folder: &str, path: &str) -> bool {
    path.strip_prefix(folder).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

/// Whether `pattern` names `path` or a folder above it. A glob with no folder, such as `*.sql`, applies at any depth.
pub fn covers(pattern: &str, path: &str) -> bool {
    let matches = |glob: GlobMatcher| {
        let name = path.rsplit('/').next().filter(|_| !pattern.contains('/'));
        name.is_some_and(|name| glob.is_match(name))
            || Path::new(path).ancestors().any(|it| it != Path::new("") && glob.is_match(it))
    };
    holds(pattern.trim_end_matches('/'), path) || (glob_stem(pattern) != pattern && glob(pattern).is_ok_and(matches))
}

/// The live events of `kinds` that are tied to `path` or to something under it, in the order of those kinds.
/// Within a kind the ties that name more of the path come first, and then the newer ones.
pub(crate) fn tied_to(reader: &Reader, place: &Place, path: &str, kinds: &[Kind]) -> Result<Vec<Event>> {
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

pub(crate) fn any_gone(place: &Place, event: &Event) -> bool {
    let is_gone = |tie: &String| {
        let stem = glob_stem(tie);
        // Ties are kept composed, and some file systems keep names decomposed.
        [stem.to_owned(), stem.nfd().collect()].iter().all(|name| place.root.join(name).symlink_metadata().is_err())
    };
    event.files.iter().any(is_gone) && place.root.is_dir()
}

#[cfg(test)]
mod tests {
    use super::covers;

    #[test]
    fn a_tie_covers_files_folders_and_globs() {
        for pattern in ["src/db/pool.rs", "src", "src/db/", "src/**/*.rs", "*.rs", "src/*"] {
            assert!(covers(pattern, "src/db/pool.rs"), "{pattern}");
        }
        for pattern in ["src/d", "src/*.rs", "*.sql", "lib/**"] {
            assert!(!covers(pattern, "src/db/pool.rs"), "{pattern}");
        }
        assert!(covers("app/[id]/page.tsx", "app/[id]/page.tsx"));
    }
}
