//! What `forget` takes out: events with their quotations, or one exact string.

use std::collections::BTreeSet;
use std::fmt;

use crate::Quote;
use crate::quote::{self, Original};
use crate::splice::{self, FORGOTTEN, Field, Replacement};
use crate::{DocumentId, Event, Invalid, Task, Uid, limits};

/// Anything shorter is part of too many words.
const SHORTEST: usize = 4;

#[derive(Debug, Clone)]
pub enum Erasure {
    Events(BTreeSet<Uid>),
    Text(Needle),
}

/// A string to erase, in each form that rigger copies it in. It lives only in memory.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Needle(Vec<String>);

impl fmt::Debug for Needle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(FORGOTTEN)
    }
}

impl Needle {
    pub fn new(text: &str) -> Result<Self, Invalid> {
        let text = crate::text::tidy(text);
        limits::EVENT.check(&text)?;
        if text.chars().count() < SHORTEST || FORGOTTEN.contains(&text) {
            return Err(Invalid::form(
                &text,
                "a string to erase",
                "at least four characters that are not the marker",
            ));
        }
        let mut forms = quote::spellings(&text);
        forms.extend(text.contains('\n').then(|| text.replace('\n', "\r\n")));
        Ok(Self(forms))
    }

    /// The lines of `texts` that are long enough to be told from chance.
    pub fn lines_of<'a>(texts: impl Iterator<Item = &'a str>) -> Self {
        let lines = texts
            .flat_map(str::lines)
            .map(|line| line.trim_matches(['#', '*', ' ']));
        Self(
            lines
                .filter(|line| line.len() >= quote::DISTINCT_BYTES)
                .map(str::to_owned)
                .collect(),
        )
    }

    pub fn forms(&self) -> &[String] {
        &self.0
    }

    /// The same string as a slug or a branch's name spells it, if enough of it is left there.
    pub fn as_slug(&self) -> Option<Self> {
        Self::new(&crate::slug(self.0.first()?, |c| c.is_alphanumeric())).ok()
    }

    pub fn is_in(&self, text: &str) -> bool {
        self.0.iter().any(|form| text.contains(form))
    }

    pub fn replacements(&self, text: &str) -> Vec<Replacement> {
        let found = self
            .0
            .iter()
            .flat_map(|form| text.match_indices(form.as_str()));
        splice::forgetting(found.map(|(at, form)| at..at + form.len()))
    }

    pub fn erased_from(&self, text: &str) -> String {
        splice::apply(text, &self.replacements(text))
    }
}

/// The strings that erasures took out of `old` to give `new`, unless that can be read in more ways
/// than one.
///
/// This is how a teammate's machine learns what to erase from its own backups, though nothing of it
/// is sent.
pub fn taken_out<'a>(old: &'a str, new: &str) -> Option<Vec<&'a str>> {
    // The filter may have taken other things out on the way.
    let markers = splice::markers(new);
    let starts = std::iter::once(0).chain(markers.iter().map(|marker| marker.end));
    let ends = markers.iter().map(|marker| marker.start).chain([new.len()]);
    let kept: Vec<&str> = starts
        .zip(ends)
        .map(|(start, end)| &new[start..end])
        .collect();
    let [first, middle @ .., last] = &kept[..] else {
        return None;
    };
    let inner = old.strip_prefix(first)?.strip_suffix(last)?;
    let gaps = gaps_from_the_left(inner, middle)?;
    if Some(&gaps) != gaps_from_the_right(inner, middle).as_ref() {
        // One string has one length, which settles it.
        let length = inner.len().checked_sub(middle.concat().len())? / (middle.len() + 1);
        let only = inner
            .get(..length)
            .filter(|only| !only.is_empty() && old.replace(only, FORGOTTEN) == new)?;
        return Some(vec![only]);
    }
    let erased = gaps
        .into_iter()
        .zip(markers)
        .filter(|(_, marker)| new[marker.clone()] == *FORGOTTEN);
    Some(
        erased
            .map(|(gap, _)| gap)
            .filter(|gap| splice::markers(gap).is_empty())
            .collect(),
    )
}

fn gaps_from_the_left<'a>(mut text: &'a str, kept: &[&str]) -> Option<Vec<&'a str>> {
    let mut gaps = Vec::new();
    for part in kept {
        let (gap, rest) = text.split_once(part)?;
        gaps.push(gap);
        text = rest;
    }
    gaps.push(text);
    Some(gaps)
}

fn gaps_from_the_right<'a>(mut text: &'a str, kept: &[&str]) -> Option<Vec<&'a str>> {
    let mut gaps = Vec::new();
    for part in kept.iter().rev() {
        let (rest, gap) = text.rsplit_once(part)?;
        gaps.push(gap);
        text = rest;
    }
    gaps.push(text);
    gaps.reverse();
    Some(gaps)
}

/// What erased events were, and what repeated them. Files that were written from the record are
/// cleaned by this.
#[derive(Debug, Clone, Default)]
pub struct Traces {
    pub erased: BTreeSet<Uid>,
    pub events: Vec<Event>,
    /// The tasks that were made from them, as they were.
    pub tasks: Vec<Task>,
    pub entries: Vec<QuotingEntry>,
}

/// A diary entry that quotes an erased event.
#[derive(Debug, Clone, Default)]
pub struct QuotingEntry {
    pub id: DocumentId,
    pub heading: String,
    /// All that any of its revisions quotes.
    pub originals: Vec<Original>,
    /// The texts of the other entries that have its heading.
    pub namesakes: Vec<String>,
}

impl Traces {
    /// `text` without what it repeats of the erased ones among `originals`.
    pub fn blanked(&self, text: &str, originals: &[Original]) -> String {
        let mut quotes: Vec<Quote> = quote::locate(text, originals);
        let mut text = text.to_owned();
        quote::blank(
            &mut Field::quoting(&mut text, limits::DOCUMENT, &mut quotes),
            |of| self.erased.contains(&of),
        );
        text
    }

    /// The texts that a task takes from the event `origin`: all of it, and its head for a title.
    pub fn taken_by_task(&self, origin: Option<Uid>) -> Vec<Original> {
        let origins = self.events.iter().filter(|event| Some(event.uid) == origin);
        let texts =
            origins.flat_map(|event| [event.body.clone(), crate::summary::head(&event.body)]);
        texts.map(|text| Original::plain(origin, &text)).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_was_taken_out_is_read_only_where_it_is_certain() {
        let read = |old, new: &str| taken_out(old, &new.replace('_', FORGOTTEN));
        assert_eq!(
            read("use pear71 or plum9.", "use _ or _."),
            Some(vec!["pear71", "plum9"])
        );
        assert_eq!(read("two pears two pears", "_ _"), Some(vec!["two pears"]));
        assert_eq!(
            read("a [forgotten], pear71", "a _, _"),
            Some(vec!["pear71"])
        );
        assert_eq!(
            read("A=pear71 B=plum9", "A=[redacted secret] B=_"),
            Some(vec!["plum9"])
        );
        assert_eq!(read("two green pears", "_ _"), None);
        assert_eq!(read("use pear71", "drop _"), None);
    }

    #[test]
    fn a_string_of_several_lines_is_erased_also_where_it_was_folded() {
        let needle = Needle::new("pear\r\nplum\r\n").unwrap();
        assert_eq!(
            needle.erased_from("pear\nplum, pear plum, pear"),
            "[forgotten], [forgotten], pear"
        );
        assert!(Needle::new("pin").is_err() && Needle::new("forgot").is_err());
    }
}
