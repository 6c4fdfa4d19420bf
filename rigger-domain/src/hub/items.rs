//! The record's rows as the items of a hub.

use std::collections::HashSet;

use rigger_core::{
    Date, Document, Event, Number, ProjectId, Task, TaskStatus, Uid, Version, VersionStatus,
};
use rigger_hub::{Base, Clocks, Item, Known, Part, Sort, as_shown};
use rigger_store::{Lane, Order, Reader, Writer, derived_uid};

use crate::{Clock, Place, Result, versions};

/// The uid of an event that came from a hub, so that every machine that reads that hub makes the
/// same row.
pub fn uid_of(sort: Sort, day: Option<Date>, body: &str) -> Uid {
    let day = day
        .filter(|_| matches!(sort, Sort::Decision | Sort::State))
        .map(|day| day.to_string());
    derived_uid(&["hub", sort.as_str(), &day.unwrap_or_default(), body])
}

/// The same for a diary entry.
pub fn entry_uid(title: &str, body: &str) -> Uid {
    derived_uid(&["hub", "entry", title, body])
}

/// Removes what was read from a hub of the diary entry `uid`, now that the entry itself has
/// arrived.
pub fn remove_copy_of(writer: &Writer, project: ProjectId, uid: Uid) -> Result<()> {
    let Some(entry) = writer
        .document_by_uid(project, uid)?
        .filter(|entry| !entry.removed)
    else {
        return Ok(());
    };
    let text = writer.text_of(entry.id)?;
    let copy = writer.document_by_uid(project, entry_uid(&entry.title, text.trim()))?;
    if let Some(mut copy) = copy.filter(|copy| copy.id != entry.id && !copy.removed)
        && writer.text_of(copy.id)? == text.trim()
    {
        writer.remove_copy(&mut copy, entry.id)?;
    }
    Ok(())
}

pub fn task_clocks(reader: &Reader, task: &Task) -> Result<Clocks> {
    let [done, title, stage, body] =
        reader.clocks::<Task, 4>(task.id, ["status", "title", "version", "description"])?;
    Ok(Clocks {
        done,
        title,
        stage,
        body,
    })
}

pub fn stage_clocks(reader: &Reader, version: &Version) -> Result<Clocks> {
    let fields = ["declared_at", "tagged_at", "title", "notes", "planned"];
    let [declared, tagged, title, body, stage] = reader.clocks::<Version, 5>(version.id, fields)?;
    Ok(Clocks {
        done: declared.max(tagged),
        title,
        stage,
        body,
    })
}

pub fn event_clocks(reader: &Reader, event: &Event) -> Result<Clocks> {
    let [done] = reader.clocks::<Event, 1>(event.id, ["fate"])?;
    Ok(Clocks {
        done,
        ..Clocks::default()
    })
}

pub fn entry(reader: &Reader, entry: Document) -> Result<Item> {
    let [title] = reader.clocks::<Document, 1>(entry.id, ["title"])?;
    let newest = reader
        .wordings(entry.id)?
        .into_iter()
        .next()
        .unwrap_or_default();
    let edited_at = if newest.parents.is_empty() {
        0
    } else {
        newest.at.as_millisecond()
    };
    let mut item = Item::new(Sort::Entry, Part::Diary);
    item.uid = Some(entry.uid);
    item.title = entry.title;
    item.day = entry.day;
    item.body = newest.body;
    item.clocks = Clocks {
        title,
        body: edited_at,
        ..Clocks::default()
    };
    Ok(item)
}

fn stage(clock: &dyn Clock, reader: &Reader, version: Version) -> Result<Item> {
    let mut item = Item::new(Sort::Stage, Part::Plan);
    item.uid = Some(version.uid);
    item.stage = Some(version.number);
    item.done = version.shipped_at().is_some();
    item.day = versions::shipped_on(clock, &version);
    item.clocks = stage_clocks(reader, &version)?;
    item.name = version.name;
    item.title = version.title.unwrap_or_default();
    item.body = version.notes.unwrap_or_default();
    Ok(item)
}

fn task(reader: &Reader, stage: Option<Number>, task: Task) -> Result<Item> {
    let mut item = Item::new(Sort::Task, Part::Plan);
    item.uid = Some(task.uid);
    item.stage = stage;
    item.parent = task.parent;
    item.body = task
        .description
        .as_deref()
        .map(as_shown)
        .unwrap_or_default();
    item.done = task.status == TaskStatus::Done;
    item.clocks = task_clocks(reader, &task)?;
    item.title = task.title;
    Ok(item)
}

fn event(clock: &dyn Clock, reader: &Reader, sort: Sort, event: Event) -> Result<Item> {
    let clocks = event_clocks(reader, &event)?;
    let mut item = Item::text(
        sort,
        if sort == Sort::State {
            Part::Readme
        } else {
            Part::Plan
        },
        event.body,
    );
    item.uid = Some(event.uid);
    item.day = (sort == Sort::State).then(|| clock.day(event.at));
    item.clocks = clocks;
    Ok(item)
}

/// What the files of `parts` would list.
pub fn recorded(
    clock: &dyn Clock,
    reader: &Reader,
    project: ProjectId,
    parts: &[Part],
) -> Result<Vec<Item>> {
    let mut items = Vec::new();
    if parts.contains(&Part::Plan) || parts.contains(&Part::Changelog) {
        for version in reader.versions(project)? {
            let number = version.number;
            let tasks = reader.tasks_of(project, Some(version.id))?;
            let is_only_a_tag = !version.planned && version.declared_at.is_none();
            if version.status() != VersionStatus::Dropped && !is_only_a_tag {
                items.push(stage(clock, reader, version)?);
            }
            for row in tasks
                .into_iter()
                .filter(|task| task.status != TaskStatus::Dropped)
            {
                items.push(task(reader, Some(number), row)?);
            }
        }
        for row in reader.tasks_of(project, None)? {
            if row.status != TaskStatus::Dropped {
                items.push(task(reader, None, row)?);
            }
        }
        for question in reader.lane(project, Lane::Question, Order::Oldest, usize::MAX)? {
            items.push(event(clock, reader, Sort::Question, question)?);
        }
    }
    if parts.contains(&Part::Diary) {
        for document in reader.diary(project, 0, usize::MAX)? {
            items.push(entry(reader, document)?);
        }
    }
    if parts.contains(&Part::Readme) {
        for line in reader.lane(project, Lane::State, Order::Newest, usize::MAX)? {
            items.push(event(clock, reader, Sort::State, line)?);
        }
    }
    for item in &mut items {
        item.meant = reader.meant_in(project, &item.title)?;
        item.meant.extend(reader.meant_in(project, &item.body)?);
        item.meant.sort_by_key(|meant| (meant.named, meant.id));
        item.meant.dedup();
    }
    Ok(items)
}
/// How many items that have left a file its state still names.
const MOST_CLOSED: usize = 50;

/// The items of `base` that are not among `listed` because the record has dropped or settled them.
/// A record that gets only the file learns it from these.
pub fn closed(reader: &Reader, place: &Place, base: &Base, listed: &[Known]) -> Result<Vec<Known>> {
    let mut seen: HashSet<_> = listed.iter().map(|known| known.uid).collect();
    let mut closed = Vec::new();
    for known in base.all().iter().filter(|known| seen.insert(known.uid)) {
        let clocks = match known.sort {
            Sort::Task => {
                let task = reader
                    .task_by_uid(place.id(), known.uid)?
                    .filter(|task| task.status == TaskStatus::Dropped);
                task.map(|task| task_clocks(reader, &task)).transpose()?
            }
            Sort::Question | Sort::State => {
                let event = reader
                    .event_by_uid(place.id(), known.uid)?
                    .filter(|event| event.fate.is_some());
                event
                    .map(|event| event_clocks(reader, &event))
                    .transpose()?
            }
            _ => None,
        };
        let bare = Known {
            title: 0,
            body: 0,
            done: false,
            is_gone: false,
            is_closed: true,
            meant: Vec::new(),
            ..known.clone()
        };
        closed.extend(clocks.map(|clocks| Known { clocks, ..bare }));
    }
    closed.sort_by_key(|known| (known.clocks.done, known.uid));
    Ok(closed.split_off(closed.len().saturating_sub(MOST_CLOSED)))
}
