//! Which lines leave this machine.

use std::collections::{BTreeSet, HashSet};

use rigger_core::Uid;
use rigger_store::Reader;
use rigger_store::exchange::{Entity, Line, Unsent};
use rigger_workspace::sharing::Sharing;
use rigger_workspace::{Context, Place, Result};

use super::shards::Tree;

type Row = (Entity, i64);

/// What one exchange offers to the remote.
pub(super) struct Offer<'a> {
    pub place: &'a Place,
    pub sharing: &'a Sharing,
    pub unsent: &'a Unsent,
    /// Every row, and not only those that have changed.
    pub is_whole: bool,
}

impl Offer<'_> {
    /// The removed documents and replaced wordings that were so before the project was shared
    /// there. Their owner cannot see them, and so would not know what they give away.
    pub fn withheld(&self, reader: &Reader, remote: Option<Tree>) -> Result<Vec<(Row, Uid)>> {
        let mut withheld = Vec::new();
        if !self.is_whole {
            return Ok(withheld);
        }
        let queued: HashSet<&Row> = self
            .unsent
            .rows
            .iter()
            .filter(|_| self.sharing.is_seeded)
            .collect();
        for (row, uid) in reader.hidden_rows(self.place.id())? {
            let is_there = remote
                .map(|remote| remote.has(&Line::new(row.0, uid)))
                .transpose()?
                == Some(true);
            if !is_there && !queued.contains(&row) {
                withheld.push((row, uid));
            }
        }
        Ok(withheld)
    }

    fn rows(&self, reader: &Reader) -> Result<Vec<Row>> {
        if self.is_whole {
            return Ok(reader.shared_rows(self.place.id())?);
        }
        let mut rows: BTreeSet<Row> = self.unsent.rows.iter().copied().collect();
        for (_, document) in self
            .unsent
            .rows
            .iter()
            .filter(|(entity, _)| *entity == Entity::Document)
        {
            rows.extend(reader.wording_rows(*document)?);
        }
        Ok(rows.into_iter().collect())
    }

    /// Hands each line to `take`. One that a receiver would refuse stays here, since it would stop
    /// every exchange.
    pub fn each_line(
        &self,
        cx: &Context,
        reader: &Reader,
        withheld: &[(Row, Uid)],
        mut take: impl FnMut(Line),
    ) -> Result<()> {
        let withheld: HashSet<&Row> = withheld.iter().map(|(row, _)| row).collect();
        for row in self
            .rows(reader)?
            .into_iter()
            .filter(|row| !withheld.contains(row))
        {
            let Some(line) = reader
                .line(row, &self.sharing.me)?
                .filter(|line| !line.quotes_a_command())
            else {
                continue;
            };
            let mut line = reader.with_uids(self.place.id(), line)?;
            line.filter();
            match reader.check_line(&line) {
                Ok(()) => take(line),
                Err(why) => cx.notice(format!("{} {} stays on this machine: {why}", row.0, row.1)),
            }
        }
        if self.is_whole || self.unsent.has_tombstones {
            reader
                .tombstones(self.place.id())?
                .into_iter()
                .for_each(take);
        }
        Ok(())
    }
}

/// What the next exchange would offer.
pub fn unsent(cx: &Context, place: &Place, sharing: &Sharing) -> Result<Vec<Line>> {
    let mut lines = Vec::new();
    cx.read(|reader| {
        let offer = Offer {
            place,
            sharing,
            unsent: &reader.unsent(place.id())?,
            is_whole: !sharing.is_seeded,
        };
        offer.each_line(cx, reader, &offer.withheld(reader, None)?, |line| {
            lines.push(line)
        })
    })?;
    Ok(lines)
}
