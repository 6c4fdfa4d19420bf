//! Asking the model what a text means, and keeping the vectors up with the record.

use std::time::{Duration, Instant};

use rigger_os::file;
use rigger_store::search::Query;
use rigger_store::vectors::{Meaning, Vectors};
use rigger_store::{Reader, Written};

use crate::model::{self, EMBEDDING, Model};
use crate::{Context, Error, Result};

/// So many of the newest events, and of the newest tasks, are embedded along with a query if they have no vector yet.
const FRESH: usize = 6;
const FRESH_BYTES: usize = 1200;
/// Writes come in bursts, which are better embedded together.
const GATHERING: Duration = Duration::from_millis(200);

/// `None` with no model, or with one that fails. Then words alone are searched.
pub fn of<'a>(cx: &'a Context, text: &str) -> Option<Meaning<'a>> {
    let model = cx.model()?;
    if !model.has_own_vectors {
        cx.embed_later(Written::Rows);
        return None;
    }
    let look = |reader: &Reader| {
        Ok((
            model.vectors.newest_without(reader, FRESH)?,
            model.vectors.is_behind(reader)?,
        ))
    };
    let (mut fresh, is_behind) = cx.read(look).ok()?;
    if is_behind || model::has_work(&cx.settings.data_dir) {
        cx.embed_later(Written::Rows);
    }
    let mut bytes = 0;
    fresh.retain(|passage| {
        let length = passage.parts().concat().len();
        let fits = bytes + length <= FRESH_BYTES;
        bytes += if fits { length } else { 0 };
        fits
    });
    let (mut own, fresh) = model.embed(&[text], &fresh).ok()?;
    Some(Meaning::new(
        &model.vectors,
        &own.pop()?,
        fresh,
        model.encoder.manifest.noise,
    ))
}

/// The same for a query, unless that asks for its very words.
pub fn of_query<'a>(cx: &'a Context, query: Option<&str>) -> Option<Meaning<'a>> {
    let query = query.filter(|_| cx.model().is_some())?;
    of(
        cx,
        Some(query).filter(|query| !Query::parse(query).is_literal())?,
    )
}

/// Damaged vectors must not stop a search. They are thrown away, and `search` is tried on words alone.
pub fn or_without<T>(
    cx: &Context,
    meaning: Option<&Meaning>,
    search: impl Fn(Option<&Meaning>) -> Result<T>,
) -> Result<T> {
    match search(meaning) {
        Err(Error::Store(_)) if meaning.is_some() => {
            let found = search(None)?;
            Vectors::discard(&cx.settings.data_dir)?;
            Ok(found)
        }
        done => done,
    }
}

/// Embeds what has no vector yet, until `deadline`. Says whether all is done. The caller holds [`EMBEDDING`].
pub fn catch_up(cx: &Context, deadline: Option<Instant>, mut written: Written) -> Result<bool> {
    let dir = &cx.settings.data_dir;
    let store = cx.store()?;
    let mut model = Model::open(dir, store)?;
    if !model.has_own_vectors {
        let manifest = &model.encoder.manifest;
        store.read(|reader| model.vectors.reset(manifest.id, manifest.size(), reader))?;
        written = Written::Rows;
    }
    let mut done = 0;
    let count = || store.read(|reader| model.vectors.coverage(reader));
    let total = cx
        .on_progress
        .is_some()
        .then(count)
        .transpose()?
        .map(|it| it.waiting);
    while model.is_current(dir) && store.is_current() {
        if std::mem::take(&mut written).max(model::take_work(dir)) == Written::Rows {
            model.vectors.compare_rows(store)?;
        }
        let Some(batch) = store.read(|reader| model.vectors.next_batch(reader))? else {
            return Ok(true);
        };
        if deadline.is_some_and(|deadline| Instant::now() > deadline) {
            break;
        }
        let (_, embedded) = model.embed(&[], &batch.passages)?;
        model.vectors.finish(store, &batch, embedded)?;
        done += batch.passages.len();
        cx.progress("embedding", done, total.map(|total| total.max(done)));
    }
    Ok(false)
}

/// The work of the detached process. It leaves at once if another is at it.
pub fn embed_in_background(cx: &Context) -> Result<()> {
    let dir = &cx.settings.data_dir;
    rigger_os::process::yield_to_others();
    // Word that is left just as the lock is given up would otherwise find nobody.
    while model::has_work(dir)
        && let Some(_turn) = file::try_lock(&cx.lock_path(EMBEDDING))?
    {
        std::thread::sleep(GATHERING);
        if !catch_up(cx, None, model::take_work(dir))? {
            break;
        }
    }
    Ok(())
}

/// After an erasure. It needs no model, since the vectors outlast a damaged one.
pub fn prune(cx: &Context) -> Result<()> {
    let dir = &cx.settings.data_dir;
    if !Vectors::path_in(dir).exists() {
        return Ok(());
    }
    let store = cx.store()?;
    if Vectors::open(dir)
        .and_then(|vectors| vectors.prune(store))
        .is_err()
    {
        Vectors::discard(dir)?;
    }
    cx.embed_later(Written::Rows);
    Ok(())
}
