//! Where a hub lies, and which files it has.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use rigger_core::{Language, limits};
use rigger_git::Checkout;
use rigger_hub::Part;
use rigger_os::file;
use rigger_workspace::{Context, Error, OnDisk, Place, Result};
use unicode_normalization::UnicodeNormalization;

use super::base::base;
use super::file::File;

/// A hub's directory, and the names under which it has its parts.
pub(crate) struct Folder {
    pub dir: PathBuf,
    pub names: BTreeMap<Part, String>,
    /// The language of those names, if there are any.
    pub language: Option<Language>,
}

impl Folder {
    pub fn open(dir: PathBuf) -> Self {
        let mut names = BTreeMap::new();
        let mut language = None;
        let mut found: Vec<String> = std::fs::read_dir(&dir)
            .into_iter()
            .flatten()
            .flatten()
            .filter_map(|it| it.file_name().into_string().ok())
            .collect();
        // Russian names sort last, and so win in a folder that has both.
        found.sort();
        for name in found {
            if let Some((part, of)) = Part::named(&name.nfc().collect::<String>()) {
                language = language.max(Some(of).filter(|_| part != Part::Readme));
                names.insert(part, name);
            }
        }
        Self {
            dir,
            names,
            language,
        }
    }

    /// The hub at `given`, else this worktree's copy of the one that the project remembers.
    pub fn of(cx: &Context, place: &Place, given: Option<&Path>) -> Result<Self> {
        let dir = given.map(|dir| cx.path(dir)).or_else(|| own_dir(place));
        dir.map(Self::open).ok_or_else(|| {
            Error::missing(
                format!("{} has no hub yet", place.name()),
                "name its folder with `--hub DIR`",
            )
        })
    }

    pub fn is_hub(&self) -> bool {
        self.language.is_some()
    }

    pub fn name(&self, part: Part, language: Language) -> String {
        self.names
            .get(&part)
            .cloned()
            .unwrap_or_else(|| part.name(self.language.unwrap_or(language)).to_owned())
    }

    /// The files of `parts`, and apart from them the errors of those that cannot be read.
    pub(super) fn files(
        &self,
        cx: &Context,
        place: &Place,
        parts: &[Part],
    ) -> Result<(Vec<File>, Vec<file::Error>)> {
        let mut files = Vec::new();
        let mut unreadable = Vec::new();
        for &part in parts {
            let name = self.name(part, place.project.lang);
            let path = self.dir.join(&name);
            match file::read_if_present(&path, limits::DOCUMENT) {
                Ok(text) => {
                    let remembered = cx.read(|reader| base(reader, place.id(), &path))?;
                    let mut file = File::new(part, name, path, text, remembered);
                    cx.read(|reader| file.compare_with_record(reader, place.id()))?;
                    files.push(file);
                }
                Err(error) => unreadable.push(error),
            }
        }
        Ok((files, unreadable))
    }
}

/// Where the hub at `dir` lies within the project, if it does. Each worktree has its own copy
/// there.
fn within(place: &Place, dir: &Path) -> Option<PathBuf> {
    let repository = place.checkout().map(|checkout| checkout.common_dir);
    let worktree = dir
        .ancestors()
        .find_map(Checkout::at)
        .filter(|it| Some(&it.common_dir) == repository.as_ref());
    let tops = worktree
        .map(|it| it.root)
        .into_iter()
        .chain([PathBuf::from(&place.project.path), place.root.clone()]);
    { tops }.find_map(|top| dir.strip_prefix(top).ok().map(Path::to_owned))
}

/// The path under which a project remembers the hub at `dir`, whichever worktree that is in.
pub(super) fn lasting_path(place: &Place, dir: &Path) -> String {
    let path = within(place, dir).map_or(dir.to_owned(), |inside| {
        joined(Path::new(&place.project.path), &inside)
    });
    path.to_string_lossy().into_owned()
}

fn joined(top: &Path, inside: &Path) -> PathBuf {
    top.components().chain(inside.components()).collect()
}

/// This worktree's copy of the project's hub. A hub that git does not track has only one.
pub fn own_dir(place: &Place) -> Option<PathBuf> {
    let usual = PathBuf::from(place.project.hub_path.as_ref()?);
    let Some(own) = within(place, &usual).map(|inside| joined(&place.root, &inside)) else {
        return Some(usual);
    };
    let has_own =
        own == usual || own.exists() || !usual.exists() || rigger_git::file::was_committed(&usual);
    Some(if has_own { own } else { usual })
}

/// Every worktree's copy.
pub(crate) fn all_dirs(place: &Place) -> BTreeSet<PathBuf> {
    let Some(usual) = place.project.hub_path.as_ref().map(PathBuf::from) else {
        return BTreeSet::new();
    };
    let linked = place
        .checkout()
        .into_iter()
        .flat_map(|checkout| Checkout::linked_to(&checkout.common_dir));
    let inside = within(place, &usual);
    let copies = linked.filter_map(|worktree| Some(joined(&worktree.root, inside.as_ref()?)));
    copies.chain(own_dir(place)).chain([usual]).collect()
}

/// Waits until no other process writes the project's hub.
pub(super) fn lock(cx: &Context, place: &Place) -> Result<std::fs::File> {
    cx.lock(&format!("hub-{}", place.id()))
}
