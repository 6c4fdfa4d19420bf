//! How much a value looks like a secret, as opposed to code, a placeholder or a word.

use super::label::{Label, is_in, words};

/// What stands after a label in schemas, logs and prose.
const NOT_SECRETS: &str = "absent any ask auto bcrypt scrypt blank bool boolean buffer bytes changed changeme char \
     correct default denied disabled empty enabled encrypted env error example expired fail \
     failed false field hashed hidden incorrect input int integer invalid mandatory masked \
     missing needed never new nil no none null number object off ok on optional plain plaintext \
     prompt redacted removed required reset same secretstr set stdin str string tbd text todo \
     true undefined unchanged unknown unset updated valid value varchar wrong yes";
/// Words with digits that are everyday terms.
const TERMS: &str = "aes amd argon arm base blake chacha crc ed hmac hs http i int ipv iso k krb \
                     latin md ntlm oauth p pbkdf pkcs rfc rs rsa sha ssh tls u uint utf v win x \
                     xoauth";
/// What a number counts in `256-bit`.
const UNITS: &str = "bit bits byte bytes char character characters chars day days digit digits \
                     hour hours minute minutes";

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Likeness {
    /// Code, a path, a placeholder or a word that everybody uses.
    None,
    /// Some other word, or several.
    Word,
    /// Letters with digits or symbols among them.
    Mixed,
    /// Too long and too irregular to be a name.
    Random,
}

impl Likeness {
    pub fn of(value: &str) -> Self {
        if is_placeholder(value) || is_location(value) {
            Self::None
        } else if is_random(value) {
            Self::Random
        } else if is_everyday(value) {
            Self::None
        } else if is_mixed(value) {
            Self::Mixed
        } else {
            Self::Word
        }
    }
}

/// Whether `value` stands for a secret that is kept elsewhere, or that the reader is to fill in.
pub(super) fn is_placeholder(value: &str) -> bool {
    let lower = value.to_lowercase();
    let is_masked = lower.chars().all(|c| "x*•.…#-_?".contains(c))
        || lower.ends_with("...")
        || lower.ends_with('…');
    let is_wrapped =
        value.starts_with(['<', '{', '[', '(']) || value.contains("${") || value.contains("{{");
    let asks_for_one = ["your", "placeholder", "xxxx", "****", "redacted"]
        .iter()
        .any(|word| lower.contains(word));
    let is_example = is_in(
        "bar baz foo pass passwd password pwd",
        lower.split(';').next().unwrap_or_default(),
    );
    is_masked || is_wrapped || asks_for_one || is_example || is_variable(value)
}

/// `$DB_PASSWORD`, `$(cat key)`, `$env:KEY`, `%TOKEN%` and `%s`, but not a password that starts
/// with a dollar.
fn is_variable(value: &str) -> bool {
    if let Some(name) = value.strip_prefix('%') {
        return name.len() == 1 || name.ends_with('%') || name.starts_with(['(', '{']);
    }
    let Some(rest) = value.strip_prefix('$') else {
        return false;
    };
    let name = rest
        .split(|c: char| !c.is_ascii_alphanumeric() && c != '_')
        .next()
        .unwrap_or_default();
    let is_one_case = !name.contains(char::is_lowercase) || name.contains('_');
    let is_hash = name.len() <= 2 && rest[name.len()..].starts_with('$');
    !is_hash
        && (is_one_case
            || !name
                .trim_end_matches(char::is_numeric)
                .contains(char::is_numeric))
}

fn is_location(value: &str) -> bool {
    let is_path = ["./", "../", "~/", "@/"]
        .iter()
        .any(|start| value.starts_with(start));
    // Base64 can start with a slash too.
    let has_extension = value
        .rsplit_once('.')
        .is_some_and(|(_, it)| it.len() <= 4 && it.chars().all(char::is_lowercase));
    let is_file = value.starts_with('/') || (value.contains('/') && has_extension);
    let is_named = is_file && !value.split('/').any(is_random);
    is_path
        || is_named
        || value.contains("://")
        || value.starts_with("arn:")
        || value.get(1..3) == Some(":\\")
}

#[derive(Clone, Copy, PartialEq)]
enum Class {
    Lower,
    Upper,
    Digit,
    Other,
}

impl Class {
    fn of(c: char) -> Self {
        match c {
            'a'..='z' => Self::Lower,
            'A'..='Z' => Self::Upper,
            '0'..='9' => Self::Digit,
            _ => Self::Other,
        }
    }
}

/// Names change between letters and digits seldom, and between cases once in a word.
fn is_random(value: &str) -> bool {
    let classes: Vec<Class> = value.chars().map(Class::of).collect();
    let changes = |from, to| {
        classes
            .windows(2)
            .filter(|pair| *pair == [from, to])
            .count()
    };
    let after_digits = changes(Class::Digit, Class::Lower) + changes(Class::Digit, Class::Upper);
    let is_restless = changes(Class::Lower, Class::Upper) * 5 >= classes.len() + 5;
    let is_long = classes.len() >= 16 && (after_digits >= 3 || is_restless);
    let has_both_cases = classes.contains(&Class::Lower) && classes.contains(&Class::Upper);
    let is_scrambled = classes.len() >= 10
        && has_both_cases
        && value.split(['-', '_', '.', '/']).any(is_scrambled);
    !value.contains(char::is_whitespace) && (is_long || is_scrambled)
}

/// Whether letters come after digits twice in one word, which no name does.
fn is_scrambled(word: &str) -> bool {
    let after_digits = word
        .as_bytes()
        .windows(2)
        .filter(|pair| pair[0].is_ascii_digit() && pair[1].is_ascii_alphabetic());
    after_digits.count() >= 2
}

/// Whether it is only words and numbers with hyphens between them, as `color-blue-500` is.
pub(super) fn is_hyphenated(value: &str) -> bool {
    let is_plain = |part: &str| {
        part.chars().all(char::is_lowercase)
            || (part.len() <= 3 && part.chars().all(char::is_numeric))
    };
    value.contains('-') && value.split('-').all(is_plain)
}

/// A size such as `256-bit`, a standard such as `SHA-256`, or a version such as `7.3.1`.
fn is_measure(value: &str) -> bool {
    let is_number = |part: &str| part.len() <= 4 && part.chars().all(char::is_numeric);
    let is_known =
        |part: &str| is_number(part) || is_in(UNITS, part) || is_in(TERMS, &part.to_lowercase());
    value.contains(['-', '.']) && value.split(['-', '.']).all(is_known)
}

/// A common word, a technical term, or a name that is itself a label, as in
/// `password=new_password`.
fn is_everyday(value: &str) -> bool {
    let has_digit = value.contains(|c: char| c.is_ascii_digit());
    let is_term = |part: &str| {
        let stem = part
            .split(|c: char| c.is_ascii_digit())
            .next()
            .unwrap_or_default();
        part.len() <= stem.len() + 5 && is_in(TERMS, &stem.to_lowercase())
    };
    let mut numbered = value
        .split(['-', '_', ' '])
        .filter(|part| part.contains(|c: char| c.is_ascii_digit()));
    let is_technical = has_digit && numbered.all(is_term);
    let is_label = !has_digit && words(value).len() > 1 && Label::of(value, "").is_some();
    let unnumbered = value.strip_suffix(char::is_numeric).unwrap_or(value);
    let is_common = is_in(NOT_SECRETS, &unnumbered.to_lowercase());
    value.chars().count() < 4 || is_technical || is_measure(value) || is_label || is_common
}

fn is_mixed(value: &str) -> bool {
    let is_unusual = |c: char| c.is_ascii_digit() || "!@#$%^&*+".contains(c);
    value.len() >= 6
        && value.contains(char::is_alphabetic)
        && value.contains(is_unusual)
        && !value.contains(' ')
}

/// Whether a value that has no quotes reads as an expression or a type: `getpass()`, `self.token`,
/// `Uint8Array`.
pub(super) fn is_code(value: &str) -> bool {
    let is_name = |name: &str| {
        !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
    };
    let bare = value.trim_start_matches(['&', '*', '!', '@', ':', '?', '#', '+']);
    let name = bare
        .split(['(', '[', '<', '{', '.', ':', '!', '-'])
        .next()
        .unwrap_or_default();
    let rest = &bare[name.len()..];
    let is_applied = ["(", "[", "<", "{", "::", "->", "!("]
        .iter()
        .any(|mark| rest.starts_with(mark));
    let is_member = rest.strip_prefix('.').is_some_and(|member| {
        let name = member.split(['(', '[', '.']).next().unwrap_or_default();
        is_name(name) && (!name.contains(char::is_numeric) || member[name.len()..].starts_with('('))
    });
    // Generated passwords have brackets too, but no expression goes on straight after one that
    // closes.
    let runs_on = bare
        .split([')', ']', '}', '>'])
        .skip(1)
        .any(|after| after.starts_with(char::is_alphanumeric));
    if (runs_on && !bare.contains("->"))
        || bare.split(|c: char| !c.is_alphanumeric()).any(is_scrambled)
    {
        return false;
    }
    let is_type = bare.starts_with(char::is_uppercase) && is_name(bare) && is_in_humps(bare);
    let is_reference =
        bare.len() < value.len() && is_name(bare) && !bare.contains(char::is_numeric);
    let is_symbol = value.starts_with("__");
    is_type
        || is_reference
        || is_symbol
        || (is_name(name) && !is_irregular(name) && (is_applied || is_member))
}

/// Whether digits stand inside a word, as in `plum42tree`.
fn is_irregular(name: &str) -> bool {
    name.as_bytes()
        .windows(2)
        .any(|pair| pair[0].is_ascii_digit() && pair[1].is_ascii_lowercase())
}

/// Whether `name` is several capitalised words, of which only technical terms have digits.
fn is_in_humps(name: &str) -> bool {
    let has_humps =
        name.chars().skip(1).any(char::is_uppercase) && name.ends_with(char::is_lowercase);
    let stem = name.split(char::is_numeric).next().unwrap_or_default();
    let is_regular = stem.len() == name.len()
        || TERMS
            .split(' ')
            .any(|term| stem.to_lowercase().ends_with(term));
    has_humps && is_regular && !is_irregular(name) && !is_random(name)
}
