//! What is taken out of git's texts on their way in: secrets, and what `forget` has erased.
//!
//! Git still has what was erased, and would give it again. So the record keeps where in which text
//! it stood, by that text's hash.

use crate::commit_source;
use crate::events::tombstone_names;
use rigger_core::Commit;
use rigger_core::Event;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, HashSet};
use std::ops::Range;

use rigger_core::erasure::Needle;
use rigger_core::splice::{self, FORGOTTEN};
use rigger_core::{Logged, ProjectId, Uid};

use crate::secrets::Filter;
use crate::{Reader, Result, Writer, commit_uid, derived_uid};

const SETTING: &str = "erased from git";

/// Where erased strings stand in git's lines and texts, by the hashes of those.
#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Scrubs(BTreeMap<Uid, Vec<Range<usize>>>);

fn digest(text: &str) -> Uid {
    derived_uid(&["git text", text.trim_end()])
}

impl Scrubs {
    pub fn apply(&self, text: &mut String) {
        if self.0.is_empty() {
            return;
        }
        *text = self
            .scrubbed(text)
            .split_inclusive('\n')
            .map(|line| self.scrubbed(line))
            .collect();
    }

    fn scrubbed(&self, text: &str) -> String {
        let mut text = text.to_owned();
        // A text that was erased from twice has an entry for each of its forms.
        for _ in 0..self.0.len() {
            let fit =
                |spans: &&Vec<Range<usize>>| spans.iter().all(|it| text.get(it.clone()).is_some());
            let Some(spans) = self.0.get(&digest(&text)).filter(fit) else {
                break;
            };
            text = splice::apply(&text, &splice::forgetting(spans.iter().cloned()));
        }
        text
    }
}

pub struct Cleaning {
    filter: Filter,
    scrubs: Scrubs,
    tombstones: HashSet<Uid>,
}

impl Cleaning {
    pub(super) fn text(&self, text: &mut String) {
        self.filter.apply(text);
        self.scrubs.apply(text);
    }

    /// Whether its event was erased, in this form or in one from before a rebase.
    fn is_erased(&self, hash: &str, authorship: &str, change: Option<&str>) -> bool {
        let event = Event {
            uid: commit_uid(hash),
            source: change.map(|change| commit_source(authorship, change)),
            ..Event::default()
        };
        tombstone_names(&event)
            .iter()
            .any(|name| self.tombstones.contains(name))
    }

    /// The line that a commit would leave in the record, unless that was erased.
    pub fn change_of(&self, commit: &Commit) -> Option<String> {
        let mut change = commit.change.clone()?;
        self.text(&mut change);
        Some(change)
            .filter(|_| !self.is_erased(&commit.id, &commit.authorship, commit.change.as_deref()))
    }

    pub(super) fn commit(&self, commit: &mut Logged) {
        if !self.tombstones.is_empty() {
            let authorship = commit.authorship.as_deref().unwrap_or_default();
            let change = rigger_core::subject::change(&commit.message);
            if self.is_erased(&commit.hash, authorship, change.as_deref()) {
                commit.message = FORGOTTEN.to_owned();
            }
        }
        self.text(&mut commit.message);
        if !self.scrubs.0.is_empty() {
            self.text(&mut commit.author);
            for file in &mut commit.files {
                self.text(&mut file.path);
                if let Some(from) = &mut file.from {
                    self.text(from);
                }
            }
        }
    }
}

impl Reader<'_> {
    pub fn scrubs(&self, project: ProjectId) -> Result<Scrubs> {
        self.setting(project, SETTING)
    }

    pub fn cleaning(&self, project: ProjectId) -> Result<Cleaning> {
        Ok(Cleaning {
            filter: Filter::default(),
            scrubs: self.scrubs(project)?,
            tombstones: self
                .tombstones(project)?
                .iter()
                .map(|line| line.uid)
                .collect(),
        })
    }
}

impl Writer<'_> {
    /// From now on, `needle` is taken out of each of these texts whenever git gives it.
    pub fn erase_from_git(
        &self,
        project: ProjectId,
        needle: &Needle,
        texts: &[String],
    ) -> Result<()> {
        let mut scrubs = self.scrubs(project)?;
        for text in texts {
            // By line where that is enough, so that it still holds when other lines are edited.
            let by_line: String = text
                .split_inclusive('\n')
                .map(|line| needle.erased_from(line))
                .collect();
            let parts = if by_line == needle.erased_from(text) {
                text.lines().collect()
            } else {
                vec![text.as_str()]
            };
            for part in parts.into_iter().filter(|part| needle.is_in(part)) {
                let found = needle.replacements(part).into_iter().map(|it| it.span);
                scrubs.0.insert(digest(part), found.collect());
            }
        }
        self.set_setting(project, SETTING, &scrubs)
    }
}
