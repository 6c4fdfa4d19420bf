//! Names that say that a value is secret: `DB_PASSWORD`, `apiKey`, `X-Auth-Token`.

use crate::search::humps;

/// Every label holds one of these, in lower case.
pub(super) const CUES: [&str; 16] = [
    "pass",
    "pwd",
    "_pw",
    "_pat",
    "secret",
    "token",
    "key",
    "credential",
    "auth",
    "bearer",
    "cookie",
    "sig",
    "пароль",
    "Пароль",
    "токен",
    "Токен",
];

const PASSWORDS: &str = "password passwd passphrase passcode пароль";
/// These also have everyday meanings, so alone they label nothing: `PWD=/home`, `first pass: 12
/// ms`.
const SHORT_PASSWORDS: &str = "pass pw pwd";
const TOKENS: &str =
    "secret token credential credentials apikey secretkey accesskey authorization auth токен";
const SECRET_KEYS: &str = "access account admin api app application auth client encryption \
                           functions licence license master private secret service session shared \
                           signing subscription write";
const OPEN_KEYS: &str = "cache deploy foreign gpg group host idempotency issue partition pgp \
                         primary project pub public publishable routing site sort ssh unique";
/// Words after which a name is about a secret, and is not one: `PASSWORD_FILE`, `token_url`.
const ABOUT: &str = "alg algo algorithm arn cmd command count dir domain endpoint env error \
                     expires expiry field file format header helper hint host id ids issuer label \
                     len length limit method mode name path policy prefix provider ref regex \
                     scheme scope size source store time timeout ttl type uri url user username \
                     var version";
/// Words after which it is still the secret itself.
const STILL: &str =
    "b base dev hex live new old plain prod production stage staging str string test value";

/// What a name says of its value.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Label {
    /// People choose these, so any word can be one.
    Password,
    /// Machines make these, so they hold digits or look random.
    Token,
    /// Only a value that looks random is taken for a secret.
    Doubtful,
}

impl Label {
    pub fn kind(self) -> &'static str {
        if self == Self::Password {
            "password"
        } else {
            "secret"
        }
    }

    /// `previous` is the word in front of `name`, as in "API key".
    pub fn of(name: &str, previous: &str) -> Option<Self> {
        let words = words(name);
        let (at, label) = (0..words.len()).rev().find_map(|at| {
            let qualifier = at.checked_sub(1).map(|before| words[before].as_str());
            Some((at, Self::of_word(&words[at], qualifier, previous, name)?))
        })?;
        let suffixes = &words[at + 1..];
        if suffixes.iter().any(|word| is_in(ABOUT, word)) {
            None
        } else if suffixes
            .iter()
            .all(|word| word.is_empty() || is_in(STILL, word))
        {
            Some(label)
        } else {
            Some(Self::Doubtful)
        }
    }

    fn of_word(word: &str, qualifier: Option<&str>, previous: &str, name: &str) -> Option<Self> {
        let ends_in = |list: &str| list.split(' ').any(|end| word.ends_with(end));
        let is_variable = !name.contains(char::is_lowercase);
        match word {
            _ if ends_in(PASSWORDS) || word == "requirepass" => Some(Self::Password),
            _ if is_in(SHORT_PASSWORDS, word) => match qualifier {
                Some(_) if is_variable => Some(Self::Password),
                _ => Some(Self::Token),
            },
            _ if is_in(TOKENS, word) || ends_in("token secret apikey") => Some(Self::Token),
            "key" => {
                let qualifier = qualifier.map_or_else(|| previous.to_lowercase(), str::to_owned);
                if is_in(SECRET_KEYS, &qualifier) {
                    Some(Self::Token)
                } else {
                    (!is_in(OPEN_KEYS, &qualifier)).then_some(Self::Doubtful)
                }
            }
            "bearer" | "cookie" | "pat" | "sig" => Some(Self::Doubtful),
            _ => None,
        }
    }
}

pub(super) fn is_in(list: &str, word: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}

/// The words of a name in any convention, in lower case and without the digits that number it.
pub(super) fn words(name: &str) -> Vec<String> {
    let mut words = Vec::new();
    for part in name
        .split(|c: char| !c.is_alphanumeric())
        .filter(|part| !part.is_empty())
    {
        match humps(part) {
            humps if humps.is_empty() => words.push(part),
            humps => words.extend(humps),
        }
    }
    words
        .iter()
        .map(|word| {
            word.trim_end_matches(|c: char| c.is_ascii_digit())
                .to_lowercase()
        })
        .collect()
}

/// Whether a variable of this name holds a credential.
pub fn names_a_secret(name: &str) -> bool {
    Label::of(name, "").is_some()
}

/// Whether a variable of this name only says how or where something is done: `AWS_REGION`,
/// `ANTHROPIC_MODEL`.
pub(super) fn names_a_setting(name: &str) -> bool {
    let is_setting = |last: &String| {
        is_in(ABOUT, last) || is_in("home level model profile project region", last)
    };
    words(name).last().is_some_and(is_setting)
}
