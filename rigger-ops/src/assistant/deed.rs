//! What a hook writes. It cannot wait for the lock, so a write that meets it is kept in a file and
//! done later.

use std::path::PathBuf;
use std::process::Command;

use rigger_core::{Author, Timestamp};
use rigger_domain::sittings::capture::Captured;
use rigger_domain::sittings::told::Told;
use rigger_domain::sittings::{self, Ritual};
use rigger_os::file;
use rigger_store::Writer;
use serde::{Deserialize, Serialize};

use crate::session::FollowUp;
use crate::{Clock, Context, Error, Place, Result, Settings, sync};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Deed {
    /// A conversation began, or was compacted.
    Join,
    /// It goes on.
    KeepAlive {
        was_reminded: bool,
    },
    /// It was told of these, or one of its subagents was.
    Tell {
        agent: Option<String>,
        told: Vec<Told>,
    },
    /// Its sitting is to keep this.
    Keep(Captured),
    Close,
}

/// A deed that waits, with whose it is.
#[derive(Debug, Serialize, Deserialize)]
struct Owed {
    deed: Deed,
    dir: PathBuf,
    key: Option<String>,
    at: Timestamp,
}

impl Deed {
    /// Does it now, or leaves it to another process.
    pub fn ensure(self, cx: &Context, place: &Place) -> Result<()> {
        // It must not overtake those that wait.
        if waiting(cx).is_empty() {
            match self.carry_out(cx, place) {
                Err(error) if error.is_busy() => {}
                done => return done,
            }
        }
        let owed = Owed {
            deed: self,
            dir: cx.path(""),
            key: cx.settings.key.clone(),
            at: cx.now(),
        };
        let name = format!(
            "{:020}-{}.json",
            Timestamp::now().as_nanosecond(),
            std::process::id()
        );
        file::create_private_dir(&folder(cx))?;
        file::replace(
            &folder(cx).join(name),
            &serde_json::to_vec(&owed).unwrap_or_default(),
        )?;
        start_catching_up(cx)
    }

    fn carry_out(&self, cx: &Context, place: &Place) -> Result<()> {
        if let Some(follow_up) = cx.write(|writer| self.write(cx, writer, place))? {
            follow_up.spawn(cx, place);
        }
        Ok(())
    }

    fn write(&self, cx: &Context, writer: &Writer, place: &Place) -> Result<Option<FollowUp>> {
        match self {
            Self::Join => {
                let (sitting, was_open) = sittings::join(cx, writer, place)?;
                // After a compaction the assistant no longer has what it was told.
                sittings::told::clear(writer, &sitting)?;
                if !was_open {
                    sittings::resume(cx, writer, sitting)?;
                }
                Ok((!was_open).then_some(FollowUp::Started))
            }
            Self::KeepAlive { was_reminded } => {
                if let Some(mut sitting) = sittings::own(cx, writer, place)? {
                    sitting.active_at = sitting.active_at.max(writer.now);
                    sitting.reminded |= was_reminded;
                    writer.save_sitting(&mut sitting)?;
                }
                Ok(None)
            }
            Self::Tell { agent, told } => {
                let sitting = sittings::own_or_new(cx, writer, place)?;
                sittings::told::add(writer, &sitting, agent.as_deref(), told)?;
                Ok(None)
            }
            Self::Keep(captured) => {
                captured.keep(writer, sittings::own_or_new(cx, writer, place)?)?;
                Ok(None)
            }
            Self::Close => {
                let Some(sitting) = sittings::own(cx, writer, place)? else {
                    return Ok(None);
                };
                sittings::close(cx, writer, place, sitting, Ritual::Hook)?;
                Ok(Some(FollowUp::Ended))
            }
        }
    }
}

/// Has the conversation's sitting keep something, unless it has that already.
pub(super) fn keep(cx: &Context, place: &Place, captured: Captured) -> Result<()> {
    let is_news = cx.read(|reader| {
        let sitting = sittings::claimant(cx, reader, place)?;
        Ok(captured.is_news(reader, place.id(), sitting.as_ref())?)
    })?;
    if is_news && place.project.retired_at.is_none() {
        Deed::Keep(captured).ensure(cx, place)?;
    }
    Ok(())
}

fn folder(cx: &Context) -> PathBuf {
    cx.settings.data_dir.join("deferred")
}

/// The deeds that wait, oldest first, with their files.
fn waiting(cx: &Context) -> Vec<(PathBuf, Owed)> {
    let read = |path: PathBuf| {
        let owed = serde_json::from_slice(&std::fs::read(&path).ok()?).ok()?;
        path.extension()
            .is_some_and(|it| it == "json")
            .then_some((path, owed))
    };
    file::in_folder(&folder(cx))
        .into_iter()
        .filter_map(read)
        .collect()
}

/// Those of this conversation.
pub(super) fn owed(cx: &Context) -> Vec<Deed> {
    let own = waiting(cx)
        .into_iter()
        .filter(|(_, owed)| owed.key == cx.settings.key);
    own.map(|(_, owed)| owed.deed).collect()
}

/// Has another process do the deeds that wait, if there are any.
pub(super) fn start_catching_up(cx: &Context) -> Result<()> {
    if waiting(cx).is_empty() {
        return Ok(());
    }
    cx.detach(Command::new(cx.settings.program()).arg("follow-up"))
}

/// Does the deeds that wait, each as of its own moment.
pub fn catch_up(cx: &Context) -> Result<()> {
    let _turn = cx.lock("deferred")?;
    while let Some((path, Owed { deed, dir, key, at })) = waiting(cx).into_iter().next() {
        let mut settings: Settings = cx.settings.clone();
        settings.dir = dir;
        settings.key = key;
        settings.now = Some(at);
        settings.actor = Author::Assistant;
        let then = Context::new(settings);
        if let Some(mut place) = then.here()? {
            sync::catch_up(&then, &mut place);
            match deed.carry_out(&then, &place) {
                // A deed that is refused would hold up the others for good.
                Ok(()) | Err(Error::Invalid(_) | Error::Refused { .. }) => {}
                Err(error) => return Err(error),
            }
        }
        std::fs::remove_file(&path).map_err(Error::at(&path))?;
    }
    Ok(())
}
