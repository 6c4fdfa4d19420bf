//! Installing, checking and removing the model that search by meaning needs.

use std::time::{Duration, Instant};

use rigger_core::Invalid;
use rigger_meaning::{Hub, Source, USUAL_MODEL};
use rigger_os::file;
use rigger_store::Written;
use rigger_store::vectors::Vectors;
use rigger_workspace::meaning;
use rigger_workspace::model::{self, EMBEDDING, Model};
use schemars::JsonSchema;
use serde::Serialize;

use crate::{Context, Error, Result};

pub(crate) use rigger_workspace::meaning::embed_in_background;

/// How long `install` embeds before it leaves the rest to a detached process.
const FIRST_EMBEDDING: Duration = Duration::from_secs(15);
pub(crate) const OFFER: &str =
    "`rigger model install` adds search by meaning, with a 90 MB model that runs on this machine";

#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct Status {
    pub installed: bool,
    pub name: Option<String>,
    pub path: Option<String>,
    pub bytes: Option<u64>,
    pub dimensions: Option<usize>,
    /// How many entries have their vectors, and how many are found only by their words so far.
    pub indexed: usize,
    pub pending: usize,
    /// Why it is not used.
    pub problem: Option<String>,
}

pub fn status(cx: &Context) -> Result<Status> {
    let dir = &cx.settings.data_dir;
    if !model::is_installed(dir) {
        return Ok(Status::default());
    }
    let mut status = Status {
        installed: true,
        path: Some(model::folder(dir).display().to_string()),
        ..Status::default()
    };
    let checked = Model::open(dir, cx.store()?)
        .and_then(|model| Ok(model.encoder.check().map(|()| model)?));
    match checked {
        Err(error) => status.problem = Some(error.to_string()),
        Ok(model) => {
            let manifest = &model.encoder.manifest;
            status.name = Some(manifest.name.clone());
            status.bytes = Some(manifest.bytes);
            status.dimensions = Some(manifest.size());
            let coverage = cx.read(|reader| Ok(model.vectors.coverage(reader)?));
            if coverage.is_err() {
                Vectors::discard(dir)?;
            }
            let coverage = coverage
                .or_else(|_| cx.read(|reader| Ok(Vectors::open(dir)?.coverage(reader)?)))?;
            status.indexed = if model.has_own_vectors {
                coverage.done
            } else {
                0
            };
            status.pending = coverage.done + coverage.waiting - status.indexed;
        }
    }
    Ok(status)
}

/// A name on the hub. One with no owner is of sentence-transformers.
fn hub_name(typed: &str) -> Result<String> {
    let name = if typed.contains('/') {
        typed.to_owned()
    } else {
        format!("sentence-transformers/{typed}")
    };
    let is_word = |word: &str| {
        word.starts_with(char::is_alphanumeric)
            && word
                .chars()
                .all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
    };
    if name.split('/').count() != 2 || !name.split('/').all(is_word) {
        return Err(Invalid::form(
            typed,
            "a folder or a model's name",
            format!("a name such as {USUAL_MODEL}"),
        )
        .into());
    }
    Ok(name)
}

/// `typed` is a folder, or else a name on the hub.
pub fn install(cx: &Context, typed: Option<&str>) -> Result<Status> {
    let folder = typed
        .map(|typed| cx.path(typed))
        .filter(|path| path.is_dir());
    let name;
    let source = match &folder {
        Some(folder) => Source::Folder(folder),
        None => {
            name = hub_name(typed.map_or(USUAL_MODEL, str::trim))?;
            Source::Hub(Hub::new(|variable| cx.settings.variable(variable)), &name)
        }
    };
    cx.store()?;
    let _alone = cx.lock("model")?;
    let kilobytes = |bytes: u64| (bytes >> 10) as usize;
    let progress = |done, total: Option<u64>| {
        cx.progress("fetching, KiB", kilobytes(done), total.map(kilobytes))
    };
    rigger_meaning::install(source, &model::folder(&cx.settings.data_dir), &progress)?;
    index_for(cx, Some(FIRST_EMBEDDING))?;
    status(cx)
}

/// Returns when every entry has its vectors.
pub fn index(cx: &Context) -> Result<Status> {
    index_for(cx, None)?;
    status(cx)
}

/// What `time` does not suffice for is left to a detached process.
pub(crate) fn index_for(cx: &Context, time: Option<Duration>) -> Result<()> {
    if !model::is_installed(&cx.settings.data_dir) {
        return Err(Error::missing("no model is installed", OFFER));
    }
    let deadline = time.map(|time| Instant::now() + time);
    let turn = loop {
        if let Some(turn) = file::try_lock(&cx.lock_path(EMBEDDING))? {
            break turn;
        } else if deadline.is_some_and(|deadline| Instant::now() > deadline) {
            return Ok(());
        }
        // A detached process is at it already.
        if cx.on_progress.is_some() {
            let Status {
                indexed, pending, ..
            } = status(cx)?;
            cx.progress("embedding", indexed, Some(indexed + pending));
        }
        std::thread::sleep(Duration::from_millis(if cx.on_progress.is_some() {
            500
        } else {
            20
        }));
    };
    let is_done = meaning::catch_up(cx, deadline, Written::Rows)?;
    drop(turn);
    if !is_done {
        cx.embed_later(Written::Rows);
    }
    Ok(())
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Removed {
    pub removed: bool,
}

/// Deletes the model and its vectors.
pub fn remove(cx: &Context) -> Result<Removed> {
    let dir = &cx.settings.data_dir;
    let removed = model::is_installed(dir);
    if removed {
        let _alone = cx.lock("model")?;
        file::remove_tree(&model::folder(dir))?;
        // Whoever is embedding stops after a batch.
        let _turn = cx.lock(EMBEDDING)?;
        Vectors::discard(dir)?;
    }
    Ok(Removed { removed })
}

/// Says how to get a model, the first time that it is asked.
pub(crate) fn offer_once(cx: &Context) -> Option<&'static str> {
    let dir = &cx.settings.data_dir;
    let is_first = || std::fs::File::create_new(dir.join("model-offered")).is_ok() || !dir.exists();
    (!model::is_installed(dir) && is_first()).then_some(OFFER)
}
