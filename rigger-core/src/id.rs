//! Local ids, which people see, and uids, which machines exchange.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::Invalid;
use crate::words::serde_as_text;

macro_rules! ids {
    ($($name:ident: $what:literal),+) => {$(
        #[doc = concat!("The local id of ", $what, ". It is never reused.")]
        #[derive(
            Debug,
            Clone,
            Copy,
            Default,
            PartialEq,
            Eq,
            PartialOrd,
            Ord,
            Hash,
            Serialize,
            Deserialize
        )]
        #[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
        pub struct $name(pub i64);

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.0.fmt(f)
            }
        }
    )+};
}

ids!(
    ProjectId: "a project",
    EventId: "an event",
    VersionId: "a version",
    TaskId: "a task",
    DocumentId: "a document or a diary entry",
    SittingId: "a sitting",
    WorktreeId: "a working directory"
);

/// The id of a supervised run, which names its directory.
#[derive(
    Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
pub struct RunId(pub u64);

impl fmt::Display for RunId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl FromStr for RunId {
    type Err = std::num::ParseIntError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        text.parse().map(Self)
    }
}

/// The name of a row on every machine: 128 bits, written as 32 hexadecimal digits.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Uid(pub [u8; 16]);

impl Uid {
    /// The count in its last five bytes, which orders the events that one machine makes within a
    /// second.
    pub fn serial(self) -> u64 {
        self.0[11..]
            .iter()
            .fold(0, |serial, byte| serial << 8 | u64::from(*byte))
    }

    pub fn with_serial(mut self, serial: u64) -> Self {
        self.0[11..].copy_from_slice(&serial.to_be_bytes()[3..]);
        self
    }

    /// What stands in for a uid of which only the first four bytes are known, as from a hub's mark.
    pub fn stand_in(mut self) -> Self {
        self.0[4..].fill(0);
        self
    }

    pub fn is_stand_in(self) -> bool {
        self != Self::default() && self == self.stand_in()
    }

    /// The lowest and highest uid that begin with `start`, which must be at least four digits.
    pub fn starting_with(start: &str) -> Option<(Self, Self)> {
        let padded = |digit: &str| {
            format!(
                "{start}{}",
                digit.repeat(32usize.saturating_sub(start.len()))
            )
            .parse()
            .ok()
        };
        (start.len() >= 4).then(|| padded("0").zip(padded("f")))?
    }
}

impl fmt::Display for Uid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&hex::encode(self.0))
    }
}

impl FromStr for Uid {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        let mut bytes = [0; 16];
        hex::decode_to_slice(text, &mut bytes)
            .map_err(|_| Invalid::form(text, "a uid", "32 hexadecimal digits"))?;
        Ok(Self(bytes))
    }
}

serde_as_text!(Uid);
