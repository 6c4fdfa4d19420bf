//! Copies of the record.

use std::path::Path;

use rigger_core::Timestamp;
use rigger_store::backups;
use rigger_workspace::sharing;
use schemars::JsonSchema;
use serde::Serialize;

use crate::{Clock, Context, Error, Result};

pub const KEEP: usize = 10;

#[derive(Debug, Serialize, JsonSchema)]
pub struct Taken {
    pub backup: String,
    /// The older copies that made room for it.
    pub removed: Vec<String>,
}

pub fn take(cx: &Context, keep: usize) -> Result<Taken> {
    let store = cx.store()?;
    let copy = store.backup(cx.now())?;
    let removed = store.prune_backups(&copy, keep)?;
    Ok(Taken {
        backup: copy.display().to_string(),
        removed: removed
            .iter()
            .map(|path| path.display().to_string())
            .collect(),
    })
}

/// Takes today's copy unless there is one.
pub(crate) fn daily(cx: &Context) -> Result<Option<String>> {
    let store = cx.store()?;
    let Some(copy) = store.backup_unless_since(cx.start_of(cx.today()), cx.now())? else {
        return Ok(None);
    };
    store.prune_backups(&copy, KEEP)?;
    Ok(Some(copy.display().to_string()))
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Listing {
    pub backups: Vec<Backup>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Backup {
    pub path: String,
    #[schemars(with = "String")]
    pub taken_at: Timestamp,
}

pub fn list(cx: &Context) -> Result<Listing> {
    let copies = backups(&cx.settings.data_dir).into_iter();
    Ok(Listing {
        backups: copies
            .map(|it| Backup {
                path: it.path.display().to_string(),
                taken_at: it.taken_at,
            })
            .collect(),
    })
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Restored {
    pub restored: String,
    /// Where the file that it replaced is now.
    pub set_aside: Option<String>,
}

/// Puts `file`, or else the newest backup that passes its check, in the record's place.
pub fn restore(cx: &Context, file: Option<&Path>) -> Result<Restored> {
    use rigger_store::Error::{Damaged, Foreign};
    let dir = &cx.settings.data_dir;
    let named = |file: &Path| {
        Some(dir.join(file))
            .filter(|copy| copy.exists() && !cx.path(file).exists())
            .unwrap_or(cx.path(file))
    };
    let candidates = file.map_or_else(
        || backups(dir).into_iter().map(|it| it.path).collect(),
        |file| vec![named(file)],
    );
    for candidate in candidates {
        match rigger_store::restore(dir, &candidate, cx.now()) {
            Ok(restored) => {
                rigger_store::vectors::Vectors::discard(dir)?;
                cx.embed_later(rigger_store::Written::Rows);
                sharing::after_restore(cx)?;
                return Ok(Restored {
                    restored: candidate.display().to_string(),
                    set_aside: restored.set_aside.map(|path| path.display().to_string()),
                });
            }
            Err(Damaged(_) | Foreign(_)) => cx.notice(format!(
                "{} is damaged or is not a copy of a record",
                candidate.display()
            )),
            Err(error) => return Err(error.into()),
        }
    }
    Err(Error::missing(
        "there is no good copy to restore, and nothing was changed",
        "`rigger backup --list` shows the copies",
    ))
}
