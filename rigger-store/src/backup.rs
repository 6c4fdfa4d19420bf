//! Checked copies of the record, and putting one back.

use std::fs;
use std::path::{Path, PathBuf};

use jiff::civil::DateTime;
use jiff::tz::TimeZone;
use rigger_core::Timestamp;
use rusqlite::backup::StepResult;
use rusqlite::{Connection, OpenFlags};
use serde::Serialize;
use tempfile::TempPath;

use crate::connection::{connect, copy, schema_of};
use crate::files::{draft, lock, move_journals, publish};
use crate::{Error, FILE_NAME, Result, Store, integrity};

const STAMP: &str = "%Y%m%d-%H%M%S";

#[derive(Debug, Clone, Serialize)]
pub struct Backup {
    pub path: PathBuf,
    pub taken_at: Timestamp,
    /// Tells apart the copies of one second.
    #[serde(skip)]
    serial: u32,
}

#[derive(Debug, Clone, Serialize)]
pub struct Restored {
    pub restored: PathBuf,
    /// Where the record that was replaced now is.
    pub set_aside: Option<PathBuf>,
}

/// The backups in `dir`, newest first.
pub fn backups(dir: &Path) -> Vec<Backup> {
    let read = |path: PathBuf| {
        let name = path
            .file_name()?
            .to_str()?
            .strip_prefix("record.v")?
            .strip_suffix(".bak")?;
        let (stamp, serial) = name.split_once('-')?.1.split_at_checked(15)?;
        let taken_at = TimeZone::UTC
            .to_timestamp(DateTime::strptime(STAMP, stamp).ok()?)
            .ok()?;
        let serial = serial.trim_start_matches('-').parse().unwrap_or(1);
        (fs::metadata(&path).ok()?.len() > 0).then_some(Backup {
            path,
            taken_at,
            serial,
        })
    };
    let mut backups: Vec<_> = fs::read_dir(dir)
        .into_iter()
        .flatten()
        .flatten()
        .filter_map(|it| read(it.path()))
        .collect();
    backups.sort_by_key(|backup| std::cmp::Reverse((backup.taken_at, backup.serial)));
    backups
}

impl Store {
    /// Takes a copy, which gets its name only once it has passed a check.
    pub fn backup(&self, now: Timestamp) -> Result<PathBuf> {
        let _lock = lock(&self.dir)?;
        self.take_backup(now)
    }

    /// Takes a copy unless there is one from `since` or later.
    pub fn backup_unless_since(&self, since: Timestamp, now: Timestamp) -> Result<Option<PathBuf>> {
        let is_covered = || {
            backups(&self.dir)
                .iter()
                .any(|backup| (since..=now).contains(&backup.taken_at))
        };
        if is_covered() {
            return Ok(None);
        }
        let _lock = lock(&self.dir)?;
        if is_covered() {
            return Ok(None);
        }
        self.take_backup(now).map(Some)
    }

    fn take_backup(&self, now: Timestamp) -> Result<PathBuf> {
        let copy = checked_copy(&self.connection, &self.dir)?;
        let serial = backups(&self.dir)
            .iter()
            .filter(|backup| backup.taken_at == now)
            .map(|backup| backup.serial)
            .max();
        let serial = serial
            .map(|serial| format!("-{}", serial + 1))
            .unwrap_or_default();
        let path = self.dir.join(format!(
            "record.v{}-{}{serial}.bak",
            self.schema,
            now.strftime(STAMP)
        ));
        publish(copy, &path)?;
        Ok(path)
    }

    /// Deletes the oldest backups until `keep` remain, `fresh` among them whatever its date.
    pub fn prune_backups(&self, fresh: &Path, keep: usize) -> Result<Vec<PathBuf>> {
        let _lock = lock(&self.dir)?;
        let others = backups(&self.dir)
            .into_iter()
            .map(|backup| backup.path)
            .filter(|path| path != fresh);
        let remove = |path: PathBuf| {
            fs::remove_file(&path)
                .map_err(Error::io(&path))
                .map(|()| path)
        };
        others.skip(keep.saturating_sub(1)).map(remove).collect()
    }
}

fn checked_copy(source: &Connection, dir: &Path) -> Result<TempPath> {
    let draft = draft(dir)?;
    let mut connection = connect(&draft)?;
    connection.execute_batch("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF")?;
    copy(source, &mut connection)?;
    // A copy in WAL mode would grow side files whenever it is read.
    connection.pragma_update(None, "journal_mode", "DELETE")?;
    // The disk takes the copy while it is checked.
    let file = fs::File::options()
        .write(true)
        .open(&draft)
        .map_err(Error::io(&*draft))?;
    let (checked, synced) = std::thread::scope(|scope| {
        let syncing = scope.spawn(|| file.sync_data());
        (
            integrity::check_pages(&connection, "quick_check"),
            syncing.join(),
        )
    });
    drop(connection);
    checked
        .and(synced.unwrap_or(Ok(())).map_err(Error::io(&*draft)))
        .map(|()| draft)
}

/// Makes the backup `file` the record in `dir`, and keeps what was there under another name.
pub fn restore(dir: &Path, file: &Path, now: Timestamp) -> Result<Restored> {
    let _lock = lock(dir)?;
    if fs::metadata(file).map_err(Error::io(file))?.len() == 0 {
        return Err(Error::Foreign(file.to_owned()));
    }
    let source = Connection::open_with_flags(file, OpenFlags::SQLITE_OPEN_READ_ONLY)?;
    schema_of(&source, file)?;
    integrity::check_pages(&source, "integrity_check")?;

    let path = dir.join(FILE_NAME);
    let names = (1..).map(|serial| {
        dir.join(format!(
            "record.replaced-{}-{serial}.db",
            now.strftime(STAMP)
        ))
    });
    let aside = names
        .into_iter()
        .find(|name| !name.exists())
        .unwrap_or_default();
    let had_record = path.exists();
    if !(had_record && restore_in_place(&source, &path, &aside)?) {
        let replacement = checked_copy(&source, dir)?;
        connect(&replacement)?.pragma_update(None, "journal_mode", "WAL")?;
        // A link, so that at no moment is there no record for another process to create afresh.
        if had_record {
            fs::hard_link(&path, &aside)
                .or_else(|_| fs::copy(&path, &aside).map(drop))
                .map_err(Error::io(&aside))?;
        }
        move_journals(&path, &aside)?;
        publish(replacement, &path)?;
    }
    Ok(Restored {
        restored: file.to_owned(),
        set_aside: had_record.then_some(aside),
    })
}

/// Restores through SQLite's own locks, so that processes which have the record open see the new
/// contents. Returns false if the file is too damaged for that.
fn restore_in_place(source: &Connection, path: &Path, aside: &Path) -> Result<bool> {
    let attempt = || {
        if fs::metadata(path).map_err(Error::io(path))?.len() == 0 {
            return Err(Error::Foreign(path.to_owned()));
        }
        let mut record = connect(path)?;
        let present = connect(path)?;
        schema_of(&present, path)?;
        let draft = draft(path.parent().unwrap_or(path))?;
        let restoring = rusqlite::backup::Backup::new(source, &mut record)?;
        // This takes the write lock, so no write can fall between the copy set aside and the
        // restore.
        if !matches!(restoring.step(0)?, StepResult::More) {
            return Err(Error::Busy);
        }
        copy(&present, &mut connect(&draft)?)?;
        publish(draft, aside)?;
        matches!(restoring.step(-1)?, StepResult::Done)
            .then_some(())
            .ok_or(Error::Busy)
    };
    match attempt() {
        Err(Error::Damaged(_) | Error::Foreign(_)) if !aside.exists() => Ok(false),
        result => result.map(|()| true),
    }
}
