//! What rigger 0.33 keeps in tables that have no twin here: the prose of hubs, and the links of
//! cards.

use std::collections::HashMap;
use std::path::Path;

use rigger_core::text::joined;
use rigger_core::{Project, VersionStatus};
use rigger_formats::old_database as rows;
use rigger_hub::Part;
use rigger_store::{OldDatabase, Writer};
use rigger_workspace::Result;
use serde_json::{Map, Value};

use crate::hub;

type Projects = HashMap<i64, (Project, rows::Project)>;

/// A card's projects, branches and commits, as lines for its description.
pub fn card(database: &OldDatabase, task: i64, projects: &Projects) -> Result<Vec<String>> {
    let mut lines = Vec::new();
    for (table, label) in [
        ("task_projects", "Project"),
        ("task_branches", "Branch in"),
        ("task_commits", "Commit in"),
    ] {
        for row in database.rows_of_task::<Map<String, Value>>(table, task)? {
            let project = row
                .get("project_id")
                .and_then(Value::as_i64)
                .and_then(|id| projects.get(&id));
            let facts = row
                .values()
                .filter_map(Value::as_str)
                .map(|fact| format!(" · {fact}"));
            lines.push(format!(
                "{label} {}{}",
                project.map_or("", |(it, _)| &it.name),
                joined(facts, "")
            ));
        }
    }
    Ok(lines)
}

/// Stores each hub file's prose and stage headings as its base, from which `export` writes a file
/// that is missing.
pub fn keep(database: &OldDatabase, writer: &Writer, projects: &Projects) -> Result<()> {
    let mut prose: Vec<rows::Prose> = database.all("hub_prose")?;
    let mut versions: Vec<rows::Version> = database.all("versions")?;
    prose.sort_by(|a, b| {
        (a.project_id, &a.file, a.position).cmp(&(b.project_id, &b.file, b.position))
    });
    versions.sort_by_key(|version| version.rank);
    let mut tasks: Vec<rows::Task> = database.all("tasks")?;
    tasks.sort_by_key(|task| task.position);
    for runs in prose.chunk_by(|a, b| (a.project_id, &a.file) == (b.project_id, &b.file)) {
        let id = runs[0].project_id;
        let file = &runs[0].file;
        let Some(((project, _), (part, _))) = projects.get(&id).zip(Part::named(file)) else {
            continue;
        };
        let path = Path::new(project.hub_path.as_ref().unwrap_or(&project.path)).join(file);
        if writer
            .hub_file(project.id, &path.to_string_lossy())?
            .is_some()
            || !Part::GENERATED.contains(&part)
        {
            continue;
        }
        let status = [
            (Part::Plan, VersionStatus::Planned),
            (Part::Changelog, VersionStatus::Shipped),
        ]
        .into_iter()
        .find(|it| it.0 == part);
        let stages = versions.iter().filter(|it| {
            it.project_id == id
                && it.heading.is_some()
                && status.is_some_and(|status| status.1 == it.status)
        });
        let mut blocks = Vec::new();
        for at in 0..=runs.len() {
            for stage in stages
                .clone()
                .filter(|stage| stage.after_prose.unwrap_or(usize::MAX).min(runs.len()) == at)
            {
                let marks = "#".repeat(stage.heading_depth.unwrap_or(2).min(6));
                let listed = tasks
                    .iter()
                    .filter(|task| task.version_id == Some(stage.id) && task.status != "dropped");
                let listed = joined(
                    listed.map(|task| {
                        format!(
                            "- [{}] {}",
                            if task.status == "done" { 'x' } else { ' ' },
                            task.title
                        )
                    }),
                    "\n",
                );
                blocks.extend([
                    stage.heading.as_ref().map(|it| format!("{marks} {it}")),
                    stage.notes.clone(),
                    Some(listed),
                    stage.notes_after.clone(),
                ]);
            }
            blocks.extend(
                runs.get(at)
                    .into_iter()
                    .flat_map(|run| [run.heading.clone(), Some(run.body.clone())]),
            );
        }
        let text = joined(
            blocks
                .iter()
                .flatten()
                .map(|block| block.trim_matches('\n'))
                .filter(|block| !block.is_empty()),
            "\n\n",
        );
        hub::save_base(
            writer,
            project.id,
            &path,
            part,
            hub::Agreed::Wholly(&(text + "\n")),
            &[],
        )?;
    }
    Ok(())
}
