//! Secrets that are known by their label: `DB_PASSWORD=…`, `"apiKey": "…"`, "the password is `…`".

use std::ops::Range;

use super::Secret;
use super::label::{CUES, Label, is_in};
use super::value::{Likeness, is_code, is_hyphenated};

/// No name is longer, and no label stands further from its value. Both keep the work linear in the
/// text.
const LONGEST_NAME: usize = 100;
const LONGEST_VALUE: usize = 8192;
const QUOTES: [char; 6] = ['"', '\'', '`', '“', '‘', '«'];
const SCHEMES: &str = "apikey basic bearer bot digest negotiate ntlm token";

/// What stands between a label and its value.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Joint {
    /// `=` with no space, as in an environment file or a connection string.
    Tight,
    /// `:` or a spaced `=`, as in YAML, JSON, a header or code.
    Loose,
    /// A word such as "is".
    Verb,
    /// Only a space, as after an option.
    Space,
}

/// A label with what follows it.
struct Assignment<'a> {
    text: &'a str,
    name: Range<usize>,
    label: Label,
    joint: Joint,
    value: Range<usize>,
    is_quoted: bool,
}

pub(super) fn find(text: &str) -> Vec<Secret> {
    let lower = text.to_ascii_lowercase();
    let mut cues: Vec<usize> = CUES
        .iter()
        .flat_map(|cue| memchr::memmem::find_iter(lower.as_bytes(), cue))
        .collect();
    cues.sort_unstable();
    let mut found = Vec::new();
    let mut read_to = 0;
    for cue in cues {
        if cue < read_to {
            continue;
        }
        let name = name_around(text, cue);
        read_to = name.end;
        if let Some(assignment) = Assignment::read(text, name).filter(Assignment::holds_a_secret) {
            read_to = assignment.value.end;
            found.push(Secret {
                span: assignment.value,
                kind: assignment.label.kind(),
            });
        }
    }
    found
}

fn is_in_name(c: char) -> bool {
    c.is_alphanumeric() || c == '_' || c == '-'
}

/// The whole name that has the byte at `cue`.
fn name_around(text: &str, cue: usize) -> Range<usize> {
    let before = text[..cue]
        .chars()
        .rev()
        .take(LONGEST_NAME)
        .take_while(|c| is_in_name(*c));
    let after = text[cue..]
        .chars()
        .take(LONGEST_NAME)
        .take_while(|c| is_in_name(*c));
    cue - before.map(char::len_utf8).sum::<usize>()..cue + after.map(char::len_utf8).sum::<usize>()
}

/// The little of the text in front of `at` that can bear on a label.
fn before(text: &str, at: usize) -> &str {
    &text[text.floor_char_boundary(at.saturating_sub(LONGEST_NAME))..at]
}

fn without_spaces(text: &str) -> &str {
    text.trim_start_matches([' ', '\t', '\u{a0}'])
}

/// The first word of `text`, and what follows its spaces.
fn first_word(text: &str) -> (&str, &str) {
    let rest = text.trim_start_matches(is_in_name);
    (&text[..text.len() - rest.len()], without_spaces(rest))
}

/// How a value is joined to the label that `rest` follows, and the text from that value on.
fn joint(rest: &str) -> Option<(Joint, &str)> {
    let unwrapped = rest.trim_start_matches(['"', '\'', '`', '\\', ']', '*']);
    let spaced = without_spaces(unwrapped);
    let is_closed = unwrapped.len() < rest.len();
    if ["==", "::", "://"]
        .iter()
        .any(|operator| spaced.starts_with(operator))
    {
        return None;
    }
    if let Some(value) = unwrapped
        .strip_prefix('=')
        .filter(|value| !value.starts_with([' ', '>']))
    {
        return Some((Joint::Tight, value));
    }
    if let Some(value) = ["=>", ":=", "=", ":", "："]
        .iter()
        .find_map(|mark| spaced.strip_prefix(mark))
    {
        let value = without_spaces(value.trim_start_matches("** "));
        return Some((
            Joint::Loose,
            on_next_line(value).unwrap_or_else(|| after_type(value)),
        ));
    }
    // A name and its value as two fields of JSON.
    let sibling = unwrapped
        .strip_prefix(',')
        .and_then(|next| next.trim_start().strip_prefix(r#""value":"#));
    if let Some(value) = sibling {
        return Some((Joint::Loose, without_spaces(value)));
    }
    // `<password>…</password>`, and `define('PASSWORD', '…')`.
    let element = rest.strip_prefix('>').filter(|value| {
        value
            .split('<')
            .nth(1)
            .is_some_and(|it| it.starts_with('/'))
    });
    let argument = unwrapped
        .strip_prefix(',')
        .map(without_spaces)
        .filter(|it| is_closed && it.starts_with(QUOTES));
    if let Some(value) = element {
        return Some((Joint::Loose, value));
    }
    // Kubernetes gives a variable's name on one line and its value on the next.
    if let Some(value) = spaced
        .strip_prefix(['\r', '\n'])
        .and_then(|next| next.trim_start().strip_prefix("value: "))
    {
        return Some((Joint::Loose, value));
    }
    let after_space = (spaced.len() < unwrapped.len())
        .then(|| after_verb(spaced).unwrap_or((Joint::Space, spaced)));
    after_space.or(argument.map(|value| (Joint::Space, value)))
}

/// YAML lets a value stand alone on the next line, further in.
fn on_next_line(text: &str) -> Option<&str> {
    let next = text
        .trim_start_matches(['|', '>', '-', '+', '\r'])
        .strip_prefix("\n ")?;
    let value = without_spaces(next);
    let line = value.lines().next()?.trim_end();
    (!line.contains([' ', ':'])).then_some(value)
}

/// In `password: str = "…"` the value comes after the type.
fn after_type(text: &str) -> &str {
    let (_, rest) = first_word(text.trim_start_matches('&'));
    rest.strip_prefix("= ")
        .filter(|value| value.starts_with(QUOTES))
        .unwrap_or(text)
}

/// What follows "is", or "for the staging box is".
fn after_verb(text: &str) -> Option<(Joint, &str)> {
    let (opening, _) = first_word(text);
    let most_words = if is_in("at for in of on to для от", opening) {
        6
    } else {
        1
    };
    let mut rest = text;
    for _ in 0..most_words {
        let (word, after) = first_word(rest);
        if is_in("is was are", word) || after.starts_with(": ") {
            let value = without_spaces(after.trim_start_matches(':'));
            let value = ["now ", "still ", "just "]
                .iter()
                .find_map(|word| value.strip_prefix(word))
                .unwrap_or(value);
            return Some((Joint::Verb, value));
        }
        rest = after.trim_start_matches(['.', '@']);
    }
    let joined = ["to ", "- ", "— ", "– ", "-> "]
        .iter()
        .find_map(|word| text.strip_prefix(word));
    joined.map(|value| (Joint::Space, value))
}

/// What is between the quotes that open `text`.
fn quoted(text: &str) -> Option<Range<usize>> {
    let unescaped = text.strip_prefix('\\').unwrap_or(text);
    let closing = match unescaped.chars().next().filter(|c| QUOTES.contains(c))? {
        '“' => '”',
        '‘' => '’',
        '«' => '»',
        same => same,
    };
    let inner = unescaped.strip_prefix(QUOTES)?;
    let is_escaped = unescaped.len() < text.len();
    let line = inner.lines().next()?;
    let (length, _) = line
        .match_indices(closing)
        .find(|(at, _)| is_escaped || !line[..*at].ends_with('\\'))?;
    let start = text.len() - inner.len();
    Some(start..start + line[..length].trim_end_matches('\\').len())
}

/// The value that opens `text`, without the punctuation of the sentence or the syntax around it.
fn unquoted(text: &str) -> &str {
    let is_field = |after: &str| first_word(after).1.starts_with('=');
    let ends_at = |(at, c): &(usize, char)| match c {
        ';' | '&' | ',' => is_field(&text[at + 1..]),
        '<' => text[*at..].starts_with("</"),
        '\\' => text[at + 1..].starts_with(['n', '"']),
        _ => c.is_whitespace() || QUOTES.contains(c) || "”’»，。".contains(*c),
    };
    let length = text
        .char_indices()
        .find(ends_at)
        .map_or(text.len(), |(at, _)| at);
    let word = &text[..length];
    if word.ends_with("...") {
        word
    } else {
        word.trim_end_matches(['.', ',', ';', ':', ')', ']', '}', '?'])
    }
}

impl<'a> Assignment<'a> {
    fn read(text: &'a str, name: Range<usize>) -> Option<Self> {
        let before = before(text, name.start).trim_end();
        let previous = &before[before.trim_end_matches(is_in_name).len()..];
        let label = Label::of(&text[name.clone()], previous)?;
        let end = text.floor_char_boundary(name.end + LONGEST_VALUE);
        let (joint, rest) = joint(&text[name.end..end])?;
        let start = end - rest.len();
        let quoted = quoted(rest).map(|inner| start + inner.start..start + inner.end);
        let is_quoted = quoted.is_some();
        let value = quoted.unwrap_or_else(|| {
            // A quote that is never closed.
            let bare = rest.trim_start_matches(QUOTES);
            end - bare.len()..end - bare.len() + unquoted(bare).len()
        });
        Some(
            Self {
                text,
                name,
                label,
                joint,
                value,
                is_quoted,
            }
            .past_scheme(end),
        )
    }

    /// In `Authorization: Bearer …` the secret comes after the scheme.
    fn past_scheme(self, end: usize) -> Self {
        let rest = &self.text[self.value.start..end];
        let (scheme, credential) = first_word(rest);
        let is_spaced = scheme.len() + credential.len() < rest.len();
        if self.joint == Joint::Space || !is_spaced || !is_in(SCHEMES, &scheme.to_lowercase()) {
            return self;
        }
        let start = end - credential.len();
        let value = start..start + unquoted(credential).len();
        // A short login in base64 may have no digit.
        let is_encoded = value.len() >= 8
            && self.text[value.clone()]
                .chars()
                .skip(1)
                .any(char::is_uppercase);
        let label = if is_encoded && scheme.eq_ignore_ascii_case("basic") {
            Label::Password
        } else {
            Label::Token
        };
        Self {
            value,
            label,
            is_quoted: label == Label::Password,
            ..self
        }
    }

    fn holds_a_secret(&self) -> bool {
        let value = &self.text[self.value.clone()];
        let is_set = self.is_variable() && self.joint != Joint::Space;
        let is_only_a_hash = self.label == Label::Doubtful && !is_set && self.is_hash();
        let is_a_name =
            self.label == Label::Token && !is_set && !self.is_quoted && is_hyphenated(value);
        if is_only_a_hash || is_a_name || (!self.is_quoted && is_code(value)) {
            return false;
        }
        Likeness::of(value) >= self.least_likeness()
    }

    /// The surer the syntax is that a secret follows, the less the value need look like one.
    fn least_likeness(&self) -> Likeness {
        let is_variable = self.is_variable();
        let is_option = self.text[self.name.clone()].starts_with("--");
        match (self.label, self.joint) {
            (Label::Doubtful, _) => Likeness::Random,
            (Label::Token, Joint::Space) if !is_option && !is_variable => Likeness::Random,
            (Label::Token, Joint::Tight) if is_variable && self.value.len() >= 8 => Likeness::Word,
            (Label::Token, _) => Likeness::Mixed,
            (Label::Password, Joint::Space) => Likeness::Mixed,
            (Label::Password, _) if self.is_quoted => Likeness::Word,
            (Label::Password, Joint::Tight) if is_variable || !self.is_argument() => Likeness::Word,
            (Label::Password, Joint::Loose) if self.is_alone_on_its_line() => Likeness::Word,
            (Label::Password, _) => Likeness::Mixed,
        }
    }

    /// Whether the label is written as an environment variable is.
    fn is_variable(&self) -> bool {
        let name = &self.text[self.name.clone()];
        name.contains('_') && !name.contains(char::is_lowercase)
    }

    /// Commits, fingerprints and public keys' ids are as random as a secret, and far more often
    /// written down.
    fn is_hash(&self) -> bool {
        let value = self.text[self.value.clone()].trim_start_matches("0x");
        [16, 40, 64].contains(&value.len()) && value.bytes().all(|byte| byte.is_ascii_hexdigit())
    }

    /// Whether it reads as `connect(password=typed)`.
    fn is_argument(&self) -> bool {
        self.text[self.value.end..].starts_with([',', ')'])
    }

    /// Whether it reads as a line of YAML or of an INI file.
    fn is_alone_on_its_line(&self) -> bool {
        let unqualified =
            before(self.text, self.name.start).trim_end_matches(|c| is_in_name(c) || c == '.');
        let unindented = unqualified.trim_end_matches([' ', '\t', '-']);
        let is_first = unindented.is_empty() || unindented.ends_with('\n');
        let after = without_spaces(&self.text[self.value.end..]);
        is_first && (after.is_empty() || after.starts_with(['\r', '\n', '#']))
    }
}
