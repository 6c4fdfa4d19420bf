//! One project in a scratch record.

#![allow(
    clippy::unwrap_used,
    reason = "these helpers fail the test that calls them"
)]

use rigger_store::history::Rename;
use std::cell::Cell;

use jiff::SignedDuration;
use jiff::tz::TimeZone;
use rigger_core::{Author, Event, EventId, Kind, RunId, Task, Timestamp};
use rigger_domain::{Caller, Clock, Place, Result, notes, projects, tasks};
use rigger_store::{Store, Writer};

pub struct World {
    pub place: Place,
    pub author: Author,
    pub key: Option<&'static str>,
    pub live_runs: Vec<RunId>,
    now: Cell<Timestamp>,
    zone: TimeZone,
    store: Store,
    _dir: tempfile::TempDir,
}

impl World {
    pub fn new() -> Self {
        let dir = tempfile::tempdir().unwrap();
        let now = "2027-01-04T09:00:00Z".parse().unwrap();
        let store = Store::open(dir.path(), now).unwrap();
        let project = store.write(now, |writer| {
            projects::add(writer, projects::without_directory("orchard", now))
        });
        let place = Place {
            project: project.unwrap(),
            root: "/orchard".into(),
            is_inside: true,
        };
        Self {
            place,
            author: Author::Owner,
            key: None,
            live_runs: Vec::new(),
            now: now.into(),
            zone: TimeZone::UTC,
            store,
            _dir: dir,
        }
    }

    pub fn wait(&self, time: SignedDuration) {
        let later = self.now.get().as_second() + time.as_secs();
        self.now.set(Timestamp::from_second(later).unwrap());
    }

    /// One transaction, a second after the last.
    pub fn attempt<T>(&self, work: impl FnOnce(&Writer) -> Result<T>) -> Result<T> {
        self.wait(SignedDuration::from_secs(1));
        self.store.write(self.now(), work)
    }

    pub fn write<T>(&self, work: impl FnOnce(&Writer) -> Result<T>) -> T {
        self.attempt(work).unwrap()
    }

    pub fn refusal<T: std::fmt::Debug>(&self, work: impl FnOnce(&Writer) -> Result<T>) -> String {
        self.attempt(work).unwrap_err().to_string()
    }

    pub fn record(&self, event: Event) -> Event {
        self.write(|writer| notes::note(self, writer, &self.place, event, None))
            .event
    }

    pub fn note(&self, kind: Kind, text: &str) -> Event {
        self.record(Event {
            kind,
            body: text.into(),
            ..Event::default()
        })
    }

    pub fn event(&self, id: EventId) -> Event {
        self.write(|writer| Ok(writer.get(id)?)).unwrap()
    }

    pub fn task(&self, title: &str, after: &[&str]) -> Task {
        let after = after.iter().map(|name| (*name).into()).collect();
        let new = tasks::New {
            title: title.into(),
            after,
            ..tasks::New::default()
        };
        self.write(|writer| tasks::add(self, writer, &self.place, new))
    }

    pub fn erase(&self, event: &Event) {
        let erasure = rigger_core::erasure::Erasure::Events([event.uid].into());
        self.store
            .erase(self.now(), self.place.project.uid, &erasure, &str::to_owned)
            .unwrap();
    }
}

impl Clock for World {
    fn now(&self) -> Timestamp {
        self.now.get()
    }

    fn zone(&self) -> &TimeZone {
        &self.zone
    }
}

impl Caller for World {
    fn author(&self) -> Author {
        self.author
    }

    fn key(&self) -> Option<&str> {
        self.key
    }

    fn key_may_be_stale(&self) -> bool {
        false
    }

    fn is_run_alive(&self, run: RunId) -> bool {
        self.live_runs.contains(&run)
    }

    fn branch_at(&self, _: &Place) -> Option<String> {
        Some("main".into())
    }

    fn lacks_file(&self, _: &Place, _: &str) -> bool {
        false
    }

    fn state_of_file(&self, _: &Place, _: &str) -> Option<(u64, std::time::SystemTime)> {
        None
    }

    fn read_file(&self, _: &Place, _: &str, _: usize) -> Option<String> {
        None
    }

    fn renames_to(&self, _: &Place, _: &str) -> Vec<Rename> {
        Vec::new()
    }

    fn renames_from(&self, _: &Place, _: &str) -> Vec<Rename> {
        Vec::new()
    }

    fn is_backup_due(&self) -> bool {
        true
    }
}
