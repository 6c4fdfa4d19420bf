//! The commits that one checkout has. Those of other branches are in the file too, and are not seen.

use super::corpus::Serial;
use std::cmp::Reverse;

use foldhash::HashSet;
use rigger_core::message::SHORTEST_HASH;
use rigger_core::{Logged, Uid};
use rusqlite::Transaction;

use super::History;
use super::corpus::{COMMITS, Corpus};
use super::graph::Node;
use super::postings::{Kind, Posting};
use crate::Result;

pub struct Lineage<'a> {
    pub history: &'a History,
    pub project: Uid,
    pub(super) corpus: Corpus,
    nodes: Vec<Node>,
    is_held: Vec<bool>,
    /// How many commits it has.
    pub size: usize,
    /// When its newest commit was made.
    pub newest: i64,
    /// How many words its subjects have together, and its bodies.
    pub(super) subject_words: usize,
    pub(super) body_words: usize,
    /// The commits at which reading has to go on.
    pub unread: Vec<String>,
    _snapshot: Option<Transaction<'a>>,
}

impl History {
    /// What has been read of the history that leads to `heads`.
    pub fn lineage(&self, project: Uid, heads: &[&str]) -> Result<Lineage<'_>> {
        let snapshot = self.snapshot()?;
        let corpus = self.corpus(project, COMMITS)?.unwrap_or_default();
        let nodes = self.nodes(&corpus)?;
        let mut lineage = Lineage {
            history: self,
            project,
            corpus,
            is_held: vec![false; nodes.len()],
            nodes,
            size: 0,
            newest: 0,
            subject_words: 0,
            body_words: 0,
            unread: Vec::new(),
            _snapshot: snapshot,
        };
        let mut reached = Vec::new();
        for head in heads {
            lineage.reach(head, &mut reached)?;
        }
        lineage.walk(reached)?;
        Ok(lineage)
    }
}

impl Lineage<'_> {
    fn reach(&mut self, hash: &str, reached: &mut Vec<Serial>) -> Result<()> {
        match self.history.serial(&self.corpus, hash)? {
            Some(serial) if self.node(serial).is_read() => reached.push(serial),
            _ => self.unread.push(hash.to_owned()),
        }
        Ok(())
    }

    fn walk(&mut self, mut reached: Vec<Serial>) -> Result<()> {
        while let Some(serial) = reached.pop() {
            if std::mem::replace(&mut self.is_held[serial as usize], true) {
                continue;
            }
            self.size += 1;
            let node = self.node(serial);
            self.newest = self.newest.max(node.seconds());
            self.subject_words += node.subject_words();
            self.body_words += node.body_words();
            if node.has_more_parents() || node.parents().any(|it| !self.node(it).is_read()) {
                for parent in self.commit(serial)?.parents {
                    self.reach(&parent, &mut reached)?;
                }
            } else {
                reached.extend(node.parents());
            }
        }
        Ok(())
    }

    /// How many commits it has so far, unless that is all of them.
    pub fn size_while_partial(&self) -> Option<usize> {
        (!self.unread.is_empty()).then_some(self.size)
    }

    pub fn node(&self, serial: Serial) -> Node {
        self.nodes.get(serial as usize).copied().unwrap_or_default()
    }

    pub fn holds(&self, serial: Serial) -> bool {
        self.is_held.get(serial as usize) == Some(&true)
    }

    /// Every commit, in no order.
    pub fn all(&self) -> impl Iterator<Item = (Serial, &Node)> {
        (0..)
            .zip(&self.nodes)
            .filter(|(serial, _)| self.holds(*serial))
    }

    pub fn commit(&self, serial: Serial) -> Result<Logged> {
        self.history.commit(&self.corpus, serial)
    }

    pub fn hash(&self, serial: Serial) -> Result<String> {
        let sql = "SELECT hash FROM commits WHERE id = ?";
        Ok(self
            .history
            .sql()
            .value(sql, &[&self.corpus.key(serial)])?
            .unwrap_or_default())
    }

    /// The one commit whose hash starts with `prefix`.
    pub fn serial(&self, prefix: &str) -> Result<Option<Serial>> {
        let serials = self.history.serials_starting(&self.corpus, prefix)?;
        Ok(serials
            .iter()
            .copied()
            .find(|it| serials.len() == 1 && self.holds(*it)))
    }

    pub(super) fn postings(&self, kind: Kind, term: &str) -> Result<Vec<Posting>> {
        let mut postings = self.history.postings(&self.corpus, kind, term)?;
        postings.retain(|posting| self.holds(posting.serial()));
        Ok(postings)
    }

    fn in_order(&self, postings: Vec<Posting>) -> Vec<Serial> {
        self.newest_first(postings.into_iter().map(Posting::serial).collect())
    }

    /// Each once.
    pub fn newest_first(&self, mut serials: Vec<Serial>) -> Vec<Serial> {
        serials.retain(|serial| self.holds(*serial));
        serials.sort_unstable_by_key(|serial| Reverse((self.node(*serial).seconds(), *serial)));
        let same_second =
            |a: &Serial, b: &Serial| self.node(*a).seconds() == self.node(*b).seconds();
        for tied in serials
            .chunk_by_mut(same_second)
            .filter(|tied| tied.len() > 1)
        {
            tied.sort_by_cached_key(|serial| Reverse(self.order(*serial)));
        }
        serials.dedup();
        serials
    }

    /// Sorts the oldest first. A rebase makes many commits in one second, so those go by how many of
    /// their first parents were made in it too.
    pub fn order(&self, serial: Serial) -> (i64, usize) {
        let seconds = self.node(serial).seconds();
        let line = std::iter::successors(Some(serial), |it| self.first_parent(*it));
        let in_that_second = line
            .take(200)
            .take_while(|it| self.node(*it).seconds() == seconds);
        (seconds, in_that_second.count())
    }

    fn first_parent(&self, serial: Serial) -> Option<Serial> {
        self.node(serial)
            .parents()
            .next()
            .filter(|parent| self.holds(*parent))
    }

    /// The commits that changed the file at `path`, newest first and without merges.
    pub fn changing(&self, path: &str) -> Result<Vec<Serial>> {
        Ok(self.in_order(self.postings(Kind::Path, path)?))
    }

    /// Those of them that are wanted.
    pub fn changing_where(
        &self,
        path: &str,
        is_wanted: impl Fn(Node) -> bool,
    ) -> Result<Vec<Serial>> {
        let mut postings = self.postings(Kind::Path, path)?;
        postings.retain(|posting| is_wanted(self.node(posting.serial())));
        Ok(self.in_order(postings))
    }

    /// The same for the paths that start with `prefix` and are wanted.
    pub fn changing_under(
        &self,
        prefix: &str,
        is_wanted: impl Fn(&str) -> bool,
    ) -> Result<Vec<Serial>> {
        Ok(self.in_order(self.history.postings_under(
            &self.corpus,
            Kind::Path,
            prefix,
            is_wanted,
        )?))
    }

    /// The commits in which `path` differs from their first parent's, merges included.
    pub fn differing_in(&self, path: &str) -> Result<HashSet<Serial>> {
        let postings = [
            self.postings(Kind::Path, path)?,
            self.postings(Kind::MergedPath, path)?,
        ];
        Ok(postings.iter().flatten().map(|it| it.serial()).collect())
    }

    /// The first commit from `serial` on, along first parents, that is among `wanted`. Failing that,
    /// the last one that has been read.
    pub fn nearest(&self, mut serial: Serial, wanted: &HashSet<Serial>) -> Serial {
        // Only a damaged file could lead in a circle.
        for _ in 0..self.size {
            match self.first_parent(serial) {
                Some(parent) if !wanted.contains(&serial) => serial = parent,
                _ => break,
            }
        }
        serial
    }

    /// Whether `commit` came in with `merge`.
    pub fn is_merged_by(&self, commit: Serial, merge: Serial) -> bool {
        let mut parents = self
            .node(merge)
            .parents()
            .map(|parent| self.leads_to(parent, commit));
        parents.next() == Some(false) && parents.next() == Some(true)
    }

    fn leads_to(&self, from: Serial, ancestor: Serial) -> bool {
        // Clocks differ, but seldom by more than this.
        let earliest = self.node(ancestor).seconds() - 86_400;
        let mut seen = HashSet::default();
        let mut reached = vec![from];
        while let Some(serial) = reached.pop() {
            if serial == ancestor {
                return true;
            }
            if self.holds(serial) && self.node(serial).seconds() >= earliest && seen.insert(serial)
            {
                reached.extend(self.node(serial).parents());
            }
        }
        false
    }

    /// The commits whose messages may cite `hash`, newest first.
    pub fn citing(&self, hash: &str) -> Result<Vec<Serial>> {
        let start = hash.get(..SHORTEST_HASH).unwrap_or(hash);
        Ok(self.in_order(self.postings(Kind::Cited, start)?))
    }

    /// The commits that revert one with this subject and name no hash, newest first.
    pub fn reverting_subject(&self, subject: &str) -> Result<Vec<Serial>> {
        Ok(self.in_order(self.postings(Kind::Reverted, subject)?))
    }
}
