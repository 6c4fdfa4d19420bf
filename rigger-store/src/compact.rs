//! Taking deleted bytes out of the index, the file and its log.

use std::time::Duration;

use rigger_core::Timestamp;

use crate::{Error, Result, Store, waiting_at_most};

/// How many of the index's pages one step merges.
const MERGE_PAGES: i64 = 500;

impl Store {
    /// Does it in short steps, between which others can write. `secure_delete` has seen to the file
    /// itself.
    pub fn compact(&self, now: Timestamp) -> Result<()> {
        self.merge_index(now)?;
        empty_log(&self.connection)
    }

    /// Does it at once, for a file that nobody else waits for.
    pub(crate) fn rebuild(&self) -> Result<()> {
        self.connection
            .execute_batch("INSERT INTO search (search) VALUES ('optimize'); VACUUM")?;
        empty_log(&self.connection)
    }

    /// A deleted term stays in the index until the segment that holds it is merged with the one
    /// that deletes it.
    fn merge_index(&self, now: Timestamp) -> Result<()> {
        let is_done = std::cell::Cell::new(false);
        // A negative number starts a merge of all segments, and a positive one goes on with it.
        let steps = [-MERGE_PAGES]
            .into_iter()
            .chain(std::iter::repeat(MERGE_PAGES));
        self.write_each(
            now,
            steps.take_while(|_| !is_done.get()),
            |writer, pages| {
                let before = self.connection.total_changes();
                writer.execute(
                    "INSERT INTO search (search, rank) VALUES ('merge', ?)",
                    &[&pages],
                )?;
                is_done.set(self.connection.total_changes() - before < 2);
                Ok(())
            },
        )
    }
}

pub(crate) fn empty_log(connection: &rusqlite::Connection) -> Result<()> {
    // Only the second holds the lock, and the first leaves it little to do.
    connection.execute_batch("PRAGMA wal_checkpoint(PASSIVE)")?;
    for _ in 0..4 {
        let truncate =
            || connection.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| row.get(0));
        let is_blocked: bool = waiting_at_most(Duration::from_millis(500), truncate)?;
        if !is_blocked {
            return Ok(());
        }
        std::thread::sleep(Duration::from_millis(50));
    }
    Err(Error::Busy)
}
