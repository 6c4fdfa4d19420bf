//! What follows a close: the backup, the hub and the closing command. Each is owed until it is
//! done.

use std::fs::{self, File};
use std::path::PathBuf;

use rigger_core::{Chore, Sitting, SittingId};
use rigger_domain::sittings;
use rigger_os::file;
use rigger_os::process::Output;
use schemars::JsonSchema;
use serde::Serialize;

use crate::command::{self, Ran};
use crate::hub::{self, Upkeep};
use crate::{Context, Place, Result, backup};

/// What the chores came to.
#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct Done {
    pub hub: Upkeep,
    pub backup: Option<String>,
    pub on_session_end: Option<ClosingCommand>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct ClosingCommand {
    pub command: String,
    pub passed: bool,
    pub verdict: String,
    #[serde(skip)]
    account: String,
}

impl From<Ran> for ClosingCommand {
    fn from(ran: Ran) -> Self {
        Self {
            account: ran.account(),
            command: ran.command,
            passed: ran.passed,
            verdict: ran.verdict,
        }
    }
}

impl Done {
    pub fn lines(&self) -> Vec<String> {
        let backup = self
            .backup
            .iter()
            .map(|path| format!("copied the database to {path}"));
        let hub = (!self.hub.written.is_empty()).then(|| {
            format!(
                "brought the hub up to date: {}",
                self.hub.written.join(", ")
            )
        });
        hub.into_iter()
            .chain(backup)
            .chain(
                self.on_session_end
                    .iter()
                    .map(|ran| format!("{}: {}", ran.command, ran.verdict)),
            )
            .collect()
    }

    pub fn reminders(&self, place: &Place) -> Vec<String> {
        let edited = (!self.hub.edited.is_empty()).then(|| {
            format!(
                "the hub holds edits the record has not seen ({}): `rigger import {} --hub {}` \
                 takes them in, `rigger export` discards them",
                self.hub.edited.join(", "),
                place.word(),
                rigger_core::text::shell_word(
                    &hub::own_dir(place).unwrap_or_default().to_string_lossy()
                )
            )
        });
        let red = self.on_session_end.iter().filter(|ran| !ran.passed);
        edited
            .into_iter()
            .chain(red.map(|ran| {
                format!(
                    "the closing command came back {}: {}",
                    ran.verdict, ran.command
                )
            }))
            .collect()
    }
}

/// The right to do one sitting's chores. It passes to the next caller if this process dies.
pub(crate) struct Turn {
    path: PathBuf,
    _lock: File,
}

impl Turn {
    pub fn take(cx: &Context, sitting: SittingId) -> Result<Option<Self>> {
        let path = cx.lock_path(&format!("sitting-{sitting}"));
        Ok(file::try_lock(&path)?.map(|lock| Self { path, _lock: lock }))
    }

    /// A chore that fails is reported and not tried again: the sitting is closed, and the next one
    /// has its own.
    pub fn run(self, cx: &Context, place: &Place, sitting: SittingId) -> Result<Done> {
        let mut sitting: Sitting = cx
            .read(|reader| Ok(reader.get(sitting)?))?
            .unwrap_or_default();
        let mut done = Done::default();
        while !sitting.owed.is_empty() {
            let chore = sitting.owed.remove(0);
            let result = match chore {
                Chore::Backup => backup::daily(cx).map(|path| done.backup = path),
                Chore::Hub => hub::keep_up(cx, place).map(|upkeep| done.hub = upkeep),
                Chore::Command => run_command(cx, place, &sitting)
                    .map(|ran| done.on_session_end = ran.map(Into::into)),
            };
            let noted = cx.write(|writer| {
                if let Some(ran) = &done.on_session_end {
                    sittings::note_closing_command(writer, &mut sitting, &ran.account)?;
                }
                Ok(writer.save_sitting(&mut sitting)?)
            });
            if let Err(error) = result.and(noted) {
                cx.notice(format!(
                    "the session is closed, but its {chore} step failed: {error}"
                ));
            }
        }
        // Whoever opens the lock after this finds nothing owed.
        let _ = fs::remove_file(&self.path);
        Ok(done)
    }
}

fn run_command(cx: &Context, place: &Place, sitting: &Sitting) -> Result<Option<Ran>> {
    let Some(line) = &place.project.on_session_end else {
        return Ok(None);
    };
    let worktree = cx
        .read(|reader| Ok(sittings::path_of(reader, sitting)?))?
        .map(PathBuf::from)
        .filter(|path| path.is_dir());
    let place = Place {
        root: worktree.unwrap_or_else(|| place.project.path.clone().into()),
        ..place.clone()
    };
    command::run(&place, line, Output::ToStderr).map(Some)
}

/// Does what closed sittings still owe and nobody is at work on.
pub fn finish_owed(cx: &Context, place: &Place) -> Result<()> {
    for sitting in cx.read(|reader| Ok(reader.sittings_owing(place.id())?))? {
        if let Some(turn) = Turn::take(cx, sitting.id)? {
            for line in turn.run(cx, place, sitting.id)?.lines() {
                cx.notice(format!(
                    "finished the close of sitting {}: {line}",
                    sitting.id
                ));
            }
        }
    }
    Ok(())
}
