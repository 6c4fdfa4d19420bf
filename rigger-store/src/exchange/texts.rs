//! The texts of a line, and the three ways in which something is taken out of them.

use std::ops::Range;

use rigger_core::erasure::{Needle, Traces, taken_out};
use rigger_core::limits::{self, Limit};
use rigger_core::splice::{self, FORGOTTEN, Field};
use rigger_core::{Quote, Uid, quote};
use serde::Deserialize;
use serde_json::Value as Json;

use super::line::{BODY, Entity, Line, QUOTES};
use crate::secrets::{self, Secret};

/// Every shared column that holds what somebody wrote. The filter and `forget` go by this list.
pub(crate) const TEXTS: &[(Entity, &[&str])] = &[
    (
        Entity::Project,
        &[
            "about",
            "tag_prefix",
            "mark_code",
            "accent",
            "accent2",
            "form",
            "docs_url",
        ],
    ),
    (Entity::Version, &["title", "notes", "registries"]),
    (
        Entity::Task,
        &["title", "description", "aliases", "labels", "source"],
    ),
    (
        Entity::Event,
        &[
            "body",
            "principle",
            "asked_by",
            "writer",
            "files",
            "source",
            "branch",
        ],
    ),
    (Entity::Document, &["title", "slug"]),
    (Entity::Revision, &["body", "writer"]),
];

fn limit(entity: Entity, name: &str) -> Limit {
    match name {
        _ if !entity.knows(name) => limits::DOCUMENT,
        "notes" => limits::DOCUMENT,
        BODY if entity == Entity::Revision => limits::DOCUMENT,
        BODY | "description" => limits::EVENT,
        "writer" | "asked_by" | "registries" => limits::NAME,
        _ => limits::TITLE,
    }
}

impl Line {
    /// The fields that may hold what somebody wrote. Any unknown one may.
    pub(super) fn text_names(&self) -> Vec<String> {
        let listed = TEXTS
            .iter()
            .filter(|(entity, _)| *entity == self.entity)
            .flat_map(|(_, names)| *names);
        let held = listed
            .filter(|name| self.fields.contains_key(**name))
            .map(|name| (*name).to_owned());
        held.chain(self.unknown_fields().cloned()).collect()
    }

    fn quotes(&self) -> Vec<Quote> {
        self.fields
            .get(QUOTES)
            .and_then(|quotes| Vec::deserialize(quotes).ok())
            .unwrap_or_default()
    }

    fn origin(&self) -> Option<Uid> {
        self.text("origin")?.parse().ok()
    }

    /// The events that it repeats.
    pub fn quoted(&self) -> Vec<Uid> {
        self.quotes()
            .iter()
            .map(|quote| quote.of)
            .chain(self.origin())
            .collect()
    }

    /// Hands `edit` each text of one field, and says whether it changed any.
    pub(super) fn edit(&mut self, name: &str, mut edit: impl FnMut(Field) -> bool) -> bool {
        let limit = limit(self.entity, name);
        let mut quotes = if name == BODY {
            self.quotes()
        } else {
            Vec::new()
        };
        let had_quotes = !quotes.is_empty();
        let mut values = Vec::from_iter(self.fields.get_mut(name));
        let mut is_changed = false;
        while let Some(value) = values.pop() {
            match value {
                Json::String(text) => is_changed |= edit(Field::quoting(text, limit, &mut quotes)),
                Json::Array(items) => values.extend(items),
                Json::Object(fields) => values.extend(fields.values_mut()),
                _ => {}
            }
        }
        if is_changed && had_quotes {
            self.set_quotes(&quotes);
        }
        is_changed
    }

    fn set_quotes(&mut self, quotes: &[Quote]) {
        match serde_json::to_value(quotes) {
            Ok(list) if !quotes.is_empty() => self.fields.insert(QUOTES.to_owned(), list),
            _ => self.fields.remove(QUOTES),
        };
    }

    /// Replaces the secrets in its texts.
    pub fn filter(&mut self) {
        for name in &self.text_names() {
            self.edit(name, |mut field| {
                let markers: Vec<_> = secrets::find(field.text)
                    .iter()
                    .map(Secret::replacement)
                    .collect();
                field.replace(&markers);
                true
            });
        }
    }

    /// Erases what it repeats of erased events, and says whether there was any.
    pub fn blank(&mut self, traces: &Traces) -> bool {
        let is_erased = |uid| traces.erased.contains(&uid);
        let mut changed = Vec::new();
        if self.edit(BODY, |mut field| quote::blank(&mut field, is_erased)) {
            changed.push(BODY);
        }
        if self.origin().is_some_and(is_erased) {
            let originals = traces.taken_by_task(self.origin());
            for name in ["title", "description"] {
                let is_as_made = self.stamp(name).clock <= 0;
                let blank = |field: Field| {
                    let blanked = if is_as_made {
                        FORGOTTEN.to_owned()
                    } else {
                        traces.blanked(field.text, &originals)
                    };
                    std::mem::replace(field.text, blanked.clone()) != blanked
                };
                if self.edit(name, blank) {
                    changed.push(name);
                }
            }
        }
        for name in &changed {
            let stamp = self.stamps.entry((*name).to_owned()).or_default();
            stamp.blanked = stamp.blanked.saturating_add(1);
        }
        !changed.is_empty()
    }

    /// Tells a revision what it quotes, where that was found from another revision.
    pub(crate) fn add_quotes(&mut self, found: Vec<Quote>) {
        let mut quotes = self.quotes();
        quotes.extend(found);
        quotes.sort();
        quotes.dedup();
        self.set_quotes(&quotes);
    }

    /// Erases a string from its texts, and says whether any held it.
    pub fn scrub(&mut self, needle: &Needle) -> bool {
        let mut is_changed = false;
        for name in &self.text_names() {
            let scrub = |mut field: Field| {
                let markers = needle.replacements(field.text);
                field.replace(&markers);
                !markers.is_empty()
            };
            let held = if name == "slug" {
                self.scrub_slug(needle)
            } else {
                self.edit(name, scrub)
            };
            if held {
                let stamp = self.stamps.entry(name.clone()).or_default();
                stamp.scrubbed = stamp.scrubbed.saturating_add(1);
            }
            is_changed |= held;
        }
        is_changed
    }

    /// A slug is made from a title, in lower case, and must stay a word that commands take.
    fn scrub_slug(&mut self, needle: &Needle) -> bool {
        self.edit("slug", |field| {
            let spellings = [Some(needle.clone()), needle.as_slug()];
            let held: Vec<Needle> = spellings
                .into_iter()
                .flatten()
                .filter(|it| it.is_in(field.text))
                .collect();
            for spelling in &held {
                *field.text = spelling.erased_from(field.text).replace(['[', ']'], "");
            }
            !held.is_empty()
        })
    }

    /// Whether `forget --text` has changed any of its fields.
    pub fn is_scrubbed(&self) -> bool {
        self.stamps.values().any(|stamp| stamp.scrubbed > 0)
    }

    /// Whether `other` has a value that something has since been erased from in this line.
    pub fn has_erased_from(&self, other: &Self) -> bool {
        let erased = self.stamps.iter().filter(|(_, stamp)| stamp.is_erasure());
        erased.into_iter().any(|(name, stamp)| {
            other.stamp(name) < *stamp && other.fields.get(name) != self.fields.get(name)
        })
    }

    /// The strings that `forget --text` took out of `earlier`, which is this row as it was.
    pub fn scrubbed_from(&self, earlier: &Self) -> Vec<Needle> {
        let mut needles = Vec::new();
        for name in &self.text_names() {
            let stamp = self.stamp(name);
            if stamp.scrubbed == 0 || !stamp.is_same_write(earlier.stamp(name)) {
                continue;
            }
            for (old, new) in earlier.texts(name).into_iter().zip(self.texts(name)) {
                let is_scrubbed_twice = stamp.scrubbed > 1 || earlier.stamp(name).scrubbed > 0;
                let missing = || {
                    let runs = missing_words(old, new).into_iter().map(|span| &old[span]);
                    runs.filter(|run| splice::markers(run).is_empty()).collect()
                };
                let strings = taken_out(old, new)
                    .or_else(|| is_scrubbed_twice.then(missing))
                    .unwrap_or_default();
                needles.extend(
                    strings
                        .into_iter()
                        .filter_map(|string| Needle::new(string).ok()),
                );
            }
        }
        needles
    }

    fn texts(&self, name: &str) -> Vec<&str> {
        match self.fields.get(name) {
            Some(Json::Array(items)) => items.iter().filter_map(Json::as_str).collect(),
            _ => Vec::from_iter(self.text(name)),
        }
    }

    /// Leaves out the fields that two machines may have filled differently when each made this row
    /// by itself.
    pub fn without_doubtful_texts(mut self) -> Self {
        let is_made_once = self.entity == Entity::Task && !self.fields.contains_key("source");
        if !is_made_once {
            let stamps = self.stamps.clone();
            self.fields.retain(|name, _| {
                name == BODY || stamps.get(name).is_some_and(|stamp| stamp.clock > 0)
            });
        }
        self
    }

    /// Where this machine and another have erased different strings from one value, neither may
    /// come back.
    pub(super) fn absorb_scrubs(&mut self, ours: &Self) {
        for name in &self.text_names() {
            let Some((theirs, own)) = self.text(name).zip(ours.text(name)) else {
                continue;
            };
            let stamps = [self.stamp(name), ours.stamp(name)];
            if theirs == own
                || stamps.iter().any(|stamp| stamp.scrubbed == 0)
                || !stamps[0].is_same_write(stamps[1])
            {
                continue;
            }
            let (later, earlier) = if stamps[0] > stamps[1] {
                (theirs, own)
            } else {
                (own, theirs)
            };
            if stamps[0] != stamps[1] && taken_out(earlier, later).is_some() {
                continue;
            }
            let markers = splice::forgetting(missing_words(theirs, own));
            self.edit(name, |mut field| {
                field.replace(&markers);
                true
            });
            let mut stamp = stamps[0].max(stamps[1]);
            stamp.scrubbed = stamp.scrubbed.saturating_add(1);
            self.stamps.insert(name.clone(), stamp);
        }
    }
}

/// The runs of words in `text` that `other` does not have in their place, apart from markers.
fn missing_words(text: &str, other: &str) -> Vec<Range<usize>> {
    let difference = similar::TextDiff::from_words(text, other);
    let mut runs: Vec<Range<usize>> = Vec::new();
    let mut at = 0;
    for change in difference
        .iter_all_changes()
        .filter(|change| change.tag() != similar::ChangeTag::Insert)
    {
        let word = at..at + change.value().len();
        at = word.end;
        if change.tag() == similar::ChangeTag::Equal
            || ["", FORGOTTEN].contains(&change.value().trim())
        {
            continue;
        }
        match runs
            .last_mut()
            .filter(|run| text[run.end..word.start].trim().is_empty())
        {
            Some(run) => run.end = word.end,
            None => runs.push(word),
        }
    }
    runs
}
