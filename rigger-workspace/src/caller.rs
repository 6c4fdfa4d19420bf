//! What the rules are told of this process and this machine.

use std::time::SystemTime;

use rigger_core::{Author, RunId};
use rigger_domain::sittings;
use rigger_store::history::Rename;
use unicode_normalization::UnicodeNormalization;

use crate::{Caller, Clock, Context, OnDisk, Place};

impl Caller for Context {
    fn author(&self) -> Author {
        self.settings.actor
    }

    fn key(&self) -> Option<&str> {
        self.settings.key.as_deref()
    }

    fn key_may_be_stale(&self) -> bool {
        self.settings.key_may_be_stale
    }

    fn is_run_alive(&self, run: RunId) -> bool {
        rigger_os::file::is_locked(&self.lock_path(&sittings::runs::key(run)))
    }

    fn branch_at(&self, place: &Place) -> Option<String> {
        self.settings
            .branch
            .clone()
            .or_else(|| place.checkout()?.branch())
    }

    fn lacks_file(&self, place: &Place, path: &str) -> bool {
        // Ties are kept composed, and some file systems keep names decomposed.
        let names = [path.to_owned(), path.nfd().collect()];
        names
            .iter()
            .all(|name| place.root.join(name).symlink_metadata().is_err())
            && place.root.is_dir()
    }

    fn state_of_file(&self, place: &Place, path: &str) -> Option<(u64, SystemTime)> {
        let file = place
            .root
            .join(path)
            .metadata()
            .ok()
            .filter(|it| it.is_file())?;
        Some((file.len(), file.modified().ok()?))
    }

    fn read_file(&self, place: &Place, path: &str, most_bytes: usize) -> Option<String> {
        rigger_os::file::read_loosely(&place.own_file(path)?, most_bytes)
    }

    fn renames_to(&self, place: &Place, path: &str) -> Vec<Rename> {
        let history = self.history_if_any().ok().flatten();
        history
            .and_then(|it| it.renames_to(place.project.uid, path).ok())
            .unwrap_or_default()
    }

    fn renames_from(&self, place: &Place, path: &str) -> Vec<Rename> {
        let history = self.history_if_any().ok().flatten();
        history
            .and_then(|it| it.renames_from(place.project.uid, path).ok())
            .unwrap_or_default()
    }

    fn is_backup_due(&self) -> bool {
        let backups = rigger_store::backups(&self.settings.data_dir);
        backups
            .iter()
            .all(|backup| self.day(backup.taken_at) != self.today())
    }
}
