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
}

impl Stamp {
    /// The stamp of a write that replaces this one. It wins whatever the wall clock says.
    pub fn next(self, now: Timestamp, replica: i64) -> Self {
        Self { clock: now.as_millisecond().max(self.clock.saturating_add(1)), replica }
    }
}

/// A value with the stamp of its last write.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Stamped<T> {
    pub stamp: Stamp,
    pub value: T,
}

impl<T: Ord> Stamped<T> {
    /// The later write. Equal stamps go to the greater value, so that every machine picks the same one.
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
        let fast = Stamped { stamp: Stamp::default().next(tomorrow, 9), value: "fast" };
        let later = Stamped { stamp: fast.stamp.next(now, 1), value: "corrected" };
        assert_eq!(fast.merge(later).value, "corrected");
    }
}
