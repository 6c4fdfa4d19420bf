//! The record's rows as the items of a hub.

use rigger_core::{Date, Document, Event, ProjectId, TaskStatus, Uid, VersionStatus};
use rigger_hub::{Item, Part, Sort};
use rigger_store::{Lane, Order, Reader, derived_uid};

use crate::{Context, Result};

/// The uid of an event that came from a hub, so that every machine that reads that hub makes the same row.
pub(crate) fn uid_of(sort: Sort, day: Option<Date>, body: &str) -> Uid {
    let day = day.filter(|_| matches!(sort, Sort::Decision | Sort::State)).map(|day| day.to_string());
    derived_uid(&["hub", sort.as_str(), &day.unwrap_or_default(), body])
}

/// Makes a file's text what the record would hold.
pub(super) fn filter(cx: &Context) -> impl Fn(&mut String) {
    |text| cx.store().into_iter().for_each(|store| store.filter(text))
}

pub(super) fn entry(reader: &Reader, entry: Document) -> Result<Item> {
    let mut item = Item::new(Sort::Entry, Part::Diary);
    (item.body, item.uid, item.title, item.day) = (reader.text_of(entry.id)?, Some(entry.uid), entry.title, entry.day);
    Ok(item)
}

/// What the files of `parts` would list.
pub(super) fn recorded(cx: &Context, reader: &Reader, project: ProjectId, parts: &[Part]) -> Result<Vec<Item>> {
    let mut items = Vec::new();
    let text = |sort, part, event: Event| {
        let mut item = Item::text(sort, part, event.body);
        (item.uid, item.day) = (Some(event.uid), (sort == Sort::State).then(|| cx.day(event.at)));
        item
    };
    if parts.contains(&Part::Plan) || parts.contains(&Part::Changelog) {
        for version in reader.versions(project)? {
            let mut tasks = reader.tasks_of(project, Some(version.id))?;
            tasks.retain(|task| task.status != TaskStatus::Dropped);
            let is_only_a_tag = !version.planned && version.declared_at.is_none();
            if version.status() != VersionStatus::Dropped && !is_only_a_tag {
                let mut stage = Item::new(Sort::Stage, Part::Plan);
                (stage.uid, stage.stage) = (Some(version.uid), Some(version.number));
                (stage.done, stage.day) = (version.shipped_at().is_some(), crate::version::shipped_on(cx, &version));
                (stage.name, stage.title, stage.body) =
                    (version.name, version.title.unwrap_or_default(), version.notes.unwrap_or_default());
                items.push(stage);
            }
            for task in tasks {
                let mut item = Item::new(Sort::Task, Part::Plan);
                (item.uid, item.stage, item.title, item.done) =
                    (Some(task.uid), Some(version.number), task.title, task.status == TaskStatus::Done);
                items.push(item);
            }
        }
        let questions = reader.lane(project, Lane::Question, Order::Oldest, usize::MAX)?;
        items.extend(questions.into_iter().map(|event| text(Sort::Question, Part::Plan, event)));
    }
    if parts.contains(&Part::Diary) {
        for document in reader.diary(project, 0, usize::MAX)? {
            items.push(entry(reader, document)?);
        }
    }
    if parts.contains(&Part::Readme) {
        let lines = reader.lane(project, Lane::State, Order::Newest, usize::MAX)?;
        items.extend(lines.into_iter().map(|event| text(Sort::State, Part::Readme, event)));
    }
    Ok(items)
}
