//! The checkboxes of a `TODO.md` or a `ROADMAP.md` become tasks. Unlike a hub's, the file is only read.

use std::collections::HashMap;
use std::path::Path;

use rigger_core::text::count;
use rigger_core::{Issue, Number, TaskStatus, VersionId, limits};
use rigger_domain::importing::Taken;
use rigger_domain::versions;
use rigger_hub::{Item, Nesting, Part, Sheet, Sort};
use rigger_os::file;
use rigger_store::{derived_uid, secrets};
use rigger_workspace::{Clock, Context, Error, Mode, Place, Result};

use super::outcome::{Import, target};
use super::tracker::mirror;

pub fn plan(cx: &Context, project: Option<&str>, path: &Path, mode: Mode) -> Result<Import> {
    let path = cx.path(path);
    let text = file::read(&path, limits::DOCUMENT)?.text;
    let (others, odd_boxes) = rigger_hub::other_list_items(&text);
    let sheet = Sheet {
        part: Part::Plan,
        text,
        is_writable: false,
    };
    let items = rigger_hub::read(&[sheet], &|_| ());
    let (tasks, stages): (Vec<Item>, Vec<Item>) = items
        .into_iter()
        .filter(|it| it.sort != Sort::Question)
        .partition(|it| it.sort == Sort::Task);
    if tasks.is_empty() {
        return Err(Error::missing(
            format!("{} has no checkbox", path.display()),
            "a task is a line such as `- [ ] dig`; `--docs DIR` takes Markdown as it is",
        ));
    }
    let place = target(cx, project, mode)?;
    let (versions, planned) = plan_stages(cx, &place, stages, mode)?;
    let file = path
        .file_name()
        .unwrap_or_default()
        .to_string_lossy()
        .to_lowercase();
    let mut import = mirror(
        cx,
        &place,
        &format!("plan:{file}"),
        issues(tasks, &versions),
        mode,
    )?;
    for (number, why) in [
        (odd_boxes, "a box must be `[ ]` or `[x]`"),
        (others - odd_boxes, "only a checkbox is a task"),
    ] {
        if number > 0 {
            import.taken.pass_over(count(number, "list item"), why);
        }
    }
    import
        .beside
        .extend((!versions.is_empty()).then_some(planned));
    Ok(import)
}

/// A version that the record has stays as it is.
fn plan_stages(
    cx: &Context,
    place: &Place,
    stages: Vec<Item>,
    mode: Mode,
) -> Result<(HashMap<Number, VersionId>, Import)> {
    let mut ids = HashMap::new();
    let mut taken = Taken::default();
    cx.apply("importing", mode, stages, |writer, stage| {
        let mut version = versions::stored_or_new(writer, place.id(), &stage.name)?;
        if version.id.0 == 0 {
            version.planned = true;
            version.title = Some(stage.title).filter(|title| limits::TITLE.check(title).is_ok());
            version.notes = Some(stage.body).filter(|notes| !notes.is_empty());
            version.declared_at = stage
                .day
                .filter(|day| *day <= cx.today())
                .map(|day| cx.start_of(day));
            versions::put(writer, &mut version)?;
            taken.added += 1;
        } else {
            taken.unchanged += 1;
        }
        ids.insert(version.number, version.id);
        Ok(())
    })?;
    Ok((ids, Import::new(place, taken, "version", mode)))
}

/// A task is known again by its title, and by how many before it have that title.
fn issues(tasks: Vec<Item>, versions: &HashMap<Number, VersionId>) -> Vec<Issue> {
    let mut namesakes = HashMap::<String, usize>::new();
    let mut nesting = Nesting::default();
    let mut issues = Vec::new();
    for mut task in tasks {
        unwrap_title(&mut task);
        let earlier = namesakes.entry(task.title.clone()).or_default();
        let key = derived_uid(&[&secrets::redacted(&task.title), &earlier.to_string()]);
        *earlier += 1;
        task.uid = Some(key);
        nesting.give_parent(&mut task);
        nesting.note(&task);
        let section = Some(task.name).filter(|name| task.stage.is_none() && !name.is_empty());
        issues.push(Issue {
            key: key.to_string(),
            is_nameless: true,
            title: task.title,
            description: task.body,
            status: if task.done {
                TaskStatus::Done
            } else {
                TaskStatus::New
            },
            labels: Vec::from_iter(section.map(|name| format!("section:{name}"))),
            parent: task.parent.map(|key| key.to_string()),
            version: task.stage.and_then(|number| versions.get(&number)).copied(),
            ..Issue::default()
        });
    }
    issues
}

/// Gives a title the rest of its sentence, where that was wrapped onto the next lines.
fn unwrap_title(task: &mut Item) {
    while !task.title.ends_with(['.', ':', '!', '?'])
        && task.body.starts_with(char::is_lowercase)
        && task.title.len() < 300
    {
        let (line, rest) = task.body.split_once('\n').unwrap_or((&task.body, ""));
        task.title = format!("{} {line}", task.title);
        task.body = rest.to_owned();
    }
}
