//! The hits that a project's history adds to those of its record.

use rigger_core::{Fate, Logged};
use rigger_store::Reader;
use rigger_store::history::History;
use rigger_store::search::{Class, Found, Hit, Query, Scope};

use super::making::event_of;
use crate::{Place, Result};

/// A query that is a path is also tried under this many of its former names.
const MOST_NAMES: usize = 5;

pub(crate) fn add_hits(
    reader: &Reader,
    history: &History,
    place: &Place,
    query: &str,
    scope: &Scope,
    hits: &mut Vec<Hit>,
) -> Result<()> {
    let wants = |class| scope.classes.is_empty() || scope.classes.contains(&class);
    if wants(Class::Document) && scope.since.is_none() {
        let root = place.root.to_string_lossy();
        hits.extend(history.find_sections(
            &place.project,
            &root,
            &Query::parse(query),
            scope.limit,
        )?);
    }
    if !wants(Class::Commit) {
        return Ok(());
    }
    let worktrees = reader.worktrees(place.id())?;
    let heads: Vec<&str> = worktrees
        .iter()
        .filter_map(|it| it.head.as_deref())
        .collect();
    let mut name = query.trim().to_owned();
    for _ in 0..MOST_NAMES {
        for hit in history.find_commits(
            &place.project,
            &heads,
            &Query::parse(&name),
            scope.since,
            scope.limit,
        )? {
            add_commit(reader, place, hit, hits)?;
        }
        match history
            .renames_to(place.project.uid, &name)?
            .into_iter()
            .next()
        {
            Some(rename) => name = rename.old,
            None => break,
        }
    }
    Ok(())
}

fn is_of(hit: &Hit, commit: &Logged, place: &Place) -> bool {
    let hash = match &hit.found {
        Found::Event(event) => event.commit_hash.as_ref(),
        Found::Commit(_, other) => Some(&other.hash),
        _ => None,
    };
    hash == Some(&commit.hash) && hit.found.project() == place.id()
}

/// A commit is one hit, under its event if it has one.
fn add_commit(reader: &Reader, place: &Place, mut hit: Hit, hits: &mut Vec<Hit>) -> Result<()> {
    let Found::Commit(_, commit) = &hit.found else {
        return Ok(());
    };
    if hit.snippet.starts_with('…') {
        hit.snippet = format!(
            "{} — {}",
            rigger_core::text::cut(&commit.subject(), 80),
            hit.snippet
        );
    }
    let event = event_of(reader, place, commit)?.filter(|it| it.fate != Some(Fate::Rewritten));
    match hits.iter_mut().find(|known| is_of(known, commit, place)) {
        Some(known) if hit.share > known.share => {
            known.score = known.score.max(hit.score);
            known.share = hit.share;
            known.fit = known.fit.max(hit.fit);
            known.snippet = hit.snippet;
        }
        Some(_) => {}
        None => hits.push(Hit {
            found: event.map_or(hit.found, Found::Event),
            ..hit
        }),
    }
    Ok(())
}
