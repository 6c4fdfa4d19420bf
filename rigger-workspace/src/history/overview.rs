//! What the files at the top of a project say of it. They are read each time, and never stored.

use rigger_core::text::{joined, shell_word};
use rigger_formats::{changelog, introduction};
use rigger_os::file;
use rigger_packet::Record;
use rigger_store::secrets::redacted;

use crate::{OnDisk, Place};

const README_BYTES: usize = 6 << 10;
const MANIFEST_BYTES: usize = 256 << 10;
const CHANGELOG_BYTES: usize = 16 << 10;

const CHANGELOGS: &[&str] = &["changelog", "changes", "history", "news"];
/// What is worth reading. Files that assistants load themselves are not among them.
const GUIDES: &[&str] = &[
    "readme",
    "architecture",
    "design",
    "contributing",
    "hacking",
    "docs",
    "doc",
    "documentation",
];
const DECISION_FOLDERS: &[&str] = &["adr", "adrs", "decisions", "architecture/decisions"];
const BEADS: &str = ".beads/issues.jsonl";

/// The names at the top of a project.
struct Top<'a> {
    place: &'a Place,
    names: Vec<String>,
}

impl Top<'_> {
    fn has(&self, name: &str) -> bool {
        self.names.iter().any(|it| it == name)
    }

    /// The entry that is called `stem`, in any case and as any sort of text.
    fn named(&self, stem: &str) -> Option<&str> {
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

    fn text(&self, name: &str, most_bytes: usize) -> Option<String> {
        let text = file::read_loosely(&self.place.own_file(name)?, most_bytes)?;
        Some(rigger_core::text::tidy(&text))
    }

    fn description(&self) -> Option<String> {
        let mut manifests = introduction::MANIFESTS
            .into_iter()
            .filter(|name| self.has(name));
        manifests
            .find_map(|name| introduction::description(name, &self.text(name, MANIFEST_BYTES)?))
    }

    fn decisions(&self) -> Option<String> {
        let under = |parent: &'static str| {
            DECISION_FOLDERS
                .iter()
                .map(move |it| format!("{parent}{it}"))
        };
        let folders = ["docs/", "doc/", ""].into_iter().flat_map(under);
        folders
            .filter(|folder| {
                folder
                    .split('/')
                    .next()
                    .is_some_and(|first| self.has(first))
            })
            .find(|folder| self.place.root.join(folder).is_dir())
    }

    fn readable(&self, changelog: Option<&str>, suggests_imports: bool) -> Option<String> {
        let decisions = self.decisions();
        let guides = GUIDES.iter().filter_map(|stem| self.named(stem));
        let to_read = Vec::from_iter(guides.chain(changelog).chain(decisions.as_deref()));
        let mut sentences = Vec::new();
        if !to_read.is_empty() {
            sentences.push(format!("To read: {}.", to_read.join(", ")));
        }
        let beads =
            Some(BEADS).filter(|_| self.has(".beads") && self.place.root.join(BEADS).is_file());
        let sources = [
            ("adr", decisions.as_deref()),
            ("beads", beads),
            ("changelog", changelog),
        ];
        let options: Vec<String> = sources
            .into_iter()
            .filter_map(|(option, path)| Some(format!("`--{option} {}`", shell_word(path?))))
            .collect();
        if suggests_imports && !options.is_empty() {
            sentences.push(format!(
                "`rigger import` takes {}.",
                joined(options, " or ")
            ));
        }
        (!sentences.is_empty()).then(|| sentences.join(" "))
    }
}

/// Adds what the project is, what is not released yet, and what there is to read.
pub fn introduce(place: &Place, record: &mut Record) {
    let entries = std::fs::read_dir(&place.root)
        .into_iter()
        .flatten()
        .flatten();
    let names = entries.filter_map(|entry| entry.file_name().into_string().ok());
    let top = Top {
        place,
        names: names.collect(),
    };
    let readme = top
        .named("readme")
        .and_then(|name| top.text(name, README_BYTES));
    let readme = readme
        .map(|text| introduction::readme(&text))
        .unwrap_or_default();
    if record.state.about.is_none() {
        record.state.about = top
            .description()
            .or(readme.description)
            .as_deref()
            .map(redacted);
    }
    record.state.warning = readme.warning.as_deref().map(redacted);

    let changelogs = CHANGELOGS.iter().filter_map(|stem| top.named(stem));
    let mut texts = changelogs.filter_map(|name| Some((name, top.text(name, CHANGELOG_BYTES)?)));
    // A hub's changelog only repeats the record.
    let changelog = texts.find(|(_, text)| !rigger_hub::is_generated(text));
    if let Some((_, text)) = &changelog {
        record.unreleased = changelog::unreleased(text)
            .iter()
            .map(|item| redacted(item))
            .collect();
    }
    let is_new = record.state.tasks_open == 0 && record.events.iter().all(|event| event.from_git);
    record.state.readable = top.readable(changelog.map(|(name, _)| name), is_new);
}

/// Each text that [`introduce`] took from a file.
pub fn quotations(record: &mut Record) -> impl Iterator<Item = &mut String> {
    let state = &mut record.state;
    state
        .about
        .iter_mut()
        .chain(&mut state.warning)
        .chain(&mut record.unreleased)
}
