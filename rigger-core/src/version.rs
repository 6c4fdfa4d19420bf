//! Version numbers.

use std::fmt;
use std::str::FromStr;

use crate::Invalid;
use crate::words::serde_as_text;

/// The numbers by which versions compare: `v0.2`, `0.2.0` and `v0.2.0-rc1` are one version. Few have a
/// fourth.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Number(pub [u64; 4]);

impl Number {
    /// The numbers that open `text` after an optional `v`, how many there are, and what follows them.
    pub(crate) fn opening(text: &str, separator: char) -> Option<(Self, usize, &str)> {
        let mut rest = text.strip_prefix(['v', 'V']).unwrap_or(text);
        let mut numbers = [0; 4];
        let mut read = 0;
        loop {
            let after = rest.trim_start_matches(|c: char| c.is_ascii_digit());
            numbers[read] = rest[..rest.len() - after.len()].parse().ok()?;
            read += 1;
            match after.strip_prefix(separator) {
                Some(next) if read < 4 && next.starts_with(|c: char| c.is_ascii_digit()) => {
                    rest = next
                }
                _ => return Some((Self(numbers), read, after)),
            }
        }
    }

    /// The version that `text` releases: two numbers or more, with at most build metadata after them.
    pub fn of_release(text: &str) -> Option<Self> {
        let (number, read, rest) = Self::opening(text, '.')?;
        (read >= 2 && (rest.is_empty() || rest.starts_with('+'))).then_some(number)
    }
}

impl FromStr for Number {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        let is_suffix = |rest: &str| {
            !rest.starts_with('.')
                && rest
                    .chars()
                    .all(|c| c.is_ascii_alphanumeric() || "-+._".contains(c))
        };
        match Self::opening(text.trim(), '.') {
            Some((number, _, rest)) if is_suffix(rest) && text.len() <= 100 => Ok(number),
            _ => Err(Invalid::form(text, "a version", "a name such as v1.2.0")),
        }
    }
}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            [major, minor, patch, 0] => write!(f, "v{major}.{minor}.{patch}"),
            [major, minor, patch, fourth] => write!(f, "v{major}.{minor}.{patch}.{fourth}"),
        }
    }
}

serde_as_text!(Number);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_one_version_are_equal() {
        for name in ["v0.2", "0.2.0", "v0.2.0-rc1"] {
            assert_eq!(name.parse(), Ok(Number([0, 2, 0, 0])));
        }
        assert!("v0.2.x".parse::<Number>().is_err());
    }
}
