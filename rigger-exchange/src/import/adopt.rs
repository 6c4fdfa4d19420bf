//! Recording every repository under a directory, with its hub.

use std::path::{Path, PathBuf};

use rigger_git::Checkout;
use rigger_workspace::{Context, Error, Mode, OnDisk, Place, Result, sync};
use schemars::JsonSchema;
use serde::Serialize;

use crate::hub::{self, Folder, Imported};

const DEEPEST: usize = 4;

fn repositories(root: &Path) -> Vec<Checkout> {
    let mut found = Vec::new();
    let mut walk = walkdir::WalkDir::new(root)
        .max_depth(DEEPEST)
        .sort_by_file_name()
        .into_iter();
    while let Some(entry) = walk.next() {
        let Some(entry) = entry.ok().filter(|entry| entry.file_type().is_dir()) else {
            continue;
        };
        let name = entry.file_name().to_string_lossy();
        let is_noise = entry.depth() > 0
            && (name.starts_with('.') || ["node_modules", "target", "vendor"].contains(&&*name));
        let checkout = Checkout::at(entry.path()).filter(|_| !is_noise);
        if is_noise || (checkout.is_some() && entry.depth() > 0) {
            walk.skip_current_dir();
        }
        found.extend(checkout.filter(|checkout| checkout.home() == checkout.root));
    }
    found
}

/// The hub under `hubs` that has the project's name, else one in the repository. A changelog alone
/// makes no hub.
fn hub_of(root: &Path, name: &str, hubs: Option<&Path>) -> Option<PathBuf> {
    use rigger_hub::Part;
    if let Some(hubs) = hubs {
        return Some(hubs.join(name)).filter(|dir| Folder::open(dir.clone()).is_hub());
    }
    let is_hub = |dir: &PathBuf| {
        Folder::open(dir.clone()).names.keys().any(|part| {
            matches!(
                part,
                Part::Plan | Part::Diary | Part::Decisions | Part::Wishes
            )
        })
    };
    ["hub", "docs/hub", "notes", "docs"]
        .iter()
        .map(|dir| root.join(dir))
        .chain([root.to_owned()])
        .find(is_hub)
}

rigger_core::words! {
    /// What became of a repository.
    Adoption, "an adoption" {
        Known = "known",
        NoHub = "no-hub",
        Recorded = "recorded",
        Skipped = "skipped",
    }
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Adopted {
    pub name: String,
    pub path: String,
    pub status: Adoption,
    /// Why it was skipped.
    pub why: Option<String>,
    pub hub: Option<String>,
    pub shipped: usize,
    pub changes_read: usize,
    #[serde(flatten)]
    pub imported: Imported,
    #[serde(skip)]
    pub mode: Mode,
}

pub fn adopt(cx: &Context, root: &Path, hubs: Option<&Path>, mode: Mode) -> Result<Vec<Adopted>> {
    let root = cx.path(root);
    let hubs = hubs.map(|hubs| cx.path(hubs));
    std::fs::read_dir(&root).map_err(Error::at(&root))?;
    let checkouts = repositories(&root);
    let mut all = Vec::new();
    for (done, checkout) in checkouts.iter().enumerate() {
        cx.progress("adopting", done, Some(checkouts.len()));
        all.push(adopt_one(cx, checkout, hubs.as_deref(), mode)?);
    }
    Ok(all)
}

fn adopt_one(
    cx: &Context,
    checkout: &Checkout,
    hubs: Option<&Path>,
    mode: Mode,
) -> Result<Adopted> {
    let known = cx
        .projects()?
        .into_iter()
        .find(|it| Path::new(&it.path) == checkout.root);
    let name = match &known {
        Some(project) => project.name.clone(),
        None => checkout
            .root
            .file_name()
            .unwrap_or_default()
            .to_string_lossy()
            .into_owned(),
    };
    let hub = hub_of(&checkout.root, &name, hubs);
    let status = match known {
        Some(_) => Adoption::Known,
        None if hubs.is_some() && hub.is_none() => Adoption::NoHub,
        None => Adoption::Recorded,
    };
    let mut adopted = Adopted {
        name,
        path: checkout.root.display().to_string(),
        status,
        why: None,
        hub: hub.as_ref().map(|hub| hub.display().to_string()),
        shipped: 0,
        changes_read: 0,
        imported: Imported::default(),
        mode,
    };
    let place = match known {
        Some(project) => Ok(Place::of(project)),
        None if mode.is_dry() || status == Adoption::NoHub => return Ok(adopted),
        None => cx.record(checkout),
    };
    if let Err(error) = place.and_then(|place| adopted.take_in(cx, place, hub.as_deref())) {
        adopted.status = Adoption::Skipped;
        adopted.why = Some(error.to_string());
    }
    Ok(adopted)
}

impl Adopted {
    fn take_in(&mut self, cx: &Context, mut place: Place, hub: Option<&Path>) -> Result<()> {
        self.name = place.name().to_owned();
        if hub.is_some() {
            self.imported = hub::import(cx, Some(place.name()), hub, self.mode)?.imported;
        }
        if !self.mode.is_dry() {
            let news = sync::read(cx, &mut place, usize::MAX)?;
            self.shipped = news.shipped.len();
            self.changes_read = news.changes;
        }
        Ok(())
    }
}
