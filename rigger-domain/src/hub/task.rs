//! Tasks.

use foldhash::HashMap;
use rigger_core::{Number, Task, TaskStatus, Uid, Version, VersionId};
use rigger_hub::{Known, Merged, as_shown, digest};
use rigger_store::{Writer, derived_uid};

use super::items::task_clocks;
use super::line::{Line, Source, backdate, closing, heard};
use super::merger::Merger;
use crate::{Result, sittings, tasks};

fn stage_of(writer: &Writer, task: &Task) -> Result<Option<Number>> {
    Ok(task
        .version
        .map(|id| writer.get::<Version>(id))
        .transpose()?
        .flatten()
        .map(|version| version.number))
}

impl Merger<'_> {
    fn version_of(&self, writer: &Writer, stage: Option<Number>) -> Result<Option<VersionId>> {
        let Some(stage) = stage else { return Ok(None) };
        match self.stages.get(&stage) {
            Some((id, _)) => Ok(Some(*id)),
            None => Ok(writer
                .version(self.place.id(), stage)?
                .map(|version| version.id)),
        }
    }

    pub(super) fn task(&mut self, writer: &Writer, line: Line) -> Result<Uid> {
        let item = line.item;
        let project = self.place.id();
        // Every machine that reads a new line makes the same row of it.
        let derived = derived_uid(&[
            "hub",
            "task",
            &item.stage.unwrap_or_default().to_string(),
            &item.title,
        ]);
        let marked = item
            .mark
            .as_deref()
            .and_then(Uid::starting_with)
            .filter(|_| item.uid.is_none());
        let dropped = marked
            .map(|range| writer.dropped_task(project, range))
            .transpose()?
            .flatten();
        let twin = dropped.map_or_else(
            || writer.task_by_uid(project, item.uid.unwrap_or(derived)),
            |it| Ok(Some(it)),
        )?;
        let Some(task) = twin else {
            return self.add_task(writer, line, item.uid.unwrap_or(derived));
        };
        // A line that comes back after it was dropped is the same task, and so is one from before a
        // rename or a move.
        let clocks = task_clocks(writer, &task)?;
        let is_left_over = || !line.is_edited_since(clocks.title.max(clocks.stage));
        if item.uid.is_some() || task.status == TaskStatus::Dropped || is_left_over() {
            self.update_task(writer, line, task)
        } else {
            self.add_task(writer, line, Uid::default())
        }
    }

    fn add_task(&mut self, writer: &Writer, line: Line, uid: Uid) -> Result<Uid> {
        let item = line.item;
        let new = Task {
            uid,
            project: self.place.id(),
            version: self.version_of(writer, item.stage)?,
            title: item.title.clone(),
            description: Some(item.body.clone()).filter(|text| !text.is_empty()),
            parent: item.parent,
            status: if item.done {
                TaskStatus::Done
            } else {
                TaskStatus::New
            },
            closed_at: item.done.then_some(writer.now),
            ..Task::default()
        };
        let mut task = tasks::append(writer, new)?;
        if line.is_hearsay() {
            writer.mark_hearsay(&mut task)?;
        }
        if let Some(known) = line.hearsay() {
            let fields = [
                (
                    "description",
                    heard(known.body == digest(&item.body), known.clocks.body, writer),
                ),
                (
                    "title",
                    heard(
                        known.title == digest(&item.title),
                        known.clocks.title,
                        writer,
                    ),
                ),
                (
                    "status",
                    heard(known.done == item.done, known.clocks.done, writer),
                ),
                (
                    "version",
                    heard(known.stage == item.stage, known.clocks.stage, writer),
                ),
            ];
            backdate(writer, &mut task, &fields)?;
        }
        self.imported.tasks_added += 1;
        Ok(task.uid)
    }

    fn update_task(&mut self, writer: &Writer, line: Line, mut task: Task) -> Result<Uid> {
        let item = line.item;
        let clocks = task_clocks(writer, &task)?;
        let title = line.merge(
            |it| (it.title, it.clocks.title),
            digest(&item.title),
            (digest(&task.title), clocks.title),
        );
        if self.imported.takes(title, || {
            format!(
                "the title of task {} ('{}' in the record)",
                task.id, task.title
            )
        }) {
            task.title = item.title.clone();
        }
        // A dropped task is neither ticked nor open.
        let is_done =
            (task.status != TaskStatus::Dropped).then_some(task.status == TaskStatus::Done);
        let status = match line.base {
            // An empty box that was never known to be ticked says nothing against a task that is
            // done.
            None if !item.done && is_done == Some(true) && !line.file.is_base_guessed() => {
                Merged::Keep
            }
            _ => line.merge(
                |it| (Some(it.done), it.clocks.done),
                Some(item.done),
                (is_done, clocks.done),
            ),
        };
        if self.imported.takes(status, || {
            format!(
                "the status of task {} ({} in the record)",
                task.id, task.status
            )
        }) {
            let sitting = if let Merged::Follow(_) = status {
                None
            } else {
                sittings::touch(self.caller, writer, self.place)?
            };
            tasks::set_status(
                writer,
                &mut task,
                if item.done {
                    TaskStatus::Done
                } else {
                    TaskStatus::New
                },
                sitting,
            )?;
        }
        let stage = line.merge(
            |it| (it.stage, it.clocks.stage),
            item.stage,
            (stage_of(writer, &task)?, clocks.stage),
        );
        if self
            .imported
            .takes(stage, || format!("the version of task {}", task.id))
        {
            task.version = self.version_of(writer, item.stage)?;
        }
        let description = self.describe(line.with_details(), &mut task, clocks.body);
        let parent = line.merge(|it| (it.parent, 0), item.parent, (task.parent, 0));
        // A line at the top says nothing against a parent, unless it stood under one.
        let is_silent = item.parent.or(line.base.and_then(|it| it.parent)).is_none();
        if !is_silent
            && self
                .imported
                .takes(parent, || format!("the parent of task {}", task.id))
        {
            task.parent = item.parent;
        }
        self.imported.tasks_updated += usize::from(writer.save(&mut task)?);
        backdate(
            writer,
            &mut task,
            &[
                ("title", title),
                ("status", status),
                ("closed_at", status),
                ("version", stage),
                ("description", description),
            ],
        )?;
        Ok(task.uid)
    }

    fn describe(&mut self, line: Line, task: &mut Task, clock: i64) -> Merged {
        let written = &line.item.body;
        let held = task
            .description
            .as_deref()
            .map(as_shown)
            .unwrap_or_default();
        let had_none = line.base.is_none_or(|base| base.body == digest(""));
        if had_none && !held.is_empty() {
            // Whoever wrote under the line never saw the record's description, so both are kept.
            if !held.contains(written) {
                task.description = Some(if written.contains(&held) {
                    written.clone()
                } else {
                    format!("{held}\n\n{written}")
                });
            }
            return Merged::Keep;
        }
        let merged = line.merge(
            |it| (it.body, it.clocks.body),
            digest(written),
            (digest(&held), clock),
        );
        if self
            .imported
            .takes(merged, || format!("the description of task {}", task.id))
        {
            task.description = Some(written.clone()).filter(|text| !text.is_empty());
        }
        merged
    }

    /// Says whether it is history.
    pub(super) fn missing_task(
        &mut self,
        writer: &Writer,
        known: &Known,
        file: &dyn Source,
    ) -> Result<bool> {
        let Some(mut task) = writer.task_by_uid(self.place.id(), known.uid)? else {
            return Ok(false);
        };
        if !task.status.is_open() || stage_of(writer, &task)? != known.stage {
            return Ok(task.status == TaskStatus::Done);
        }
        let changed = task_clocks(writer, &task)?.done;
        let merged = closing(known, file, changed, task.created_at.as_millisecond());
        if merged.is_taken() {
            tasks::set_status(writer, &mut task, TaskStatus::Dropped, None)?;
            self.imported.tasks_dropped += usize::from(writer.save(&mut task)?);
            self.imported
                .dropped
                .push(format!("task [{}] {}", task.id, task.title));
            backdate(
                writer,
                &mut task,
                &[("status", merged), ("closed_at", merged)],
            )?;
        }
        Ok(false)
    }

    /// Puts a stage's tasks in the order of the file, and those that it does not list after them.
    pub fn order(
        &self,
        writer: &Writer,
        stage: Number,
        order: &HashMap<Option<Uid>, usize>,
    ) -> Result<()> {
        let Some((version, _)) = self.stages.get(&stage) else {
            return Ok(());
        };
        let mut tasks = writer.tasks_of(self.place.id(), Some(*version))?;
        tasks.sort_by_key(|task| order.get(&Some(task.uid)).copied().unwrap_or(usize::MAX));
        for (position, task) in (0..)
            .zip(tasks)
            .filter(|(position, task)| task.position != *position)
        {
            writer.save(&mut Task { position, ..task })?;
        }
        Ok(())
    }
}
