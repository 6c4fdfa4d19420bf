//! Finding what older rows quote. The first format did not say, so only an exact quotation counts.

use std::collections::HashMap;

use rigger_core::quote::{self, Original};
use rigger_core::text::one_line;
use rigger_core::{Event, EventId, Kind, ProjectId, Quote, Revision, Task, Timestamp, summary};

use crate::column::Bind;
use crate::{Reader, Result, Writer};

impl Writer<'_> {
    /// Gives their provenance to the rows that came in the first format.
    pub fn infer_provenance(&self, project: ProjectId) -> Result<()> {
        infer(self, project)
    }
}

/// The texts stay as they are, so nothing that is derived from them needs keeping up.
pub(crate) fn infer(reader: &Reader, project: ProjectId) -> Result<()> {
    let clause = "WHERE project = ? AND kind IN ('question', 'wish') AND fate IS NOT NULL";
    let resolved: Vec<Event> = reader.select(clause, &[&project])?;
    for asked in &resolved {
        answers(reader, asked)?;
    }
    tasks(reader, project, &resolved)?;
    diary(reader, project)
}

fn set(reader: &Reader, column: (&str, &str), id: i64, value: &dyn Bind) -> Result<()> {
    let sql = format!("UPDATE {} SET {} = ? WHERE id = ?", column.0, column.1);
    reader.execute(&sql, &[value, &id]).map(drop)
}

/// An answer starts with its question, and a correction of the answer may have kept that.
fn answers(reader: &Reader, asked: &Event) -> Result<()> {
    let originals = [Original::of_event(asked)];
    let mut followers = reader.successors(asked.id)?;
    let mut seen = vec![asked.id];
    while let Some(answer) = followers.pop() {
        if answer.kind != Kind::Decision || seen.contains(&answer.id) {
            continue;
        }
        seen.push(answer.id);
        followers.extend(reader.successors(answer.id)?);
        if answer.quotes.is_empty() {
            let opening = opening_quote(asked, &answer.body);
            let quotes = opening.map_or_else(
                || quote::locate(&answer.body, &originals),
                |quote| vec![quote],
            );
            set(reader, ("events", "quotes"), answer.id.0, &quotes)?;
        }
    }
    Ok(())
}

/// A question that left its answer no room was cut short.
fn opening_quote(asked: &Event, answer: &str) -> Option<Quote> {
    let is_whole = answer
        .strip_prefix(&asked.body)
        .is_some_and(|rest| rest.starts_with("\n\n"));
    let cut = answer
        .split_once("…\n\n")
        .map(|(start, _)| start)
        .filter(|start| asked.body.starts_with(start));
    let length = if is_whole {
        asked.body.len()
    } else {
        cut?.len() + '…'.len_utf8()
    };
    Some(Quote::new(asked.uid, 0..length))
}

/// A task that a wish became was made at the moment that the wish was sorted, with its head for a
/// title.
fn tasks(reader: &Reader, project: ProjectId, resolved: &[Event]) -> Result<()> {
    let mut by_head = HashMap::<String, Vec<&Event>>::new();
    let mut by_moment = HashMap::<i64, Vec<&Event>>::new();
    for asked in resolved {
        by_head
            .entry(summary::head(&asked.body))
            .or_default()
            .push(asked);
        let sorted_at = reader
            .stamps_of("events", &asked.id)?
            .remove("fate")
            .unwrap_or_default()
            .clock
            / 1000;
        by_moment.entry(sorted_at).or_default().push(asked);
    }
    for task in reader.select::<Task>("WHERE project = ? AND origin IS NULL", &[&project])? {
        let description = task.description.as_deref().unwrap_or_default();
        let is_described = |asked: &&&Event| description == asked.body;
        let is_repeated = |asked: &&&Event| {
            let is_titled = one_line(&asked.body).starts_with(&task.title)
                || task.title.contains(&summary::head(&asked.body));
            is_titled || description.contains(&asked.body)
        };
        let by_time = by_moment
            .get(&task.created_at.as_second())
            .into_iter()
            .flatten()
            .find(is_repeated);
        let by_text = || {
            by_head
                .get(&task.title)
                .into_iter()
                .flatten()
                .find(is_described)
        };
        if let Some(asked) = by_time.or_else(by_text) {
            set(reader, ("tasks", "origin"), task.id.0, &asked.uid)?;
        }
    }
    Ok(())
}

/// The events and tasks whose whole text is a line of the diary, newest first, by that line.
type Lines = HashMap<String, Vec<(Timestamp, Original)>>;

fn diary(reader: &Reader, project: ProjectId) -> Result<()> {
    let clause = "WHERE quotes IS NULL AND document IN (SELECT id FROM documents
            WHERE project = ? AND kind = 'diary')";
    let revisions: Vec<Revision> = reader.select(clause, &[&project])?;
    if revisions.is_empty() {
        return Ok(());
    }
    let lines = originals_by_line(reader, project, &revisions)?;
    for revision in revisions {
        let mut originals = of_its_sitting(reader, &revision)?;
        let mut counts = HashMap::<&str, usize>::new();
        for span in quote::worded_lines(&revision.body) {
            *counts.entry(&revision.body[span]).or_default() += 1;
        }
        for (line, count) in counts {
            let earlier = lines
                .get(line)
                .into_iter()
                .flatten()
                .filter(|(at, _)| *at <= revision.at);
            originals.extend(earlier.take(count).map(|(_, original)| original.clone()));
        }
        set(
            reader,
            ("revisions", "quotes"),
            revision.id,
            &quote::locate(&revision.body, &originals),
        )?;
    }
    Ok(())
}

/// An entry is made when its sitting ends. Only the machine that held the sitting knows of it.
fn of_its_sitting(reader: &Reader, revision: &Revision) -> Result<Vec<Original>> {
    let clause = "WHERE sitting IN (
            SELECT id FROM sittings WHERE project = ?1
            AND ended_at = (SELECT created_at FROM documents WHERE id = ?2)
            ) ORDER BY fate IS NOT NULL, id";
    let events: Vec<Event> = reader.select(clause, &[&revision.project, &revision.document])?;
    Ok(events.iter().map(Original::of_event).collect())
}

fn originals_by_line(reader: &Reader, project: ProjectId, revisions: &[Revision]) -> Result<Lines> {
    let mut lines = Lines::new();
    for revision in revisions {
        lines.extend(
            quote::worded_lines(&revision.body)
                .map(|span| (revision.body[span].to_owned(), Vec::new())),
        );
    }
    let mut offer =
        |at: Timestamp, original: &dyn Fn() -> Result<Original>, text: &str| -> Result<()> {
            if let Some(line) = quote::spellings(text)
                .into_iter()
                .find(|line| lines.contains_key(line))
            {
                lines.entry(line).or_default().push((at, original()?));
            }
            Ok(())
        };
    let mut statement = reader
        .connection
        .prepare("SELECT id, at, body FROM events WHERE +project = ?")?;
    let mut rows = statement.query([project.0])?;
    while let Some(row) = rows.next()? {
        let (id, at, body): (EventId, Timestamp, String) = crate::column::FromRow::from_row(row)?;
        offer(
            at,
            &|| Ok(Original::of_event(&reader.get(id)?.unwrap_or_default())),
            &body,
        )?;
    }
    for task in reader.select::<Task>("WHERE project = ? AND closed_at IS NOT NULL", &[&project])? {
        offer(
            task.closed_at.unwrap_or_default(),
            &|| reader.title_as_original(&task),
            &task.title,
        )?;
    }
    for originals in lines.values_mut() {
        originals.sort_by_key(|(at, original)| std::cmp::Reverse((*at, original.of)));
    }
    Ok(lines)
}

impl Reader<'_> {
    /// A task's title as a diary repeats it, which is a quotation of the event that the task was
    /// made from.
    pub fn title_as_original(&self, task: &Task) -> Result<Original> {
        let mut title = Original::plain(None, &task.title);
        if let Some(origin) = task
            .origin
            .map(|uid| self.event_by_uid(task.project, uid))
            .transpose()?
            .flatten()
        {
            let head = summary::head(&origin.body);
            if one_line(&origin.body).starts_with(&task.title) || task.title == head {
                title.of = Some(origin.uid);
            } else {
                title.inner.push((origin.uid, head));
            }
        }
        Ok(title)
    }
}
