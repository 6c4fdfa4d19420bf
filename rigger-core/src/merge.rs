//! The merge rule for a field that several machines may write.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

/// When a field was written, by a hybrid logical clock, and by which replica.
///
/// The default is the stamp of a field that nobody has changed since its row was made.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Stamp {
    /// Milliseconds since 1970, pushed forward where the field had a later stamp.
    pub clock: i64,
    pub replica: i64,
    /// How often `forget --text` has changed the value of that write. An erasure is no write of its
    /// own, so it beats the value that it changed and never a teammate's edit.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub scrubbed: u32,
    /// How often a quotation has been erased from it.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub blanked: u32,
}

fn is_zero(count: &u32) -> bool {
    *count == 0
}

impl Stamp {
    /// The stamp of a write that replaces this one. It wins whatever the wall clock says.
    pub fn next(self, now: Timestamp, replica: i64) -> Self {
        Self {
            clock: now.as_millisecond().max(self.clock.saturating_add(1)),
            replica,
            ..Self::default()
        }
    }

    /// Whether both are of one write, whatever has been erased from its value since.
    pub fn is_same_write(self, other: Self) -> bool {
        self.clock == other.clock && self.replica == other.replica
    }

    /// Whether something has been erased from its value.
    pub fn is_erasure(self) -> bool {
        self.scrubbed > 0 || self.blanked > 0
    }
}

/// A value with the stamp of its last write.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Stamped<T> {
    pub stamp: Stamp,
    pub value: T,
}

impl<T: Ord> Stamped<T> {
    /// The later write. Equal stamps go to the greater value, so that every machine picks the same
    /// one.
    pub fn merge(self, other: Self) -> Self {
        self.max(other)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_edit_beats_one_made_by_a_clock_a_day_ahead() {
        let now = Timestamp::from_second(1_800_000_000).unwrap();
        let tomorrow = Timestamp::from_second(1_800_086_400).unwrap();
        let fast = Stamped {
            stamp: Stamp::default().next(tomorrow, 9),
            value: "fast",
        };
        let later = Stamped {
            stamp: fast.stamp.next(now, 1),
            value: "corrected",
        };
        assert_eq!(fast.merge(later).value, "corrected");
    }
}
