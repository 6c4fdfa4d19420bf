//! Which directories are a project's, for what assistants keep by directory.

use std::path::{Path, PathBuf};

use rigger_assistants::{ASSISTANTS, Archive, Home};
use rigger_core::Project;
use rigger_git::Checkout;
use rigger_workspace::{Context, OnDisk, Place, Result};

pub(super) struct Territory {
    /// The tops of its worktrees, also of those that are gone.
    pub roots: Vec<PathBuf>,
    others: Vec<Project>,
    common_dir: Option<PathBuf>,
}

impl Territory {
    pub fn of(cx: &Context, place: &Place) -> Result<Self> {
        let mut others = cx.projects()?;
        let mut roots = vec![place.root.clone(), place.project.path.clone().into()];
        if others.iter().any(|it| it.id == place.id()) {
            let known = cx.read(|reader| Ok(reader.worktrees(place.id())?))?;
            roots.extend(
                known
                    .into_iter()
                    .map(|worktree| PathBuf::from(worktree.path)),
            );
        }
        let common_dir = place.checkout().map(|checkout| checkout.common_dir);
        roots.extend(
            common_dir
                .iter()
                .flat_map(|dir| Checkout::linked_to(dir))
                .map(|it| it.root),
        );
        roots.sort();
        roots.dedup();
        others.retain(|it| it.id != place.id());
        Ok(Self {
            roots,
            others,
            common_dir,
        })
    }

    /// The top of the worktree that `dir` is in, unless a nearer project or repository has it.
    pub fn root_of<'a>(&self, dir: &'a Path) -> Option<&'a Path> {
        for folder in dir.ancestors() {
            if self.roots.iter().any(|root| root == folder) {
                return Some(folder);
            }
            let is_ours = |inner: Checkout| {
                self.common_dir
                    .as_ref()
                    .is_some_and(|own| inner.common_dir.starts_with(own))
            };
            if self.others.iter().any(|it| Path::new(&it.path) == folder)
                || Checkout::at(folder).is_some_and(|it| !is_ours(it))
            {
                return None;
            }
        }
        None
    }
}

/// The assistants whose archives can be read, by name.
pub(super) fn archives(cx: &Context) -> Vec<(&'static str, Archive, Home)> {
    let moved = |variable: &str| cx.folder_in(variable);
    let known = ASSISTANTS
        .iter()
        .filter_map(|it| Some((it.name, it.archive?, it.home(&moved).ok()?)));
    known.collect()
}
