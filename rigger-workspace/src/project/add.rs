//! Starting a record, and a project in it.

use std::path::Path;

use rigger_core::Project;
use rigger_core::text::tidy;
use rigger_domain::projects;
use rigger_git::Checkout;
use rigger_store::SCHEMA;
use schemars::JsonSchema;
use serde::Serialize;

use crate::on_disk::project_at;
use crate::{Clock, Context, Error, Result};

#[derive(Debug, Serialize, JsonSchema)]
pub struct Initialised {
    /// The first three are for the scripts of rigger 0.33's users.
    pub config: (),
    pub config_created: bool,
    pub profile: &'static str,
    pub database: String,
    pub created: bool,
    pub schema: usize,
}

pub fn init(cx: &Context) -> Result<Initialised> {
    let created = !cx.has_record();
    Ok(Initialised {
        config: (),
        config_created: false,
        profile: projects::LINE,
        database: cx.store()?.path().to_string_lossy().into_owned(),
        created,
        schema: SCHEMA,
    })
}

/// The project that a directory would be.
pub(super) fn directory(cx: &Context, typed: &Path) -> Result<Project> {
    let root = cx.path(typed);
    if !root.is_dir() {
        return Err(Error::missing(
            format!("{} is not a directory", root.display()),
            "",
        ));
    }
    // A folder of a linked worktree is recorded where it outlasts that worktree.
    let around = root
        .ancestors()
        .find_map(Checkout::at)
        .filter(|checkout| checkout.root != root);
    let lasting = around.and_then(|checkout| {
        Some(
            checkout
                .home()
                .join(root.strip_prefix(&checkout.root).ok()?),
        )
    });
    Ok(project_at(
        &lasting.filter(|dir| dir.is_dir()).unwrap_or(root),
        cx.now(),
    ))
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Added(pub Project);

fn insert(cx: &Context, new: Project) -> Result<Added> {
    cx.write(|writer| Ok(Added(projects::add(writer, new)?)))
}

pub fn add(cx: &Context, path: &Path, name: Option<&str>) -> Result<Added> {
    let mut found = directory(cx, path)?;
    if let Some(name) = name {
        found.name = tidy(name);
    }
    insert(cx, found)
}

pub fn service(cx: &Context, name: &str) -> Result<Added> {
    insert(cx, projects::without_directory(&tidy(name), cx.now()))
}
