//! What people type, as clauses. Any text is a query.

use std::sync::Arc;

use rigger_core::text::{joined, one_line};
use unicode_normalization::UnicodeNormalization;

use super::analyser::{Analyser, Token, fold, humps, is_unspaced, words};

/// More clauses than this add cost and no precision.
const MOST_CLAUSES: usize = 40;
const SNIPPET_CHARS: usize = 160;
pub(crate) const STOP_WORDS: &str = "a about after all also am an and any are as at be been before being but by can could d did \
     do does doing done for from had has have having he her here hers him his how i if in into is \
     it its just ll m may me might must my no nor not of on or our re s shall she should so some \
     such t than that the their them then there these they this those to up us ve was we were \
     what when where which while who whom whose why will with would you your а без бы был была \
     были было в во вот вы где да для до его ее если есть же за зачем и из или их к как какая \
     какие какой когда кто ли мы на не нет но о об он она они от по почему при с со так то у чем \
     что чтобы это этот я";

/// One thing to look for: a word, a phrase, or an identifier in either of its spellings.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Clause {
    /// Any of these runs of terms matches.
    pub spellings: Vec<Vec<Arc<str>>>,
    /// Whether the last term need only start a word.
    pub is_prefix: bool,
    pub is_required: bool,
    /// Whether it was written as a name from code or as an error's code.
    pub is_identifier: bool,
}

impl Clause {
    fn new(terms: Vec<Arc<str>>) -> Self {
        let is_lone_character =
            |term: &Arc<str>| term.starts_with(is_unspaced) && term.chars().count() == 1;
        Self {
            is_prefix: terms.last().is_some_and(is_lone_character),
            spellings: vec![terms],
            is_required: false,
            is_identifier: false,
        }
    }

    /// Whether it is a plain word that is long enough to try as the start of others.
    pub fn can_be_prefix(&self) -> bool {
        !self.is_required && matches!(&self.spellings[0][..], [term] if term.chars().count() >= 3)
    }

    /// What holds all of its terms, in FTS5's syntax. Terms hold no quotes, so nothing that was
    /// typed is syntax.
    pub fn expression(&self) -> String {
        let star = if self.is_prefix { "*" } else { "" };
        let all_of = |terms: &Vec<Arc<str>>| format!("\"{}\"{star}", joined(terms, "\" AND \""));
        format!("({})", joined(self.spellings.iter().map(all_of), " OR "))
    }

    /// The positions in `tokens` at which it matches.
    pub fn places<'a>(&'a self, tokens: &'a [Token]) -> impl Iterator<Item = usize> + 'a {
        let matches = move |terms: &[Arc<str>], tokens: &[Token]| {
            let agree = |(at, (term, token)): (usize, (&Arc<str>, &Token))| {
                token.term == *term
                    || (self.is_prefix && at + 1 == terms.len() && token.term.starts_with(&**term))
            };
            terms.len() <= tokens.len() && terms.iter().zip(tokens).enumerate().all(agree)
        };
        (0..tokens.len()).filter(move |&at| {
            self.spellings
                .iter()
                .any(|terms| matches(terms, &tokens[at..]))
        })
    }
}

/// A parsed query.
#[derive(Debug, Clone, Default)]
pub struct Query {
    pub(crate) clauses: Vec<Clause>,
    /// Whether all of it is one name, path or number, which means nothing but itself.
    pub(super) is_name: bool,
}

impl Query {
    /// Quoted phrases are required. Other words are each optional, and stop words count only when
    /// they are all there is.
    pub fn parse(text: &str) -> Self {
        let mut analyser = Analyser::default();
        let mut clauses = Vec::new();
        let mut stop_words = Vec::new();
        let parts: Vec<&str> = text.split(['"', '“', '”', '«', '»']).collect();
        let is_alone = text.split_whitespace().count() == 1;
        for (index, part) in parts.iter().enumerate() {
            // The part after a quote that is never closed is not a phrase.
            if index % 2 == 1 && index + 1 < parts.len() {
                clauses.extend(phrase(&mut analyser, part).map(|clause| Clause {
                    is_required: true,
                    ..clause
                }));
                continue;
            }
            for chunk in part.split_whitespace() {
                let is_compound = words(chunk).count() > 1
                    && !chunk.contains(is_unspaced)
                    && !chunk.contains(['\'', '’', ',']);
                if is_compound {
                    clauses.extend(phrase(&mut analyser, chunk));
                }
                for word in words(chunk)
                    .map(|span| &chunk[span])
                    .filter(|_| !(is_compound && is_alone))
                {
                    let list = if is_stop_word(word) {
                        &mut stop_words
                    } else {
                        &mut clauses
                    };
                    list.extend(word_clauses(&mut analyser, word));
                }
            }
        }
        let is_name = is_alone
            && (is_identifier(text.trim())
                || text
                    .trim()
                    .trim_end_matches('.')
                    .contains(|c: char| c.is_ascii_digit() || "./:".contains(c)));
        let mut query = Self {
            is_name,
            ..Self::default()
        };
        for clause in if clauses.is_empty() {
            stop_words
        } else {
            clauses
        } {
            if query.clauses.len() < MOST_CLAUSES && !query.clauses.contains(&clause) {
                query.clauses.push(clause);
            }
        }
        query
    }

    /// The words of something that was not written as a query, so that quotes mean nothing.
    pub(super) fn of_passage(text: &str) -> Self {
        let mut analyser = Analyser::default();
        let mut clauses = Vec::<Clause>::new();
        for chunk in text.split(|c: char| !(c.is_alphanumeric() || "_+#".contains(c))) {
            let is_joined = chunk.trim_matches('_').contains('_');
            let is_identifier = is_identifier(chunk);
            let found = if is_joined {
                Vec::from_iter(phrase(&mut analyser, chunk))
            } else {
                let words = words(chunk).map(|span| &chunk[span]);
                let telling = words.filter(|word| !is_stop_word(word));
                telling
                    .flat_map(|word| word_clauses(&mut analyser, word))
                    .collect()
            };
            for clause in found {
                if clauses
                    .iter()
                    .all(|known| known.spellings != clause.spellings)
                {
                    clauses.push(Clause {
                        is_identifier,
                        ..clause
                    });
                }
            }
        }
        clauses.truncate(MOST_CLAUSES);
        Self {
            clauses,
            is_name: false,
        }
    }

    /// Whether it asks for its very words, so that what they mean adds nothing.
    pub fn is_literal(&self) -> bool {
        self.is_name
            || self.clauses.is_empty()
            || self.clauses.iter().any(|clause| clause.is_required)
    }

    /// What every hit matches in the index.
    pub(super) fn expression(&self) -> String {
        let required: Vec<_> = self
            .clauses
            .iter()
            .filter(|clause| clause.is_required)
            .map(Clause::expression)
            .collect();
        if required.is_empty() {
            return format!(
                "({})",
                joined(self.clauses.iter().map(Clause::expression), " OR ")
            );
        }
        required.join(" AND ")
    }

    /// Whether a text with these tokens is a hit.
    pub(super) fn is_held_by(&self, tokens: &[Token]) -> bool {
        let is_held = |clause: &Clause| clause.places(tokens).next().is_some();
        self.clauses.iter().any(is_held)
            && self
                .clauses
                .iter()
                .filter(|clause| clause.is_required)
                .all(is_held)
    }

    pub(super) fn analyser(&self) -> Analyser {
        Analyser::looking_for(
            self.clauses
                .iter()
                .flat_map(|clause| clause.spellings.iter().flatten()),
        )
    }

    /// The stretch of `text` around its first match, on one line.
    pub(super) fn snippet(&self, text: &str, tokens: &[Token]) -> String {
        let first = self
            .clauses
            .iter()
            .filter_map(|clause| clause.places(tokens).next())
            .map(|at| tokens[at].span.start)
            .min();
        let first = first
            .filter(|&at| text[..at].chars().nth(SNIPPET_CHARS * 2 / 3).is_some())
            .unwrap_or(0);
        let lead = text[..first]
            .char_indices()
            .rev()
            .nth(SNIPPET_CHARS / 4)
            .map_or(0, |(at, _)| at);
        let start = if lead == 0 {
            0
        } else {
            text[lead..first]
                .find(' ')
                .map_or(lead, |space| lead + space)
        };
        let line = one_line(&text[start..text.floor_char_boundary(start + SNIPPET_CHARS * 8)]);
        format!(
            "{}{}",
            if start > 0 { "…" } else { "" },
            rigger_core::text::cut(&line, SNIPPET_CHARS)
        )
    }
}

/// Whether it is written as a name from code, or as an error's code.
fn is_identifier(chunk: &str) -> bool {
    let is_code = chunk.len() >= 5
        && chunk.starts_with(|c: char| c.is_ascii_uppercase())
        && chunk
            .bytes()
            .all(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit())
        && (chunk.starts_with('E') || chunk.ends_with(|c: char| c.is_ascii_digit()))
        && !chunk.starts_with("ERR");
    is_code || chunk.trim_matches('_').contains('_') || humps(chunk).len() > 2
}

fn is_stop_word(word: &str) -> bool {
    let folded = fold(word);
    STOP_WORDS.split(' ').any(|stop| stop == folded)
}

fn terms(analyser: &mut Analyser, text: &str) -> Vec<Arc<str>> {
    let mut terms: Vec<Arc<str>> = analyser
        .sequence(text)
        .into_iter()
        .map(|token| token.term)
        .collect();
    // An unspaced run may go on in the text, so its last character is not known to stand alone.
    let last_word = words(text).last().map_or("", |span| &text[span]);
    if last_word.starts_with(is_unspaced) && last_word.nfkc().count() > 1 {
        terms.pop();
    }
    terms
}

fn phrase(analyser: &mut Analyser, text: &str) -> Option<Clause> {
    Some(terms(analyser, text))
        .filter(|terms| !terms.is_empty())
        .map(Clause::new)
}

fn word_clauses(analyser: &mut Analyser, word: &str) -> Vec<Clause> {
    let mut clauses: Vec<Clause> = terms(analyser, word)
        .into_iter()
        .map(|term| Clause::new(vec![term]))
        .collect();
    let parts: Vec<_> = humps(word)
        .into_iter()
        .map(|part| analyser.term(part))
        .collect();
    if let Some(clause) = clauses.first_mut().filter(|_| !parts.is_empty()) {
        clause.spellings.push(parts);
    }
    clauses
}
