//! Text to terms. Changing what this gives needs a migration that rebuilds the index.

use std::ops::Range;
use std::sync::Arc;

use foldhash::{HashMap, HashSetExt};
use rust_stemmers::{Algorithm, Stemmer};
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// Longer words are hashes and blobs, which their start identifies well enough.
const LONGEST_WORD: usize = 64;
/// Past this many words the memory of their terms starts again.
const REMEMBERED: usize = 200_000;
const PIECE: usize = 256 << 10;
/// Stands between runs of terms that are not neighbours in the text, so that no phrase spans them.
const GAP: &str = "_";

#[derive(Debug, Clone)]
pub struct Token {
    pub term: Arc<str>,
    /// Where its word stands in the text.
    pub span: Range<usize>,
}

/// Remembers each word's term, since stemming is most of the work and words repeat.
#[derive(Default)]
pub struct Analyser {
    terms: HashMap<Box<str>, Arc<str>>,
    /// The only initials whose words are worth a term, and the gap that stands for any other word.
    only: Option<(Vec<char>, Arc<str>)>,
}

/// Scripts that are written without spaces, or with endings joined on. They are indexed as pairs of
/// characters.
pub fn is_unspaced(c: char) -> bool {
    matches!(c, '\u{e00}'..='\u{eff}' | '\u{1100}'..='\u{11ff}' | '\u{3005}' | '\u{3041}'..='\u{30fa}'
        | '\u{30fc}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}' | '\u{ac00}'..='\u{d7af}' | '\u{f900}'..='\u{faff}'
        | '\u{ff66}'..='\u{ff9f}' | '\u{20000}'..='\u{3134f}')
}

fn is_letter(c: char) -> bool {
    c.is_ascii_alphanumeric()
        || (!c.is_ascii() && !is_unspaced(c) && (c.is_alphanumeric() || is_combining_mark(c)))
}

/// The words of `text`, and its runs of unspaced script.
pub fn words(text: &str) -> impl Iterator<Item = Range<usize>> {
    let mut from = 0;
    std::iter::from_fn(move || {
        let start = from + text[from..].find(|c| is_letter(c) || is_unspaced(c))?;
        let unspaced = text[start..].starts_with(is_unspaced);
        let ends = |c| {
            if unspaced {
                !is_unspaced(c)
            } else {
                !is_letter(c)
            }
        };
        let mut end = text[start..]
            .find(ends)
            .map_or(text.len(), |length| start + length);
        // C++ and C# are not C.
        let suffix = ["++", "#"]
            .into_iter()
            .find(|suffix| text[end..].starts_with(suffix));
        if let Some(suffix) = suffix.filter(|suffix| {
            end - start <= 3
                && !unspaced
                && !text[end + suffix.len()..].starts_with(char::is_alphabetic)
        }) {
            end += suffix.len();
        }
        from = end;
        Some(start..end)
    })
}

/// `text` cut between words into pieces, so that the tokens of a large document are never in memory
/// at once.
pub fn pieces(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let least = text.ceil_char_boundary(PIECE);
        let (piece, rest) = text.split_at(
            text[least..]
                .find(['\n', ' ', '。'])
                .map_or(text.len(), |more| least + more),
        );
        text = rest;
        (!piece.is_empty()).then_some(piece)
    })
}

/// The parts of `getUserName` or `HTTPServer`; nothing for a word that has only one.
pub fn humps(word: &str) -> Vec<&str> {
    if word.len() > LONGEST_WORD
        || word.bytes().all(|byte| byte.is_ascii_lowercase())
        || !word.chars().skip(1).any(char::is_uppercase)
    {
        return Vec::new();
    }
    let chars: Vec<(usize, char)> = word.char_indices().collect();
    let is_lower = |at: usize| chars.get(at).is_some_and(|(_, c)| c.is_lowercase());
    let starts_part = |at: &usize| {
        chars[*at].1.is_uppercase() && (is_lower(at - 1) || (is_lower(at + 1) && is_lower(at + 2)))
    };
    let mut bounds: Vec<usize> = (1..chars.len())
        .filter(starts_part)
        .map(|at| chars[at].0)
        .collect();
    if !bounds.is_empty() {
        bounds.insert(0, 0);
        bounds.push(word.len());
    }
    bounds
        .windows(2)
        .map(|part| &word[part[0]..part[1]])
        .collect()
}

/// Lower case without Latin and Greek accents, and with `ё` as `е`.
pub fn fold(word: &str) -> String {
    let word = &word[..word.floor_char_boundary(LONGEST_WORD)];
    if word.is_ascii() {
        return word.to_ascii_lowercase();
    }
    let mut base = ' ';
    let is_kept = |c: &char| {
        if is_combining_mark(*c) {
            return base >= '\u{400}' && base != 'е' && *c != '\u{301}';
        }
        base = *c;
        true
    };
    word.nfkd()
        .flat_map(char::to_lowercase)
        .filter(is_kept)
        .nfc()
        .filter(|c| !c.is_ascii() || c.is_alphanumeric() || "+#".contains(*c))
        .collect()
}

/// The bare letter that a word starts with. Its term starts with the same, apart from the `v` of a
/// version.
fn initial(word: &str) -> Option<char> {
    match word.chars().next()? {
        first if first.is_ascii() => Some(first.to_ascii_lowercase()),
        first => first
            .nfkd()
            .flat_map(char::to_lowercase)
            .next()
            .filter(|c| c.is_alphanumeric() && !is_combining_mark(*c)),
    }
}

impl Analyser {
    /// One that is good only for finding `terms` and what starts with them, and does not stem what
    /// cannot be those.
    pub fn looking_for<'a>(terms: impl Iterator<Item = &'a Arc<str>>) -> Self {
        let initials: Option<Vec<char>> =
            terms.map(|term| initial(term)).chain([Some('v')]).collect();
        Self {
            only: initials.map(|initials| (initials, GAP.into())),
            ..Self::default()
        }
    }

    pub fn term(&mut self, word: &str) -> Arc<str> {
        if let Some((initials, gap)) = &self.only
            && initial(word).is_some_and(|initial| !initials.contains(&initial))
        {
            return gap.clone();
        }
        if let Some(term) = self.terms.get(word) {
            return term.clone();
        }
        let mut folded = fold(word);
        // `v1.2` and `1.2` are one version.
        if folded.len() > 1
            && folded
                .strip_prefix('v')
                .is_some_and(|rest| rest.bytes().all(|byte| byte.is_ascii_digit()))
        {
            folded.remove(0);
        }
        let term: Arc<str> = if folded.bytes().all(|byte| byte.is_ascii_lowercase()) {
            Stemmer::create(Algorithm::English).stem(&folded).into()
        } else if folded.starts_with(|c| ('а'..='я').contains(&c)) {
            Stemmer::create(Algorithm::Russian).stem(&folded).into()
        } else {
            folded.into()
        };
        if self.terms.len() >= REMEMBERED {
            self.terms.clear();
        }
        self.terms.insert(word.into(), term.clone());
        term
    }

    /// The terms of the words of `text`, in order. An unspaced run gives each pair, then its last
    /// character.
    pub fn sequence(&mut self, text: &str) -> Vec<Token> {
        let mut tokens = Vec::with_capacity(text.len() / 5);
        for span in words(text) {
            let word = &text[span.clone()];
            if word.starts_with(is_unspaced) {
                let run: String = word.nfkc().filter(|c| !c.is_ascii()).collect();
                let starts: Vec<usize> = run.char_indices().map(|(at, _)| at).collect();
                for (index, &at) in starts.iter().enumerate() {
                    let end = starts.get(index + 2).copied().unwrap_or(run.len());
                    let place = |at| span.start + word.floor_char_boundary(at);
                    tokens.push(Token {
                        term: run[at..end].into(),
                        span: place(at)..place(end),
                    });
                }
            } else {
                tokens.push(Token {
                    term: self.term(word),
                    span,
                });
            }
        }
        tokens.retain(|token| !token.term.is_empty());
        tokens
    }

    /// What the index holds for `text`. It keeps no positions, so a term is given once.
    pub fn distinct_terms(&mut self, text: &str) -> String {
        let mut seen = foldhash::HashSet::with_capacity(text.len().min(PIECE) / 5);
        let mut terms = String::with_capacity(text.len().min(PIECE));
        for piece in pieces(text) {
            for Token { term, .. } in self.tokens(piece) {
                let length = terms.len();
                terms.extend([&*term, " "]);
                if !seen.insert(term) {
                    terms.truncate(length);
                }
            }
        }
        terms
    }

    /// What a query is matched against: its sequence, then the parts of each word that has humps.
    pub fn tokens(&mut self, text: &str) -> Vec<Token> {
        let mut tokens = self.sequence(text);
        for at in 0..tokens.len() {
            let span = tokens[at].span.clone();
            let parts = humps(&text[span.clone()]);
            if !parts.is_empty() {
                tokens.push(Token {
                    term: GAP.into(),
                    span: span.clone(),
                });
                // Each pair too, so that `username` finds `getUserName`.
                let pairs: Vec<String> = parts
                    .windows(2)
                    .filter(|_| parts.len() > 2)
                    .map(<[&str]>::concat)
                    .collect();
                let parts = parts.into_iter().chain(pairs.iter().map(String::as_str));
                tokens.extend(parts.map(|part| Token {
                    term: self.term(part),
                    span: span.clone(),
                }));
            }
        }
        tokens
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_word_is_found_by_an_analyser_that_looks_only_for_it() {
        let letters = ('\0'..='\u{1ffff}')
            .filter(|c| is_letter(*c))
            .map(|c| format!("{c}ying"));
        let mut whole = Analyser::default();
        for word in letters.chain(["V12", "Ёлки", "и\u{306}од", "skies"].map(String::from)) {
            let term = whole.term(&word);
            assert_eq!(
                Analyser::looking_for([&term].into_iter()).term(&word),
                term,
                "{word}"
            );
        }
    }
}
