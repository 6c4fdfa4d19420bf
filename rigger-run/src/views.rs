//! The text of each outcome.

use rigger_core::text::{count, one_line};
use rigger_ops::{Clock, Screen, View, lines_or, section, table};
use serde_json::Value;

use crate::clean::Cleaned;
use crate::config::Configured;
use crate::dispatch::{Dispatched, Queue};
use crate::fleet::{Directed, Fleet, Seen, Shown};
use crate::journal::{Run, Status};
use crate::verdict::Verdict;

impl View for Configured {
    fn text(&self, screen: &Screen) -> String {
        let fields = serde_json::to_value(&self.runs).unwrap_or_default();
        let row = |(name, value): (&String, &Value)| {
            [
                name.replace('_', " "),
                value
                    .as_str()
                    .map_or_else(|| value.to_string(), str::to_owned),
            ]
        };
        let rows = fields.as_object().into_iter().flatten().map(row);
        let mut lines = vec![self.project.text(screen)];
        section(&mut lines, "Runs", table(rows, None));
        lines.join("\n")
    }
}

fn summary(run: &Run) -> String {
    let detail = match (&run.detail, run.status) {
        (Some(detail), _) => detail.clone(),
        (None, Status::Died) => format!(
            "its supervisor died; its work is in {}",
            run.worktree.display()
        ),
        (None, _) => format!(
            "on {}; `rigger run attach {}` follows it",
            run.branch, run.id
        ),
    };
    format!(
        "Run {} of task {} ({}): {detail}",
        run.id, run.task, run.status
    )
}

impl View for Fleet {
    fn text(&self, screen: &Screen) -> String {
        let row = |it: &Run| {
            [
                format!("[{}]", it.id),
                it.project.clone(),
                it.status.to_string(),
                it.branch.clone(),
                it.title.clone(),
            ]
        };
        lines_or(
            screen.table(self.runs.iter().map(row)),
            "No runs. `rigger run dispatch TASK` starts one.",
        )
    }
}

impl View for Shown {
    fn text(&self, screen: &Screen) -> String {
        let steps = self
            .timeline
            .iter()
            .map(|line| [screen.minute(line.at), line.step.to_string()]);
        format!(
            "{}\n\n{}",
            summary(&self.run),
            screen.table(steps).join("\n")
        )
    }
}

impl View for Seen {
    fn text(&self, _: &Screen) -> String {
        summary(&self.run)
    }

    fn has_failed(&self) -> bool {
        self.was_awaited && self.run.status != Status::Completed
    }
}

impl View for Directed {
    fn text(&self, _: &Screen) -> String {
        format!(
            "Run {} has the direction in its journal, for its next attempt.",
            self.run.id
        )
    }
}

impl View for Dispatched {
    fn text(&self, screen: &Screen) -> String {
        match self {
            Self::Started(seen) => seen.text(screen),
            Self::Rehearsed { run } => {
                let agent = run.agent.as_deref().unwrap_or_default();
                let sandbox = if run.sandbox {
                    "in the sandbox"
                } else {
                    "with no sandbox"
                };
                format!(
                    "Would run `{agent}` {sandbox} on {}, with this brief:\n\n{}",
                    run.branch, run.brief
                )
            }
        }
    }

    fn has_failed(&self) -> bool {
        matches!(self, Self::Started(seen) if seen.has_failed())
    }
}

impl View for Queue {
    fn text(&self, _: &Screen) -> String {
        match self {
            Self::Worked { runs, .. } => {
                let empty =
                    "No task was run: none is ready, apart from any that wait for a handoff.";
                lines_or(runs.iter().map(summary).collect(), empty)
            }
            Self::Rehearsed { runs } => {
                let lines = runs
                    .iter()
                    .map(|run| format!("Would run task {}: {}", run.task, run.title));
                lines_or(lines.collect(), "No task is ready.")
            }
        }
    }

    fn has_failed(&self) -> bool {
        let Self::Worked { runs, has_refused } = self else {
            return false;
        };
        *has_refused || runs.iter().any(|run| run.status != Status::Completed)
    }
}

impl View for Cleaned {
    fn text(&self, _: &Screen) -> String {
        let mut lines = vec![format!("Cleaned {}.", count(self.cleaned.len(), "run"))];
        lines.extend(
            self.unmerged
                .iter()
                .map(|id| format!("run {id} was not merged, so its task stays open")),
        );
        lines.extend(
            self.kept
                .iter()
                .map(|kept| format!("kept run {}: {}", kept.id, kept.why)),
        );
        if self.kept.iter().any(|kept| kept.has_ended) {
            lines.push("`rigger run clean ID --discard` throws a run's work away.".to_owned());
        }
        lines.join("\n")
    }
}

impl View for Verdict {
    fn text(&self, _: &Screen) -> String {
        let mut text = format!("{}: {}", self.pr, self.verdict);
        text.extend(
            self.reason_details
                .iter()
                .map(|reason| format!("\n  {}", one_line(&reason.to_string()))),
        );
        text
    }

    fn has_failed(&self) -> bool {
        !self.approved
    }
}
