//! Which struct lies in which table, and what the store derives from it.

use rigger_core::*;
use rusqlite::types::Value;
use sha2::{Digest, Sha256};

use crate::Lane;
use crate::column::{Bind, Column, FromRow, cell};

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
        project path fingerprint head release boundary commits_since_tag last_commit_at indexed
        reverted other_prefix branch contains;
    Version in "versions" by VersionId:
        uid project number name title planned week declared_at tag tagged_at delivery
        delivery_declared registries notes;
    Task in "tasks" by TaskId:
        uid project version status position snoozed_until title created_at closed_at closed_in after
        aliases labels source description origin priority parent;
    Event in "events" by EventId:
        uid project kind at author writer sitting worktree task target principle asked_by due
        commit_hash source files pinned fate body quotes branch side head samples replaced_by, lane = Lane::of;
    Document in "documents" by DocumentId:
        uid project kind slug title day created_at updated_at bytes removed;
    Revision in "revisions" by i64:
        uid project document parents at writer body quotes;
    Link in "links" by i64:
        kind project version other other_version note created_at;
    Sitting in "sittings" by SittingId:
        project started_at active_at ended_at worktree key branch first_event last_event shipped
        owed reminded prompt message has_edited_since edited tasks worked_at worked_on commits read_from;
}

/// The uid of something that has an identity elsewhere, such as a commit, so that every machine
/// agrees on it.
pub fn derived_uid(identity: &[&str]) -> Uid {
    let digest = Sha256::digest(identity.join("\0"));
    Uid(std::array::from_fn(|at| digest[at]))
}

pub fn commit_uid(hash: &str) -> Uid {
    derived_uid(&["commit", hash])
}

/// What stays the same when a commit is rebased or cherry-picked.
pub fn commit_source(authorship: &str, change: &str) -> String {
    format!("{:.16}", derived_uid(&[authorship, change]))
}
