//! Adding, moving, renaming and retiring projects.

use std::path::Path;

use rigger_core::text::{one_line, tidy};
use rigger_core::{EVERYWHERE, Event, EventId, Invalid, Project, ProjectKind, Timestamp, limits};
use rigger_store::{Reader, Writer};

use crate::{Caller, Error, Place, Result, events};

/// The service project whose rituals hold for every project.
pub const LINE: &str = "line";
const USUAL_TIME_LIMIT: u32 = 600;

/// A project that has no directory.
pub fn without_directory(name: &str, now: Timestamp) -> Project {
    let kind = ProjectKind::Service;
    let path = format!("service:{name}");
    Project {
        name: name.to_owned(),
        kind,
        path,
        created_at: now,
        time_limit: USUAL_TIME_LIMIT,
        ..Project::default()
    }
}

/// Gives `project` the directory of `there`. Its sittings, next step and hub move with it.
pub fn relocate(writer: &Writer, project: &mut Project, there: Project) -> Result<()> {
    if writer.worktree_at(project.id, &there.path)?.is_none()
        && let Some(mut worktree) = writer.worktree_at(project.id, &project.path)?
    {
        worktree.path = there.path.clone();
        worktree.fingerprint = None;
        writer.save_worktree(&mut worktree)?;
    }
    if let Some(inside) = project
        .hub_path
        .as_ref()
        .and_then(|hub| Path::new(hub).strip_prefix(&project.path).ok())
    {
        project.hub_path = Some(
            Path::new(&there.path)
                .join(inside)
                .to_string_lossy()
                .trim_end_matches(['/', '\\'])
                .to_owned(),
        );
        writer.move_hub(project.id, &project.path, &there.path)?;
    }
    let Project {
        kind,
        path,
        git_dir,
        root_commit,
        remote,
        ..
    } = there;
    *project = Project {
        kind,
        path,
        git_dir,
        root_commit,
        remote,
        ..project.clone()
    };
    Ok(writer.save_project(project)?)
}

fn check_free(writer: &Writer, project: &Project) -> Result<()> {
    limits::NAME.check(&project.name)?;
    if project.name != one_line(&project.name) || project.name.starts_with('-') {
        return Err(Invalid::form(
            &project.name,
            "a project's name",
            "one line that does not start with '-'",
        )
        .into());
    }
    if project.name == EVERYWHERE {
        return Err(Error::refused(
            format!("the name {EVERYWHERE} is kept for `note --everywhere`"),
            "choose another name",
        ));
    }
    for other in writer
        .projects()?
        .iter()
        .filter(|other| other.id != project.id)
    {
        if other.path == project.path
            || (other.git_dir.is_some() && other.git_dir == project.git_dir)
        {
            return Err(Error::refused(
                format!("{} is already the project {}", project.path, other.name),
                "",
            ));
        } else if other.name == project.name {
            let why = format!("the name {} is taken by {}", other.name, other.path);
            return Err(Error::refused(
                why,
                "choose another name; `project add` takes `--name`",
            ));
        }
    }
    Ok(())
}

/// Where a person's own rules are kept, which is made when it is first needed.
pub fn everywhere(writer: &Writer) -> Result<Place> {
    let new = || writer.add_project(without_directory(EVERYWHERE, writer.now));
    let project = writer.project_named(EVERYWHERE)?.map_or_else(new, Ok)?;
    Ok(Place {
        root: project.path.clone().into(),
        project,
        is_inside: false,
    })
}

/// The project as it is stored at this moment.
pub fn current(reader: &Reader, place: &Place) -> Result<Project> {
    reader
        .project(place.id())?
        .ok_or_else(|| Error::missing("the project has been removed", ""))
}

/// Records `new`. A folder that has since become a repository stays the project that it was.
pub fn add(writer: &Writer, new: Project) -> Result<Project> {
    let gained_git = |it: &Project| {
        it.path == new.path && it.kind == ProjectKind::Folder && new.kind == ProjectKind::Repo
    };
    if let Some(mut folder) = writer.projects()?.into_iter().find(gained_git) {
        relocate(writer, &mut folder, new)?;
        return Ok(folder);
    }
    check_free(writer, &new)?;
    Ok(writer.add_project(new)?)
}

/// The same as [`relocate`], unless another project is there.
pub fn move_to(writer: &Writer, project: &mut Project, there: Project) -> Result<()> {
    check_free(
        writer,
        &Project {
            id: project.id,
            name: project.name.clone(),
            ..there.clone()
        },
    )?;
    relocate(writer, project, there)
}

pub fn rename(writer: &Writer, place: &Place, name: &str) -> Result<Project> {
    let mut project = current(writer, place)?;
    project.name = tidy(name);
    if project.kind == ProjectKind::Service {
        let there = without_directory(&project.name, writer.now);
        move_to(writer, &mut project, there)?;
    }
    check_free(writer, &project)?;
    writer.save_project(&mut project)?;
    Ok(project)
}

pub fn retire(caller: &dyn Caller, writer: &Writer, place: &Place, why: &str) -> Result<Project> {
    let mut project = current(writer, place)?;
    if project.kind == ProjectKind::Service {
        return Err(Error::refused(
            "a service project cannot be retired",
            "`rigger project remove` deletes one",
        ));
    } else if !writer.open_sittings(project.id)?.is_empty() {
        let hint = format!(
            "`rigger session list {}` shows it, and `session end` closes it",
            place.word()
        );
        return Err(Error::refused(
            format!("{} has an open session", project.name),
            hint,
        ));
    }
    let decision = events::decide(caller, writer, place, format!("Retired: {}", tidy(why)))?;
    project.retired_by = Some(decision.id);
    project.retired_at = Some(writer.now);
    writer.save_project(&mut project)?;
    Ok(project)
}

/// Gives the project, and the decision that brought it back.
pub fn unretire(
    caller: &dyn Caller,
    writer: &Writer,
    place: &Place,
    why: Option<&str>,
) -> Result<(Project, EventId)> {
    let mut project = current(writer, place)?;
    if project.retired_at.take().is_none() {
        return Err(Error::refused(
            format!("{} is not retired", project.name),
            "",
        ));
    }
    project.retired_by = None;
    let why = why
        .map(|why| format!(": {}", tidy(why)))
        .unwrap_or_default();
    let decision = events::decide(caller, writer, place, format!("Back in the work{why}"))?;
    writer.save_project(&mut project)?;
    Ok((project, decision.id))
}

/// Refuses a retired project, and says who retired it and how to undo that.
pub fn check_not_retired(reader: &Reader, place: &Place) -> Result<()> {
    if place.project.retired_at.is_none() {
        return Ok(());
    }
    let decision: Option<Event> = place
        .project
        .retired_by
        .map(|id| reader.get(id))
        .transpose()?
        .flatten();
    let by = match decision {
        Some(Event {
            id,
            writer: Some(teammate),
            ..
        }) => format!(", by {teammate} in [{id}],"),
        _ => String::new(),
    };
    let why = format!("{} is retired{by} and takes no new entries", place.name());
    Err(Error::refused(
        why,
        format!("`rigger project unretire {}` brings it back", place.word()),
    ))
}
