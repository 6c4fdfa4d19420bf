//! A conversation that no hook saw, as a sitting.

use std::collections::HashMap;
use std::ops::RangeInclusive;

use jiff::SignedDuration;
use rigger_core::text::{cut, one_line};
use rigger_core::{ProjectId, Sitting, SittingId, Timestamp, Worktree};
use rigger_store::secrets::redacted;
use rigger_store::{Lane, Order, Reader, Writer};

use super::taken::Taken;
use crate::sittings::capture::Captured;
use crate::{Place, Result};

/// The files of an older one, or of one from before the last commit, are uncommitted for some other reason.
const MAY_BE_UNFINISHED: SignedDuration = SignedDuration::from_hours(7 * 24);
const MOST_COMMITS: usize = 50;

pub struct Past {
    /// The assistant's id for it.
    pub key: String,
    pub place: Place,
    pub branch: Option<String>,
    pub period: RangeInclusive<Timestamp>,
    pub captured: Vec<Captured>,
}

/// The sittings that a project has, by their keys.
#[derive(Default)]
pub struct Known(HashMap<String, SittingId>);

fn name(text: &str) -> String {
    cut(&redacted(&one_line(text)), 200).into_owned()
}

impl Known {
    pub fn read(reader: &Reader, project: ProjectId) -> Result<Self> {
        Ok(Self(reader.sitting_keys(project)?.into_iter().collect()))
    }

    pub fn take(
        &mut self,
        writer: &Writer,
        assistant: &str,
        past: Past,
        taken: &mut Taken,
    ) -> Result<()> {
        let key = name(&past.key);
        let end = Timestamp::from_second(past.period.end().as_second())
            .unwrap_or(writer.now)
            .min(writer.now);
        let known = self
            .0
            .get(&key)
            .map(|id| writer.get::<Sitting>(*id))
            .transpose()?
            .flatten();
        let mut sitting = match known {
            // What it has is left alone, since something may have been erased from that.
            Some(known) => {
                let has_gone_on = known.read_from.is_some() && known.ended_at < Some(end);
                let is_blank = known.ended_at.is_some() && known.prompt.is_none();
                taken.count_known(has_gone_on || is_blank);
                if !(has_gone_on || is_blank) {
                    return Ok(());
                }
                known
            }
            None => {
                taken.added += 1;
                Sitting {
                    project: past.place.id(),
                    worktree: Some(past.place.worktree(writer)?.id),
                    key: Some(key.clone()),
                    branch: past.branch.as_deref().map(name),
                    started_at: end.min(*past.period.start()),
                    read_from: Some(assistant.to_owned()),
                    ..Sitting::default()
                }
            }
        };
        for captured in &past.captured {
            captured.put_in(&mut sitting);
        }
        if sitting.read_from.is_some() {
            end_at(writer, &mut sitting, end)?;
        }
        writer.save_sitting(&mut sitting)?;
        self.0.insert(key, sitting.id);
        Ok(writer.restart_since(sitting.project)?)
    }
}

fn end_at(writer: &Writer, sitting: &mut Sitting, end: Timestamp) -> Result<()> {
    sitting.active_at = end;
    sitting.ended_at = Some(end);
    sitting.last_event = writer.newest_event()?;
    let worktree = sitting
        .worktree
        .map(|id| writer.get::<Worktree>(id))
        .transpose()?
        .flatten();
    let is_recent = writer.now.duration_since(end) < MAY_BE_UNFINISHED
        && worktree.and_then(|it| it.last_commit_at) < Some(end);
    sitting.worked_at = (is_recent && !sitting.edited.is_empty()).then_some(end);
    let commits = writer.lane_during(
        sitting.project,
        Lane::Commit,
        sitting.started_at..end,
        Order::Oldest,
        MOST_COMMITS,
    )?;
    let made_there = commits
        .into_iter()
        .filter(|commit| commit.worktree == sitting.worktree);
    sitting.commits = made_there.filter_map(|commit| commit.commit_hash).collect();
    Ok(())
}
