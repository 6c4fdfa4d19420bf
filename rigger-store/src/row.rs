//! Which struct lies in which table, and what the store derives from it.

use rigger_core::limits::{self, Limit};
use rigger_core::splice::Field;
use rigger_core::*;
use rusqlite::types::Value;
use sha2::{Digest, Sha256};

use crate::column::{Bind, Column, FromRow, cell};
use crate::search::{Class, Entry};
use crate::{Lane, Reader, Result, Writer};

pub type Cells = Vec<(&'static str, Value)>;

/// A struct that is one row of a table.
pub trait Row: FromRow + Clone {
    type Id: Bind + Column + Copy;
    const TABLE: &str;
    /// The columns, in the order that `from_row` reads them.
    const COLUMNS: &str;

    fn id(&mut self) -> &mut Self::Id;
    fn cells(&self) -> Cells;
}

macro_rules! rows {
    ($(
        $name:ident in $table:literal by $id:ty:
        $($field:ident)+ $(, $derived:ident = $from:expr)?;
    )+) => {$(
        impl FromRow for $name {
            fn from_row(row: &rusqlite::Row) -> rusqlite::Result<Self> {
                let mut columns = 1..;
                Ok(Self {
                    id: cell(row, 0)?,
                    $($field: cell(row, columns.next().unwrap_or_default())?,)+
                })
            }
        }

        impl Row for $name {
            type Id = $id;
            const TABLE: &str = $table;
            const COLUMNS: &str = concat!("id" $(, ", \"", stringify!($field), "\"")+);

            fn id(&mut self) -> &mut $id {
                &mut self.id
            }

            fn cells(&self) -> Cells {
                vec![
                    $((stringify!($field), self.$field.bind()),)+
                    $((stringify!($derived), $from(self).bind()))?
                ]
            }
        }
    )+};
}

rows! {
    Project in "projects" by ProjectId:
        uid created_at about tier rhythm_weeks lang tag_prefix retired_at retired_by mark_code
        accent accent2 form docs_url name kind path git_dir root_commit remote hub_path gate
        on_session_end time_limit;
    Worktree in "worktrees" by WorktreeId:
        project path fingerprint head release boundary commits_since_tag last_commit_at;
    Version in "versions" by VersionId:
        uid project number name title planned week declared_at tag tagged_at delivery
        delivery_declared registries notes;
    Task in "tasks" by TaskId:
        uid project version status position snoozed_until title created_at closed_at closed_in after
        aliases labels source description origin;
    Event in "events" by EventId:
        uid project kind at author writer sitting worktree task target principle asked_by due
        commit_hash source files pinned fate body quotes, lane = Lane::of;
    Document in "documents" by DocumentId:
        uid project kind slug title day created_at updated_at bytes removed;
    Revision in "revisions" by i64:
        uid project document parents at writer body quotes;
    Link in "links" by i64:
        kind project version other other_version note created_at;
    Sitting in "sittings" by SittingId:
        project started_at active_at ended_at worktree key branch first_event last_event shipped
        owed reminded;
}

/// A row that can travel between machines.
pub trait Shared: Row {
    /// The columns that stay on this machine, and so carry no stamp.
    const LOCAL: &[&str] = &[];

    fn uid(&mut self) -> &mut Uid;

    fn project(&self) -> ProjectId;

    /// The texts that people wrote, each with its limit.
    fn texts(&mut self) -> Vec<Field<'_>>;

    /// Whether its text is a commit's or a tracker's, whose numbers are no ids of ours.
    fn is_from_elsewhere(&self) -> bool {
        false
    }

    /// Adds this row to the counters, or with a `sign` of -1 takes it out.
    fn count_in(&self, _writer: &Writer, _sign: i64) -> Result<()> {
        Ok(())
    }

    /// What the search index holds for it.
    fn entry(&self, _reader: &Reader) -> Result<Option<Entry>> {
        Ok(None)
    }
}

macro_rules! identity {
    () => {
        fn uid(&mut self) -> &mut Uid {
            &mut self.uid
        }

        fn project(&self) -> ProjectId {
            self.project
        }
    };
}

fn each<'a>(
    texts: impl IntoIterator<Item = &'a mut String>,
    limit: Limit,
) -> impl Iterator<Item = Field<'a>> {
    texts.into_iter().map(move |text| Field::new(text, limit))
}

impl Shared for Version {
    identity!();

    fn texts(&mut self) -> Vec<Field<'_>> {
        each(&mut self.title, limits::TITLE)
            .chain(each(&mut self.notes, limits::DOCUMENT))
            .chain(each(&mut self.registries, limits::NAME))
            .collect()
    }

    fn entry(&self, _: &Reader) -> Result<Option<Entry>> {
        let text = text::joined([self.label()].iter().chain(&self.notes), "\n");
        let is_wanted = self.status() != VersionStatus::Dropped;
        Ok(is_wanted.then(|| Entry::new(self.project, Class::Version, self.id.0, text)))
    }
}

impl Shared for Task {
    const LOCAL: &[&str] = &["closed_in"];

    identity!();

    fn texts(&mut self) -> Vec<Field<'_>> {
        let titles = [&mut self.title]
            .into_iter()
            .chain(&mut self.aliases)
            .chain(&mut self.labels);
        each(titles, limits::TITLE)
            .chain(each(&mut self.description, limits::EVENT))
            .collect()
    }

    fn is_from_elsewhere(&self) -> bool {
        self.source.is_some()
    }

    fn count_in(&self, writer: &Writer, sign: i64) -> Result<()> {
        writer.tally_task(self, sign);
        Ok(())
    }

    fn entry(&self, _: &Reader) -> Result<Option<Entry>> {
        let parts = [&self.title]
            .into_iter()
            .chain(&self.description)
            .chain(&self.aliases);
        Ok(Some(Entry::new(
            self.project,
            Class::Task,
            self.id.0,
            text::joined(parts, "\n"),
        )))
    }
}

impl Shared for Event {
    const LOCAL: &[&str] = &["sitting", "worktree", "lane"];

    identity!();

    fn texts(&mut self) -> Vec<Field<'_>> {
        let mut texts = vec![Field::quoting(
            &mut self.body,
            limits::EVENT,
            &mut self.quotes,
        )];
        texts.extend(each(
            self.writer.iter_mut().chain(&mut self.asked_by),
            limits::NAME,
        ));
        texts.extend(each(
            self.principle.iter_mut().chain(&mut self.files),
            limits::TITLE,
        ));
        texts
    }

    fn is_from_elsewhere(&self) -> bool {
        self.source.is_some()
    }

    fn count_in(&self, writer: &Writer, sign: i64) -> Result<()> {
        writer.index_ties(self, sign)?;
        writer.tally_event(self, sign)
    }

    fn entry(&self, _: &Reader) -> Result<Option<Entry>> {
        let class = Class::of(self);
        let text = text::joined([&self.body].into_iter().chain(&self.files), "\n");
        // A commit that git has rewritten would only be found as its successor's duplicate.
        Ok((self.fate != Some(Fate::Rewritten))
            .then(|| Entry::new(self.project, class, self.id.0, text)))
    }
}

impl Shared for Document {
    const LOCAL: &[&str] = &["updated_at", "bytes"];

    identity!();

    fn texts(&mut self) -> Vec<Field<'_>> {
        vec![Field::new(&mut self.title, limits::TITLE)]
    }

    fn entry(&self, reader: &Reader) -> Result<Option<Entry>> {
        if self.removed {
            return Ok(None);
        }
        let class = if self.kind == DocumentKind::Diary {
            Class::Diary
        } else {
            Class::Document
        };
        let bodies = reader
            .wordings(self.id)?
            .into_iter()
            .map(|revision| revision.body);
        let text = text::joined([self.title.clone()].into_iter().chain(bodies), "\n");
        Ok(Some(Entry::new(self.project, class, self.id.0, text)))
    }
}

/// The uid of something that has an identity elsewhere, such as a commit, so that every machine
/// agrees on it.
pub fn derived_uid(identity: &[&str]) -> Uid {
    let digest = Sha256::digest(identity.join("\0"));
    Uid(std::array::from_fn(|at| digest[at]))
}
