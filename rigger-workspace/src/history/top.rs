//! The files at the top of a project, and what can be imported from there.

use rigger_os::file;

use crate::{OnDisk, Place};

const CHANGELOG_BYTES: usize = 16 << 10;
const CHANGELOGS: &[&str] = &["changelog", "changes", "history", "news"];
const DECISION_FOLDERS: &[&str] = &[
    "adr",
    "adrs",
    "decisions",
    "architecture/decisions",
    "architecture/adr",
    "decision-records",
];
const BEADS: &[&str] = &[".beads/issues.jsonl", ".beads/beads.jsonl"];
const BACKLOGS: &[&str] = &["backlog", ".backlog"];
const MEMORY_BANKS: &[&str] = &["memory-bank", "cline_docs"];
/// The names of the plans that are only read, without their ending.
pub const PLANS: &[&str] = &["roadmap", "todo", "plan"];

rigger_core::words! {
    /// A sort of thing to import, by its option.
    Source, "a source" {
        Adr = "adr", Beads = "beads", Backlog = "backlog", Changelog = "changelog", Plan = "plan", Docs = "docs",
    }
}

pub struct Importable {
    pub source: Source,
    /// From the top of the project.
    pub path: String,
}

pub fn importable(place: &Place) -> Vec<Importable> {
    Top::of(place).importable()
}

/// The names at the top of a project.
pub(super) struct Top<'a> {
    place: &'a Place,
    names: Vec<String>,
}

impl<'a> Top<'a> {
    pub fn of(place: &'a Place) -> Self {
        let entries = std::fs::read_dir(&place.root)
            .into_iter()
            .flatten()
            .flatten();
        let names = entries.filter_map(|entry| entry.file_name().into_string().ok());
        Self {
            place,
            names: names.collect(),
        }
    }

    pub fn has(&self, name: &str) -> bool {
        self.names.iter().any(|it| it == name)
    }

    /// The entry that is called `stem`, in any case and as any sort of text.
    pub fn named(&self, stem: &str) -> Option<&str> {
        let has_ending = |ending: &str| {
            self.names.iter().find(|name| {
                name.split_at_checked(stem.len())
                    .is_some_and(|(own, rest)| {
                        own.eq_ignore_ascii_case(stem) && rest.eq_ignore_ascii_case(ending)
                    })
            })
        };
        [".md", ".markdown", ".rst", ".txt", ""]
            .into_iter()
            .find_map(has_ending)
            .map(String::as_str)
    }

    pub fn text(&self, name: &str, most_bytes: usize) -> Option<String> {
        let text = file::read_loosely(&self.place.own_file(name)?, most_bytes)?;
        Some(rigger_core::text::tidy(&text))
    }

    fn exists(&self, path: &str) -> bool {
        path.split('/').next().is_some_and(|first| self.has(first))
            && self.place.root.join(path).exists()
    }

    pub fn decisions(&self) -> impl Iterator<Item = String> {
        let under = |parent: &'static str| {
            DECISION_FOLDERS
                .iter()
                .map(move |it| format!("{parent}{it}"))
        };
        ["docs/", "doc/", ""]
            .into_iter()
            .flat_map(under)
            .filter(|folder| self.exists(folder))
    }

    /// The name and the start of the first of these that no hub has written, since that only repeats the record.
    fn own_text(&self, stems: &[&str]) -> Option<(&str, String)> {
        let names = stems.iter().filter_map(|stem| self.named(stem));
        let mut texts = names.filter_map(|name| Some((name, self.text(name, CHANGELOG_BYTES)?)));
        texts.find(|(_, text)| !rigger_hub::is_generated(text))
    }

    pub fn changelog(&self) -> Option<(&str, String)> {
        self.own_text(CHANGELOGS)
    }

    pub fn importable(&self) -> Vec<Importable> {
        let mut found = Vec::new();
        let mut add = |source, path: Option<&str>| {
            found.extend(path.map(|path| Importable {
                source,
                path: path.to_owned(),
            }))
        };
        let first = |paths: &[&'static str]| paths.iter().copied().find(|path| self.exists(path));
        for folder in self.decisions() {
            add(Source::Adr, Some(&folder));
        }
        add(Source::Beads, first(BEADS));
        add(
            Source::Backlog,
            BACKLOGS
                .iter()
                .copied()
                .find(|folder| self.exists(&format!("{folder}/tasks"))),
        );
        add(
            Source::Changelog,
            self.changelog()
                .map(|(name, _)| name)
                .or(first(&["debian/changelog"])),
        );
        for stem in PLANS {
            add(Source::Plan, self.own_text(&[stem]).map(|(name, _)| name));
        }
        add(Source::Docs, first(MEMORY_BANKS));
        found
    }
}
