//! The sizes past which input is refused.

use crate::Invalid;

/// A limit on one kind of text.
#[derive(Debug, Clone, Copy)]
pub struct Limit {
    what: &'static str,
    said: &'static str,
    /// The most bytes that a text within the limit can take.
    pub bytes: usize,
    chars: usize,
}

pub const EVENT: Limit = Limit::in_bytes("the text", "256 KiB", 256 << 10);
pub const DOCUMENT: Limit = Limit::in_bytes("the document", "64 MiB", 64 << 20);
pub const MESSAGE: Limit = Limit::in_bytes("the message", "8 MiB", 8 << 20);
pub const QUERY: Limit = Limit::in_bytes("the query", "4 KiB", 4 << 10);
pub const TITLE: Limit = Limit {
    what: "the title",
    said: "1,000 characters",
    bytes: 4_000,
    chars: 1_000,
};
pub const NAME: Limit = Limit {
    what: "the name",
    said: "100 characters",
    bytes: 400,
    chars: 100,
};

impl Limit {
    const fn in_bytes(what: &'static str, said: &'static str, bytes: usize) -> Self {
        Self {
            what,
            said,
            bytes,
            chars: bytes,
        }
    }

    /// The error for a text over this limit.
    pub fn exceeded(self) -> Invalid {
        Invalid::TooLong {
            what: self.what,
            limit: self.said,
        }
    }

    pub fn is_exceeded_by(self, text: &str) -> bool {
        text.len() > self.bytes || (text.len() > self.chars && text.chars().count() > self.chars)
    }

    /// Refuses a text that is blank or too long.
    pub fn check(self, text: &str) -> Result<(), Invalid> {
        if self.is_exceeded_by(text) {
            Err(self.exceeded())
        } else if text.trim().is_empty() {
            Err(Invalid::Empty(self.what))
        } else {
            Ok(())
        }
    }
}
