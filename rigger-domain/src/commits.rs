//! Changes, from commits: each is recorded once, and those that git has rewritten are set aside.

use std::collections::{HashMap, HashSet};

use rigger_core::{Author, Commit, Event, Fate, Kind, Side, TaskId, Timestamp, Worktree};
use rigger_store::history::Scrubs;
use rigger_store::{Reader, Writer, commit_source, commit_uid};

use crate::importing::{self, Admitted, Earlier};
use crate::{Place, Result, belonging};

/// The other forms of a commit, before and after a rebase.
fn twins(reader: &Reader, event: &Event) -> Result<Vec<Event>> {
    let Some(source) = &event.source else {
        return Ok(Vec::new());
    };
    let mut twins = reader.events_by_source(event.project, source)?;
    twins.retain(|twin| twin.id != event.id);
    Ok(twins)
}

/// Books the commits that one worktree has gained and lost.
pub struct Ledger<'a> {
    pub place: &'a Place,
    pub worktree: &'a Worktree,
    /// Whether HEAD has the commit with this hash.
    pub is_in_head: &'a dyn Fn(&str) -> bool,
    /// Whether the record had any commit before.
    pub has_commits: bool,
    pub is_shared: bool,
    pub scrubs: Scrubs,
    /// Whether the project has any task.
    pub has_tasks: bool,
    /// From when a sitting may have to tell of a minor commit.
    pub sittings_start: Option<Timestamp>,
    /// The commits that came with the merge of a branch that names a task.
    pub merged: HashMap<String, TaskId>,
    /// The branch that is checked out, with those of its commits that no trunk has.
    pub unmerged: Option<(String, HashSet<String>)>,
}

impl Ledger<'_> {
    fn is_in_head(&self, event: &Event) -> bool {
        event.commit_hash.as_deref().is_some_and(self.is_in_head)
    }

    fn scrubbed(&self, subject: &str) -> String {
        let mut subject = subject.to_owned();
        self.scrubs.apply(&mut subject);
        subject
    }

    /// The task that a commit's subject names, else that its branch names, else that was in hand.
    fn task_of(
        &self,
        reader: &Reader,
        commit: &Commit,
        branch: Option<&String>,
    ) -> Result<Option<TaskId>> {
        let Some(subject) = commit
            .change
            .as_ref()
            .or(commit.minor.as_ref())
            .filter(|_| self.has_tasks)
        else {
            return Ok(None);
        };
        let written_here_at = (!self.is_shared || branch.is_some()).then_some(commit.at);
        for text in [subject].into_iter().chain(branch) {
            if let Some(task) = belonging::named_in(reader, self.place.id(), text, written_here_at)?
            {
                return Ok(Some(task));
            }
        }
        match self.merged.get(&commit.id) {
            Some(task) => Ok(Some(*task)),
            None => belonging::in_hand_at(reader, self.worktree, commit.at),
        }
    }

    /// Says whether it made a new event.
    pub fn gain(&self, writer: &Writer, commit: Commit) -> Result<bool> {
        let unmerged = self
            .unmerged
            .as_ref()
            .filter(|(_, own)| own.contains(&commit.id));
        let task = self.task_of(writer, &commit, unmerged.map(|(name, _)| name))?;
        // Tests and docs are part of a task's story too.
        let Some(change) = commit.change.as_ref().or(task.and(commit.minor.as_ref())) else {
            if self.sittings_start.is_none_or(|start| commit.at < start) {
                return Ok(false);
            }
            writer.add_minor_commit(
                self.worktree,
                &commit.id,
                commit.at,
                self.scrubbed(&commit.minor.unwrap_or_default()),
            )?;
            return Ok(false);
        };
        let project = self.place.id();
        let uid = commit_uid(&commit.id);
        let source = commit_source(&commit.authorship, change);
        if self.has_commits {
            for twin in writer
                .events_by_source(project, &source)?
                .into_iter()
                .filter(|twin| twin.uid != uid && twin.fate.is_none())
            {
                if !self.is_in_head(&twin) {
                    set_rewritten(writer, twin, true)?;
                }
            }
        }
        let event = Event {
            uid,
            project,
            kind: Kind::Change,
            at: commit.at,
            author: Author::Git,
            task,
            worktree: Some(self.worktree.id),
            branch: unmerged.map(|(name, _)| name.clone()),
            side: unmerged.map(|_| Side::Open),
            head: unmerged.map(|_| commit.id.clone()),
            commit_hash: Some(commit.id),
            source: Some(source),
            body: self.scrubbed(change),
            ..Event::default()
        };
        match importing::admit(writer, event, Earlier::Nothing)? {
            Admitted::Known(mut known) => {
                if known.body.contains(char::REPLACEMENT_CHARACTER) {
                    known.body = self.scrubbed(change);
                    writer.save(&mut known)?;
                }
                set_rewritten(writer, known, false)?;
                Ok(false)
            }
            admitted => Ok(admitted != Admitted::Erased),
        }
    }

    pub fn lose(&self, writer: &Writer, hash: &str) -> Result<()> {
        writer.remove_minor_commit(self.place.id(), hash)?;
        let Some(event) = writer.event_by_uid(self.place.id(), commit_uid(hash))? else {
            return Ok(());
        };
        // One that a teammate recorded is theirs to lose. This checkout only had a look at it.
        if event.worktree.is_none() && self.is_shared {
            return Ok(());
        }
        let twins = twins(writer, &event)?;
        set_rewritten(writer, event, true)?;
        // It may have displaced a twin that HEAD still has.
        let mut displaced = twins
            .into_iter()
            .filter(|twin| twin.fate.is_some() && self.is_in_head(twin));
        displaced.try_for_each(|twin| set_rewritten(writer, twin, false))
    }
}

/// Moves a commit's event in or out of sight, unless a person has amended or retracted it.
fn set_rewritten(writer: &Writer, mut event: Event, is_rewritten: bool) -> Result<()> {
    if matches!(event.fate, None | Some(Fate::Rewritten)) {
        event.fate = is_rewritten.then_some(Fate::Rewritten);
        writer.save(&mut event)?;
    }
    Ok(())
}

/// Brings back a commit that another machine has set aside and that a branch here holds, unless it
/// has a newer form.
pub fn keep(writer: &Writer, place: &Place, mut event: Event) -> Result<()> {
    if twins(writer, &event)?
        .iter()
        .any(|twin| twin.fate.is_none())
    {
        return Ok(());
    }
    event.worktree.get_or_insert(place.worktree(writer)?.id);
    set_rewritten(writer, event, false)
}
