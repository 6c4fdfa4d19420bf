//! Provenance: where a text repeats an event, so that erasing the event can erase exactly that.

use std::collections::HashMap;
use std::ops::Range;

use crate::splice::{self, Field};
use crate::text::{inert, one_line};
use crate::{Event, Quote, Uid};

/// A shorter text could stand anywhere by chance, so it is a quotation only where it is a whole
/// line.
pub const DISTINCT_BYTES: usize = 16;

/// A text that another may repeat.
#[derive(Debug, Clone, Default)]
pub struct Original {
    /// The event that it is. A task's title is none, but its line is still not some event's.
    pub of: Option<Uid>,
    pub text: String,
    /// What it repeats in turn.
    pub inner: Vec<(Uid, String)>,
}

impl Original {
    pub fn plain(of: Option<Uid>, text: &str) -> Self {
        Self {
            of,
            text: text.to_owned(),
            inner: Vec::new(),
        }
    }

    pub fn of_event(event: &Event) -> Self {
        let inner = event
            .quotes
            .iter()
            .filter_map(|quote| quoted(&event.body, quote))
            .collect();
        Self {
            of: Some(event.uid),
            text: event.body.clone(),
            inner,
        }
    }

    /// What `text` quotes, for finding it again in an edit of that text.
    pub fn all_in(text: &str, quotes: &[Quote]) -> Vec<Self> {
        let mut quotes = quotes.to_vec();
        quotes.sort_by_key(|quote| (quote.start, std::cmp::Reverse(quote.end)));
        let mut originals: Vec<(Quote, Self)> = Vec::new();
        for quote in quotes {
            let Some((of, words)) = quoted(text, &quote) else {
                continue;
            };
            match originals
                .last_mut()
                .filter(|(outer, _)| outer.holds(&quote))
            {
                Some((_, outer)) => outer.inner.push((of, words)),
                None => originals.push((quote, Self::plain(Some(of), &words))),
            }
        }
        originals
            .into_iter()
            .map(|(_, original)| original)
            .collect()
    }

    /// The quotes of `text[span]`, which repeats all of this.
    fn quotes_at(&self, text: &str, span: Range<usize>) -> Vec<Quote> {
        let mut quotes = Vec::from_iter(self.of.map(|of| Quote::new(of, span.clone())));
        for (of, words) in &self.inner {
            let found = spellings(words)
                .into_iter()
                .find_map(|form| Some((text[span.clone()].find(&form)?, form)));
            quotes.extend(
                found.map(|(at, form)| {
                    Quote::new(*of, span.start + at..span.start + at + form.len())
                }),
            );
        }
        quotes
    }
}

fn quoted(text: &str, quote: &Quote) -> Option<(Uid, String)> {
    Some((quote.of, text.get(quote.span())?.to_owned()))
}

/// A text as it was written, and as a diary lists it.
pub fn spellings(text: &str) -> Vec<String> {
    let line = one_line(text);
    let mut forms = vec![text.to_owned(), line.clone(), inert(&line).into_owned()];
    forms.dedup();
    forms.retain(|form| !form.is_empty());
    forms
}

/// Where each line of `text` has its words, which is after a bullet or a bold label.
pub fn worded_lines(text: &str) -> impl Iterator<Item = Range<usize>> {
    let mut next = 0;
    text.split_inclusive('\n').map(move |line| {
        let end = next + line.trim_end().len();
        next += line.len();
        let line = line.trim();
        let bulleted = ["- ", "* ", "+ ", "\\- "]
            .iter()
            .find_map(|bullet| line.strip_prefix(bullet));
        let labelled = || Some(line.strip_prefix("**")?.split_once("** ")?.1);
        end - bulleted.or_else(labelled).unwrap_or(line).len()..end
    })
}

/// Where `text` repeats `originals` exactly. A line that is all of one original quotes no other.
pub fn locate(text: &str, originals: &[Original]) -> Vec<Quote> {
    if originals.is_empty() {
        return Vec::new();
    }
    let mut lines = HashMap::<&str, Vec<Range<usize>>>::new();
    for span in worded_lines(text) {
        lines.entry(&text[span.clone()]).or_default().push(span);
    }
    for spans in lines.values_mut() {
        spans.reverse();
    }
    let forms: Vec<Vec<String>> = originals
        .iter()
        .map(|original| spellings(&original.text))
        .collect();
    let mut quotes = Vec::new();
    let mut taken = Vec::new();
    // Originals with one text get a line each before any of them gets a second.
    for most in [1, usize::MAX] {
        for (original, forms) in originals.iter().zip(&forms) {
            let next_line = || {
                forms
                    .iter()
                    .find_map(|form| lines.get_mut(form.as_str())?.pop())
            };
            for span in std::iter::from_fn(next_line).take(most) {
                quotes.extend(original.quotes_at(text, span.clone()));
                taken.push(span);
            }
        }
    }
    for stretch in between(taken, text.len()) {
        for (original, forms) in originals.iter().zip(&forms) {
            let whole = occurrences(text, &stretch, forms);
            quotes.extend(
                whole
                    .into_iter()
                    .flat_map(|span| original.quotes_at(text, span)),
            );
            for (of, words) in &original.inner {
                let parts = occurrences(text, &stretch, &spellings(words));
                quotes.extend(parts.into_iter().map(|span| Quote::new(*of, span)));
            }
        }
    }
    quotes.sort();
    quotes.dedup();
    quotes
}

/// The stretches outside `taken` that are long enough to hold a quotation.
fn between(mut taken: Vec<Range<usize>>, length: usize) -> Vec<Range<usize>> {
    taken.sort_by_key(|span| span.start);
    let starts = [0].into_iter().chain(taken.iter().map(|span| span.end));
    let ends = taken.iter().map(|span| span.start).chain([length]);
    starts
        .zip(ends)
        .map(|(start, end)| start..end)
        .filter(|stretch| stretch.len() >= DISTINCT_BYTES)
        .collect()
}

fn occurrences(text: &str, stretch: &Range<usize>, forms: &[String]) -> Vec<Range<usize>> {
    let distinct = forms
        .iter()
        .filter(|form| (DISTINCT_BYTES..=stretch.len()).contains(&form.len()));
    let found = distinct.flat_map(|form| text[stretch.clone()].match_indices(form.as_str()));
    found
        .map(|(at, form)| stretch.start + at..stretch.start + at + form.len())
        .collect()
}

/// Erases what `field` quotes of the events that `is_erased` picks, and says whether there was any.
pub fn blank(field: &mut Field, is_erased: impl Fn(Uid) -> bool) -> bool {
    let Some(quotes) = field.quotes.as_deref_mut() else {
        return false;
    };
    let is_sound = |quote: &Quote| field.text.get(quote.span()).is_some();
    let erased: Vec<Quote> = quotes
        .iter()
        .copied()
        .filter(|quote| is_erased(quote.of) && is_sound(quote))
        .collect();
    quotes.retain(|quote| !erased.iter().any(|outer| outer.holds(quote)));
    field.replace(&splice::forgetting(erased.iter().map(Quote::span)));
    !erased.is_empty()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn uid(serial: u8) -> Uid {
        Uid([serial; 16])
    }

    /// `text` after the event numbered `erased` is forgotten. The events are numbered from 1.
    fn without(erased: u8, text: &str, originals: &[Original]) -> String {
        let mut quotes = locate(text, originals);
        let mut text = text.to_owned();
        blank(
            &mut Field::quoting(&mut text, crate::limits::EVENT, &mut quotes),
            |of| of == uid(erased),
        );
        text
    }

    fn events(texts: &[&str]) -> Vec<Original> {
        (1..)
            .zip(texts)
            .map(|(serial, text)| Original::plain(Some(uid(serial)), text))
            .collect()
    }

    #[test]
    fn a_short_text_is_quoted_only_as_a_whole_line() {
        let text = "- PIN?\n- Ask about the PIN? Later.\n\n**Next step.** PIN?";
        let erased = "- [forgotten]\n- Ask about the PIN? Later.\n\n**Next step.** [forgotten]";
        assert_eq!(without(1, text, &events(&["PIN?"])), erased);
    }

    #[test]
    fn a_line_belongs_to_one_event() {
        let originals = events(&[
            "The pump runs dry",
            "The pump runs dry in May",
            "The pump runs dry",
        ]);
        let text = "- The pump runs dry\n- The pump runs dry in May\n- The pump runs dry";
        assert_eq!(
            without(3, text, &originals),
            "- The pump runs dry\n- The pump runs dry in May\n- [forgotten]"
        );
    }

    #[test]
    fn a_folded_or_escaped_text_is_found_also_inside_prose() {
        let originals = events(&["1. Open the\nvalve first"]);
        assert_eq!(
            without(1, "- 1\\. Open the valve first", &originals),
            "- [forgotten]"
        );
        assert_eq!(
            without(1, "I said: 1. Open the valve first!", &originals),
            "I said: [forgotten]!"
        );
    }

    #[test]
    fn a_question_is_erased_from_the_line_of_its_answer_also_after_an_edit() {
        let answer = Original {
            inner: vec![(uid(1), "PIN?".into())],
            ..Original::plain(Some(uid(2)), "PIN?\n\nNo.")
        };
        let text = "- PIN? No.";
        let quotes = locate(text, &[answer]);
        let carried = Original::all_in(text, &quotes);
        assert_eq!(
            without(1, "Ours.\n\n- PIN? No.", &carried),
            "Ours.\n\n- [forgotten] No."
        );
        assert_eq!(
            without(2, "Ours.\n\n- PIN? No.", &carried),
            "Ours.\n\n- [forgotten]"
        );
    }
}
