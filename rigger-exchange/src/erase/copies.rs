//! The files that rigger has written from the record. Whatever new kind of file holds text is
//! listed here.

use std::path::{Path, PathBuf};

use rigger_core::erasure::Erasure;
use rigger_core::limits;
use rigger_os::file;
use rigger_store::{FILE_NAME, Store};
use rigger_workspace::{Clock, Error, Result};

use super::cleaner::Cleaner;
use super::run_files;
use crate::hub;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Sort {
    /// A backup, or a record that a restore set aside.
    Record,
    /// What a killed process left of one.
    Scrap,
    Hub,
    /// A diary outside the hub, or a hub file that an export displaced.
    Markdown,
    Run,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Copy {
    pub path: PathBuf,
    pub sort: Sort,
}

fn sort_beside_the_record(path: &Path) -> Option<Sort> {
    let name = path.file_name()?.to_str()?;
    if name.starts_with(".draft-") || name.starts_with("record.orphan") {
        return Some(Sort::Scrap);
    }
    let is_record =
        name.starts_with("record.") && (name.ends_with(".bak") || name.ends_with(".db"));
    (is_record && name != FILE_NAME).then_some(Sort::Record)
}

impl Cleaner<'_> {
    /// The copies that the erasure changes. Every copy of the record is one, since it is compacted
    /// too.
    pub fn holding(&self) -> Result<Vec<Copy>> {
        let Self { cx, place, .. } = *self;
        let data = &cx.settings.data_dir;
        let mut markdown: Vec<PathBuf> =
            cx.read(|reader| Ok(reader.setting(place.id(), hub::DIARIES)?))?;
        markdown.extend(file::in_folder(
            &data.join("displaced").join(place.id().to_string()),
        ));
        let texts = [
            (Sort::Hub, hub::generated_files(cx, place)?),
            (Sort::Markdown, markdown),
            (Sort::Run, run_files::of_project(cx, place.id())),
        ];
        let mut copies = Vec::new();
        for (sort, paths) in texts {
            let all = paths.into_iter().map(|path| Copy { path, sort });
            copies.extend(all.filter(|copy| copy.path.exists() && self.may_change(copy)));
        }
        for path in file::in_folder(data) {
            copies.extend(sort_beside_the_record(&path).map(|sort| Copy { path, sort }));
        }
        Ok(copies)
    }

    /// A file that cannot be read may, and is then named as not cleaned.
    fn may_change(&self, copy: &Copy) -> bool {
        match copy.sort {
            Sort::Run => run_files::holds(self, &copy.path),
            _ => !file::read(&copy.path, limits::DOCUMENT)
                .is_ok_and(|old| self.cleaned(&old.text) == old.text),
        }
    }

    /// Markdown as the erasure leaves it.
    fn cleaned(&self, text: &str) -> String {
        match self.erasure {
            Erasure::Events(_) => rigger_hub::erase_events(text, self.traces),
            Erasure::Text(needle) => rigger_hub::erase_string(text, needle),
        }
    }

    /// Cleans each of `copies`, and names those where that failed.
    pub fn clean_all(&self, copies: &[Copy]) -> Vec<String> {
        let mut failed = Vec::new();
        for (done, copy) in copies.iter().enumerate() {
            self.cx.progress("erasing", done, Some(copies.len()));
            // A backup may have been pruned meanwhile.
            if let Some(error) = self.clean(copy).err().filter(|_| copy.path.exists()) {
                failed.push(format!("{}: {error}", copy.path.display()));
            }
        }
        failed
    }

    fn clean(&self, Copy { path, sort }: &Copy) -> Result<()> {
        match sort {
            Sort::Record => Ok(Store::rewrite_copy(path, |copy| self.clean_record(copy))?),
            Sort::Scrap => Ok(Store::remove_scrap(path)?),
            Sort::Hub => hub::rewrite(self.cx, self.place, path, |text| self.cleaned(text)),
            Sort::Run => run_files::clean(self, path).map_err(Error::at(path)),
            Sort::Markdown => {
                let old = file::read(path, limits::DOCUMENT)?;
                Ok(file::replace(path, &old.encode(&self.cleaned(&old.text)))?)
            }
        }
    }

    pub fn clean_record(&self, store: &Store) -> rigger_store::Result<()> {
        store.erase(
            self.cx.now(),
            self.place.project.uid,
            self.erasure,
            &|base| self.cleaned(base),
        )
    }
}
