//! Values that are known only from a hub that another record wrote. They give way when that record's own rows arrive.

use rigger_core::Stamp;
use rusqlite::types::Value;

use crate::exchange::LAST_CLOCK;
use crate::row::Shared;
use crate::{Reader, Result, Writer};

/// Earlier than a field that is as it was made.
pub(crate) const HEARSAY: i64 = -1;

impl Reader<'_> {
    /// When each of `fields` was last written, in milliseconds. Zero is as it was made.
    pub fn clocks<R: Shared, const N: usize>(&self, id: R::Id, fields: [&str; N]) -> Result<[i64; N]> {
        let stamps = self.stamps_of(R::TABLE, &id)?;
        Ok(fields.map(|field| stamps.get(field).map_or(0, |stamp| stamp.clock.max(0))))
    }
}

impl Writer<'_> {
    /// Has every field of a new row lose against any other state of it.
    pub fn mark_hearsay<R: Shared>(&self, row: &mut R) -> Result<()> {
        for (field, value) in row.cells() {
            if value != Value::Null && !R::LOCAL.contains(&field) && !["uid", "project"].contains(&field) {
                self.set_stamp(R::TABLE, row.id(), field, Stamp { clock: HEARSAY, ..Stamp::default() })?;
            }
        }
        Ok(())
    }

    /// Says that `field` has the value that another record gave it at `clock`. That write itself wins over this one.
    pub fn backdate<R: Shared>(&self, row: &mut R, field: &str, clock: i64) -> Result<()> {
        let clock = if clock > 0 { clock.min(LAST_CLOCK - 1) } else { HEARSAY };
        self.set_stamp(R::TABLE, row.id(), field, Stamp { clock, ..Stamp::default() })
    }
}
