//! Planning a version with its tasks, and taking one out of the plan.

use std::collections::HashSet;

use rigger_core::text::one_line;
use rigger_core::{Task, TaskId, TaskStatus, Version, Week};
use rigger_store::{Reader, Writer};

use crate::{Error, Place, Result, tasks, versions};

/// A version to plan, or what to add to one.
#[derive(Debug, Default)]
pub struct New {
    pub name: String,
    pub title: Option<String>,
    /// A title that the version has already is passed over.
    pub tasks: Vec<String>,
    pub week: Option<Week>,
}

pub fn add(writer: &Writer, place: &Place, new: New) -> Result<Version> {
    let mut version = versions::stored_or_new(writer, place.id(), &new.name)?;
    version.planned = true;
    version.title = new.title.as_deref().map(one_line).or(version.title);
    version.week = new.week.or(version.week);
    versions::put(writer, &mut version)?;
    let mut titles: HashSet<String> = kept_tasks(writer, &version)?
        .into_iter()
        .map(|task| task.title)
        .collect();
    for title in new.tasks.iter().map(|title| one_line(title)) {
        if titles.insert(title.clone()) {
            versions::check_unshipped(&version)?;
            tasks::append(
                writer,
                Task {
                    project: place.id(),
                    version: Some(version.id),
                    title,
                    ..Task::default()
                },
            )?;
        }
    }
    Ok(version)
}

/// A version's tasks that are not dropped.
pub fn kept_tasks(reader: &Reader, version: &Version) -> Result<Vec<Task>> {
    let mut tasks = reader.tasks_of(version.project, Some(version.id))?;
    tasks.retain(|task| task.status != TaskStatus::Dropped);
    Ok(tasks)
}

/// Gives the open tasks that it dropped.
pub fn remove(writer: &Writer, version: &mut Version) -> Result<Vec<TaskId>> {
    if let Some(tag) = &version.tag {
        return Err(Error::refused(
            format!("the tag {tag} says that {} shipped", version.name),
            "delete the tag first",
        ));
    }
    version.planned = false;
    version.declared_at = None;
    writer.save(version)?;
    let mut dropped = Vec::new();
    for mut task in writer.open_tasks_of(version.project, Some(version.id))? {
        tasks::set_status(writer, &mut task, TaskStatus::Dropped, None)?;
        writer.save(&mut task)?;
        dropped.push(task.id);
    }
    Ok(dropped)
}
