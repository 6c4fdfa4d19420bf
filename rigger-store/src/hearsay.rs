//! Values that are known only from a hub that another record wrote. They give way when that
//! record's own rows arrive.

use std::borrow::Cow;

use rigger_core::{ProjectId, Stamp, Uid};
use rusqlite::types::Value;

use crate::exchange::{Entity, Line};
use crate::shared::Shared;
use crate::{Reader, Result, Writer};

/// Earlier than a field that is as it was made.
pub(crate) const HEARSAY: i64 = -1;

impl Reader<'_> {
    /// The uid that `uid` stands in for, if that row is here or was erased here. Any other uid is
    /// itself.
    pub fn real_uid(&self, project: ProjectId, uid: Uid) -> Result<Uid> {
        let range = Uid::starting_with(&format!("{uid:.8}")).filter(|_| uid.is_stand_in());
        let Some((_, highest)) = range else {
            return Ok(uid);
        };
        let sql = "SELECT uid FROM tasks WHERE uid > ?1 AND uid <= ?2 AND +project = ?3
            UNION ALL SELECT uid FROM events WHERE uid > ?1 AND uid <= ?2
            AND +project = ?3
            UNION ALL SELECT unhex(name) FROM tombstones WHERE project = ?3
            AND name > lower(hex(?1))
            AND name <= lower(hex(?2)) AND length(unhex(name)) = 16";
        Ok(self.value(sql, &[&uid, &highest, &project])?.unwrap_or(uid))
    }

    /// When each of `fields` was last written, in milliseconds. Zero is as it was made.
    pub fn clocks<R: Shared, const N: usize>(
        &self,
        id: R::Id,
        fields: [&str; N],
    ) -> Result<[i64; N]> {
        let stamps = self.stamps_of(R::TABLE, &id)?;
        Ok(fields.map(|field| stamps.get(field).map_or(0, |stamp| stamp.clock.max(0))))
    }
}

impl Writer<'_> {
    /// Makes `line` and the row that it is a state of agree on their uid, where one of them has
    /// only a stand-in.
    pub(crate) fn recognise<'a>(
        &self,
        project: ProjectId,
        line: &'a Line,
    ) -> Result<Cow<'a, Line>> {
        let has_mark =
            line.entity == Entity::Task || matches!(line.text("kind"), Some("question" | "state"));
        if has_mark && line.uid.is_stand_in() {
            return Ok(Cow::Owned(Line {
                uid: self.real_uid(project, line.uid)?,
                ..line.clone()
            }));
        } else if has_mark {
            let sql = format!(
                "UPDATE OR IGNORE {} SET uid = ? WHERE uid = ? AND project = ?",
                line.entity.table()
            );
            self.execute(&sql, &[&line.uid, &line.uid.stand_in(), &project])?;
            let sql = "UPDATE tasks SET parent = ? WHERE parent = ? AND +project = ?";
            self.execute(sql, &[&line.uid, &line.uid.stand_in(), &project])?;
        }
        Ok(Cow::Borrowed(line))
    }

    /// Has every field of a new row lose against any other state of it.
    pub fn mark_hearsay<R: Shared>(&self, row: &mut R) -> Result<()> {
        for (field, value) in row.cells() {
            if value != Value::Null
                && !R::LOCAL.contains(&field)
                && !["uid", "project"].contains(&field)
            {
                self.set_stamp(
                    R::TABLE,
                    row.id(),
                    field,
                    Stamp {
                        clock: HEARSAY,
                        ..Stamp::default()
                    },
                )?;
            }
        }
        Ok(())
    }

    /// Says that `field` has the value that another record gave it at `clock`. That write itself
    /// wins over this one.
    pub fn backdate<R: Shared>(&self, row: &mut R, field: &str, clock: i64) -> Result<()> {
        let clock = if clock > 0 {
            clock.min(LAST_CLOCK - 1)
        } else {
            HEARSAY
        };
        self.set_stamp(
            R::TABLE,
            row.id(),
            field,
            Stamp {
                clock,
                ..Stamp::default()
            },
        )
    }
}

/// A stamp past the year 9999 is no clock's, and nothing could be written after it.
pub(crate) const LAST_CLOCK: i64 = 253_402_300_800_000;
