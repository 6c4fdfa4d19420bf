//! Recording every repository under a directory, with its hub.

use std::path::{Path, PathBuf};

use rigger_git::Checkout;
use serde_json::json;

use crate::hub::{self, Folder, Imported};
use crate::report::merged;
use crate::{Context, Error, OnDisk, Place, Report, Result, sync, table};

const DEEPEST: usize = 4;

fn repositories(root: &Path) -> Vec<Checkout> {
    let mut found = Vec::new();
    let mut walk = walkdir::WalkDir::new(root).max_depth(DEEPEST).sort_by_file_name().into_iter();
    while let Some(entry) = walk.next() {
        let Some(entry) = entry.ok().filter(|entry| entry.file_type().is_dir()) else { continue };
        let name = entry.file_name().to_string_lossy();
        let is_noise =
            entry.depth() > 0 && (name.starts_with('.') || ["node_modules", "target", "vendor"].contains(&&*name));
        let checkout = Checkout::at(entry.path()).filter(|_| !is_noise);
        if is_noise || (checkout.is_some() && entry.depth() > 0) {
            walk.skip_current_dir();
        }
        found.extend(checkout.filter(|checkout| checkout.home() == checkout.root));
    }
    found
}

/// The hub under `hubs` that has the project's name, else one in the repository. A changelog alone makes no hub.
fn hub_of(root: &Path, name: &str, hubs: Option<&Path>) -> Option<PathBuf> {
    use rigger_hub::Part;
    if let Some(hubs) = hubs {
        return Some(hubs.join(name)).filter(|dir| Folder::open(dir.clone()).is_hub());
    }
    let is_hub = |dir: &PathBuf| {
        Folder::open(dir.clone())
            .names
            .keys()
            .any(|part| matches!(part, Part::Plan | Part::Diary | Part::Decisions | Part::Wishes))
    };
    ["hub", "docs/hub", "notes", "docs"].iter().map(|dir| root.join(dir)).chain([root.to_owned()]).find(is_hub)
}

pub fn adopt(cx: &Context, root: &Path, hubs: Option<&Path>, check: bool) -> Result<Report> {
    let (root, hubs) = (cx.path(root), hubs.map(|hubs| cx.path(hubs)));
    std::fs::read_dir(&root).map_err(Error::at(&root))?;
    let checkouts = repositories(&root);
    let (mut data, mut rows) = (Vec::new(), Vec::new());
    for (done, checkout) in checkouts.iter().enumerate() {
        cx.progress("adopting", done, Some(checkouts.len()));
        let known = cx.projects()?.into_iter().find(|it| Path::new(&it.path) == checkout.root);
        let mut name = known.as_ref().map_or_else(
            || checkout.root.file_name().unwrap_or_default().to_string_lossy().into_owned(),
            |it| it.name.clone(),
        );
        let hub = hub_of(&checkout.root, &name, hubs.as_deref());
        let mut status = if known.is_some() {
            "known"
        } else if hubs.is_some() && hub.is_none() {
            "no-hub"
        } else {
            "recorded"
        };
        let (mut imported, mut news) = (Imported::default(), sync::News::default());
        let take = || -> Result<()> {
            let mut place = match known {
                Some(project) => Place::of(project),
                None if check || status == "no-hub" => return Ok(()),
                None => cx.record(checkout)?,
            };
            name = place.name().to_owned();
            if hub.is_some() {
                imported = hub::import(cx, Some(&name), hub.as_deref(), check)?.data;
            }
            news = if check { sync::News::default() } else { sync::read(cx, &mut place)? };
            Ok(())
        };
        let why = { take }().err().map(|error| error.to_string());
        status = if why.is_some() { "skipped" } else { status };
        let said = why
            .clone()
            .or_else(|| {
                hub.as_ref().map(|_| {
                    if check && status == "recorded" {
                        "with a hub".to_owned()
                    } else {
                        format!("hub: {}", imported.summary())
                    }
                })
            })
            .unwrap_or_default();
        let shown = if check && status == "recorded" { "would record" } else { status };
        rows.push([name.clone(), shown.to_owned(), checkout.root.display().to_string(), said]);
        let own = json!({
            "name": name, "path": checkout.root.to_string_lossy(), "status": status, "why": why,
            "hub": hub.as_ref().map(|hub| hub.to_string_lossy()), "shipped": news.shipped.len(), "changes_read": news.changes,
        });
        data.push(merged(own, json!(imported)));
    }
    Ok(Report::of_lines(data.into(), table(rows, cx.settings.width), "There is no git repository under it."))
}
