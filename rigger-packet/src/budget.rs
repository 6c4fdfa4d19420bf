//! The limit that a packet holds, and the arithmetic of sharing it out.

use std::fmt;
use std::iter::Sum;
use std::ops::{Add, Div, Sub};

use crate::Hints;

/// How large a packet may be.
#[derive(Clone, Copy)]
pub struct Budget<'a> {
    pub(crate) limit: Size,
    estimator: &'a (dyn Fn(&str) -> usize + Sync),
    pub(crate) explain: bool,
    pub(crate) hints: &'a Hints,
}

impl fmt::Debug for Budget<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Budget");
        fields.field("tokens", &self.limit.tokens);
        fields.field("chars", &self.limit.chars);
        fields.field("explain", &self.explain);
        fields.finish_non_exhaustive()
    }
}

impl<'a> Budget<'a> {
    /// The tokens that a packet gets when nobody says otherwise.
    pub const DEFAULT_TOKENS: usize = 3000;

    /// At most this many tokens, by [`estimate`](crate::estimate).
    pub fn tokens(tokens: usize) -> Self {
        Self {
            limit: Size {
                tokens,
                chars: usize::MAX,
            },
            estimator: &crate::estimate,
            explain: false,
            hints: &Hints::RIGGER,
        }
    }

    /// Also at most this many characters, counted in UTF-16 units as JavaScript clients do.
    pub fn with_chars(mut self, chars: usize) -> Self {
        self.limit.chars = chars;
        self
    }

    /// Counts tokens with `estimator`, which may be a real tokeniser.
    pub fn with_estimator(self, estimator: &'a (dyn Fn(&str) -> usize + Sync)) -> Self {
        Self { estimator, ..self }
    }

    /// Whether to name what is left out, in [`Packet::dropped`](crate::Packet::dropped).
    pub fn explained(self, explain: bool) -> Self {
        Self { explain, ..self }
    }

    /// Names your own commands in the text, in place of rigger's.
    pub fn with_hints(self, hints: &'a Hints) -> Self {
        Self { hints, ..self }
    }

    /// The most that old pitfalls may take.
    pub(crate) fn standing_share(&self) -> Size {
        self.limit / 5
    }

    pub(crate) fn size(&self, text: &str) -> Size {
        let chars = if self.limit.chars == usize::MAX {
            0
        } else {
            text.encode_utf16().count()
        };
        Size {
            tokens: (self.estimator)(text),
            chars,
        }
    }
}

impl Default for Budget<'_> {
    fn default() -> Self {
        Self::tokens(Self::DEFAULT_TOKENS)
    }
}

/// The budget is below the smallest packet that this record can give.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum TooSmall {
    /// Too few tokens.
    #[error("a budget of {given} tokens is too small for any packet: {needed} would do")]
    Tokens {
        /// The limit asked for.
        given: usize,
        /// A limit that gives a packet.
        needed: usize,
    },
    /// Too few characters.
    #[error("a limit of {given} characters is too small for any packet: {needed} would do")]
    Chars {
        /// The limit asked for.
        given: usize,
        /// A limit that gives a packet.
        needed: usize,
    },
}

/// An amount of text, by both limits at once.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Size {
    pub tokens: usize,
    pub chars: usize,
}

impl Size {
    fn each(self, other: Self, combine: fn(usize, usize) -> usize) -> Self {
        Self {
            tokens: combine(self.tokens, other.tokens),
            chars: combine(self.chars, other.chars),
        }
    }

    pub fn fits(self, room: Self) -> bool {
        self.tokens <= room.tokens && self.chars <= room.chars
    }

    pub fn max(self, other: Self) -> Self {
        self.each(other, usize::max)
    }

    pub fn min(self, other: Self) -> Self {
        self.each(other, usize::min)
    }
}

impl Add for Size {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        self.each(other, usize::saturating_add)
    }
}

impl Sub for Size {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self.each(other, usize::saturating_sub)
    }
}

impl Div<usize> for Size {
    type Output = Self;

    fn div(self, parts: usize) -> Self {
        Self {
            tokens: self.tokens / parts,
            chars: self.chars / parts,
        }
    }
}

impl Sum for Size {
    fn sum<I: Iterator<Item = Self>>(sizes: I) -> Self {
        sizes.fold(Self::default(), Add::add)
    }
}
