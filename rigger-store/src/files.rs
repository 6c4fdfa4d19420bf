//! The files beside the record: its lock, its drafts and its logs.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use tempfile::TempPath;

use crate::{Error, Result};

fn suffixed(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

pub(crate) fn log_length(path: &Path) -> Option<u64> {
    fs::metadata(suffixed(path, "-wal"))
        .ok()
        .map(|log| log.len())
}

/// The lock under which files in `dir` are created, replaced and pruned.
pub(crate) fn lock(dir: &Path) -> Result<File> {
    fs::create_dir_all(dir).map_err(Error::io(dir))?;
    let path = dir.join("record.lock");
    File::create(&path)
        .and_then(|file| file.lock().map(|()| file))
        .map_err(Error::io(path))
}

/// A private, empty file to build a database in. The caller holds the lock, so any other draft is a
/// dead process's.
pub(crate) fn draft(dir: &Path) -> Result<TempPath> {
    const PREFIX: &str = ".draft-";
    for entry in fs::read_dir(dir).map_err(Error::io(dir))?.flatten() {
        if entry.file_name().to_string_lossy().starts_with(PREFIX) {
            fs::remove_file(entry.path()).map_err(Error::io(entry.path()))?;
        }
    }
    Ok(tempfile::Builder::new()
        .prefix(PREFIX)
        .tempfile_in(dir)
        .map_err(Error::io(dir))?
        .into_temp_path())
}

/// Gives a finished draft its name, durably.
pub(crate) fn publish(draft: TempPath, path: &Path) -> Result<()> {
    File::options()
        .write(true)
        .open(&draft)
        .and_then(|file| file.sync_all())
        .map_err(Error::io(path))?;
    draft
        .persist(path)
        .map_err(|error| Error::io(path)(error.error))?;
    // Windows cannot open a directory, and does not need this.
    if let Some(dir) = path.parent().and_then(|dir| File::open(dir).ok()) {
        dir.sync_all().map_err(Error::io(path))?;
    }
    Ok(())
}

/// Renames the write-ahead log and its index, so that they belong to `to` instead of `from`.
pub(crate) fn move_journals(from: &Path, to: &Path) -> Result<()> {
    for suffix in ["-wal", "-shm"] {
        let [from, to] = [from, to].map(|path| suffixed(path, suffix));
        if from.exists() {
            fs::rename(&from, to).map_err(Error::io(from))?;
        }
    }
    Ok(())
}
