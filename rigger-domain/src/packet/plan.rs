//! The stage that is being built, and the open tasks that are in no planned version.

use rigger_core::{SittingId, Task, TaskId, VersionId};
use rigger_packet::{self as packet, Budget, Record};
use rigger_store::Reader;

use crate::tasks::{self, Holds};
use crate::{Caller, Outlook, Place, Result, sittings};

/// The most tasks of the backlog that are listed alone, and beside a stage.
const BACKLOG: usize = 40;
const BACKLOG_BESIDE_A_STAGE: usize = 10;
/// No task's line takes fewer tokens.
const LEAST_TOKENS: usize = 5;

pub(super) struct Plan<'a> {
    caller: &'a dyn Caller,
    reader: &'a Reader<'a>,
    place: &'a Place,
    claims: Vec<(TaskId, SittingId)>,
    holds: Holds<'a>,
}

impl<'a> Plan<'a> {
    pub fn new(caller: &'a dyn Caller, reader: &'a Reader<'a>, place: &'a Place) -> Result<Self> {
        let claims = sittings::claims(caller, reader, place.id())?;
        let holds = Holds::new(reader, caller.today());
        Ok(Self {
            caller,
            reader,
            place,
            claims,
            holds,
        })
    }

    /// A task with what holds it up, and who holds it.
    pub fn brief(&mut self, task: &Task) -> Result<packet::Task> {
        let claim = self.claims.iter().find(|(held, _)| *held == task.id);
        Ok(packet::Task {
            blocked_by: self.holds.of(task)?.blockers,
            open_children: self.reader.count_open_children(task)?,
            claimed_by: claim.map(|(_, holder)| holder.0),
            ..tasks::brief(task, self.caller.today())
        })
    }

    /// The `limit` most urgent of the awake tasks of `versions`, those asleep among them, and how many more are open.
    fn most_urgent(&mut self, versions: &[Option<VersionId>], limit: usize) -> Result<Urgent> {
        let today = self.caller.today();
        let mut open = Vec::new();
        let mut total = 0;
        for &version in versions {
            total += self.reader.count_open_tasks_of(self.place.id(), version)?;
            for are_blocked in [false, true] {
                let mut awake = 0;
                let wants_more = |task: &Task| {
                    awake += usize::from(task.asleep_until(today).is_none());
                    awake < limit
                };
                open.extend(self.reader.urgent_tasks_while(
                    self.place.id(),
                    version,
                    are_blocked,
                    wants_more,
                )?);
            }
        }
        let mut urgent = Urgent::default();
        for task in tasks::by_priority(self.reader, open)? {
            if task.asleep_until(today).is_some() {
                urgent.asleep.push(self.brief(&task)?);
            } else if urgent.awake.len() < limit {
                urgent.awake.push(self.brief(&task)?);
            }
        }
        urgent.more = total.saturating_sub(urgent.awake.len() + urgent.asleep.len());
        Ok(urgent)
    }

    pub fn add_to(mut self, record: &mut Record, outlook: Outlook, budget: &Budget) -> Result<()> {
        let unplanned = outlook.unplanned(self.reader, self.place.id())?;
        let limit = if outlook.current.is_some() {
            BACKLOG_BESIDE_A_STAGE
        } else {
            BACKLOG
        };
        let backlog = self.most_urgent(&unplanned, limit)?;
        record.backlog = backlog.awake;
        record.unread.backlog = backlog.more;
        if let Some(version) = outlook.current {
            let stage =
                self.most_urgent(&[Some(version.id)], budget.most_tokens() / LEAST_TOKENS + 1)?;
            record.unread.stage_tasks = stage.more;
            record.current = Some(packet::Stage {
                version: version.name,
                title: version.title.unwrap_or_default(),
                tasks: stage.awake,
                asleep: stage.asleep,
                set_aside: outlook.set_aside,
            });
        }
        Ok(())
    }
}

#[derive(Default)]
struct Urgent {
    awake: Vec<packet::Task>,
    asleep: Vec<packet::Task>,
    more: usize,
}
