//! Taking deleted bytes out of the index, the file and its log.

use std::ops::Range;
use std::time::Duration;

use rigger_core::Timestamp;

use crate::{Error, Result, Store, waiting_at_most};

/// How many of the index's pages one step merges.
const MERGE_PAGES: i64 = 500;
const FILE_HEADER: usize = 100;

impl Store {
    /// Does it in short steps, between which others can write.
    pub fn compact(&self, now: Timestamp) -> Result<()> {
        if self.connection.prepare("SELECT pgno FROM sqlite_dbpage").is_err() {
            // This SQLite was built without access to its pages.
            return self.rebuild();
        }
        self.merge_index(now)?;
        self.wipe_gaps(now)?;
        self.empty_log()
    }

    /// Does it at once, for a file that nobody else waits for.
    pub(crate) fn rebuild(&self) -> Result<()> {
        self.connection.execute_batch("INSERT INTO search (search) VALUES ('optimize'); VACUUM")?;
        self.empty_log()
    }

    /// A deleted term stays in the index until the segment that holds it is merged with the one that deletes it.
    fn merge_index(&self, now: Timestamp) -> Result<()> {
        let is_done = std::cell::Cell::new(false);
        // A negative number starts a merge of all segments, and a positive one goes on with it.
        let steps = [-MERGE_PAGES].into_iter().chain(std::iter::repeat(MERGE_PAGES));
        self.write_each(now, steps.take_while(|_| !is_done.get()), |writer, pages| {
            let before = self.connection.total_changes();
            writer.execute("INSERT INTO search (search, rank) VALUES ('merge', ?)", &[&pages])?;
            is_done.set(self.connection.total_changes() - before < 2);
            Ok(())
        })
    }

    /// `secure_delete` overwrites a deleted row, but not the copies that moving rows between pages has left behind.
    fn wipe_gaps(&self, now: Timestamp) -> Result<()> {
        let mut stained = Vec::new();
        let mut statement = self.connection.prepare("SELECT pgno, data FROM sqlite_dbpage")?;
        let mut pages = statement.query([])?;
        while let Some(page) = pages.next()? {
            let number: i64 = page.get(0)?;
            if stained_gap(number, page.get_ref(1)?.as_blob().unwrap_or_default()).is_some() {
                stained.push(number);
            }
        }
        drop(pages);
        self.write_each(now, stained, |_, number| {
            let mut reading = self.connection.prepare_cached("SELECT data FROM sqlite_dbpage WHERE pgno = ?")?;
            // Somebody may have written it since.
            let mut page: Vec<u8> = reading.query_row([number], |row| row.get(0))?;
            if let Some(gap) = stained_gap(number, &page) {
                page[gap].fill(0);
                self.connection
                    .prepare_cached("UPDATE sqlite_dbpage SET data = ? WHERE pgno = ?")?
                    .execute((page, number))?;
            }
            Ok(())
        })
    }

    fn empty_log(&self) -> Result<()> {
        // Only the second holds the lock, and the first leaves it little to do.
        self.connection.execute_batch("PRAGMA wal_checkpoint(PASSIVE)")?;
        for _ in 0..4 {
            let truncate = || self.connection.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| row.get(0));
            let is_blocked: bool = waiting_at_most(Duration::from_millis(500), truncate)?;
            if !is_blocked {
                return Ok(());
            }
            std::thread::sleep(Duration::from_millis(50));
        }
        Err(Error::Busy)
    }
}

/// The unused middle of a b-tree page, between its list of cells and the cells, if it is not all zeros.
/// The layout is in section 1.6 of SQLite's file format. Other pages start with a page number, whose first byte is
/// below 2 in any file under 128 GB.
fn stained_gap(number: i64, page: &[u8]) -> Option<Range<usize>> {
    let top = if number == 1 { FILE_HEADER } else { 0 };
    let field = |at: usize| Some(usize::from(u16::from_be_bytes(*page.get(top + at..)?.first_chunk()?)));
    let header = match page.get(top)? {
        2 | 5 => 12,
        10 | 13 => 8,
        _ => return None,
    };
    let gap = top + header + 2 * field(3)?..field(5)?;
    page.get(gap.clone())?.iter().any(|byte| *byte != 0).then_some(gap)
}
