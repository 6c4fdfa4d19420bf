//! `find` among commits and sections. Hits are scored as the record's are, so the two can be mixed.

use super::corpus::Serial;
use foldhash::{HashMap, HashSet};
use rigger_core::text::joined;
use rigger_core::{Project, Timestamp, message};

use super::commits::paths_of;
use super::corpus::Corpus;
use super::postings::{Field, Kind, Posting};
use super::terms::STOP_TERMS;
use super::{History, Lineage};
use crate::Result;
use crate::search::{Clause, Found, Hit, Pool, Query, REQUIRED, rarity};

/// How many texts are read, at most, to see whether they hold a phrase.
const MOST_READ: usize = 20_000;

/// The texts that may be hits.
struct Promises {
    query: Query,
    weights: Vec<f64>,
    promised: HashMap<Serial, f64>,
}

impl Promises {
    /// `age` orders texts that promise the same, and `load` passes over any that is not wanted.
    fn hits(
        self,
        limit: usize,
        age: impl Fn(Serial) -> i64,
        load: impl Fn(Serial) -> Result<Option<(Found, String)>>,
    ) -> Result<Vec<Hit>> {
        let mut promised = Vec::from_iter(self.promised);
        promised.sort_unstable_by(|a, b| {
            b.1.total_cmp(&a.1)
                .then_with(|| (age(a.0), a.0).cmp(&(age(b.0), b.0)))
        });
        let is_narrowed = promised.first().is_some_and(|best| best.1 >= REQUIRED);
        promised.retain(|(_, promise)| !is_narrowed || *promise >= REQUIRED);
        let mut pool = Pool::new(&self.query, limit);
        for (serial, _) in promised.into_iter().take(MOST_READ) {
            if pool.is_full() {
                break;
            }
            if let Some((found, text)) = load(serial)? {
                pool.offer(found, &text);
            }
        }
        Ok(pool.ranked(
            &self.weights,
            self.weights.iter().copied().fold(0.0, f64::max),
        ))
    }
}

impl History {
    /// A posting for each text that holds all the terms of a clause.
    fn matches(&self, corpus: &Corpus, clause: &Clause) -> Result<HashMap<Serial, Posting>> {
        let mut matches = HashMap::default();
        for terms in &clause.spellings {
            let mut common: Option<Vec<Posting>> = None;
            for (at, term) in terms.iter().enumerate() {
                let mut list = if clause.is_prefix && at + 1 == terms.len() {
                    self.postings_under(corpus, Kind::Word, term, |_| true)?
                } else if STOP_TERMS.contains(term) {
                    continue;
                } else {
                    self.postings(corpus, Kind::Word, term)?
                };
                if let Some(earlier) = common {
                    let earlier: HashSet<Serial> =
                        earlier.into_iter().map(Posting::serial).collect();
                    list.retain(|posting| earlier.contains(&posting.serial()));
                }
                common = Some(list);
            }
            matches.extend(common.into_iter().flatten().map(|it| (it.serial(), it)));
        }
        Ok(matches)
    }

    fn promises(&self, corpus: &Corpus, query: &Query) -> Result<Promises> {
        let mut query = query.clone();
        let mut weights = Vec::new();
        let mut promised = HashMap::<Serial, f64>::default();
        for clause in &mut query.clauses {
            let mut matches = self.matches(corpus, clause)?;
            if matches.is_empty()
                && clause.can_be_prefix()
                && !STOP_TERMS.contains(&clause.spellings[0][0])
            {
                clause.is_prefix = true;
                matches = self.matches(corpus, clause)?;
            }
            let weight = rarity(matches.len() as f64, corpus.held as f64 + 10.0);
            weights.push(if matches.is_empty() { 0.0 } else { weight });
            for (serial, posting) in matches {
                let promise = promised.entry(serial).or_default();
                *promise += weight
                    * if posting.count(Field::Title) > 0 {
                        1.3
                    } else {
                        1.0
                    };
                if clause.is_required {
                    *promise += REQUIRED;
                }
            }
        }
        Ok(Promises {
            query,
            weights,
            promised,
        })
    }

    /// The best of the commits that lead to `heads`.
    pub fn find_commits(
        &self,
        project: &Project,
        heads: &[&str],
        query: &Query,
        since: Option<Timestamp>,
        limit: usize,
    ) -> Result<Vec<Hit>> {
        let _snapshot = self.snapshot()?;
        let corpus = self
            .corpus(project.uid, super::corpus::COMMITS)?
            .unwrap_or_default();
        let mut promises = self.promises(&corpus, query)?;
        if promises.promised.is_empty() {
            return Ok(Vec::new());
        }
        let lineage: Lineage = self.lineage(project.uid, heads)?;
        let seconds = |serial| lineage.node(serial).seconds();
        let is_recent = |serial| since.is_none_or(|since| seconds(serial) >= since.as_second());
        promises
            .promised
            .retain(|serial, _| lineage.holds(*serial) && is_recent(*serial));
        let load = |serial| {
            let commit = lineage.commit(serial)?;
            let body = joined(message::prose(&commit.message), "\n");
            let parts = [commit.subject(), body, joined(paths_of(&commit), " ")];
            let text = joined(
                parts
                    .iter()
                    .map(|part| part.trim())
                    .filter(|part| !part.is_empty()),
                " — ",
            );
            Ok(Some((Found::Commit(project.id, commit), text)))
        };
        promises.hits(limit, |serial| -seconds(serial), load)
    }

    /// The best sections of the documents in the worktree at `root`.
    pub fn find_sections(
        &self,
        project: &Project,
        root: &str,
        query: &Query,
        limit: usize,
    ) -> Result<Vec<Hit>> {
        let _snapshot = self.snapshot()?;
        let Some(corpus) = self.corpus(project.uid, root)?.filter(|it| it.held > 0) else {
            return Ok(Vec::new());
        };
        let load = |serial| {
            Ok(self.section(&corpus, serial)?.map(|section| {
                let text = format!("{}: {}", section.heading, section.text);
                (Found::Section(project.id, section), text)
            }))
        };
        self.promises(&corpus, query)?.hits(limit, i64::from, load)
    }
}
