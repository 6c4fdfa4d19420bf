//! Adding, changing, retiring and removing projects.

use std::path::{Path, PathBuf};

use rigger_core::text::{counts, one_line, tidy};
use rigger_core::{Event, Kind, Language, Project, ProjectId, ProjectKind, Tier, Timestamp, limits};
use rigger_domain::events;
use rigger_git::Checkout;
use rigger_store::{SCHEMA, Writer};
use serde_json::json;

use crate::{Clock, Context, Error, Place, Report, Result, table};

const USUAL_TIME_LIMIT: u32 = 600;

/// The changes that `project set` makes. An inner `None` clears the field.
#[derive(Debug, Default)]
pub struct Changes {
    pub path: Option<PathBuf>,
    pub gate: Option<Option<String>>,
    pub on_session_end: Option<Option<String>>,
    pub about: Option<Option<String>>,
    pub tag_prefix: Option<Option<String>>,
    pub lang: Option<Language>,
    pub time_limit: Option<u32>,
}

pub fn init(cx: &Context) -> Result<Report> {
    let created = !cx.has_record();
    let database = cx.store()?.path();
    let text = format!("{} {}", if created { "Created the record at" } else { "The record is at" }, database.display());
    let data = json!({
        "config": null, "config_created": false, "profile": "line",
        "database": database.to_string_lossy(), "created": created, "schema": SCHEMA,
    });
    Ok(Report::new(data, text))
}

/// A project that has no directory.
pub(crate) fn without_directory(name: &str, now: Timestamp) -> Project {
    let (kind, path) = (ProjectKind::Service, format!("service:{name}"));
    Project { name: name.to_owned(), kind, path, created_at: now, time_limit: USUAL_TIME_LIMIT, ..Project::default() }
}

/// Gives `project` the directory of `there`. Its sittings, next step and hub move with it.
pub(crate) fn relocate(writer: &Writer, project: &mut Project, there: Project) -> Result<()> {
    if writer.worktree_at(project.id, &there.path)?.is_none()
        && let Some(mut worktree) = writer.worktree_at(project.id, &project.path)?
    {
        (worktree.path, worktree.fingerprint) = (there.path.clone(), None);
        writer.save_worktree(&mut worktree)?;
    }
    if let Some(inside) = project.hub_path.as_ref().and_then(|hub| Path::new(hub).strip_prefix(&project.path).ok()) {
        project.hub_path =
            Some(Path::new(&there.path).join(inside).to_string_lossy().trim_end_matches(['/', '\\']).to_owned());
        writer.move_hub(project.id, &project.path, &there.path)?;
    }
    let Project { kind, path, git_dir, root_commit, remote, .. } = there;
    *project = Project { kind, path, git_dir, root_commit, remote, ..project.clone() };
    Ok(writer.save_project(project)?)
}

fn directory(cx: &Context, typed: &Path) -> Result<Project> {
    let root = cx.path(typed);
    if !root.is_dir() {
        return Err(Error::missing(format!("{} is not a directory", root.display()), ""));
    }
    // A folder of a linked worktree is recorded where it outlasts that worktree.
    let around = root.ancestors().find_map(Checkout::at).filter(|checkout| checkout.root != root);
    let lasting = around.and_then(|checkout| Some(checkout.home().join(root.strip_prefix(&checkout.root).ok()?)));
    Ok(crate::on_disk::project_at(&lasting.filter(|dir| dir.is_dir()).unwrap_or(root), cx.now()))
}

fn check_free(writer: &Writer, project: &Project) -> Result<()> {
    limits::NAME.check(&project.name)?;
    if project.name != one_line(&project.name) || project.name.starts_with('-') {
        return Err(rigger_core::Invalid::form(
            &project.name,
            "a project's name",
            "one line that does not start with '-'",
        )
        .into());
    }
    for other in writer.projects()?.iter().filter(|other| other.id != project.id) {
        if other.path == project.path || (other.git_dir.is_some() && other.git_dir == project.git_dir) {
            return Err(Error::refused(format!("{} is already the project {}", project.path, other.name), ""));
        } else if other.name == project.name {
            let why = format!("the name {} is taken by {}", other.name, other.path);
            return Err(Error::refused(why, "choose another name; `project add` takes `--name`"));
        }
    }
    Ok(())
}

fn insert(cx: &Context, new: Project) -> Result<Project> {
    cx.write(|writer| {
        let gained_git =
            |it: &Project| it.path == new.path && it.kind == ProjectKind::Folder && new.kind == ProjectKind::Repo;
        if let Some(mut folder) = writer.projects()?.into_iter().find(gained_git) {
            return relocate(writer, &mut folder, new).map(|()| folder);
        }
        check_free(writer, &new)?;
        Ok(writer.add_project(new)?)
    })
}

fn added(project: Project) -> Report<Project> {
    let text = format!("Recorded {} (project {}), a {} at {}", project.name, project.id, project.kind, project.path);
    Report::new(project, text)
}

pub fn add(cx: &Context, path: &Path, name: Option<&str>) -> Result<Report<Project>> {
    let found = directory(cx, path)?;
    insert(cx, Project { name: name.map_or_else(|| found.name.clone(), tidy), ..found }).map(added)
}

pub fn service(cx: &Context, name: &str) -> Result<Report<Project>> {
    insert(cx, without_directory(&tidy(name), cx.now())).map(added)
}

pub fn list(cx: &Context) -> Result<Report<Vec<Project>>> {
    let projects = cx.projects()?;
    let rows = projects.iter().map(|it| {
        let standing = it.retired_at.map(|_| "retired".to_owned()).or(it.tier.map(|tier| format!("tier {tier}")));
        [it.name.clone(), it.kind.to_string(), standing.unwrap_or_default(), it.path.clone()]
    });
    let lines = table(rows, cx.settings.width);
    Ok(Report::of_lines(projects, lines, "No projects yet. `rigger context` in a repository records it."))
}

pub fn show(cx: &Context, name: Option<&str>) -> Result<Report<Project>> {
    let place = cx.place(name)?;
    let next = cx.read(|reader| Ok(events::next_step(reader, &place)?))?;
    let (shared, project) = (crate::share::address(cx, &place)?, place.project);
    let fields = [
        ("kind", Some(project.kind.to_string())),
        ("path", Some(project.path.clone())),
        ("remote", project.remote.clone()),
        ("about", project.about.clone()),
        ("tier", project.tier.map(|tier| tier.to_string())),
        ("rhythm", project.rhythm_weeks.map(|weeks| format!("every {weeks} weeks"))),
        ("language", Some(project.lang.to_string())),
        ("tag prefix", project.tag_prefix.clone()),
        ("hub", project.hub_path.clone()),
        ("shared", shared),
        ("gate", project.gate.clone()),
        ("on session end", project.on_session_end.clone()),
        ("time limit", Some(format!("{} seconds", project.time_limit))),
        ("retired", project.retired_at.map(|at| cx.day(at).to_string())),
        ("next step", next.map(|next| next.body)),
    ];
    let rows = fields.into_iter().filter_map(|(label, value)| Some([label.to_owned(), value?]));
    let text = format!("{}\n  {}", project.name, table(rows, None).join("\n  "));
    Ok(Report::new(project, text))
}

/// Changes a project as it is stored at this moment.
pub(crate) fn change(
    cx: &Context,
    place: &Place,
    change: impl FnOnce(&Writer, &mut Project) -> Result<()>,
) -> Result<Project> {
    cx.write(|writer| {
        let mut project =
            writer.project(place.id())?.ok_or_else(|| Error::missing("the project has been removed", ""))?;
        change(writer, &mut project)?;
        writer.save_project(&mut project)?;
        Ok(project)
    })
}

/// A marker in place of a secret would break a command, so one that holds a secret is refused.
pub fn check_command(cx: &Context, line: &str) -> Result<()> {
    match rigger_store::secrets::redact(&mut line.to_owned()).first().filter(|_| !cx.settings.keep_secrets) {
        Some(kind) => Err(Error::refused(
            format!("the command holds what looks like a secret ({kind})"),
            "read it from a variable; `--no-redact` is for a false alarm",
        )),
        None => Ok(()),
    }
}

/// `also` stores another feature's settings in the same transaction.
pub fn set(
    cx: &Context,
    name: Option<&str>,
    changes: Changes,
    also: impl FnOnce(&Writer, ProjectId) -> Result<()>,
) -> Result<Project> {
    let place = cx.place_or_record(name)?;
    let there = changes.path.map(|path| directory(cx, &path)).transpose()?;
    change(cx, &place, |writer, project| {
        for (field, value, limit) in [
            (&mut project.gate, changes.gate, limits::EVENT),
            (&mut project.on_session_end, changes.on_session_end, limits::EVENT),
            (&mut project.about, changes.about.map(|about| about.as_deref().map(one_line)), limits::TITLE),
            (&mut project.tag_prefix, changes.tag_prefix, limits::NAME),
        ] {
            if let Some(value) = value {
                *field = value.as_deref().map(tidy);
                field.iter().try_for_each(|text| limit.check(text))?;
            }
        }
        let old = [&place.project.gate, &place.project.on_session_end];
        [&project.gate, &project.on_session_end]
            .into_iter()
            .filter(|it| !old.contains(it))
            .flatten()
            .try_for_each(|line| check_command(cx, line))?;
        project.lang = changes.lang.unwrap_or(project.lang);
        project.time_limit = changes.time_limit.unwrap_or(project.time_limit);
        if let Some(there) = there {
            check_free(writer, &Project { id: project.id, name: project.name.clone(), ..there.clone() })?;
            relocate(writer, project, there)?;
        }
        also(writer, project.id)
    })
}

pub fn tier(cx: &Context, name: Option<&str>, tier: &str, rhythm: Option<u32>) -> Result<Report<Project>> {
    let tier: Tier = if tier.eq_ignore_ascii_case("none") { Tier::Out } else { tier.parse()? };
    let project = change(cx, &cx.place_or_record(name)?, |_, project| {
        (project.tier, project.rhythm_weeks) = (Some(tier), rhythm.or(tier.rhythm()));
        Ok(())
    })?;
    let rhythm = project.rhythm_weeks.map(|weeks| format!(", with a release every {weeks} weeks")).unwrap_or_default();
    let text = format!("{} is in tier {tier}{rhythm}.", project.name);
    Ok(Report::new(project, text))
}

fn decide(cx: &Context, writer: &Writer, place: &Place, body: String) -> Result<Event> {
    Ok(events::record(cx, writer, place, Event { kind: Kind::Decision, body, ..Event::default() })?)
}

pub fn retire(cx: &Context, name: Option<&str>, why: &str) -> Result<Report<Project>> {
    limits::EVENT.check(why)?;
    let place = cx.place_to_write(name)?;
    let project = change(cx, &place, |writer, project| {
        if project.kind == ProjectKind::Service {
            return Err(Error::refused("a service project cannot be retired", "`rigger project remove` deletes one"));
        } else if !writer.open_sittings(project.id)?.is_empty() {
            let hint = format!("`rigger session list {}` shows it, and `session end` closes it", place.word());
            return Err(Error::refused(format!("{} has an open session", project.name), hint));
        }
        project.retired_by = Some(decide(cx, writer, &place, format!("Retired: {}", tidy(why)))?.id);
        project.retired_at = Some(writer.now);
        Ok(())
    })?;
    let text = format!(
        "Retired {} by decision [{}]. It can still be read.",
        project.name,
        project.retired_by.unwrap_or_default()
    );
    Ok(Report::new(project, text))
}

pub fn unretire(cx: &Context, name: Option<&str>, why: Option<&str>) -> Result<Report<Project>> {
    let place = cx.place(name)?;
    let mut decision = Event::default();
    let project = change(cx, &place, |writer, project| {
        project.retired_at.take().ok_or_else(|| Error::refused(format!("{} is not retired", project.name), ""))?;
        project.retired_by = None;
        let why = why.map(|why| format!(": {}", tidy(why))).unwrap_or_default();
        decision = decide(cx, writer, &place, format!("Back in the work{why}"))?;
        Ok(())
    })?;
    Ok(Report::new(project, format!("{} is back in the work, by decision [{}].", place.name(), decision.id)))
}

pub fn rename(cx: &Context, name: Option<&str>, new_name: &str) -> Result<Report<Project>> {
    let place = cx.place(name)?;
    let project = change(cx, &place, |writer, project| {
        project.name = tidy(new_name);
        if project.kind == ProjectKind::Service {
            let there = without_directory(&project.name, writer.now);
            check_free(writer, &Project { id: project.id, ..there.clone() })?;
            relocate(writer, project, there)?;
        }
        check_free(writer, project)
    })?;
    let text = format!("{} is now {}.", place.name(), project.name);
    Ok(Report::new(project, text))
}

/// Deletes a project from the record, after a backup. Its directory is not touched.
pub fn remove(cx: &Context, name: &str, is_confirmed: bool) -> Result<Report> {
    let place = cx.place(Some(name))?;
    let id = place.id();
    let [events, tasks, versions, documents] = cx.read(|reader| {
        let documents = reader.documents(id)?.len() + reader.diary(id, 0, usize::MAX)?.len();
        Ok([reader.totals(id)?.events(), reader.tasks(id)?.len(), reader.versions(id)?.len(), documents])
    })?;
    let held = counts(&[(events, "event"), (tasks, "task"), (versions, "version"), (documents, "text")]);
    let held = if held.is_empty() { "no entries".to_owned() } else { held };
    if !is_confirmed {
        let hint =
            format!("`rigger project remove {} --yes` does it; `project retire` keeps it readable", place.word());
        return Err(Error::refused(format!("this would delete {name} with {held}"), hint));
    }
    let backup = cx.store()?.backup(cx.now())?.to_string_lossy().into_owned();
    cx.store()?.remove_project(cx.now(), id)?;
    let removed =
        json!({"project": name, "events": events, "tasks": tasks, "versions": versions, "documents": documents});
    let text = format!("Removed {name} with {held}. The record as it was is in {backup}");
    Ok(Report::new(json!({"removed": removed, "backup": backup}), text))
}
