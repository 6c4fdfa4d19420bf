//! What a sitting turned out to hold, and what the ritual finds missing.

use std::collections::HashSet;

use rigger_core::quote::Original;
use rigger_core::text::{counts, one_line};
use rigger_core::{Event, Kind, Sitting, SittingId, Timestamp};
use rigger_store::{Lane, Order, Reader};
use schemars::JsonSchema;
use serde::Serialize;

use crate::{Place, Result};

/// More than this were fetched, not made.
const MOST_COMMITS: usize = 1000;
const MOST_KEPT: usize = 50;

#[derive(Debug, Clone, Default, Serialize, JsonSchema)]
pub struct Summary {
    pub project: String,
    pub session: SittingId,
    #[schemars(with = "String")]
    pub started_at: Timestamp,
    #[schemars(with = "String")]
    pub ended_at: Timestamp,
    pub decisions: Vec<String>,
    pub findings: Vec<String>,
    pub pitfalls: Vec<String>,
    pub changes: Vec<String>,
    pub questions: Vec<String>,
    pub next_step: Option<String>,
    pub shipped: Vec<String>,
    pub tasks_closed: Vec<String>,
    pub commits: Vec<String>,
    #[serde(skip)]
    pub commit_hashes: Vec<String>,
    /// Events of any kind that were written in it.
    #[serde(skip)]
    pub events: usize,
    /// What its diary entry may repeat.
    #[serde(skip)]
    pub originals: Vec<Original>,
    #[serde(skip)]
    project_has_next_step: bool,
}

impl Summary {
    pub fn read(
        reader: &Reader,
        place: &Place,
        sitting: &Sitting,
        ended_at: Timestamp,
    ) -> Result<Self> {
        let mut summary = Self {
            project: place.name().to_owned(),
            session: sitting.id,
            started_at: sitting.started_at,
            ended_at,
            shipped: sitting.shipped.clone(),
            project_has_next_step: reader.totals(place.id())?.lane(Lane::Next) > 0,
            ..Self::default()
        };
        for task in reader.tasks_done_in(sitting.id)? {
            summary.originals.push(reader.title_as_original(&task)?);
            summary.tasks_closed.push(task.title);
        }
        let (outdated, live): (Vec<_>, Vec<_>) = reader
            .events_of_sitting(sitting.id)?
            .into_iter()
            .partition(Event::is_outdated);
        for event in live {
            summary.originals.push(Original::of_event(&event));
            summary.events += 1;
            match event.kind {
                Kind::Decision => summary.decisions.push(event.body),
                Kind::Finding => summary.findings.push(event.body),
                Kind::Pitfall => summary.pitfalls.push(event.body),
                Kind::Change => summary.changes.push(event.body),
                Kind::Question => summary.questions.push(event.body),
                Kind::Next => summary.next_step = Some(event.body),
                _ => {}
            }
        }
        let commits = reader.lane_during(
            place.id(),
            Lane::Commit,
            sitting.started_at..Timestamp::MAX,
            Order::Oldest,
            MOST_COMMITS,
        )?;
        let made_in_it = commits
            .into_iter()
            .filter(|it| it.worktree == sitting.worktree && it.id > sitting.first_event);
        for commit in made_in_it {
            summary.originals.push(Original::of_event(&commit));
            summary.commits.push(commit.body);
            summary.commit_hashes.extend(commit.commit_hash);
        }
        for (hash, subject) in reader.minor_commits_of(sitting)? {
            summary.commits.push(subject);
            summary.commit_hashes.push(hash);
        }
        // An entry may be the edit of a draft from before these were replaced.
        summary
            .originals
            .extend(outdated.iter().map(Original::of_event));
        Ok(summary)
    }

    /// The commits that its sitting keeps.
    pub fn last_commits(&self) -> Vec<String> {
        self.commit_hashes[self.commit_hashes.len().saturating_sub(MOST_KEPT)..].to_vec()
    }

    /// Closed tasks, changes and commits, each said once.
    pub fn done(&self) -> Vec<String> {
        let mut said = HashSet::new();
        let gist = |line: &str| {
            one_line(rigger_core::subject::summary_of(line))
                .trim_end_matches('.')
                .to_lowercase()
        };
        let all = self
            .tasks_closed
            .iter()
            .chain(&self.changes)
            .chain(&self.commits);
        all.filter(|line| said.insert(gist(line)))
            .cloned()
            .collect()
    }

    pub fn did_work(&self) -> bool {
        !(self.tasks_closed.is_empty()
            && self.changes.is_empty()
            && self.commits.is_empty()
            && self.shipped.is_empty())
    }

    pub fn is_empty(&self) -> bool {
        self.events == 0 && !self.did_work()
    }

    /// "1 decision, 2 changes". Commits are what git already says, and are not counted.
    pub fn recorded(&self) -> String {
        let kinds = [
            (self.decisions.len(), "decision"),
            (self.findings.len(), "finding"),
            (self.pitfalls.len(), "pitfall"),
            (self.changes.len(), "change"),
            (self.questions.len(), "question"),
        ];
        counts(&kinds)
    }

    /// What the ritual asks for and did not get.
    pub fn missing(&self) -> Vec<String> {
        let has_reasons =
            !(self.decisions.is_empty() && self.findings.is_empty() && self.pitfalls.is_empty());
        let has_changes = !(self.changes.is_empty() && self.commits.is_empty());
        let checks = [
            (
                !self.is_empty() && !self.project_has_next_step,
                "no next step - the next session will open without a first line",
            ),
            (
                has_changes && !has_reasons,
                "changes but no decision, finding or pitfall - nothing says why",
            ),
        ];
        checks
            .into_iter()
            .filter(|(is_missing, _)| *is_missing)
            .map(|(_, reminder)| reminder.to_owned())
            .collect()
    }
}
