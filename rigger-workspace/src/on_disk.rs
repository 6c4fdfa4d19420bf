//! A project's directory, and what lies in it.

use std::path::{Path, PathBuf};

use rigger_core::text::{cut, one_line};
use rigger_core::{Project, ProjectKind, Timestamp};
use rigger_domain::projects;
use rigger_git::{Checkout, Repository};

use crate::{Error, Place, Result};

/// How many commits a command walks before it leaves the rest to the background.
pub(crate) const QUICK_WALK: usize = 2000;

/// What a [`Place`] is on this machine.
pub trait OnDisk {
    /// A project's own directory.
    fn of(project: Project) -> Self;

    fn checkout(&self) -> Option<Checkout>;

    /// The directory to run the project's commands in.
    fn directory(&self) -> Result<&Path>;

    /// The plain file at `path` from its top. A link that leads out of the project gives none.
    fn own_file(&self, path: &str) -> Option<PathBuf>;
}

impl OnDisk for Place {
    fn of(project: Project) -> Self {
        let home = PathBuf::from(&project.path);
        let may_be_bare = project.kind == ProjectKind::Repo && !home.join(".git/index").exists();
        let git_dir = project
            .git_dir
            .as_deref()
            .filter(|_| may_be_bare)
            .map(Path::new);
        let root = git_dir
            .and_then(Checkout::usual_of_bare)
            .map_or(home, |checkout| checkout.root);
        Self {
            project,
            root,
            is_inside: false,
        }
    }

    fn checkout(&self) -> Option<Checkout> {
        if self.project.kind == ProjectKind::Repo {
            Checkout::at(&self.root)
        } else {
            None
        }
    }

    fn directory(&self) -> Result<&Path> {
        if self.project.kind == ProjectKind::Service || !self.root.is_dir() {
            let hint = format!(
                "`rigger project set {} --path DIR` says where it is",
                self.word()
            );
            return Err(Error::missing(
                format!(
                    "{} has no directory at {}",
                    self.name(),
                    self.root.display()
                ),
                hint,
            ));
        }
        Ok(&self.root)
    }

    fn own_file(&self, path: &str) -> Option<PathBuf> {
        let file = dunce::canonicalize(self.root.join(path)).ok()?;
        (file.starts_with(&self.root) && file.is_file()).then_some(file)
    }
}

/// The project that the directory `root` would be.
pub fn project_at(root: &Path, now: Timestamp) -> Project {
    let checkout = Checkout::at(root);
    let repository = checkout
        .as_ref()
        .and_then(|checkout| Repository::open(checkout).ok());
    let root = checkout.as_ref().map_or(root, Checkout::home);
    let name = one_line(&root.file_name().unwrap_or_default().to_string_lossy());
    let name = Some(name.trim_end_matches(".git")).filter(|name| !name.is_empty());
    Project {
        kind: if checkout.is_some() {
            ProjectKind::Repo
        } else {
            ProjectKind::Folder
        },
        path: root.to_string_lossy().into_owned(),
        git_dir: checkout
            .as_ref()
            .map(|checkout| checkout.common_dir.to_string_lossy().into_owned()),
        root_commit: repository.as_ref().and_then(|it| it.root(QUICK_WALK)),
        remote: repository.as_ref().and_then(Repository::remote),
        ..projects::without_directory(&cut(name.unwrap_or("project"), 90), now)
    }
}
