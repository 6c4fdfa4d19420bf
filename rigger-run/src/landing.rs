//! From a validated branch to a pull request, and through the merge gate.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use rigger_core::text::joined;
use rigger_ops::Result;

use crate::config::MergeMethod;
use crate::gate::{self, Action};
use crate::github::Gh;
use crate::journal::{Status, Step};
use crate::source::Phase;
use crate::supervisor::{Ending, Supervisor};

const FIRST_POLL: Duration = Duration::from_millis(500);
const LONGEST_POLL: Duration = Duration::from_secs(60);
/// Reading GitHub, and merging, may each fail this many times in a row.
const PATIENCE: u32 = 3;

pub(crate) fn land(supervisor: &Supervisor) -> Result<Ending> {
    let Supervisor {
        cx,
        run,
        task,
        config,
        journal,
        ..
    } = supervisor;
    let gh = Gh {
        cx,
        dir: &run.git.origin,
        origin: supervisor.place.project.remote.as_deref(),
    };
    run.git.push()?;
    let url = match journal.run(cx).pr {
        Some(url) => url,
        None => {
            let body = format!(
                "{}\n\nValidated and committed by rigger, run {}.",
                task.description.as_deref().unwrap_or_default(),
                run.id
            );
            let url = gh.open_pr(
                &run.branch,
                run.git.base_branch.as_deref(),
                &rigger_core::text::cut(&task.title, 200),
                &rigger_core::text::cut(body.trim(), 10_000),
            )?;
            supervisor
                .note(Step::PrOpened { url: url.clone() })
                .map(|()| url)?
        }
    };
    if !config.merges() {
        return Ok(Ending::new(
            Status::Completed,
            format!("its pull request is {url}"),
        ));
    }
    supervisor.write_back(Phase::InReview, &url);

    let attention = |why: &str| Ok(Ending::new(Status::NeedsAttention, format!("{url} {why}")));
    let mut last = None;
    let mut sent_back = HashSet::new();
    let mut asked_to_merge = None;
    let mut poll = FIRST_POLL;
    let mut failures = 0;
    loop {
        let evidence = gh.evidence(&url);
        match (evidence.state.as_str(), evidence.head.clone()) {
            ("MERGED", Some(head)) => {
                return supervisor
                    .note(Step::Merged { head })
                    .map(|()| Ending::new(Status::Completed, format!("{url} is merged")));
            }
            ("CLOSED", _) => return attention("was closed without a merge"),
            _ => {}
        }
        let reasons = gate::evaluate(
            &evidence,
            config.allowed_failures.as_deref().unwrap_or_default(),
        );
        let said: Vec<String> = reasons.iter().map(ToString::to_string).collect();
        let gated = Step::Gated {
            head: evidence.head.clone(),
            reasons: said.clone(),
        };
        if last.replace(gated.clone()).as_ref() != Some(&gated) {
            supervisor.note(gated)?;
            poll = FIRST_POLL;
        }
        // The assistant cannot resolve a thread or take back a review, so it hears of each once.
        // Checks run anew for each head.
        let key = |reason: &gate::Reason| {
            (
                reason.to_string(),
                evidence
                    .head
                    .clone()
                    .filter(|_| reason.code == gate::Code::CiFailed),
            )
        };
        let to_fix: Vec<_> = reasons
            .iter()
            .filter(|reason| {
                reason.suggested_action == Action::Fix && !sent_back.contains(&key(reason))
            })
            .collect();
        let is_unreadable = reasons.iter().any(|reason| {
            matches!(
                reason.code,
                gate::Code::ReadError | gate::Code::MissingHeadSha
            )
        });
        let mut trouble = is_unreadable.then(|| said.join("; "));
        if !to_fix.is_empty() || supervisor.has_directions() {
            if journal
                .lines()
                .iter()
                .filter(|line| matches!(line.step, Step::Committed { .. }))
                .count()
                > config.attempts() as usize
            {
                return attention(&format!(
                    "is still held after {} rounds of fixes: {}",
                    config.attempts(),
                    said.join("; ")
                ));
            }
            sent_back.extend(to_fix.iter().map(|reason| key(reason)));
            supervisor.write_back(Phase::Fixing, &url);
            match supervisor.work((!to_fix.is_empty()).then(|| joined(&to_fix, "\n\n")))? {
                Ok(true) => run.git.push()?,
                Ok(false) if to_fix.is_empty() => {}
                Ok(false) => {
                    return attention(&format!(
                        "is held, and the assistant changed nothing: {}",
                        said.join("; ")
                    ));
                }
                Err(ending) => return Ok(ending),
            }
            supervisor.write_back(Phase::InReview, &url);
        } else if let Some(head) = evidence
            .head
            .filter(|head| reasons.is_empty() && asked_to_merge.as_ref() != Some(head))
        {
            supervisor.write_back(Phase::Merging, &url);
            // A merge queue also answers yes, so only reading it back says that it is merged.
            match gh.merge(
                &url,
                config.merge_method.unwrap_or(MergeMethod::Squash),
                &head,
            ) {
                Ok(()) => asked_to_merge = Some(head),
                Err(error) => trouble = Some(error.to_string()),
            }
        }
        failures = if trouble.is_some() { failures + 1 } else { 0 };
        if let Some(trouble) = trouble.filter(|_| failures >= PATIENCE) {
            return attention(&format!("cannot be merged: {trouble}"));
        }
        let wake = Instant::now() + poll;
        while Instant::now() < wake && !supervisor.has_directions() {
            match supervisor.interruption() {
                Some(Ending {
                    status: Status::Failed,
                    ..
                }) => {
                    return attention(&format!(
                        "was not merged in the run's time: {}",
                        said.join("; ")
                    ));
                }
                Some(ending) => return Ok(ending),
                None => std::thread::sleep(Duration::from_millis(200)),
            }
        }
        poll = LONGEST_POLL.min(poll * 2);
    }
}
