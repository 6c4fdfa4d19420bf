//! Closing a sitting: one transaction that includes its diary entry, then its chores.

use std::path::{Path, PathBuf};

use rigger_core::{Document, limits};
use rigger_domain::sittings::{self, Entry, Ritual, Summary};
use schemars::JsonSchema;
use serde::Serialize;

use super::chores::{self, Done, Turn};
use super::follow_up::FollowUp;
use super::kasl::{self, Kasl};
use crate::{Clock, Context, Error, Place, Result, hub, sync};

#[derive(Debug, Default)]
pub struct Closing {
    pub heading: Option<String>,
    /// A text to use in place of the composed entry.
    pub entry: Option<String>,
    /// A diary file that the entry also goes into.
    pub diary: Option<PathBuf>,
    /// Say nothing unless something is missing.
    pub remind: bool,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Draft {
    pub session: Summary,
    pub done: Vec<String>,
    pub entry: String,
}

/// The entry that the sitting would leave if it ended now.
pub fn draft(cx: &Context, project: Option<&str>, heading: Option<&str>) -> Result<Draft> {
    let mut place = cx.place(project)?;
    sync::catch_up(cx, &mut place);
    let summary = cx.read(|reader| {
        if let Some(sitting) = sittings::own(cx, reader, &place)? {
            return Ok(Summary::read(reader, &place, &sitting, cx.now())?);
        }
        let (whose, hint) = match sittings::others(cx, reader, &place)?.len() {
            0 => ("", "`rigger session start` opens one"),
            _ => (
                " of yours",
                "`rigger session list` shows the others, and `--session KEY` names one",
            ),
        };
        Err(Error::missing(
            format!("no session{whose} is open on {}", place.name()),
            hint,
        ))
    })?;
    let entry = Entry::compose(&summary, place.project.lang, cx.today(), heading);
    Ok(Draft {
        done: summary.done(),
        session: summary,
        entry: entry.markdown(),
    })
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(untagged)]
pub enum Ended {
    Closed(Box<Closed>),
    NoneOpen {
        session: (),
        /// `None` if nothing is to be said.
        #[serde(skip)]
        project: Option<String>,
        #[serde(skip)]
        has_others: bool,
    },
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Closed {
    pub session: Summary,
    /// What the ritual asks for and did not get.
    pub missing: Vec<String>,
    /// The file that the entry also went into.
    pub diary: Option<String>,
    #[serde(flatten)]
    pub chores: Done,
    pub kasl: Kasl,
    #[serde(skip)]
    pub only_reminds: bool,
}

pub fn end(cx: &Context, project: Option<&str>, closing: &Closing) -> Result<Ended> {
    if let Some(entry) = &closing.entry {
        limits::DOCUMENT.check(entry)?;
    }
    let mut place = match cx.place(project) {
        Err(Error::Missing { .. }) if closing.remind && project.is_none() => {
            return Ok(Ended::NoneOpen {
                session: (),
                project: None,
                has_others: false,
            });
        }
        place => place?,
    };
    sync::catch_up(cx, &mut place);
    let ritual = Ritual::Asked {
        heading: closing.heading.as_deref(),
        entry: closing.entry.as_deref(),
    };
    let closed = cx.write(|writer| {
        let Some(sitting) = sittings::own(cx, writer, &place)? else {
            return Ok(None);
        };
        // Taken before the commit, so that nobody else sees the chores as owed and unattended.
        let turn = Turn::take(cx, sitting.id)?;
        Ok(Some((
            sittings::close(cx, writer, &place, sitting, ritual)?,
            turn,
        )))
    })?;
    let Some((closed, turn)) = closed else {
        return none_open(cx, &place, closing);
    };

    let kasl = kasl::stop(cx);
    let diary = closing
        .diary
        .as_ref()
        .zip(closed.entry)
        .and_then(|(path, entry)| write_diary(cx, &place, path, entry));
    let done = turn
        .map(|turn| turn.run(cx, &place, closed.sitting.id))
        .transpose()?
        .unwrap_or_default();
    chores::finish_owed(cx, &place)?;
    FollowUp::Exchange.spawn(cx, &place);
    let missing = [closed.summary.missing(), done.reminders(&place)].concat();
    Ok(Ended::Closed(Box::new(Closed {
        session: closed.summary,
        missing,
        diary,
        chores: done,
        kasl,
        only_reminds: closing.remind,
    })))
}

/// Gives the file's whole path, if it was written.
fn write_diary(cx: &Context, place: &Place, path: &Path, entry: Document) -> Option<String> {
    let path = cx.path(path);
    if let Err(error) = hub::write_diary(cx, place, &path, entry) {
        cx.notice(format!(
            "the entry is in the record, but not in the diary: {error}"
        ));
        return None;
    }
    Some(path.to_string_lossy().into_owned())
}

fn none_open(cx: &Context, place: &Place, closing: &Closing) -> Result<Ended> {
    chores::finish_owed(cx, place)?;
    if closing.entry.is_some() {
        let why = format!(
            "no session is open on {}, so the entry was not stored",
            place.name()
        );
        return Err(Error::missing(why, "`rigger session start` opens one"));
    }
    let others = cx.read(|reader| Ok(sittings::others(cx, reader, place)?))?;
    Ok(Ended::NoneOpen {
        session: (),
        project: (!closing.remind).then(|| place.name().to_owned()),
        has_others: !others.is_empty(),
    })
}
