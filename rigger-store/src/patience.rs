//! How long a writer waits for the lock.

use std::cell::Cell;
use std::time::{Duration, Instant};

/// The longest that a waiting writer sleeps between tries; a batch pauses for longer than this.
pub(crate) const POLL: Duration = Duration::from_millis(6);
/// That is about a minute.
const MOST_TRIES: i32 = 10_000;

thread_local! {
    /// SQLite's handler is a plain function, so it cannot be given this.
    static DEADLINE: Cell<Option<Instant>> = const { Cell::new(None) };
}

/// Runs `work`, which waits for no lock once `patience` has passed.
pub fn waiting_at_most<T>(patience: Duration, work: impl FnOnce() -> T) -> T {
    let outer = DEADLINE.get();
    let own = Instant::now() + patience;
    DEADLINE.set(Some(outer.map_or(own, |outer| outer.min(own))));
    let result = work();
    DEADLINE.set(outer);
    result
}

/// SQLite's own wait backs off to 100 ms, and so would miss every pause between batches.
pub(crate) fn wait_for_lock(tries: i32) -> bool {
    // Work that has run long may still meet another process's short write.
    const LEAST_TRIES: i32 = 12;
    std::thread::sleep(POLL.min(Duration::from_micros(250) * (tries.unsigned_abs() + 1)));
    let is_late = DEADLINE
        .get()
        .is_some_and(|deadline| Instant::now() >= deadline);
    tries < MOST_TRIES && (tries < LEAST_TRIES || !is_late)
}
