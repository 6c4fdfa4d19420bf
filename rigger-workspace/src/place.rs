//! Which project a command is about, and which of its working directories.

use std::path::Path;

use rigger_core::text::{cut, one_line};
use rigger_core::{EVERYWHERE, Project, ProjectId, ProjectKind};
use rigger_domain::projects;
use rigger_git::{Checkout, Repository};
use rigger_store::{Reader, Writer};

use crate::{Clock, Context, Error, OnDisk, Place, Result};

/// What lies at and above the working directory.
struct Surroundings {
    nearest: Option<Place>,
    /// A repository that is nearer than any project, and is not recorded.
    unrecorded: Option<Checkout>,
}

impl Context {
    pub fn projects(&self) -> Result<Vec<Project>> {
        if self.has_record() {
            self.read(|reader| Ok(reader.projects()?))
        } else {
            self.check_not_in_a_run().map(|()| Vec::new())
        }
    }

    /// Every project, the retired ones too.
    pub fn all_places(&self) -> Result<Vec<Place>> {
        Ok(self.projects()?.into_iter().map(Place::of).collect())
    }

    /// Where a person's own rules are, if they have any.
    pub fn place_of_rules(&self) -> Result<Option<Place>> {
        self.is_project(EVERYWHERE)?
            .then(|| self.place(Some(EVERYWHERE)))
            .transpose()
    }

    /// The named project, else every one that is in the work.
    pub fn named_or_all(&self, name: Option<&str>) -> Result<Vec<Place>> {
        match name {
            Some(_) => Ok(vec![self.place(name)?]),
            None => Ok(self
                .projects()?
                .into_iter()
                .filter(|it| it.retired_at.is_none())
                .map(Place::of)
                .collect()),
        }
    }

    /// Reads something about `places`. With none there may be no record, and none is made.
    pub fn read_about<T: Default>(
        &self,
        places: &[Place],
        read: impl FnOnce(&Reader) -> rigger_domain::Result<T>,
    ) -> Result<T> {
        if places.is_empty() {
            Ok(T::default())
        } else {
            self.read(|reader| Ok(read(reader)?))
        }
    }

    pub fn is_project(&self, name: &str) -> Result<bool> {
        Ok(self.has_record()
            && self
                .read(|reader| Ok(reader.project_named(name)?))?
                .is_some())
    }

    /// The name of the project that is meant by its name in other capitals, or by a path in it.
    pub fn project_meant(&self, word: &str) -> Option<String> {
        let projects = self.projects().ok()?;
        let mut alike = projects
            .iter()
            .filter(|it| it.name.to_lowercase() == word.to_lowercase());
        match (alike.next(), alike.next()) {
            (Some(only), None) => Some(only.name.clone()),
            (None, _) if word == "." || word.contains(['/', '\\']) => {
                let dir = Some(self.path(word)).filter(|dir| dir.exists())?;
                let around = surroundings_of(&dir, &projects);
                around
                    .nearest
                    .filter(|_| around.unrecorded.is_none())
                    .map(|place| place.project.name)
            }
            _ => None,
        }
    }

    /// The recorded project that the working directory is in. This records nothing.
    pub fn here(&self) -> Result<Option<Place>> {
        Ok(self.surroundings(&self.projects()?).nearest)
    }

    /// The named project, else the one that the working directory is in.
    pub fn place(&self, name: Option<&str>) -> Result<Place> {
        let projects = match name {
            Some(name) if self.has_record() => {
                Vec::from_iter(self.read(|reader| Ok(reader.project_named(name)?))?)
            }
            _ => self.projects()?,
        };
        let Surroundings {
            nearest,
            unrecorded,
        } = self.surroundings(&projects);
        match (name, nearest) {
            (None, Some(place)) => Ok(place),
            (Some(_), Some(place)) => Ok(place),
            (Some(name), _) => projects
                .into_iter()
                .find(|it| it.name == name)
                .map(Place::of)
                .ok_or_else(|| {
                    let name = cut(&one_line(name), 60).into_owned();
                    Error::missing(
                        format!("there is no project named '{name}'"),
                        "`rigger project list` shows the names",
                    )
                }),
            (None, None) => match unrecorded {
                Some(checkout) if moved(&projects, &checkout).is_some() => self.record(&checkout),
                Some(_) => Err(Error::missing(
                    "this repository is not recorded yet",
                    "`rigger context` records it",
                )),
                None => Err(Error::missing(
                    format!(
                        "{} is in no project and no git repository",
                        self.settings.dir.display()
                    ),
                    "name a project, or record this folder with `rigger project add .`",
                )),
            },
        }
    }

    /// As [`place`](Self::place), but a repository that is not recorded yet is recorded.
    pub fn place_or_record(&self, name: Option<&str>) -> Result<Place> {
        if name.is_some() {
            return self.place(name);
        }
        match self.surroundings(&self.projects()?) {
            Surroundings {
                unrecorded: Some(checkout),
                ..
            } => self.record(&checkout),
            Surroundings {
                nearest: Some(place),
                ..
            } => Ok(place),
            _ => self.place(None),
        }
    }

    /// The project to try a write on. A repository that is not recorded stands in as an empty
    /// project.
    pub fn place_to_rehearse(&self, name: Option<&str>) -> Result<Place> {
        match self
            .surroundings(&self.projects()?)
            .unrecorded
            .filter(|_| name.is_none())
        {
            Some(checkout) => Ok(Place::of(crate::on_disk::project_at(
                &checkout.root,
                self.now(),
            ))),
            None => self.place(name),
        }
    }

    pub fn check_not_retired(&self, place: &Place) -> Result<()> {
        if place.project.retired_at.is_none() {
            return Ok(());
        }
        self.read(|reader| Ok(projects::check_not_retired(reader, place)?))
    }

    /// Changes a project as it is stored at this moment.
    pub(crate) fn change_project(
        &self,
        place: &Place,
        change: impl FnOnce(&Writer, &mut Project) -> Result<()>,
    ) -> Result<Project> {
        self.write(|writer| {
            let mut project = projects::current(writer, place)?;
            change(writer, &mut project)?;
            writer.save_project(&mut project)?;
            Ok(project)
        })
    }

    /// The project that a new entry goes to.
    pub fn place_to_write(&self, name: Option<&str>) -> Result<Place> {
        let place = self.place_or_record(name)?;
        self.check_not_retired(&place).map(|()| place)
    }

    /// The project that holds a row found by its id, which must be the named one if there is a
    /// name.
    pub fn place_of(&self, project: ProjectId, name: Option<&str>, what: &str) -> Result<Place> {
        let owner = self
            .read(|reader| Ok(reader.project(project)?))?
            .map(|it| it.name)
            .unwrap_or_default();
        match name {
            Some(name) if name != owner && owner != EVERYWHERE => {
                self.place(Some(name))?;
                Err(Error::missing(
                    format!("{what} belongs to {owner}, not to {name}"),
                    "",
                ))
            }
            _ => self.place(Some(&owner)),
        }
    }

    fn surroundings(&self, projects: &[Project]) -> Surroundings {
        surroundings_of(&self.path(""), projects)
    }

    pub fn record(&self, checkout: &Checkout) -> Result<Place> {
        // Editors start servers there, and it is a repository wherever dotfiles are kept in git.
        if self
            .settings
            .variable("HOME")
            .or(self.settings.variable("USERPROFILE"))
            .is_some_and(|home| self.path(home) == checkout.root)
        {
            return Err(Error::refused(
                "this is the home directory, which is not recorded unasked",
                "name a project; `rigger project add ~` records this one",
            ));
        }
        let mut new = crate::on_disk::project_at(&checkout.root, self.now());
        let moved = moved(&self.projects()?, checkout).cloned();
        let project = self.write(|writer| {
            let projects = writer.projects()?;
            // Another process may have got here first.
            if let Some(known) = projects
                .iter()
                .find(|it| it.git_dir == new.git_dir || it.path == new.path)
            {
                return Ok(known.clone());
            }
            if let Some(mut project) = moved {
                self.notice(format!(
                    "{} has moved from {} to {}",
                    project.name, project.path, new.path
                ));
                projects::relocate(writer, &mut project, new)?;
                return Ok(project);
            }
            let names = [new.name.clone()]
                .into_iter()
                .chain((2..).map(|serial| format!("{}-{serial}", new.name)));
            new.name = { names }
                .find(|name| name != EVERYWHERE && projects.iter().all(|it| it.name != *name))
                .unwrap_or_default();
            self.notice(format!("recorded {} as the project {}", new.path, new.name));
            if let Some(twin) = projects
                .iter()
                .find(|it| it.root_commit.is_some() && it.root_commit == new.root_commit)
            {
                self.notice(format!(
                    "{} has the same history and keeps its own record; a `git worktree` would \
                     share it",
                    twin.name
                ));
            }
            Ok(writer.add_project(new)?)
        })?;
        Ok(Place {
            project,
            root: checkout.root.clone(),
            is_inside: true,
        })
    }
}

fn surroundings_of(dir: &Path, projects: &[Project]) -> Surroundings {
    let mut unrecorded = None;

    for root in dir.ancestors() {
        let checkout = Checkout::at(root);
        let same_repository = |project: &&Project| {
            checkout
                .as_ref()
                .zip(project.git_dir.as_ref())
                .is_some_and(|(it, known)| it.common_dir == Path::new(known))
        };
        let found = projects
            .iter()
            .find(|it| Path::new(&it.path) == root)
            .or_else(|| projects.iter().find(same_repository))
            .or_else(|| {
                projects
                    .iter()
                    .find(|it| checkout.is_none() && is_same_folder(it, root))
            });
        if let Some(project) = found {
            // A submodule is part of the project around it.
            let unrecorded = unrecorded.filter(|inner: &Checkout| {
                !checkout
                    .as_ref()
                    .is_some_and(|outer| inner.common_dir.starts_with(&outer.common_dir))
            });
            let place = Place {
                project: project.clone(),
                root: root.to_owned(),
                is_inside: true,
            };
            return Surroundings {
                nearest: Some(place),
                unrecorded,
            };
        }
        unrecorded = unrecorded.or(checkout);
    }
    Surroundings {
        nearest: None,
        unrecorded,
    }
}

/// Whether `folder` is where `project`, a folder of some repository, lies in another worktree of
/// that repository.
fn is_same_folder(project: &Project, folder: &Path) -> bool {
    let own = Path::new(&project.path);
    if project.kind != ProjectKind::Folder || own.file_name() != folder.file_name() {
        return false;
    }
    let locate = |path: &Path| {
        let checkout = path.ancestors().find_map(Checkout::at)?;
        Some((
            path.strip_prefix(&checkout.root).ok()?.to_owned(),
            checkout.common_dir,
        ))
    };
    locate(own).is_some_and(|own| Some(own) == locate(folder))
}

/// The one project whose directory and repository are gone, and whose root commit and remote
/// `checkout` has.
fn moved<'a>(projects: &'a [Project], checkout: &Checkout) -> Option<&'a Project> {
    let is_gone = |project: &Project| {
        let paths = [Some(&project.path), project.git_dir.as_ref()];
        paths
            .into_iter()
            .flatten()
            .all(|path| !Path::new(path).exists())
    };
    let mut lost = projects
        .iter()
        .filter(|it| it.root_commit.is_some() && is_gone(it))
        .peekable();
    lost.peek()?;
    let repository = Repository::open(checkout).ok()?;
    let mut same = lost.filter(|it| {
        it.remote == repository.remote() && it.root_commit.iter().all(|root| repository.has(root))
    });
    same.next().filter(|_| same.next().is_none())
}
