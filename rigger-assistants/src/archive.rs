//! Where an assistant keeps its past conversations and its memories.

use std::path::{Path, PathBuf};

use rigger_os::file;
use walkdir::WalkDir;

use crate::assistant::Archive;
use crate::home::Home;

/// The files with this extension that lie between the two depths, by name.
fn files(dir: &Path, least: usize, most: usize, extension: &str) -> Vec<PathBuf> {
    let walk = WalkDir::new(dir)
        .min_depth(least)
        .max_depth(most)
        .follow_links(true)
        .sort_by_file_name();
    let paths = walk
        .into_iter()
        .flatten()
        .filter(|it| it.file_type().is_file())
        .map(walkdir::DirEntry::into_path);
    paths
        .filter(|path| path.extension().is_some_and(|it| it == extension))
        .collect()
}

impl Home {
    /// Gemini CLI's folders, each with the directory that it is for.
    fn gemini_projects(&self) -> impl Iterator<Item = (PathBuf, PathBuf)> {
        file::in_folder(&self.dir.join("tmp"))
            .into_iter()
            .filter_map(|folder| {
                let root = file::read_loosely(&folder.join(".project_root"), 4096)?;
                Some((folder, root.trim().into()))
            })
    }

    /// Those of all projects. A file that does not say where its conversation was held comes with that.
    pub fn transcripts(&self, archive: Archive) -> Vec<(PathBuf, Option<PathBuf>)> {
        let all = |dir: PathBuf, least, most, root: Option<PathBuf>| {
            files(&dir, least, most, "jsonl")
                .into_iter()
                .map(move |path| (path, root.clone()))
        };
        match archive {
            Archive::Claude => all(self.dir.join("projects"), 2, 2, None).collect(),
            Archive::Codex => {
                let folders = ["sessions", "archived_sessions"].into_iter();
                folders
                    .flat_map(|name| all(self.dir.join(name), 1, 4, None))
                    .collect()
            }
            Archive::Gemini => {
                let projects = self.gemini_projects();
                projects
                    .flat_map(|(folder, root)| all(folder.join("chats"), 1, 1, Some(root)))
                    .collect()
            }
        }
    }

    /// The memory files for a project with these working directories. Codex keeps one for all projects.
    pub fn memories(&self, archive: Archive, roots: &[PathBuf]) -> Vec<PathBuf> {
        let folders: Vec<PathBuf> = match archive {
            Archive::Claude => roots.iter().map(|root| self.claudes_memory(root)).collect(),
            Archive::Codex => {
                return Vec::from_iter(
                    Some(self.dir.join("memories/MEMORY.md")).filter(|it| it.is_file()),
                );
            }
            Archive::Gemini => {
                let own = self
                    .gemini_projects()
                    .filter(|(_, root)| roots.contains(root));
                own.map(|(folder, _)| folder.join("memory")).collect()
            }
        };
        let mut paths: Vec<PathBuf> = folders
            .iter()
            .flat_map(|folder| files(folder, 1, 2, "md"))
            .collect();
        paths.sort();
        paths.dedup();
        paths
    }

    fn claudes_memory(&self, root: &Path) -> PathBuf {
        let chosen = |settings: PathBuf| {
            let settings: serde_json::Value =
                serde_json::from_str(&file::read_loosely(&settings, 1 << 20)?).ok()?;
            let folder = settings["autoMemoryDirectory"].as_str()?;
            match folder.strip_prefix("~/") {
                Some(rest) => Some(dirs::home_dir()?.join(rest)),
                None => Some(PathBuf::from(folder)).filter(|it| it.is_absolute()),
            }
        };
        let dashed = root
            .to_string_lossy()
            .replace(|c: char| !c.is_ascii_alphanumeric(), "-");
        chosen(self.dir.join("settings.json"))
            .unwrap_or_else(|| self.dir.join("projects").join(dashed).join("memory"))
    }
}
