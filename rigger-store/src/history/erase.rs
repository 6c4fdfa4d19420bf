//! What `forget` needs of the history.

use std::collections::BTreeSet;

use rigger_core::Uid;
use rigger_core::erasure::Needle;

use super::History;
use super::commits::paths_of;
use super::corpus::COMMITS;
use crate::Result;

/// What holds a string.
#[derive(Debug, Default)]
pub struct Holders {
    /// The texts themselves.
    pub texts: Vec<String>,
    pub commits: Vec<String>,
    pub files: BTreeSet<String>,
}

impl Holders {
    /// Keeps those of `texts` that hold it, and says whether any did.
    pub fn take<'a>(
        &mut self,
        needle: &Needle,
        texts: impl IntoIterator<Item = &'a String>,
    ) -> bool {
        let before = self.texts.len();
        self.texts
            .extend(texts.into_iter().filter(|text| needle.is_in(text)).cloned());
        self.texts.len() > before
    }
}

impl History {
    pub fn sections_holding(
        &self,
        project: Uid,
        needle: &Needle,
        holders: &mut Holders,
    ) -> Result<()> {
        let _snapshot = self.snapshot()?;
        for root in self.shelved_roots(project)? {
            let corpus = self.corpus(project, &root)?.unwrap_or_default();
            for serial in 0..corpus.size {
                if let Some(it) = self.section(&corpus, serial)?
                    && holders.take(needle, [&it.heading, &it.text])
                {
                    holders.files.insert(it.path);
                }
            }
            holders.take(needle, self.shelf(project, &root)?.files.keys());
        }
        Ok(())
    }

    pub fn commits_holding(
        &self,
        project: Uid,
        needle: &Needle,
        holders: &mut Holders,
    ) -> Result<()> {
        let _snapshot = self.snapshot()?;
        let corpus = &self.corpus(project, COMMITS)?.unwrap_or_default();
        for (serial, node) in (0..).zip(self.nodes(corpus)?) {
            if node.is_read() {
                let commit = self.commit(corpus, serial)?;
                let texts = [&commit.message, &commit.author]
                    .into_iter()
                    .chain(paths_of(&commit));
                if holders.take(needle, texts) {
                    // The record takes these forms of it straight from git, also after a rebase.
                    holders.take(needle, &rigger_core::subject::change(&commit.message));
                    holders.take(needle, [&commit.subject()]);
                    holders.commits.push(commit.hash);
                }
            }
        }
        Ok(())
    }

    /// Deletes all that it has of a project, down to the bytes.
    pub fn purge(&self, project: Uid) -> Result<()> {
        self.clear(project, COMMITS)?;
        self.purge_sections(project)
    }

    /// The same for its documents alone. The words of their earlier versions go too.
    pub fn purge_sections(&self, project: Uid) -> Result<()> {
        for root in self.shelved_roots(project)? {
            self.clear(project, &root)?;
        }
        crate::compact::empty_log(&self.connection)
    }
}
