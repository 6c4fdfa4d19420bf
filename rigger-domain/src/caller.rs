//! What the rules may ask about the world outside the record.

use std::time::SystemTime;

use jiff::tz::TimeZone;
use rigger_core::day::{self, Reach};
use rigger_core::{Author, Date, Invalid, RunId, Timestamp, Week};
use rigger_store::history::Rename;

use crate::{Place, Result};

/// The time, as the person at this machine has it.
pub trait Clock {
    /// The present moment, in whole seconds.
    fn now(&self) -> Timestamp;

    fn zone(&self) -> &TimeZone;

    /// The local day of `moment`.
    fn day(&self, moment: Timestamp) -> Date {
        day::of(moment, self.zone())
    }

    /// The local day and time of `moment`.
    fn minute(&self, moment: Timestamp) -> String {
        self.zone()
            .to_datetime(moment)
            .strftime("%Y-%m-%d %H:%M")
            .to_string()
    }

    fn today(&self) -> Date {
        self.day(self.now())
    }

    /// The first moment of a local day.
    fn start_of(&self, day: Date) -> Timestamp {
        day::start(day, self.zone())
    }

    /// How many local days ago `moment` was.
    fn days_since(&self, moment: Timestamp) -> i64 {
        day::between(self.day(moment), self.today()).max(0)
    }

    fn parse_day(&self, text: &str, reach: Reach) -> Result<Date, Invalid> {
        day::parse(text, self.today(), reach)
    }

    fn this_week(&self) -> Week {
        Week::of(self.today())
    }
}

/// Who makes a request, and what they can see of their machine.
pub trait Caller: Clock {
    fn author(&self) -> Author;

    /// Tells apart the sittings of one worktree.
    fn key(&self) -> Option<&str>;

    /// Whether the key may be left over from an earlier conversation, as a long-lived server's is.
    fn key_may_be_stale(&self) -> bool;

    fn is_run_alive(&self, run: RunId) -> bool;

    /// The branch that is checked out there.
    fn branch_at(&self, place: &Place) -> Option<String>;

    /// Whether a file or folder is missing there. Nothing is if the whole directory is.
    fn lacks_file(&self, place: &Place, path: &str) -> bool;

    /// The length and the time of a plain file there, which change when it does.
    fn state_of_file(&self, place: &Place, path: &str) -> Option<(u64, SystemTime)>;

    /// The start of its text.
    fn read_file(&self, place: &Place, path: &str, most_bytes: usize) -> Option<String>;

    /// The renames that gave a file this path, newest first.
    fn renames_to(&self, place: &Place, path: &str) -> Vec<Rename>;

    /// The renames that took this path from a file, or files out of this folder.
    fn renames_from(&self, place: &Place, path: &str) -> Vec<Rename>;

    fn is_backup_due(&self) -> bool;
}
