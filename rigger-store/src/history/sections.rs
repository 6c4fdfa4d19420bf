//! The sections of a worktree's own documents.

use super::corpus::Serial;
use std::collections::BTreeMap;

use rigger_core::{Section, Uid};

use super::corpus::Corpus;
use super::postings::{Field, Segment};
use super::terms::Terms;
use super::{Cleaning, History};
use crate::Result;

/// The postings of replaced sections stay until they outnumber the others by this many.
const MOST_DEAD: usize = 2000;

/// What has been read of a worktree's documents.
#[derive(Debug, Default)]
pub struct Shelf {
    /// Changes when the list of files may have.
    pub stamp: String,
    /// Each file, with a number that changes when it does.
    pub files: BTreeMap<String, i64>,
}

#[derive(Debug)]
pub struct ShelvedFile {
    pub path: String,
    /// `None` for a file that is no longer one of the documents.
    pub stamp: Option<i64>,
    pub sections: Vec<Section>,
}

impl History {
    pub fn shelf(&self, project: Uid, root: &str) -> Result<Shelf> {
        let corpus = self.corpus(project, root)?.unwrap_or_default();
        let files = self.sql().rows(
            "SELECT path, stamp FROM files WHERE corpus = ?",
            &[&corpus.id],
        )?;
        Ok(Shelf {
            stamp: corpus.stamp,
            files: files.into_iter().collect(),
        })
    }

    pub fn stamp_of(&self, project: Uid, root: &str, path: &str) -> Result<Option<i64>> {
        let corpus = self.corpus(project, root)?.unwrap_or_default();
        self.sql().value(
            "SELECT stamp FROM files WHERE corpus = ? AND path = ?",
            &[&corpus.id, &path],
        )
    }

    /// Drops the shelves that are mostly waste, and those of worktrees that are gone.
    pub fn sweep_shelves(&self, project: Uid, is_gone: impl Fn(&str) -> bool) -> Result<()> {
        for root in &self.shelved_roots(project)? {
            let corpus = self.corpus(project, root)?.unwrap_or_default();
            if is_gone(root) || corpus.size as usize > 2 * corpus.held + MOST_DEAD {
                self.clear(project, root)?;
            }
        }
        Ok(())
    }

    /// Puts `files` in the place of what the shelf had for their paths.
    pub fn shelve(
        &self,
        project: Uid,
        root: &str,
        stamp: &str,
        files: Vec<ShelvedFile>,
        cleaning: &Cleaning,
    ) -> Result<()> {
        self.change(project, root, |corpus| {
            corpus.stamp = stamp.to_owned();
            let mut terms = Terms {
                analyser: &mut self.analyser.borrow_mut(),
                segment: Segment::default(),
            };
            for mut file in files {
                self.unshelve(corpus, &file.path)?;
                // A file that has an erased string in its name is no longer read.
                let mut cleaned_path = file.path.clone();
                cleaning.text(&mut cleaned_path);
                if file.stamp.is_none() || cleaned_path != file.path {
                    continue;
                }
                let first = corpus.size;
                for section in &mut file.sections {
                    cleaning.text(&mut section.heading);
                    cleaning.text(&mut section.text);
                    terms.add_words(corpus.size, Field::Title, &section.heading);
                    terms.add_words(corpus.size, Field::Body, &section.text);
                    self.sql().execute(
                        "INSERT INTO sections VALUES (?, ?, ?, ?, ?)",
                        &[
                            &corpus.key(corpus.size),
                            &file.path,
                            &section.line,
                            &section.heading,
                            &section.text,
                        ],
                    )?;
                    corpus.size += 1;
                    corpus.held += 1;
                }
                let sql = "INSERT INTO files VALUES (?, ?, ?, ?, ?)";
                self.sql().execute(
                    sql,
                    &[&corpus.id, &file.path, &file.stamp, &first, &corpus.size],
                )?;
            }
            self.add_segment(corpus, terms.finish())
        })
    }

    fn unshelve(&self, corpus: &mut Corpus, path: &str) -> Result<()> {
        let sql = "DELETE FROM files WHERE corpus = ? AND path = ? RETURNING first, \"end\"";
        for (first, end) in self.sql().rows(sql, &[&corpus.id, &path])? {
            let sql = "DELETE FROM sections WHERE id >= ? AND id < ?";
            let deleted = self
                .sql()
                .execute(sql, &[&corpus.key(first), &corpus.key(end)])?;
            corpus.held = corpus.held.saturating_sub(deleted);
        }
        Ok(())
    }

    pub(super) fn section(&self, corpus: &Corpus, serial: Serial) -> Result<Option<Section>> {
        let sql = "SELECT path, line, heading, text FROM sections WHERE id = ?";
        let row = self.sql().row(sql, &[&corpus.key(serial)])?;
        Ok(row.map(|(path, line, heading, text)| Section {
            path,
            line,
            heading,
            text,
        }))
    }
}
