//! What a use case is given: the record, the clock, the zone, the directory and the actor.

use std::cell::{OnceCell, RefCell};
use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::Command;

use jiff::tz::TimeZone;
use rigger_core::{Timestamp, text};
use rigger_os::file;
use rigger_store::history::History;
use rigger_store::{FILE_NAME, Reader, Store, Writer, Written};

use crate::model::Model;
use crate::{Clock, Error, Mode, RUN_CHANNEL, Result, Screen, Settings, model};

/// A secret that nobody can guess.
pub fn token() -> Result<String> {
    let mut token = rigger_core::Uid::default();
    getrandom::fill(&mut token.0).map_err(rigger_store::Error::from)?;
    Ok(token.to_string())
}

/// Hears how far a long piece of work has got: what it is, how much is done, and how much there is
/// if that is known.
pub type Progress = Box<dyn Fn(&'static str, usize, Option<usize>) + Send>;

/// The surroundings of a use case. The record is opened when it is first needed.
pub struct Context {
    pub settings: Settings,
    pub on_progress: Option<Progress>,
    store: OnceCell<Store>,
    history: OnceCell<History>,
    model: OnceCell<Option<Model>>,
    zone: OnceCell<TimeZone>,
    notices: RefCell<Vec<String>>,
}

impl Context {
    pub fn new(settings: Settings) -> Self {
        Self {
            settings,
            on_progress: None,
            store: OnceCell::new(),
            history: OnceCell::new(),
            model: OnceCell::new(),
            zone: OnceCell::new(),
            notices: RefCell::default(),
        }
    }

    /// For a process that is about to end.
    pub fn abandon(mut self) {
        if let Some(store) = self.store.take() {
            store.abandon();
        }
    }

    /// For a server that keeps its context: lets go of the files that may have been replaced.
    pub fn refresh(&mut self) {
        self.history.take();
        self.model.take();
        if self.store.get().is_some_and(|store| !store.is_current()) {
            self.store.take();
        }
    }

    pub fn has_record(&self) -> bool {
        self.store.get().is_some() || self.settings.data_dir.join(FILE_NAME).exists()
    }

    /// A record made in a run's home would be lost with it.
    pub(crate) fn check_not_in_a_run(&self) -> Result<()> {
        match self
            .settings
            .variable(RUN_CHANNEL)
            .filter(|_| self.settings.variable("RIGGER_DATA_DIR").is_none())
        {
            Some(_) => Err(Error::refused(
                "this is not offered inside a run",
                "a run has `context`, `event`, `find`, `note` and `wish`",
            )),
            None => Ok(()),
        }
    }

    /// The record, created if this is its first use.
    pub fn store(&self) -> Result<&Store> {
        if let Some(store) = self.store.get() {
            return Ok(store);
        }
        if !self.has_record() {
            self.check_not_in_a_run()?;
            file::create_private_dir(&self.settings.data_dir)?;
            if let Some(theirs) = self.settings.old_database() {
                self.notice(format!(
                    "rigger 0.33 has a record at {}; `rigger import --from-rigger` takes it in",
                    theirs.display()
                ));
            }
        }
        let store = Store::open(&self.settings.data_dir, self.now())?;
        if self.settings.keep_secrets {
            store.keep_secrets();
        }
        Ok(self.store.get_or_init(|| store))
    }

    /// The index of git's history, which is created when it is first needed.
    pub fn history(&self) -> Result<&History> {
        if let Some(history) = self.history.get() {
            return Ok(history);
        }
        let history = History::open(&self.settings.data_dir)?;
        Ok(self.history.get_or_init(|| history))
    }

    pub fn history_if_any(&self) -> Result<Option<&History>> {
        if self.history.get().is_none() && !History::path_in(&self.settings.data_dir).exists() {
            return Ok(None);
        }
        self.history().map(Some)
    }

    /// The model with its vectors, if one is installed and sound. `doctor` says why one is not.
    pub fn model(&self) -> Option<&Model> {
        let open = || Model::open(&self.settings.data_dir, self.store().ok()?).ok();
        self.model
            .get_or_init(|| {
                model::is_installed(&self.settings.data_dir)
                    .then(open)
                    .flatten()
            })
            .as_ref()
    }

    /// Has a detached process embed what was written, so that no write waits for that.
    pub fn embed_later(&self, written: Written) {
        let dir = &self.settings.data_dir;
        if written != Written::Nothing
            && model::is_installed(dir)
            && model::note_work(dir, written).is_ok()
            && !file::is_locked(&self.lock_path(model::EMBEDDING))
        {
            // The next search tries again, and words find the entry meanwhile.
            let _ =
                self.detach(Command::new(self.settings.program()).args(["follow-up", "vectors"]));
        }
    }

    pub fn read<T>(&self, read: impl FnOnce(&Reader) -> Result<T>) -> Result<T> {
        self.store()?.read(read)
    }

    pub fn write<T>(&self, write: impl FnOnce(&Writer) -> Result<T>) -> Result<T> {
        let store = self.store()?;
        let done = store.write(self.now(), write);
        self.embed_later(store.take_written());
        done
    }

    pub fn screen(&self) -> Screen<'_> {
        Screen {
            clock: self,
            width: self.settings.width,
        }
    }

    /// A path as it was typed, made absolute, with symlinks resolved as far as it exists.
    pub fn path(&self, typed: impl AsRef<Path>) -> PathBuf {
        let path = self.settings.dir.join(typed);
        let resolved = path.ancestors().find_map(|start| {
            let rest = path.strip_prefix(start).ok()?;
            Some(
                dunce::canonicalize(start)
                    .ok()?
                    .components()
                    .chain(rest.components())
                    .collect(),
            )
        });
        resolved.unwrap_or(path)
    }

    /// The folder that a variable names.
    pub fn folder_in(&self, variable: &str) -> Option<PathBuf> {
        self.settings.variable(variable).map(|dir| self.path(dir))
    }

    /// Says something beside the result, for standard error.
    pub fn notice(&self, notice: impl Into<String>) {
        self.notices.borrow_mut().push(notice.into());
    }

    pub fn take_notices(&self) -> Vec<String> {
        let mut notices = self.notices.take();
        let kinds = self
            .store
            .get()
            .map(Store::take_redactions)
            .unwrap_or_default();
        if !kinds.is_empty() {
            let kinds = text::joined(kinds, ", ");
            notices.push(format!(
                "redacted what looks like a secret ({kinds}); `--no-redact` is for a false alarm"
            ));
        }
        notices
    }

    pub fn progress(&self, work: &'static str, done: usize, total: Option<usize>) {
        if let Some(on_progress) = &self.on_progress {
            on_progress(work, done, total);
        }
    }

    /// Writes many items in short transactions, showing progress. A dry run takes all of it back.
    pub fn apply<T>(
        &self,
        work: &'static str,
        mode: Mode,
        items: Vec<T>,
        write: impl FnMut(&Writer, T) -> Result<()>,
    ) -> Result<()> {
        let total = items.len();
        self.apply_each(work, mode, items.into_iter(), total, write)
    }

    pub fn apply_each<T>(
        &self,
        work: &'static str,
        mode: Mode,
        items: impl Iterator<Item = T>,
        total: usize,
        mut write: impl FnMut(&Writer, T) -> Result<()>,
    ) -> Result<()> {
        let mut step = |writer: &Writer, (done, item)| {
            self.progress(work, done, Some(total));
            write(writer, item)
        };
        if mode.is_dry() && total > 0 {
            self.store()?.rehearse(self.now(), |writer| {
                items.enumerate().try_for_each(|item| step(writer, item))
            })
        } else {
            let store = self.store()?;
            let done = store.write_each(self.now(), items.enumerate(), step);
            self.embed_later(store.take_written());
            done
        }
    }

    /// The program that `variable` names, else `usual`. A scratch record never reaches the user's
    /// own tools unasked.
    pub fn helper(&self, variable: &str, usual: &str) -> Option<Command> {
        let usual = self
            .settings
            .variable("RIGGER_DATA_DIR")
            .is_none()
            .then_some(usual);
        self.settings.variable(variable).or(usual).map(Command::new)
    }

    /// Starts another rigger on the same record, which outlives this one.
    pub fn detach(&self, command: &mut Command) -> Result<()> {
        if self.settings.variable("RIGGER_DATA_DIR").is_some() {
            command.env("RIGGER_DATA_DIR", &self.settings.data_dir);
        }
        let mut child = rigger_os::process::detach(command.current_dir(&self.settings.data_dir))
            .map_err(|error| Error::program("rigger", error))?;
        // A long-lived server would otherwise gather zombies.
        std::thread::spawn(move || child.wait());
        Ok(())
    }

    pub fn lock_path(&self, name: &str) -> PathBuf {
        self.settings.data_dir.join("locks").join(name)
    }

    /// Waits until no other process does the work called `name`.
    pub fn lock(&self, name: &str) -> Result<File> {
        Ok(file::lock(&self.lock_path(name))?)
    }
}

impl Clock for Context {
    fn now(&self) -> Timestamp {
        let now = self.settings.now.unwrap_or_else(Timestamp::now);
        Timestamp::from_second(now.as_second()).unwrap_or(now)
    }

    fn zone(&self) -> &TimeZone {
        self.zone.get_or_init(|| {
            self.settings
                .zone
                .clone()
                .unwrap_or_else(rigger_os::zone::local)
        })
    }
}
