//! What the files at the top of a project say of it. They are read each time, and never stored.

use rigger_core::text::{joined, shell_word};
use rigger_formats::{changelog, introduction};
use rigger_packet::Record;
use rigger_store::secrets::redacted;

use super::top::Top;
use crate::Place;

const README_BYTES: usize = 6 << 10;
const MANIFEST_BYTES: usize = 256 << 10;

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

impl Top<'_> {
    fn description(&self) -> Option<String> {
        let mut manifests = introduction::MANIFESTS
            .into_iter()
            .filter(|name| self.has(name));
        manifests
            .find_map(|name| introduction::description(name, &self.text(name, MANIFEST_BYTES)?))
    }

    fn readable(&self, changelog: Option<&str>, suggests_imports: bool) -> Option<String> {
        let decisions = self.decisions().next();
        let guides = GUIDES.iter().filter_map(|stem| self.named(stem));
        let to_read = Vec::from_iter(guides.chain(changelog).chain(decisions.as_deref()));
        let mut sentences = Vec::new();
        if !to_read.is_empty() {
            sentences.push(format!("To read: {}.", to_read.join(", ")));
        }
        let sources = if suggests_imports {
            self.importable()
        } else {
            Vec::new()
        };
        let options = sources
            .iter()
            .map(|it| format!("`--{} {}`", it.source, shell_word(&it.path)));
        if !sources.is_empty() {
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
    let top = Top::of(place);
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

    let changelog = top.changelog();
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
