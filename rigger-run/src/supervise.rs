//! The detached process that carries one run from its brief to its verdict.

use rigger_core::{Author, RunId};
use rigger_ops::session::supervised;
use rigger_ops::{Context, Error, Result};

use crate::journal::{Journal, Status, Step};
use crate::source::Phase;
use crate::supervisor::{Ending, Supervisor};
use crate::{fleet, landing};

/// Supervises a run that has been dispatched.
pub fn supervise(outer: &Context, id: RunId) -> Result<()> {
    let journal = Journal::of(outer, id);
    let _alive = supervised::hold(outer, id)?;
    let run = fleet::find(outer, id)?;
    if run.has_started || run.detail.is_some() {
        return Err(Error::refused(
            format!("run {id} has been supervised already"),
            "",
        ));
    }
    let mut settings = outer.settings.clone();
    settings.dir = run.worktree.clone();
    settings.key = Some(supervised::key(id));
    settings.actor = Author::Assistant;
    let cx = Context::new(settings);
    let supervisor = match Supervisor::start(&cx, &journal, &run) {
        Ok(supervisor) => supervisor,
        Err(error) => {
            return journal.append(
                &cx,
                Step::Finished {
                    status: Status::Failed,
                    detail: error.to_string(),
                },
            );
        }
    };
    let mut ending = carry(&supervisor);
    // A direction that was acknowledged while the work ended must still be followed.
    while ending.status == Status::Completed
        && supervisor.has_directions()
        && journal.run(&cx).merged.is_none()
    {
        ending = carry(&supervisor);
    }
    supervisor.finish(ending)
}

fn carry(supervisor: &Supervisor) -> Ending {
    let carried = || {
        supervisor.write_back(Phase::Running, "The run has started.");
        match supervisor.work(None)? {
            Err(ending) => Ok(ending),
            Ok(_) if supervisor.config.opens_pr() => landing::land(supervisor),
            Ok(_) => Ok(Ending::new(
                Status::Completed,
                format!("the validated work is on {}", supervisor.run.branch),
            )),
        }
    };
    carried().unwrap_or_else(|error: Error| {
        Ending::new(Status::Failed, "it met an error").because(error)
    })
}
