//! Closing a sitting: one transaction that includes its diary entry.

use std::path::PathBuf;

use rigger_core::text::{count, one_line};
use rigger_core::{Document, DocumentKind, Sitting, day, limits};
use rigger_domain::documents;
use rigger_store::Writer;
use serde_json::json;

use super::entry::Entry;
use super::summary::Summary;
use super::{chores, kasl, others, own};
use crate::{Clock, Context, Error, Place, Report, Result, hub, section, sync};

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

/// Who closes a sitting.
pub(crate) enum Ritual<'a> {
    Asked(&'a Closing),
    /// An assistant's hook, which fires for every conversation, however empty.
    Hook,
    /// Nobody: it ends as of its last activity, and nothing follows.
    Unattended,
}

pub(crate) struct Closed {
    pub sitting: Sitting,
    pub summary: Summary,
    pub entry: Option<Document>,
}

pub(crate) fn close(
    cx: &Context,
    writer: &Writer,
    place: &Place,
    mut sitting: Sitting,
    ritual: &Ritual,
) -> Result<Closed> {
    let at = if matches!(ritual, Ritual::Unattended) { sitting.active_at } else { writer.now };
    let (summary, today) = (Summary::read(writer, place, &sitting, at)?, cx.day(at));
    let closing = if let Ritual::Asked(closing) = ritual { closing } else { &Closing::default() };
    let entry = match &closing.entry {
        Some(text) => Some(Entry::written(text, today, closing.heading.as_deref())),
        None => Some(Entry::compose(&summary, place.project.lang, today, closing.heading.as_deref()))
            .filter(|it| !it.body.is_empty()),
    };
    let store = |Entry { heading, body }| {
        let day = Some(day::first_in(&heading).map_or(today, |(day, _)| day));
        let entry =
            Document { project: place.id(), kind: DocumentKind::Diary, title: heading, day, ..Document::default() };
        documents::create_quoting(writer, entry, &body, at, summary.originals.clone())
    };
    let entry = entry.map(store).transpose()?;
    sitting.owed = chores::owed(cx, place, ritual, &summary);
    writer.end_sitting(&mut sitting, at)?;
    crate::assistant::deed::forget_told(writer, place.id(), sitting.id)?;
    Ok(Closed { sitting, summary, entry })
}

/// The entry that the sitting would leave if it ended now.
pub fn draft(cx: &Context, project: Option<&str>, heading: Option<&str>) -> Result<Report> {
    let mut place = cx.place(project)?;
    sync::catch_up(cx, &mut place);
    let summary = cx.read(|reader| {
        let (whose, hint) = match others(cx, reader, &place)?.len() {
            0 => ("", "`rigger session start` opens one"),
            _ => (" of yours", "`rigger session list` shows the others, and `--session KEY` names one"),
        };
        let missing = || Error::missing(format!("no session{whose} is open on {}", place.name()), hint);
        Summary::read(reader, &place, &own(cx, reader, &place)?.ok_or_else(missing)?, cx.now())
    })?;
    let entry = Entry::compose(&summary, place.project.lang, cx.today(), heading).markdown();
    Ok(Report::new(json!({"session": summary, "done": summary.done(), "entry": entry}), entry))
}

pub fn end(cx: &Context, project: Option<&str>, closing: &Closing) -> Result<Report> {
    closing.entry.iter().try_for_each(|entry| limits::DOCUMENT.check(entry))?;
    let mut place = match cx.place(project) {
        Err(Error::Missing { .. }) if closing.remind && project.is_none() => {
            return Ok(Report::new(json!({"session": null}), ""));
        }
        place => place?,
    };
    sync::catch_up(cx, &mut place);
    let closed = cx.write(|writer| {
        let Some(sitting) = own(cx, writer, &place)? else { return Ok(None) };
        // Taken before the commit, so that nobody else sees the chores as owed and unattended.
        let turn = chores::Turn::take(cx, sitting.id)?;
        Ok(Some((close(cx, writer, &place, sitting, &Ritual::Asked(closing))?, turn)))
    })?;
    let Some((Closed { sitting, summary, entry }, turn)) = closed else { return none_open(cx, &place, closing) };

    let kasl = kasl::stop(cx);
    let diary = closing.diary.as_ref().map(|path| cx.path(path)).zip(entry).and_then(|(path, entry)| {
        let written = hub::write_diary(cx, &place, &path, entry);
        written
            .map_err(|error| cx.notice(format!("the entry is in the record, but not in the diary: {error}")))
            .ok()?;
        Some(path.to_string_lossy().into_owned())
    });
    let done = turn.map(|turn| turn.run(cx, &place, sitting.id)).transpose()?.unwrap_or_default();
    chores::finish_owed(cx, &place)?;
    super::FollowUp::Exchange.spawn(cx, &place);
    let missing = [summary.missing(), done.reminders(&place)].concat();

    let mut lines = Vec::new();
    if !closing.remind {
        lines.push(format!("Session on {} closed, open since {}.\n", place.name(), sitting.started_at));
        lines.extend(summary.is_empty().then(|| "Nothing was recorded in it.".to_owned()));
        lines.extend(
            Some(summary.recorded()).filter(|it| !it.is_empty()).map(|recorded| format!("recorded {recorded}")),
        );
        lines.extend((!summary.shipped.is_empty()).then(|| format!("shipped {}", summary.shipped.join(", "))));
        lines.extend(
            (!summary.tasks_closed.is_empty()).then(|| format!("closed {}", count(summary.tasks_closed.len(), "task"))),
        );
        lines.extend(summary.next_step.iter().map(|next| format!("next: {}", one_line(next))));
        lines.extend(diary.iter().map(|diary| format!("wrote the entry to {diary}")));
        lines.extend(done.lines());
        section(&mut lines, "The ritual asks for:", missing.clone());
    } else if !missing.is_empty() {
        section(
            &mut lines,
            &format!("Session on {} closed - {}:", place.name(), count(summary.events, "event")),
            missing.clone(),
        );
    }
    let data = json!({
        "session": summary, "missing": missing, "diary": diary, "hub": done.hub, "backup": done.backup,
        "on_session_end": done.command.map(|ran| json!({"command": ran.command, "passed": ran.passed, "verdict": ran.verdict})),
        "kasl": kasl,
    });
    Ok(Report::of_lines(data, lines, ""))
}

fn none_open(cx: &Context, place: &Place, closing: &Closing) -> Result<Report> {
    chores::finish_owed(cx, place)?;
    if closing.entry.is_some() {
        let why = format!("no session is open on {}, so the entry was not stored", place.name());
        return Err(Error::missing(why, "`rigger session start` opens one"));
    }
    let text = match cx.read(|reader| others(cx, reader, place))?.len() {
        _ if closing.remind => String::new(),
        0 => format!("No session is open on {}.", place.name()),
        _ => format!(
            "No session of yours is open on {}. `rigger session list` shows the others, and `--session KEY` names one.",
            place.name()
        ),
    };
    Ok(Report::new(json!({"session": null}), text))
}
