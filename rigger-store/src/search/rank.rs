//! Finding and ordering hits at a cost that does not grow with the record.
//!
//! The index gives each clause's newest matches, up to a cap. The most promising are then read and
//! scored from their text.

use foldhash::{HashMap, HashSet};
use rigger_core::text::joined;
use rigger_core::{
    DocumentId, Event, EventId, Fate, ProjectId, Sitting, SittingId, TaskId, Timestamp, VersionId,
};

use super::entry::{Class, Key, term_of};
use super::found::{Found, Hit};
use super::pool::{COMMIT_WEIGHT, Pool, REQUIRED, rarity};
use super::query::Query;
use crate::shared::Shared;
use crate::sittings::entry_of;
use crate::{Reader, Result};

/// The matches of one clause that are taken from one class.
const RANGE_CAP: usize = 1000;
/// How many matches beyond the caps are read to fill a list that has a hit.
const PAST_CAPS: usize = 20_000;

/// Where to search.
#[derive(Debug, Clone, Default)]
pub struct Scope {
    pub project: Option<ProjectId>,
    /// No classes means all of them.
    pub classes: Vec<Class>,
    pub since: Option<Timestamp>,
    /// Whether to pass over events that were replaced or taken back.
    pub only_live: bool,
    pub only_pinned: bool,
    /// What must have become of an event.
    pub fate: Option<Fate>,
    pub limit: usize,
}

impl Scope {
    /// With room for the hits that meaning may move up.
    pub fn widened(&self) -> Self {
        Self {
            limit: self.limit.saturating_add(30),
            ..self.clone()
        }
    }

    pub(super) fn wants(&self, key: Key) -> bool {
        self.classes.is_empty() || self.classes.iter().any(|class| key.is(*class))
    }

    /// The first and last rowid of each class that is wanted.
    fn ranges(&self) -> Vec<(i64, i64)> {
        if self.classes.is_empty() {
            return vec![(0, i64::MAX)];
        }
        self.classes
            .iter()
            .map(|class| (Key::new(*class, 0).0, Key::last_of(*class).0))
            .collect()
    }

    /// `expression` within the project.
    fn confined(&self, expression: &str) -> String {
        match self.project {
            Some(project) => format!("{expression} AND {}", term_of(project)),
            None => expression.to_owned(),
        }
    }

    /// What only the row itself can tell.
    pub(super) fn admits(&self, found: &Found) -> bool {
        let event = if let Found::Event(event) = found {
            Some(event)
        } else {
            None
        };
        let is_recent = self.since.is_none_or(|since| found.at() >= Some(since));
        let has_fate = self.fate.is_none() || event.is_some_and(|event| event.fate == self.fate);
        is_recent && has_fate && !(self.only_live && event.is_some_and(Event::is_outdated))
    }
}

/// What the index says of a query.
pub(super) struct Leads {
    /// The weight of the clauses that each entry holds.
    pub promise: HashMap<Key, f64>,
    /// For each clause, its weight and about how many entries hold it.
    pub weights: Vec<f64>,
    pub totals: Vec<f64>,
    /// About how many entries there are.
    pub size: f64,
    pub is_capped: bool,
}

#[derive(Default)]
struct Matches {
    keys: Vec<Key>,
    /// How many there are in all, estimated where a cap was reached.
    total: f64,
    is_capped: bool,
}

impl Reader<'_> {
    /// The best hits for `query`, best first.
    pub fn search(&self, query: &Query, scope: &Scope) -> Result<Vec<Hit>> {
        let mut query = query.clone();
        let scope = &self.simplified(scope)?;
        let leads = self.leads(&mut query, scope, RANGE_CAP.max(scope.limit))?;
        let pool = self.candidates(&query, scope, leads.promise, leads.is_capped)?;
        Ok(pool.ranked(&leads.weights, rarity(1.0, leads.size)))
    }

    pub(super) fn simplified(&self, scope: &Scope) -> Result<Scope> {
        // A project's term is in all of its entries, which makes it the dearest to match.
        let has_others = self
            .value::<i64>("SELECT id FROM projects WHERE id <> ?", &[&scope.project])?
            .is_some();
        Ok(Scope {
            project: scope.project.filter(|_| has_others),
            ..scope.clone()
        })
    }

    /// Asks the index, for at most `cap` matches of a clause in a class. A clause that matches nothing becomes a prefix.
    pub(super) fn leads(&self, query: &mut Query, scope: &Scope, cap: usize) -> Result<Leads> {
        let size = self.searchable(scope.project)?;
        let mut promise = HashMap::<Key, f64>::default();
        let mut weights = Vec::new();
        let mut totals = Vec::new();
        let mut is_capped = false;
        for clause in &mut query.clauses {
            let mut matches = self.matches(&clause.expression(), scope, cap)?;
            if matches.keys.is_empty() && clause.can_be_prefix() {
                clause.is_prefix = true;
                matches = self.matches(&clause.expression(), scope, cap)?;
            }
            let weight = rarity(matches.total, size);
            let promised = if clause.is_required {
                weight + REQUIRED
            } else {
                weight
            };
            for key in &matches.keys {
                *promise.entry(*key).or_default() += promised;
            }
            weights.push(if matches.keys.is_empty() { 0.0 } else { weight });
            totals.push(matches.total);
            is_capped |= matches.is_capped;
        }
        if scope.only_pinned {
            promise = self
                .pinned_keys(scope)?
                .into_iter()
                .map(|key| (key, 0.0))
                .collect();
        } else if is_capped {
            self.promise_conjunctions(query, &weights, scope, cap, &mut promise)?;
        }

        Ok(Leads {
            promise,
            weights,
            totals,
            size,
            is_capped: is_capped && !scope.only_pinned,
        })
    }

    /// Pinned events are few, so each of them is a candidate.
    fn pinned_keys(&self, scope: &Scope) -> Result<Vec<Key>> {
        let mut keys = Vec::new();
        for project in self
            .projects_and_rules()?
            .iter()
            .filter(|it| scope.project.is_none_or(|project| project == it.id))
        {
            for event in self.pinned(project.id)? {
                keys.extend(
                    event
                        .entry(self)?
                        .map(|entry| entry.key)
                        .filter(|key| scope.wants(*key)),
                );
            }
        }
        Ok(keys)
    }

    /// About how many entries there are to search.
    fn searchable(&self, project: Option<ProjectId>) -> Result<f64> {
        let sql = "SELECT sum(count) FROM tallies
            WHERE project IN (SELECT id FROM projects WHERE id = coalesce(?, id))
            AND hour = 0 AND name NOT GLOB '* since'";
        Ok(self.value::<usize>(sql, &[&project])?.unwrap_or_default() as f64 + 10.0)
    }

    fn matches(&self, expression: &str, scope: &Scope, cap: usize) -> Result<Matches> {
        let expression = scope.confined(expression);
        let mut last = i64::MAX;
        let sql =
            "SELECT rowid FROM search WHERE search MATCH ? AND rowid <= ? ORDER BY rowid DESC";
        let mut statement = self.connection.prepare_cached(sql)?;
        let mut matches = Matches::default();
        'seek: while last >= 0 {
            let mut rows = statement.query((&expression, last))?;
            let mut newest = Key(-1);
            let mut taken = 0;
            while let Some(row) = rows.next()? {
                let key = Key(row.get(0)?);
                if key.floor() != newest.floor() {
                    newest = key;
                    taken = 0;
                }
                let is_wanted = scope.wants(key);
                if !is_wanted || taken >= cap {
                    // The older matches are taken to be as dense as the newer ones.
                    matches.total +=
                        taken as f64 * key.id() as f64 / (newest.id() - key.id()).max(1) as f64;
                    matches.is_capped |= is_wanted;
                    last = key.floor() - 1;
                    continue 'seek;
                }
                matches.keys.push(key);
                matches.total += 1.0;
                taken += 1;
            }
            break;
        }
        Ok(matches)
    }

    /// A cap hides old entries that hold several common words, so the index is also asked for the
    /// rarest together.
    fn promise_conjunctions(
        &self,
        query: &Query,
        weights: &[f64],
        scope: &Scope,
        cap: usize,
        promise: &mut HashMap<Key, f64>,
    ) -> Result<()> {
        let mut rarest: Vec<_> = query
            .clauses
            .iter()
            .zip(weights)
            .filter(|(_, weight)| **weight > 0.0)
            .collect();
        rarest.sort_by(|a, b| {
            b.0.is_required
                .cmp(&a.0.is_required)
                .then(b.1.total_cmp(a.1))
        });
        for length in (2..=rarest.len()).filter(|&length| length <= 3 || length == rarest.len()) {
            let expression = joined(
                rarest[..length]
                    .iter()
                    .map(|(clause, _)| clause.expression()),
                " AND ",
            );
            let together = rarest[..length]
                .iter()
                .map(|(clause, weight)| *weight + if clause.is_required { REQUIRED } else { 0.0 });
            let together: f64 = together.sum();
            let keys = self.matches(&expression, scope, cap)?.keys;
            if keys.is_empty() {
                break;
            }
            for key in keys {
                let promised = promise.entry(key).or_default();
                *promised = promised.max(together);
            }
        }
        Ok(())
    }

    fn candidates<'q>(
        &self,
        query: &'q Query,
        scope: &Scope,
        promise: HashMap<Key, f64>,
        is_capped: bool,
    ) -> Result<Pool<'q>> {
        let weigh = |(key, promise): (Key, f64)| {
            (
                if key.is(Class::Commit) {
                    promise * COMMIT_WEIGHT
                } else {
                    promise
                },
                key,
            )
        };
        let mut keys: Vec<_> = promise.into_iter().map(weigh).collect();
        // The rows that are not events are few, and their small ids say nothing of their age.
        let recency = |key: &Key| {
            (
                [Class::Task, Class::Document, Class::Version]
                    .iter()
                    .any(|class| key.is(*class)),
                key.id(),
                key.0,
            )
        };
        keys.sort_unstable_by(|a, b| b.0.total_cmp(&a.0).then(recency(&b.1).cmp(&recency(&a.1))));
        let mut pool = Pool::new(query, scope.limit);
        for (_, key) in &keys {
            if pool.is_full() {
                break;
            }
            self.consider(*key, scope, &mut pool)?;
        }
        if is_capped && !pool.has_enough() {
            let seen = keys.iter().map(|(_, key)| *key).collect();
            self.look_past_caps(&seen, scope, &mut pool)?;
        }
        Ok(pool)
    }

    /// The newest matches may all have been turned away, as where they hold a phrase's words in
    /// another order. So the older ones are read: all of them while there is no hit, and some more
    /// to fill the list.
    fn look_past_caps(&self, seen: &HashSet<Key>, scope: &Scope, pool: &mut Pool) -> Result<()> {
        let sql = "SELECT rowid FROM search WHERE search MATCH ? AND rowid BETWEEN ? AND ?
            ORDER BY rowid DESC";
        let mut statement = self.connection.prepare_cached(sql)?;
        let expression = scope.confined(&pool.query.expression());
        let mut spare = PAST_CAPS;
        for (first, last) in scope.ranges() {
            let mut rows = statement.query((&expression, first, last))?;
            while let Some(row) = rows.next()? {
                if pool.has_enough() || (spare == 0 && !pool.is_empty()) {
                    return Ok(());
                }
                let key = Key(row.get(0)?);
                if !seen.contains(&key) {
                    self.consider(key, scope, pool)?;
                    spare = spare.saturating_sub(1);
                }
            }
        }
        Ok(())
    }

    fn consider(&self, key: Key, scope: &Scope, pool: &mut Pool) -> Result<()> {
        if let Some((found, text)) = self.load(key)?.filter(|(found, _)| scope.admits(found)) {
            pool.offer(found, &text);
        }
        Ok(())
    }

    pub(crate) fn load(&self, key: Key) -> Result<Option<(Found, String)>> {
        if key.is(Class::Task) {
            self.load_as(TaskId(key.id()), Found::Task)
        } else if key.is(Class::Sitting) {
            let sitting: Option<Sitting> = self.get(SittingId(key.id()))?;
            Ok(sitting
                .and_then(|it| Some((entry_of(&it)?.text, it)))
                .map(|(text, it)| (Found::Sitting(it), text)))
        } else if key.is(Class::Version) {
            self.load_as(VersionId(key.id()), Found::Version)
        } else if key.is(Class::Document) || key.is(Class::Diary) {
            self.load_as(DocumentId(key.id()), Found::Document)
        } else {
            self.load_as(EventId(key.id()), Found::Event)
        }
    }

    fn load_as<R: Shared>(
        &self,
        id: R::Id,
        found: fn(R) -> Found,
    ) -> Result<Option<(Found, String)>> {
        let Some(row) = self.get::<R>(id)? else {
            return Ok(None);
        };
        Ok(row.entry(self)?.map(|entry| (found(row), entry.text)))
    }
}
