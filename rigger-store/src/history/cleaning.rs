//! What is taken out of git's texts on their way in: secrets, and what `forget` has erased.
//!
//! Git still has what was erased, and would give it again. So the record keeps where in which text
//! it stood, by that text's hash.

use crate::commit_source;
use crate::events::tombstone_names;
use rigger_core::Commit;
use rigger_core::Event;
use std::collections::{BTreeMap, HashSet};
use std::ops::Range;

use rigger_core::erasure::Needle;
use rigger_core::splice::{self, FORGOTTEN};
use rigger_core::{Logged, ProjectId, Uid};

use crate::secrets::Filter;
use crate::{Reader, Result, Writer, commit_uid, derived_uid};

const SETTING: &str = "erased from git";

type Spans = BTreeMap<Uid, Vec<Range<usize>>>;

#[derive(Default)]
pub struct Cleaning {
    filter: Filter,
    spans: Spans,
    tombstones: HashSet<Uid>,
}

impl Cleaning {
    pub(super) fn text(&self, text: &mut String) {
        self.filter.apply(text);
        // A text that was erased from twice has an entry for each of its forms.
        for _ in 0..self.spans.len() {
            let spans = self.spans.get(&derived_uid(&[text]));
            let Some(spans) =
                spans.filter(|all| all.iter().all(|span| text.get(span.clone()).is_some()))
            else {
                break;
            };
            *text = splice::apply(text, &splice::forgetting(spans.iter().cloned()));
        }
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
        if !self.spans.is_empty() {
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
    pub fn cleaning(&self, project: ProjectId) -> Result<Cleaning> {
        Ok(Cleaning {
            filter: Filter::default(),
            spans: self.setting(project, SETTING)?,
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
        let mut spans: Spans = self.setting(project, SETTING)?;
        for text in texts {
            let found = needle.replacements(text).into_iter().map(|it| it.span);
            spans.insert(derived_uid(&[text]), found.collect());
        }
        self.set_setting(project, SETTING, &spans)
    }
}
