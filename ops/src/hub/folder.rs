//! A hub's files on disk, each beside its base.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use rigger_core::{Language, limits};
use rigger_hub::{Filter, Known, Part, Sheet, closest, is_generated};
use rigger_os::file::{self, Text};
use rigger_store::HubFile;
use unicode_normalization::UnicodeNormalization;

use super::base::{base, known, other_ancestors, text_digest, was_put_back};
use crate::{Context, Error, Place, Result};

/// A hub's directory, and the names under which it has its parts.
pub(crate) struct Folder {
    pub dir: PathBuf,
    pub names: BTreeMap<Part, String>,
    /// The language of those names, if there are any.
    pub language: Option<Language>,
}

/// One of the files that hold items.
pub(super) struct File {
    pub part: Part,
    pub name: String,
    pub path: PathBuf,
    /// `None` if there is no such file.
    pub text: Option<Text>,
    pub base: Option<HubFile>,
    /// Whether it is still what the record last read or wrote.
    pub is_as_based: bool,
    /// Whether git has put back a text that the record has moved on from. That is no edit.
    pub is_earlier: bool,
}

impl Folder {
    pub fn open(dir: PathBuf) -> Self {
        let (mut names, mut language) = (BTreeMap::new(), None);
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
        Self { dir, names, language }
    }

    /// The hub at `given`, else the one that the project remembers.
    pub fn of(cx: &Context, place: &Place, given: Option<&Path>) -> Result<Self> {
        let dir = given.map(|dir| cx.path(dir)).or_else(|| place.project.hub_path.clone().map(PathBuf::from));
        dir.map(Self::open).ok_or_else(|| {
            Error::missing(format!("{} has no hub yet", place.name()), "name its folder with `--hub DIR`")
        })
    }

    pub fn is_hub(&self) -> bool {
        self.language.is_some()
    }

    pub fn name(&self, part: Part, language: Language) -> String {
        self.names.get(&part).cloned().unwrap_or_else(|| part.name(self.language.unwrap_or(language)).to_owned())
    }

    /// The files of `parts`, and apart from them the errors of those that cannot be read.
    pub(super) fn files(&self, cx: &Context, place: &Place, parts: &[Part]) -> Result<(Vec<File>, Vec<file::Error>)> {
        let (mut files, mut unreadable) = (Vec::new(), Vec::new());
        for &part in parts {
            let name = self.name(part, place.project.lang);
            let path = self.dir.join(&name);
            match file::read_if_present(&path, limits::DOCUMENT) {
                Ok(text) => {
                    let base = cx.read(|reader| base(reader, place.id(), &path))?;
                    let both = text.as_ref().zip(base.as_ref());
                    let is_as_based = both.is_some_and(|(it, base)| text_digest(&it.text) == base.digest);
                    let is_earlier = !is_as_based && both.is_some_and(|(it, base)| was_put_back(base, &path, &it.text));
                    files.push(File { part, name, path, text, base, is_as_based, is_earlier });
                }
                Err(error) => unreadable.push(error),
            }
        }
        Ok((files, unreadable))
    }
}

impl File {
    pub fn sheet(&self) -> Option<Sheet> {
        Some(Sheet { part: self.part, text: self.text.as_ref()?.text.clone(), is_writable: false })
    }

    pub fn known(&self) -> Vec<Known> {
        self.base.as_ref().map(|base| known(&base.items)).unwrap_or_default()
    }

    /// The base that its edits were made from. After a switch of branches that need not be the newest.
    pub fn edited_from(&self, filter: Filter) -> Vec<Known> {
        match self.base.as_ref().map(|base| other_ancestors(base, &self.path)).filter(|earlier| !earlier.is_empty()) {
            Some(earlier) => closest(rigger_hub::read(&Vec::from_iter(self.sheet()), filter), self.known(), &earlier),
            None => self.known(),
        }
    }

    pub fn is_generated(&self) -> bool {
        self.text.as_ref().is_some_and(|it| is_generated(&it.text))
    }
}

/// Waits until no other process writes the project's hub.
pub(super) fn lock(cx: &Context, place: &Place) -> Result<std::fs::File> {
    cx.lock(&format!("hub-{}", place.id()))
}
