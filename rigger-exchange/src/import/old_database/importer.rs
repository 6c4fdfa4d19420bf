//! Each row of rigger 0.33 as a row of ours.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::Path;

use rigger_core::text::{joined, one_line};
use rigger_core::*;
use rigger_domain::importing::{self, Admitted, Earlier};
use rigger_domain::{documents, versions};
use rigger_formats::old_database as rows;
use rigger_hub::Sort;
use rigger_store::{OldDatabase, Writer, derived_uid};
use rigger_workspace::{Clock, Context, Error, Result};

use super::prose;
use crate::hub;

pub(super) enum Step {
    Project(Box<rows::Project>),
    Version(rows::Version),
    Task(rows::Task),
    Session(rows::Session),
    Event(rows::Event),
    State(rows::StateLine),
    Document(rows::Document),
    Attachment(rows::Attachment),
    Link(rows::Link),
    Finish,
}

/// Each map leads from an id there to the row here.
pub(super) struct Importer<'a> {
    cx: &'a Context,
    database: &'a OldDatabase,
    projects: HashMap<i64, (Project, rows::Project)>,
    versions: HashMap<i64, VersionId>,
    tasks: HashMap<i64, TaskId>,
    sittings: HashMap<i64, SittingId>,
    retirements: HashMap<i64, EventId>,
    hub_uids: HashSet<(ProjectId, Uid)>,
    pub added: BTreeMap<&'static str, usize>,
    pub warnings: Vec<String>,
}

impl<'a> Importer<'a> {
    pub(super) fn new(cx: &'a Context, database: &'a OldDatabase) -> Self {
        let (projects, versions, tasks, sittings, retirements, hub_uids, added, warnings) =
            Default::default();
        Self {
            cx,
            database,
            projects,
            versions,
            tasks,
            sittings,
            retirements,
            hub_uids,
            added,
            warnings,
        }
    }

    fn count(&mut self, noun: &'static str) {
        *self.added.entry(noun).or_default() += 1;
    }

    fn project(&self, id: i64) -> Result<ProjectId> {
        let lost = || {
            rigger_store::Error::OldDatabase(format!(
                "a row belongs to project {id}, which is missing"
            ))
            .into()
        };
        self.projects
            .get(&id)
            .map(|(project, _)| project.id)
            .ok_or_else(lost)
    }

    fn uid(table: &str, id: i64, created_at: Timestamp) -> Uid {
        derived_uid(&[
            "0.33",
            table,
            &id.to_string(),
            &created_at.as_second().to_string(),
        ])
    }

    /// A day that it stored as midnight in UTC stays that day here.
    fn local(&self, at: Timestamp) -> Timestamp {
        if at.as_second() % 86_400 == 0 {
            self.cx.start_of(day::of(at, &jiff::tz::TimeZone::UTC))
        } else {
            at
        }
    }

    pub(super) fn step(&mut self, writer: &Writer, step: Step) -> Result<()> {
        let result = match step {
            Step::Project(row) => self.add_project(writer, *row),
            Step::Version(row) => self.add_version(writer, row),
            Step::Task(row) => self.add_task(writer, row),
            Step::Session(row) => self.add_session(writer, row),
            Step::Event(row) => self.add_event(writer, row),
            Step::State(row) => self.add_state(writer, row),
            Step::Document(row) => self.add_document(writer, row),
            Step::Attachment(row) => {
                let attached = writer.attach(
                    self.project(row.project_id)?,
                    &row.path,
                    self.database.attachment(row.id)?,
                    row.updated_at,
                )?;
                if attached.is_some() {
                    self.count("attachment");
                }
                Ok(())
            }
            Step::Link(row) => self.add_link(writer, row),
            Step::Finish => self.finish(writer),
        };
        match result {
            Err(Error::Store(rigger_store::Error::Invalid(why))) => {
                self.warnings.push(format!("a row was passed over: {why}"));
                Ok(())
            }
            result => result,
        }
    }

    fn add_project(&mut self, writer: &Writer, row: rows::Project) -> Result<()> {
        let uid = Self::uid("projects", row.id, row.created_at);
        let all = writer.projects()?;
        let path = dunce::simplified(Path::new(&row.path))
            .to_string_lossy()
            .into_owned();
        let known = all
            .iter()
            .find(|it| it.uid == uid)
            .or_else(|| all.iter().find(|it| it.path == path))
            .cloned();
        let mut ours = match known {
            Some(known) => known,
            None => {
                let name =
                    documents::free_slug(&row.name, |name| all.iter().any(|it| it.name == name));
                self.warnings.extend((name != row.name).then(|| {
                    format!(
                        "the name {} is taken here, so that project is {name}",
                        row.name
                    )
                }));
                let on_disk =
                    rigger_workspace::on_disk::project_at(Path::new(&path), row.created_at);
                let id = if writer.project(ProjectId(row.id))?.is_none() {
                    ProjectId(row.id)
                } else {
                    ProjectId(0)
                };
                let remote = row
                    .remote
                    .as_deref()
                    .and_then(rigger_git::without_credentials);
                self.count("project");
                writer.add_project(Project {
                    id,
                    uid,
                    name,
                    kind: row.kind,
                    path,
                    remote,
                    ..on_disk
                })?
            }
        };
        for (field, theirs) in [
            (&mut ours.about, &row.about),
            (&mut ours.gate, &row.gate),
            (&mut ours.on_session_end, &row.on_session_end),
            (&mut ours.hub_path, &row.hub_path),
            (&mut ours.mark_code, &row.mark_code),
            (&mut ours.accent, &row.accent),
            (&mut ours.accent2, &row.accent2),
            (&mut ours.form, &row.form),
            (&mut ours.docs_url, &row.docs_url),
        ] {
            *field = field.take().or(theirs.clone());
        }
        ours.tier = ours.tier.or(row.tier);
        ours.rhythm_weeks = ours.rhythm_weeks.or(row.rhythm_weeks);
        if ours.hub_path.is_some() {
            ours.lang = Language::Russian;
        }
        writer.save_project(&mut ours)?;
        let mut worktree = writer.worktree(ours.id, &ours.path)?;
        worktree.commits_since_tag = worktree.commits_since_tag.or(row.commits_since_tag);
        worktree.last_commit_at = worktree
            .last_commit_at
            .or(row.last_commit_at.map(|day| self.cx.start_of(day)));
        writer.save_worktree(&mut worktree)?;
        self.projects.insert(row.id, (ours, row));
        Ok(())
    }

    fn add_version(&mut self, writer: &Writer, row: rows::Version) -> Result<()> {
        let Ok(mut ours) =
            versions::stored_or_new(writer, self.project(row.project_id)?, &row.name)
        else {
            self.warnings.push(format!(
                "the version '{}' has no number, so its tasks belong to no version",
                row.name
            ));
            return Ok(());
        };
        let is_new = ours.id.0 == 0;
        let at = row
            .shipped_ts
            .or(row.shipped_at.map(|day| self.cx.start_of(day)));
        let at = at
            .or(Some(writer.now))
            .filter(|_| row.status == VersionStatus::Shipped && ours.shipped_at().is_none());
        match row.shipped_source.as_deref() {
            // It took a prerelease's tag for the release, which a sync here will not confirm.
            Some("tag") if at.is_some() => {
                ours.tag = Some(row.name.clone());
                ours.tagged_at = at;
            }
            _ => ours.declared_at = ours.declared_at.or(at),
        }
        let is_only_a_tag = row.shipped_source.is_some()
            && row.title.is_none()
            && row.heading.is_none()
            && row.planned_week.is_none();
        ours.planned |= (is_new || ours.shipped_at().is_some())
            && row.status != VersionStatus::Dropped
            && !is_only_a_tag;
        let notes = joined(
            [row.notes, row.notes_after]
                .into_iter()
                .flatten()
                .filter(|it| !it.trim().is_empty()),
            "\n\n",
        );
        ours.notes = ours.notes.or(Some(notes).filter(|notes| !notes.is_empty()));
        ours.title = ours
            .title
            .or(row.title.filter(|title| !title.trim().is_empty()));
        ours.week = ours.week.or(row.planned_week);
        if ours.delivery.is_none() {
            ours.delivery = row.delivery;
            ours.delivery_declared = row.delivered_by.as_deref() == Some("engine");
            ours.registries = row
                .registries
                .iter()
                .flat_map(|it| it.split(','))
                .map(one_line)
                .filter(|it| !it.is_empty())
                .collect();
        }
        versions::put(writer, &mut ours)?;
        if is_new {
            self.count("version");
        }
        self.versions.insert(row.id, ours.id);
        Ok(())
    }

    fn add_task(&mut self, writer: &Writer, row: rows::Task) -> Result<()> {
        let uid = Self::uid("tasks", row.id, row.created_at);
        let project = self.project(row.project_id)?;
        if let Some(known) = writer.task_by_uid(project, uid)? {
            self.tasks.insert(row.id, known.id);
            return Ok(());
        }
        let aliases: Vec<String> = row
            .aliases
            .and_then(|list| serde_json::from_str(&list).ok())
            .unwrap_or_default();
        let title = text::cut(&one_line(&row.title), 1000).into_owned();
        let card = if row.key.is_some() {
            prose::card(self.database, row.id, &self.projects)?
        } else {
            Vec::new()
        };
        let overflow = title.ends_with('…').then_some(row.title);
        let description = joined(overflow.into_iter().chain(row.summary).chain(card), "\n");
        let task = writer.add(Task {
            id: if writer.get::<Task>(TaskId(row.id))?.is_none() {
                TaskId(row.id)
            } else {
                TaskId(0)
            },
            uid,
            project,
            version: row
                .version_id
                .and_then(|id| self.versions.get(&id))
                .copied(),
            title,
            description: Some(description).filter(|text| !text.trim().is_empty()),
            status: row.status.parse().unwrap_or_default(),
            position: row.position.unwrap_or(row.id),
            aliases: row.key.into_iter().chain(aliases).collect(),
            created_at: row.created_at,
            closed_at: row.closed_at,
            snoozed_until: row.snoozed_until,
            ..Task::default()
        })?;
        self.tasks.insert(row.id, task.id);
        self.count("task");
        Ok(())
    }

    fn add_session(&mut self, writer: &Writer, row: rows::Session) -> Result<()> {
        let project = self.project(row.project_id)?;
        let uid = Self::uid("sessions", row.id, row.started_at);
        if let Some(notes) = row.notes.filter(|_| {
            writer
                .document_by_uid(project, uid)
                .is_ok_and(|known| known.is_none())
        }) {
            let at = self.local(row.ended_at.unwrap_or(row.started_at));
            let day = row.day.unwrap_or_else(|| self.cx.day(at));
            let title = row
                .heading
                .as_deref()
                .map(one_line)
                .filter(|it| !it.is_empty())
                .unwrap_or_else(|| day.to_string());
            let entry = Document {
                uid,
                project,
                kind: DocumentKind::Diary,
                title,
                day: Some(day),
                ..Document::default()
            };
            // Entries of one day keep the order that they are stored in.
            documents::create(
                writer,
                Document {
                    created_at: self.cx.start_of(day),
                    ..entry
                },
                notes.trim(),
                at,
            )?;
            self.count("diary entry");
        }
        let is_only_an_entry =
            row.ended_at == Some(row.started_at) && row.started_at.as_second() % 86_400 == 0;
        if !is_only_an_entry {
            let known = writer.sitting_started(project, row.started_at, row.ended_at)?;
            let worktree = self
                .projects
                .get(&row.project_id)
                .map(|(it, _)| writer.worktree(project, &it.path))
                .transpose()?
                .map(|it| it.id);
            let started_at = row.started_at;
            let active_at = row.ended_at.unwrap_or(row.started_at);

            let new = Sitting {
                project,
                started_at,
                active_at,
                ended_at: row.ended_at,
                worktree,
                ..Sitting::default()
            };
            if known.is_none() {
                self.count("sitting");
            }
            let mut sitting = known.unwrap_or(new);
            writer.save_sitting(&mut sitting)?;
            self.sittings.insert(row.id, sitting.id);
        }
        Ok(())
    }

    fn add_event(&mut self, writer: &Writer, row: rows::Event) -> Result<()> {
        let project = self.project(row.project_id)?;
        let (kind, fate) = match row.kind.as_str() {
            "answered" => (Kind::Question, Some(Fate::Answered)),
            "withdrawn" => (Kind::Question, Some(Fate::Withdrawn)),
            "sorted" => (Kind::Wish, Some(Fate::Sorted)),
            kind => (kind.parse().unwrap_or_default(), None),
        };
        let is_from_hub = row.author == "owner" && row.created_at.as_second() % 86_400 == 0;
        let at = if is_from_hub {
            self.local(row.created_at)
        } else {
            row.created_at
        };
        // What its hub also lists gets the uid that importing that hub would give.
        let sort = [
            (Kind::Question, Sort::Question),
            (Kind::Wish, Sort::Wish),
            (Kind::Decision, Sort::Decision),
        ]
        .into_iter();
        let sort = sort
            .filter(|(it, _)| *it == kind && (kind != Kind::Decision || is_from_hub))
            .map(|(_, sort)| sort)
            .next();
        let as_in_hub = sort
            .map(|sort| rigger_domain::hub::uid_of(sort, Some(self.cx.day(at)), &row.body))
            .filter(|uid| self.hub_uids.insert((project, *uid)));
        let uid = row
            .commit_hash
            .as_deref()
            .map(rigger_store::commit_uid)
            .or(as_in_hub)
            .unwrap_or_else(|| Self::uid("events", row.id, row.created_at));
        let mut event = Event {
            uid,
            project,
            kind,
            fate,
            at,
            author: row.author.parse().unwrap_or(Author::Rigger),
            sitting: row
                .session_id
                .and_then(|id| self.sittings.get(&id))
                .copied(),
            task: row.task_id.and_then(|id| self.tasks.get(&id)).copied(),
            principle: row.principle,
            asked_by: row
                .asked_by
                .and_then(|id| self.projects.get(&id))
                .map(|(it, _)| it.name.clone()),
            due: row.due,
            commit_hash: row.commit_hash,
            ..Event::default()
        };
        let is_free = EventId(row.id) > writer.newest_event()?;
        event.id = EventId(if is_free { row.id } else { 0 });
        event.body = row.body[..row.body.floor_char_boundary(limits::EVENT.bytes)].to_owned();
        let admitted = importing::admit(writer, event, Earlier::Nothing)?;
        let Some(id) = admitted.id() else {
            return Ok(());
        };
        if let Admitted::Added(_) = admitted {
            self.count("event");
            if row.body.len() > limits::EVENT.bytes {
                let slug = format!("event-{}", row.id);
                let title = format!("The whole of event {}", row.id);
                self.warnings.push(format!(
                    "event {} is over 256 KiB, so its whole text is the document {slug}",
                    row.id
                ));
                documents::create(
                    writer,
                    Document {
                        project,
                        slug,
                        title,
                        ..Document::default()
                    },
                    &row.body,
                    at,
                )?;
            }
        }
        if self
            .projects
            .get(&row.project_id)
            .is_some_and(|(_, theirs)| theirs.retired_by == Some(row.id))
        {
            self.retirements.insert(row.project_id, id);
        }
        Ok(())
    }

    fn add_state(&mut self, writer: &Writer, row: rows::StateLine) -> Result<()> {
        let project = self.project(row.project_id)?;
        let day = row
            .stamp
            .as_deref()
            .and_then(day::first_in)
            .map(|(day, _)| day);
        let uid = rigger_domain::hub::uid_of(Sort::State, day, &row.body);
        let undated = self
            .projects
            .get(&row.project_id)
            .map_or(writer.now, |(it, _)| it.created_at);
        let at = day.map_or(undated, |day| self.cx.start_of(day));
        let event = Event {
            uid,
            project,
            kind: Kind::State,
            at,
            body: row.body,
            ..Event::default()
        };
        if let Admitted::Added(_) = importing::admit(writer, event, Earlier::Nothing)? {
            self.count("state line");
        }
        Ok(())
    }

    fn add_document(&mut self, writer: &Writer, row: rows::Document) -> Result<()> {
        let project = self.project(row.project_id)?;
        let uid = row.source_file.as_ref().map_or_else(
            || Self::uid("documents", row.id, row.created_at),
            |file| derived_uid(&["hub", "document", file]),
        );
        let held = writer.documents(project)?;
        let is_there = |it: &Document| {
            it.kind == row.kind && row.kind.is_single() && it.created_at == row.created_at
        };
        if writer.document_by_uid(project, uid)?.is_none() && !held.iter().any(is_there) {
            let slug =
                documents::free_slug(&row.slug, |slug| held.iter().any(|it| it.slug == slug));
            let new = Document {
                uid,
                project,
                kind: row.kind,
                slug,
                title: row.title,
                created_at: row.created_at,
                ..Document::default()
            };
            let new = documents::create(writer, new, &row.body, row.updated_at)?;
            let hub = self
                .projects
                .get(&row.project_id)
                .and_then(|(it, _)| it.hub_path.as_ref());
            if let Some((hub, file)) = hub
                .zip(row.source_file)
                .filter(|_| row.kind != DocumentKind::Decisions)
            {
                hub::save_document_base(
                    writer,
                    &new,
                    &Path::new(hub).join(file),
                    &row.body,
                    &row.body,
                )?;
            }
            self.count("document");
        }
        Ok(())
    }

    fn add_link(&mut self, writer: &Writer, row: rows::Link) -> Result<()> {
        let version = |id: Option<i64>| id.and_then(|id| self.versions.get(&id)).copied();
        let project = self.project(row.from_project)?;
        let other = self.project(row.to_project)?;
        let other_version = version(row.to_version);
        let version = version(row.from_version);
        let link = Link {
            id: 0,
            kind: row.kind,
            project,
            version,
            other,
            other_version,
            note: row.note,
            created_at: row.created_at,
        };
        if writer.link(link)?.1 {
            self.count("link");
        }
        Ok(())
    }

    fn finish(&mut self, writer: &Writer) -> Result<()> {
        for (id, (ours, theirs)) in &mut self.projects {
            if let Some(retired_at) = theirs
                .retired_at
                .filter(|_| self.added.contains_key("project"))
            {
                ours.retired_at = Some(retired_at);
                ours.retired_by = self.retirements.get(id).copied();
                writer.save_project(ours)?;
            }
            writer.restart_since(ours.id)?;
        }
        prose::keep(self.database, writer, &self.projects)
    }
}
