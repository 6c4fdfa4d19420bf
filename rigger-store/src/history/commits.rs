//! Adding commits, and reading one back.

use super::corpus::Serial;
use std::collections::BTreeSet;

use rigger_core::message::{self, Reverted, SHORTEST_HASH};
use rigger_core::text::joined;
use rigger_core::{Logged, Uid, subject};

use super::corpus::{COMMITS, Corpus, MOST_SERIALS};
use super::graph::{Facts, Node, PIECE};
use super::postings::{Field, Kind, Segment};
use super::terms::Terms;
use super::{Cleaning, History};
use crate::column::cell;
use crate::{Error, Result};

impl History {
    /// How many of the project's commits have been read.
    pub fn commits_read(&self, project: Uid) -> Result<usize> {
        Ok(self
            .corpus(project, COMMITS)?
            .map_or(0, |corpus| corpus.held))
    }

    /// A shallow clone that is deepened gives its oldest commits parents, so all is read again when
    /// `boundary` changes.
    pub fn set_boundary(&self, project: Uid, boundary: &str) -> Result<()> {
        if self
            .corpus(project, COMMITS)?
            .is_some_and(|corpus| corpus.stamp == boundary)
        {
            return Ok(());
        }
        self.clear(project, COMMITS)?;
        self.change(project, COMMITS, |corpus| {
            corpus.stamp = boundary.to_owned();
            Ok(())
        })
    }

    /// Tells whether a commit has been read.
    pub fn knows(&self, project: Uid) -> Result<impl Fn(&str) -> bool> {
        let corpus = self.corpus(project, COMMITS)?.unwrap_or_default();
        let sql = "SELECT 1 FROM serials JOIN commits ON id = ? + serial WHERE corpus = ? AND serials.hash = ?";
        Ok(move |hash: &str| {
            let row = || {
                self.sql()
                    .value::<i64>(sql, &[&corpus.key(0), &corpus.id, &hash])
            };
            corpus.held > 0 && row().is_ok_and(|row| row.is_some())
        })
    }

    pub(super) fn serial(&self, corpus: &Corpus, hash: &str) -> Result<Option<Serial>> {
        let sql = "SELECT serial FROM serials WHERE corpus = ? AND hash = ?";
        self.sql().value(sql, &[&corpus.id, &hash])
    }

    fn serial_or_new(&self, corpus: &mut Corpus, hash: &str) -> Result<Serial> {
        let sql = "INSERT OR IGNORE INTO serials VALUES (?, ?, ?)";
        if self
            .sql()
            .execute(sql, &[&corpus.id, &hash, &corpus.size])?
            == 0
        {
            return Ok(self.serial(corpus, hash)?.unwrap_or_default());
        }
        corpus.size += 1;
        if corpus.size >= MOST_SERIALS {
            return Err(Error::TooManyCommits);
        }
        Ok(corpus.size - 1)
    }

    /// Only one process may add to a project at a time.
    pub fn add_commits(
        &self,
        project: Uid,
        mut commits: Vec<Logged>,
        cleaning: &Cleaning,
    ) -> Result<()> {
        for commit in &mut commits {
            cleaning.commit(commit);
        }
        self.change(project, COMMITS, |corpus| {
            let mut nodes = self.nodes(corpus)?;
            let mut pieces = BTreeSet::from([nodes.len() / PIECE]);
            let mut serials = foldhash::HashMap::<&str, Serial>::default();
            let own = commits.iter().map(|commit| &commit.hash);
            for hash in own.chain(commits.iter().flat_map(|commit| &commit.parents)) {
                if !serials.contains_key(hash.as_str()) {
                    serials.insert(hash, self.serial_or_new(corpus, hash)?);
                }
            }
            pieces.extend(nodes.len() / PIECE..=corpus.size as usize / PIECE);
            nodes.resize(corpus.size as usize, Node::default());

            let mut terms = Terms {
                analyser: &mut self.analyser.borrow_mut(),
                segment: Segment::default(),
            };
            for commit in &commits {
                let serial = serials[commit.hash.as_str()];
                let Some(node) = nodes
                    .get_mut(serial as usize)
                    .filter(|node| !node.is_read())
                else {
                    continue;
                };
                let parents: Vec<Serial> = commit
                    .parents
                    .iter()
                    .map(|it| serials[it.as_str()])
                    .collect();
                *node = index(&mut terms, serial, commit, &parents);
                pieces.insert(serial as usize / PIECE);
                self.insert_commit(corpus, serial, commit)?;
                corpus.held += 1;
            }
            for piece in pieces {
                self.save_piece(corpus, &nodes, piece)?;
            }
            self.add_segment(corpus, terms.finish())
        })
    }

    fn insert_commit(&self, corpus: &Corpus, serial: Serial, commit: &Logged) -> Result<()> {
        let files = Vec::from_iter(commit.files.iter().filter(|_| !commit.is_merge()));
        self.sql().execute(
            "INSERT INTO commits VALUES (?, ?, ?, ?, ?, ?, ?)",
            &[
                &corpus.key(serial),
                &commit.hash,
                &commit.parents.join(" "),
                &commit.at,
                &commit.author,
                &commit.message,
                &files,
            ],
        )?;
        for file in files.iter().filter(|file| file.from.is_some()) {
            let sql = "INSERT OR IGNORE INTO renames VALUES (?, ?, ?, ?, ?)";
            self.sql().execute(
                sql,
                &[&corpus.id, &file.path, &serial, &file.from, &commit.at],
            )?;
        }
        Ok(())
    }

    /// A merge is given without files.
    pub(super) fn commit(&self, corpus: &Corpus, serial: Serial) -> Result<Logged> {
        let sql = "SELECT hash, parents, at, author, message, files FROM commits WHERE id = ?";
        let commit = self.sql().row(sql, &[&corpus.key(serial)])?;
        commit.ok_or_else(|| Error::Damaged("a commit is missing from the history".into()))
    }

    /// The commits whose hashes start with `prefix`, on any branch that was read. Two are enough to
    /// tell that it is ambiguous.
    pub fn commits_starting(&self, project: Uid, prefix: &str) -> Result<Vec<Logged>> {
        let Some(corpus) = self.corpus(project, COMMITS)? else {
            return Ok(Vec::new());
        };
        let serials = self.serials_starting(&corpus, prefix)?;
        serials
            .into_iter()
            .map(|serial| self.commit(&corpus, serial))
            .collect()
    }

    pub(super) fn serials_starting(&self, corpus: &Corpus, prefix: &str) -> Result<Vec<Serial>> {
        let sql = "SELECT serial FROM serials JOIN commits ON id = ?1 + serial
            WHERE corpus = ?2 AND serials.hash >= ?3 AND serials.hash < ?3 || 'g' LIMIT 2";
        self.sql()
            .values(sql, &[&corpus.key(0), &corpus.id, &prefix])
    }
}

impl crate::column::FromRow for Logged {
    fn from_row(row: &rusqlite::Row) -> rusqlite::Result<Self> {
        let parents: String = cell(row, 1)?;
        Ok(Self {
            hash: cell(row, 0)?,
            parents: parents.split_whitespace().map(str::to_owned).collect(),
            at: cell(row, 2)?,
            author: cell(row, 3)?,
            authorship: None,
            message: cell(row, 4)?,
            files: cell(row, 5)?,
        })
    }
}

/// The paths of a commit that count among its words.
pub(super) fn paths_of(commit: &Logged) -> impl Iterator<Item = &String> {
    let files = commit.files.iter().filter(|_| !commit.is_merge());
    files.flat_map(|file| std::iter::once(&file.path).chain(&file.from))
}

fn index(terms: &mut Terms, serial: Serial, commit: &Logged, parents: &[Serial]) -> Node {
    let subject = commit.subject();
    let subject_words = terms.add_words(serial, Field::Title, &subject);
    let body = joined(message::prose(&commit.message), "\n");
    let body_words = terms.add_words(serial, Field::Body, &body);
    terms.add_words(serial, Field::Path, &joined(paths_of(commit), "\n"));

    let mut add = |kind, term: &str| terms.segment.add(kind, term, serial, Field::Body);
    for path in paths_of(commit) {
        add(Kind::Path, path);
    }
    for file in commit.files.iter().filter(|_| commit.is_merge()) {
        add(Kind::MergedPath, &file.path);
    }
    for hash in message::cited(&commit.message) {
        add(Kind::Cited, &hash[..SHORTEST_HASH]);
    }
    let reverted = message::reverted(&commit.message);
    if let Some(Reverted::Subject(subject)) = &reverted {
        add(Kind::Reverted, subject);
    }
    Node::new(&Facts {
        parents,
        seconds: commit.at.as_second(),
        subject_words,
        body_words,
        files: commit.files.len(),
        is_fix: subject::is_fix(&commit.message),
        is_revert: reverted.is_some(),
        is_routine: subject::is_routine(&subject)
            || subject::is_tidying(&subject)
            || subject::is_bot(&commit.author),
    })
}
