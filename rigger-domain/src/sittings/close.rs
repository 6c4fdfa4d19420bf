//! Closing a sitting, with its diary entry.

use rigger_core::{Author, Chore, Document, DocumentKind, Event, Kind, Sitting, day};
use rigger_store::Writer;

use super::entry::Entry;
use super::summary::Summary;
use super::told;
use crate::{Caller, Place, Result, documents};

/// Who closes a sitting.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Ritual<'a> {
    Asked {
        heading: Option<&'a str>,
        /// A text to use in place of the composed entry.
        entry: Option<&'a str>,
    },
    /// An assistant's hook, which fires for every conversation, however empty.
    Hook,
    /// Nobody: it ends as of its last activity, and nothing follows.
    Unattended,
}

#[derive(Debug)]
pub struct Closed {
    pub sitting: Sitting,
    pub summary: Summary,
    pub entry: Option<Document>,
}

pub fn close(
    caller: &dyn Caller,
    writer: &Writer,
    place: &Place,
    mut sitting: Sitting,
    ritual: Ritual,
) -> Result<Closed> {
    let at = if ritual == Ritual::Unattended {
        sitting.active_at
    } else {
        writer.now
    };
    let summary = Summary::read(writer, place, &sitting, at)?;
    let today = caller.day(at);
    let composed = |heading| {
        let entry = Entry::compose(&summary, place.project.lang, today, heading);
        (!entry.body.is_empty()).then_some(entry)
    };
    let entry = match ritual {
        Ritual::Asked {
            heading,
            entry: Some(text),
        } => Some(Entry::written(text, today, heading)),
        Ritual::Asked {
            heading,
            entry: None,
        } => composed(heading),
        Ritual::Hook | Ritual::Unattended => composed(None),
    };
    let store = |Entry { heading, body }| {
        let day = day::first_in(&heading).map_or(today, |(day, _)| day);
        let entry = Document {
            project: place.id(),
            kind: DocumentKind::Diary,
            title: heading,
            day: Some(day),
            ..Document::default()
        };
        documents::create_quoting(writer, entry, &body, at, summary.originals.clone())
    };
    let entry = entry.map(store).transpose()?;
    sitting.commits = summary.last_commits();
    sitting.owed = chores(caller, place, ritual, &summary);
    writer.end_sitting(&mut sitting, at)?;
    told::clear_all(writer, &sitting)?;
    Ok(Closed {
        sitting,
        summary,
        entry,
    })
}

/// What must follow the close, outside its transaction.
fn chores(caller: &dyn Caller, place: &Place, ritual: Ritual, summary: &Summary) -> Vec<Chore> {
    let mut chores = Vec::new();
    if ritual == Ritual::Unattended {
        return chores;
    }
    if caller.is_backup_due() {
        chores.push(Chore::Backup);
    }
    if place.project.hub_path.is_some() {
        chores.push(Chore::Hub);
    }
    let was_idle_talk = ritual == Ritual::Hook && summary.is_empty();
    if place.project.on_session_end.is_some() && !was_idle_talk {
        chores.push(Chore::Command);
    }
    chores
}

/// Records how a sitting's closing command ended, as a part of that sitting.
pub fn note_closing_command(writer: &Writer, sitting: &mut Sitting, account: &str) -> Result<()> {
    let Some(at) = sitting.ended_at else {
        return Ok(());
    };
    writer.add(Event {
        project: sitting.project,
        kind: Kind::Change,
        at,
        author: Author::Rigger,
        sitting: Some(sitting.id),
        body: format!("end of session: {account}"),
        ..Event::default()
    })?;
    // Ending it again puts that event inside the sitting, not among what has happened since.
    Ok(writer.end_sitting(sitting, at)?)
}
