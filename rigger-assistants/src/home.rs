//! Where an assistant keeps its settings on this machine.

use std::path::{Path, PathBuf};

use crate::assistant::{Assistant, Folder, NAME};
use crate::error::Error;

/// The folder that a variable names, if it is set.
pub type Variables<'a> = &'a dyn Fn(&str) -> Option<PathBuf>;

#[derive(Debug)]
pub struct Home {
    pub(crate) dir: PathBuf,
    pub(crate) server: PathBuf,
    pub(crate) hooks: Option<PathBuf>,
    pub(crate) skill: PathBuf,
}

impl Folder {
    fn path(&self, user: &Path, moved: Variables) -> PathBuf {
        match self {
            Self::Home(name) => user.join(name),
            Self::HomeOr(name, variable) => moved(variable).unwrap_or_else(|| user.join(name)),
            Self::InHomeOf(name, variable) => moved(variable).as_deref().unwrap_or(user).join(name),
            Self::Config(names) => dirs::config_dir()
                .as_deref()
                .unwrap_or(user)
                .join(PathBuf::from_iter(*names)),
        }
    }
}

impl Assistant {
    pub fn home(&self, moved: Variables) -> Result<Home, Error> {
        let user = dirs::home_dir().ok_or(Error::NoHome)?;
        let dir = self.folder.path(&user, moved);
        let is_moved =
            matches!(self.folder, Folder::HomeOr(_, variable) if moved(variable).is_some());
        let server_dir = if self.server.is_beside && !is_moved {
            &user
        } else {
            &dir
        };
        let skills = self
            .skills_folder
            .as_ref()
            .unwrap_or(&self.folder)
            .path(&user, moved);
        Ok(Home {
            server: server_dir.join(self.server.file),
            hooks: self.hooks.as_ref().map(|hooks| dir.join(hooks.file)),
            skill: skills.join("skills").join(NAME).join("SKILL.md"),
            dir,
        })
    }

    pub fn is_installed(&self, moved: Variables) -> bool {
        self.home(moved)
            .is_ok_and(|home| home.dir.is_dir() || home.server.exists())
            || which::which(self.program).is_ok()
    }
}
